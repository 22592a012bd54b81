#include <algorithm>
#include <array>

#include "convert.hpp"

namespace permsea::python {
namespace {

using AnyArray = nb::ndarray<nb::ro, nb::device::cpu>;

/// The view lasts as long as `text`.
std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, std::size_t(size)};
}

held::Array::Type type_of(nb::dlpack::dtype type) {
  const std::array in_order = {nb::dtype<double>(),        nb::dtype<float>(),
                               nb::dtype<std::int8_t>(),   nb::dtype<std::int16_t>(),
                               nb::dtype<std::int32_t>(),  nb::dtype<std::int64_t>(),
                               nb::dtype<std::uint8_t>(),  nb::dtype<std::uint16_t>(),
                               nb::dtype<std::uint32_t>(), nb::dtype<std::uint64_t>()};
  const auto* const found = std::find(in_order.begin(), in_order.end(), type);
  if (found == in_order.end()) throw nb::type_error("an array must hold real numbers");
  return held::Array::Type(found - in_order.begin());
}

held::Array array_of(nb::handle numbers) {
  const auto array = std::make_shared<AnyArray>(nb::cast<AnyArray>(numbers));
  const bool is_flat = array->ndim() == 1;
  return {.data = array->data(),
          .type = type_of(array->dtype()),
          .rows = array->shape(0),
          .columns = is_flat ? 1 : array->shape(1),
          .row_step = array->stride(0),
          .column_step = is_flat ? 0 : array->stride(1),
          .owner = array};
}

held::Matrix matrix_of(nb::handle given) {
  held::Matrix matrix;
  matrix.rows = nb::cast<std::size_t>(given.attr("rows"));
  matrix.columns = nb::cast<std::size_t>(given.attr("columns"));
  for (const nb::handle panel : given.attr("panels")) matrix.panels.push_back(array_of(panel));
  if (const nb::object sparse = given.attr("sparse"); !sparse.is_none()) {
    matrix.sparse = {array_of(sparse.attr("values")), array_of(sparse.attr("indices")),
                     array_of(sparse.attr("offsets")), nb::cast<bool>(sparse.attr("by_rows"))};
  }
  if (const nb::object stream = given.attr("stream"); !stream.is_none()) {
    const auto fetch = [source = nb::handle(stream)](std::size_t first, std::size_t count) {
      const nb::gil_scoped_acquire acquired;
      return matrix_of(source.attr("fetch")(first, count));
    };
    matrix.stream = {fetch, nb::cast<std::uint64_t>(stream.attr("stored"))};
  }
  return matrix;
}

held::Table table_of(nb::handle given) {
  held::Table table = {text_of(given.attr("origin")),
                       {},
                       texts_of(given.attr("columns")),
                       matrix_of(given.attr("matrix"))};
  for (const nb::handle names : given.attr("rows"))
    table.rows.push_back({text_of(names[0]), texts_of(names[1])});
  return table;
}

std::vector<held::Column> columns_of(nb::handle all) {
  std::vector<held::Column> columns;
  for (const nb::handle given : all) {
    held::Column& column = columns.emplace_back();
    column.name = text_of(given.attr("name"));
    column.values = array_of(given.attr("values"));
    if (!given.attr("labels").is_none()) column.labels = texts_of(given.attr("labels"));
    column.holds_classes = nb::cast<bool>(given.attr("holds_classes"));
    column.is_ordered = nb::cast<bool>(given.attr("is_ordered"));
  }
  return columns;
}

held::Sets sets_of(nb::handle given) {
  held::Sets sets = {text_of(given.attr("origin")), texts_of(given.attr("names")), {}};
  for (const nb::handle members : given.attr("members")) {
    auto& views = sets.members.emplace_back();
    for (const nb::handle member : members) views.push_back(utf8_of(member));
  }
  return sets;
}

}  // namespace

std::string text_of(nb::handle text) {
  if (!nb::isinstance<nb::bytes>(text)) return std::string(utf8_of(text));
  const auto bytes = nb::borrow<nb::bytes>(text);
  return {bytes.c_str(), bytes.size()};
}

held::Names texts_of(nb::handle texts) {
  held::Names all;
  for (const nb::handle text : texts) all.push_back(text_of(text));
  return all;
}

Arguments arguments_of(nb::handle options) {
  Arguments arguments;
  for (const auto [name, values] : nb::cast<nb::dict>(options))
    arguments.emplace_back(text_of(name), texts_of(values));
  return arguments;
}

held::Inputs inputs_of(nb::handle given) {
  held::Inputs inputs;
  for (const auto [key, frame] : nb::cast<nb::dict>(given.attr("frames")))
    inputs.frames[{text_of(key[0]), text_of(key[1])}] = columns_of(frame);
  for (const nb::handle sets : given.attr("sets")) inputs.sets.push_back(sets_of(sets));
  for (const auto [origin, name] : nb::cast<nb::dict>(given.attr("names")))
    inputs.names[text_of(origin)] = text_of(name);
  for (const nb::handle list : given.attr("lists"))
    inputs.lists.emplace_back(text_of(list[0]), texts_of(list[1]));
  if (!given.attr("background").is_none()) inputs.background = texts_of(given.attr("background"));
  for (const nb::handle table : given.attr("ranks")) inputs.ranks.push_back(table_of(table));
  if (!given.attr("expression").is_none()) inputs.expression = table_of(given.attr("expression"));
  if (const nb::object cells = given.attr("cells"); !cells.is_none()) {
    inputs.cells = {text_of(cells.attr("matrix_name")), text_of(cells.attr("other_matrices")),
                    columns_of(cells.attr("obs")), nb::cast<std::size_t>(cells.attr("raw_genes"))};
    for (const auto [name, places] : nb::cast<nb::dict>(cells.attr("embeddings")))
      inputs.cells->embeddings.emplace_back(text_of(name), array_of(places));
  }
  inputs.sheet_origin = text_of(given.attr("sheet_origin"));
  inputs.sheet = columns_of(given.attr("sheet"));
  for (const auto [name, order] : nb::cast<nb::dict>(given.attr("classes")))
    inputs.classes[text_of(name)] = texts_of(order);
  inputs.negate_ranks = nb::cast<bool>(given.attr("negate_ranks"));
  return inputs;
}

}  // namespace permsea::python
