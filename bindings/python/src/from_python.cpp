#include <algorithm>

#include "convert.hpp"
#include "core/require.hpp"
#include "core/text.hpp"
#include "nulls/controls/plan.hpp"

namespace permsea::python {
namespace {

using AnyArray = nb::ndarray<nb::ro, nb::device::cpu>;

/// The view lasts as long as `text`, like the next.
std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, std::size_t(size)};
}

std::string_view trimmed(nb::handle text) {
  std::string_view view = utf8_of(text);
  const auto is_blank = [](char c) { return c == ' ' || is_control(c); };
  while (!view.empty() && is_blank(view.front())) view.remove_prefix(1);
  while (!view.empty() && is_blank(view.back())) view.remove_suffix(1);
  return view;
}

template <class... Numbers>
Array::Reader reader_among(nb::dlpack::dtype type) {
  Array::Reader reader = nullptr;
  ((reader = type == nb::dtype<Numbers>() ? read_numbers<Numbers> : reader), ...);
  PERMSEA_REQUIRE(reader != nullptr);
  return reader;
}

Array array_of(nb::handle numbers) {
  const auto array = std::make_shared<AnyArray>(nb::cast<AnyArray>(numbers));
  const bool is_flat = array->ndim() == 1;
  return {
      .owner = array,
      .data = array->data(),
      .reader =
          reader_among<double, float, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                       std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(array->dtype()),
      .rows = array->shape(0),
      .columns = is_flat ? 1 : array->shape(1),
      .row_step = array->stride(0),
      .column_step = is_flat ? 0 : array->stride(1)};
}

HeldMatrix matrix_of(nb::handle given) {
  HeldMatrix matrix;
  matrix.rows = nb::cast<std::size_t>(given.attr("rows"));
  matrix.columns = nb::cast<std::size_t>(given.attr("columns"));
  for (const nb::handle panel : given.attr("panels")) matrix.panels.push_back(array_of(panel));
  if (const nb::object sparse = given.attr("sparse"); !sparse.is_none()) {
    matrix.sparse = {array_of(sparse.attr("values")), array_of(sparse.attr("indices")),
                     array_of(sparse.attr("offsets")), nb::cast<bool>(sparse.attr("by_rows"))};
  }
  return matrix;
}

HeldColumn column_of(nb::handle given) {
  HeldColumn column;
  column.name = text_of(given.attr("name"));
  column.values = array_of(given.attr("values"));
  column.is_single_precision = column.values.reader == read_numbers<float>;
  if (!given.attr("labels").is_none()) column.labels = names_of(given.attr("labels"));
  if (nb::cast<bool>(given.attr("holds_classes"))) column.holds = SheetColumn::Holds::classes;
  return column;
}

void add_sets(nb::handle given, Collection& collection) {
  const std::string origin = text_of(given.attr("origin"));
  const Names names = names_of(given.attr("names"));
  std::size_t place = 0;
  for (const nb::handle members : given.attr("members")) {
    const std::size_t set = collection.add_set(origin, place + 1, names.at(place), "");
    for (const nb::handle member : members) collection.add_member(set, trimmed(member));
    ++place;
  }
}

void assign(nb::handle given, std::string& value) { value = text_of(given); }
void assign(nb::handle given, Names& values) { values = texts_of(given); }
template <class Number>
void assign(nb::handle given, Number& value) {
  value = nb::cast<Number>(given);
}

template <class Number>
void assign(nb::handle given, std::optional<Number>& value) {
  value = nb::cast<Number>(given);
}

template <class Value>
void take(const nb::dict& options, std::string name, Value& value) {
  std::ranges::replace(name, '-', '_');
  if (options.contains(name.c_str())) assign(options[name.c_str()], value);
}

/// Python has checked that it is one of `names`.
template <class Enum, class Target>
void take_choice(const nb::dict& options, const char* name, std::span<const std::string_view> names,
                 Target& value) {
  if (!options.contains(name)) return;
  const auto found = std::ranges::find(names, text_of(options[name]));
  PERMSEA_REQUIRE(found != names.end());
  value = Enum(found - names.begin());
}

/// What Options and ScoreOptions have in common.
template <class AnyOptions>
AnyOptions common_options(const nb::dict& given) {
  AnyOptions options;
  take(given, "permutations", options.permutations);
  take(given, "seed", options.seed);
  take(given, "min_size", options.min_size);
  take(given, "max_size", options.max_size);
  take(given, "weight", options.weight);
  take_choice<Alternative>(given, "alternative", alternative_names, options.alternative);
  take_choice<Merge>(given, "collapse", merge_names, options.collapse);
  take_choice<Merge>(given, "duplicates", merge_names, options.duplicates);
  take_choice<Match>(given, "match", match_rule_names, options.match);
  take_choice<Values>(given, "values", values_names, options.values);
  return options;
}

}  // namespace

std::string text_of(nb::handle text) {
  if (!nb::isinstance<nb::bytes>(text)) return std::string(utf8_of(text));
  const auto bytes = nb::borrow<nb::bytes>(text);
  return {bytes.c_str(), bytes.size()};
}

