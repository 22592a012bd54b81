// R's values to the library's inputs. The R code has checked their types, and made all text UTF-8
// without NA. Numbers are viewed where they lie.
#pragma once

#include <cpp11.hpp>
#include <span>
#include <string>
#include <vector>

#include "permsea/job.hpp"

namespace permsea::r {

/// R may fill a vector only when it is first looked at, and so may fail here.
inline std::span<const SEXP> cells_of(SEXP texts) {
  if (Rf_isNull(texts)) return {};
  return {cpp11::safe[STRING_PTR_RO](texts), std::size_t(Rf_xlength(texts))};
}

inline held::Names texts_of(SEXP value) {
  held::Names texts;
  for (SEXP cell : cells_of(value)) texts.emplace_back(CHAR(cell));
  return texts;
}

inline std::string text_of(SEXP value) { return Rf_isNull(value) ? "" : texts_of(value).at(0); }

inline bool is_true(SEXP value) { return Rf_asLogical(value) == 1; }

/// Calls visit(name, element) for each element of a list, which may be NULL.
void for_each(SEXP list, const auto& visit) {
  held::Names names = texts_of(Rf_getAttrib(list, R_NamesSymbol));
  names.resize(Rf_xlength(list));
  for (R_xlen_t i = 0; i < std::ssize(names); ++i) visit(names[i], VECTOR_ELT(list, i));
}

inline Arguments arguments_of(SEXP list) {
  Arguments all;
  for_each(list, [&](const auto& name, SEXP values) { all.emplace_back(name, texts_of(values)); });
  return all;
}

inline held::Array array_of(SEXP numbers) {
  if (Rf_isNull(numbers)) return {};
  const bool is_real = TYPEOF(numbers) == REALSXP;
  const bool is_matrix = Rf_isMatrix(numbers) != 0;
  return {.data = is_real ? static_cast<const void*>(cpp11::safe[REAL_RO](numbers))
                          : cpp11::safe[INTEGER_RO](numbers),
          .type = is_real ? held::Array::Type::f64 : held::Array::Type::i32,
          .rows = std::size_t(is_matrix ? Rf_nrows(numbers) : Rf_xlength(numbers)),
          .columns = std::size_t(is_matrix ? Rf_ncols(numbers) : 1),
          .column_step = is_matrix ? Rf_nrows(numbers) : 0};
}

/// What held_table() makes in R.
inline held::Table table_of(const cpp11::list& given) {
  held::Table table = {text_of(given["origin"]), {}, texts_of(given["columns"]), {}};
  for_each(given["rows"], [&](const auto& name, SEXP names) {
    table.rows.push_back({name, texts_of(names)});
  });
  table.matrix = {table.rows.at(0).second.size(), table.columns.size()};
  for_each(given["panels"],
           [&](const auto&, SEXP panel) { table.matrix.panels.push_back(array_of(panel)); });
  if (!Rf_isNull(given["offsets"])) {
    table.matrix.sparse = {array_of(given["values"]), array_of(given["indices"]),
                           array_of(given["offsets"]), false};
  }
  return table;
}

/// What held_frame() makes in R.
inline held::Frame frame_of(SEXP columns) {
  held::Frame frame;
  for_each(columns, [&](const std::string& name, const cpp11::list& given) {
    held::Column& column = frame.emplace_back(held::Column{name, array_of(given["values"])});
    if (Rf_isNull(given["labels"])) return;
    column.labels = texts_of(given["labels"]);
    column.holds_classes = true;
    column.is_ordered = column.values.data != nullptr;
  });
  return frame;
}

/// What flat_sets() makes in R.
inline held::Sets sets_of(const std::string& origin, const cpp11::list& flat) {
  held::Sets sets = {origin, texts_of(flat["names"]), {}};
  std::span<const SEXP> rest = cells_of(flat["members"]);
  for (const int size : cpp11::integers(flat["sizes"])) {
    auto& members = sets.members.emplace_back();
    for (SEXP member : rest.first(size)) members.emplace_back(CHAR(member));
    rest = rest.subspan(size);
  }
  return sets;
}

/// The `inputs` of what new_call() makes in R, which must outlive the result.
inline held::Inputs inputs_of(const cpp11::list& given) {
  held::Inputs inputs;
  for_each(given["frames"], [&](const std::string& origin, const cpp11::list& frame) {
    inputs.frames[{text_of(frame["role"]), origin}] = frame_of(frame["columns"]);
  });
  for_each(given["names"], [&](const auto& of, SEXP name) { inputs.names[of] = text_of(name); });
  for_each(given["sets"],
           [&](const auto& origin, SEXP flat) { inputs.sets.push_back(sets_of(origin, flat)); });
  for_each(given["ranks"], [&](const auto&, SEXP one) { inputs.ranks.push_back(table_of(one)); });
  if (!Rf_isNull(given["expression"])) inputs.expression = table_of(given["expression"]);
  if (!Rf_isNull(given["cells"])) {
    const cpp11::list cells = given["cells"];
    inputs.cells = {text_of(cells["name"]), text_of(cells["advice"]), frame_of(cells["columns"])};
    for_each(cells["embeddings"], [&](const std::string& name, SEXP places) {
      inputs.cells->embeddings.emplace_back(name, array_of(places));
    });
  }
  inputs.sheet_origin = text_of(given["sheet_origin"]);
  inputs.sheet = frame_of(given["sheet"]);
  for_each(given["classes"],
           [&](const auto& column, SEXP order) { inputs.classes[column] = texts_of(order); });
  inputs.orders_contrasts = is_true(given["orders_contrasts"]);
  inputs.lists = arguments_of(given["lists"]);
  if (!Rf_isNull(given["background"])) inputs.background = texts_of(given["background"]);
  return inputs;
}

}  // namespace permsea::r