Names texts_of(nb::handle texts) {
  Names all;
  for (const nb::handle text : texts) all.push_back(text_of(text));
  return all;
}

Names names_of(nb::handle texts) {
  Names names;
  for (const nb::handle text : texts) names.push_back(printable(trimmed(text)));
  return names;
}

HeldTable table_of(nb::handle given) {
  HeldTable table = {text_of(given.attr("origin")),
                     {},
                     names_of(given.attr("columns")),
                     matrix_of(given.attr("matrix"))};
  for (const nb::handle names : given.attr("rows")) {
    table.rows.push_back({text_of(names[0]), names_of(names[1])});
    PERMSEA_REQUIRE(table.rows.back().names.size() == table.matrix.rows);
  }
  return table;
}

Inputs inputs_of(nb::handle given, const nb::dict& options) {
  Inputs inputs;
  io::InputOptions& reading = inputs.reading;
  io::InputOptions::for_each_choice(
      reading, [&](const char* name, auto& value) { take(options, name, value); });
  const auto paths = nb::cast<nb::dict>(given.attr("paths"));
  const auto only_path = [&](const char* role) {
    return paths.contains(role) ? texts_of(paths[role]).at(0) : "";
  };
  take(paths, "sets", reading.sets);
  take(paths, "ranks", reading.ranks);
  reading.chip = only_path("chip");
  reading.expression = only_path("expression");
  reading.classes = only_path("classes") + only_path("samples");
  reading.design_matrix = only_path("design-matrix");
  for (const auto [key, text] : nb::cast<nb::dict>(given.attr("texts")))
    inputs.held.texts[{text_of(key[0]), text_of(key[1])}] = text_of(text);

  for (const nb::handle sets : given.attr("sets")) add_sets(sets, inputs.held.sets);
  for (const auto [origin, name] : nb::cast<nb::dict>(given.attr("collections")))
    inputs.collections[text_of(origin)] = printable(trimmed(name));
  for (const nb::handle list : given.attr("lists")) {
    if (inputs.held.lists.empty()) inputs.held.lists.push_back({"genes", "genes", {}});
    inputs.held.lists[0].lists.push_back({printable(trimmed(list[0])), names_of(list[1])});
  }
  if (!given.attr("background").is_none())
    inputs.held.background = names_of(given.attr("background"));
  for (const nb::handle table : given.attr("ranks")) inputs.ranks.push_back(table_of(table));
  if (!given.attr("expression").is_none()) inputs.expression = table_of(given.attr("expression"));
  if (const nb::object cells = given.attr("cells"); !cells.is_none()) {
    inputs.cells = {text_of(cells.attr("matrix_name")), text_of(cells.attr("other_matrices")), {}};
    for (const nb::handle column : cells.attr("obs"))
      inputs.cells->obs.push_back(column_of(column));
  }
  inputs.held.samples.origin = text_of(given.attr("sheet_origin"));
  for (const nb::handle column : given.attr("sheet"))
    inputs.held.samples.columns.push_back(column_of(column).whole());
  for (const auto [name, order] : nb::cast<nb::dict>(given.attr("classes")))
    inputs.classes[text_of(name)] = names_of(order);
  inputs.negate_ranks = nb::cast<bool>(given.attr("negate_ranks"));
  return inputs;
}

Options options_of(const nb::dict& given) {
  auto options = common_options<Options>(given);

  take(given, "keep_null", options.keep_null);
  take(given, "refine", options.refine);
  take(given, "precision", options.precision);
  take(given, "strict", options.strict);
  take_choice<Metric>(given, "metric", metric_names, options.metric);
  take_choice<Adjust>(given, "adjust", adjust_names, options.adjust);
  take_choice<Scale>(given, "scale", scale_names, options.scale);
  take(given, "null", options.null);
  take(given, "class_column", options.class_column);
  take(given, "blocks", options.blocks);
  take(given, "contrast", options.contrasts);
  take(given, "design", options.design);

  take(given, "split", options.split);
  return options;
}

io::ListInputs list_inputs_of(nb::handle inputs, const nb::dict& options) {
  io::ListInputs lists;
  const auto paths = nb::cast<nb::dict>(inputs.attr("paths"));
  take(paths, "genes", lists.genes);
  if (paths.contains("background")) lists.background = texts_of(paths["background"]).at(0);
  take(options, "background_column", lists.background_column);
  take(options, "drop_untested", lists.drop_untested);
  take(options, "max_padj", lists.max_padj);
  take(options, "min_logfc", lists.min_logfc);
  take(options, "direction", lists.direction);
  return lists;
}

ScoreOptions score_options_of(const nb::dict& given) {
  auto options = common_options<ScoreOptions>(given);
  take_choice<ScoreMethod>(given, "method", nulls::score_method_names, options.method);
  take(given, "max_rank", options.max_rank);
  take(given, "bins", options.bins);
  return options;
}

}  // namespace permsea::python
