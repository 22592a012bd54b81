// The library's results to R's values. Every call into R that can fail goes through cpp11::safe,
// which turns R's jump into an exception.
#pragma once

#include <cmath>
#include <cpp11.hpp>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "permsea/overlap.hpp"
#include "permsea/permsea.hpp"
#include "permsea/score.hpp"

namespace permsea::r {

inline double number_of(double value) { return std::isnan(value) ? NA_REAL : value; }

/// A vector with get(item) for each of `items`. Numbers of 32 bits or fewer become integers, NaN
/// becomes NA, and vectors become a list.
template <class Items, class Get = std::identity>
cpp11::sexp vector_of(const Items& items, Get get = {}) {
  using Value = std::remove_cvref_t<std::invoke_result_t<Get, decltype(*std::begin(items))>>;
  constexpr bool is_text = std::is_same_v<Value, std::string>;
  constexpr bool is_integer = std::is_integral_v<Value> && sizeof(Value) <= sizeof(int);
  constexpr SEXPTYPE type = is_text                       ? STRSXP
                            : is_integer                  ? INTSXP
                            : std::is_arithmetic_v<Value> ? REALSXP
                                                          : VECSXP;
  cpp11::sexp vector = cpp11::safe[Rf_allocVector](type, R_xlen_t(std::size(items)));
  R_xlen_t i = 0;
  for (const auto& item : items) {
    const Value& value = std::invoke(get, item);
    if constexpr (is_text) {
      SET_STRING_ELT(vector, i++, cpp11::safe[Rf_mkCharCE](value.c_str(), CE_UTF8));
    } else if constexpr (is_integer) {
      INTEGER(vector)[i++] = int(value);
    } else if constexpr (type == REALSXP) {
      REAL(vector)[i++] = number_of(double(value));
    } else if constexpr (std::is_same_v<Value, cpp11::sexp>) {
      SET_VECTOR_ELT(vector, i++, value);
    } else {
      SET_VECTOR_ELT(vector, i++, vector_of(value));
    }
  }
  return vector;
}

template <class Value>
cpp11::sexp scalar_of(const Value& value) {
  return vector_of(std::span(&value, 1));
}

using Field = std::pair<std::string, cpp11::sexp>;

inline cpp11::sexp list_of(std::initializer_list<Field> fields) {
  cpp11::sexp list = vector_of(fields, &Field::second);
  cpp11::safe[Rf_setAttrib](list, R_NamesSymbol, vector_of(fields, &Field::first));
  return list;
}

inline cpp11::sexp to_r(const std::vector<Notice>& notices) {
  const auto level = [](const Notice& notice) -> std::string {
    return notice.level == Notice::Level::note ? "note" : "warning";
  };
  return list_of({{"level", vector_of(notices, level)},
                  {"code", vector_of(notices, &Notice::code)},
                  {"subject", vector_of(notices, &Notice::subject)},
                  {"text", vector_of(notices, &Notice::text)}});
}

inline cpp11::sexp rows_of(const std::vector<TestedSet>& rows) {
  return list_of({{"set", vector_of(rows, &TestedSet::set)},
                  {"size", vector_of(rows, &TestedSet::size)},
                  {"es", vector_of(rows, &TestedSet::es)},
                  {"nes", vector_of(rows, &TestedSet::nes)},
                  {"pval", vector_of(rows, &TestedSet::pval)},
                  {"pval_log2err", vector_of(rows, &TestedSet::pval_log2err)},
                  {"padj", vector_of(rows, &TestedSet::padj)},
                  {"fdr", vector_of(rows, &TestedSet::fdr)},
                  {"fwer", vector_of(rows, &TestedSet::fwer)},
                  {"n_extreme", vector_of(rows, &TestedSet::n_extreme)},
                  {"n_same_sign", vector_of(rows, &TestedSet::n_same_sign)},
                  {"rank_at_max", vector_of(rows, &TestedSet::rank_at_max)},
                  {"leading_edge", vector_of(rows, &TestedSet::leading_edge)},
                  {"log10_pval", vector_of(rows, &TestedSet::log10_pval)},
                  {"pval_method", vector_of(rows, &TestedSet::pval_method)},
                  {"group", vector_of(rows, &TestedSet::group)},
                  {"collection", vector_of(rows, &TestedSet::collection)},
                  {"theme", vector_of(rows, &TestedSet::theme)},
                  {"pval_robust", vector_of(rows, &TestedSet::pval_robust)},
                  {"padj_robust", vector_of(rows, &TestedSet::padj_robust)},
                  {"place", vector_of(rows, &TestedSet::place)}});
}

inline cpp11::sexp contrast_of(const TestedContrast& contrast) {
  return list_of({{"name", scalar_of(contrast.name)},
                  {"positive", scalar_of(contrast.positive)},
                  {"permutations", scalar_of(contrast.permutations)},
                  {"exhaustive", scalar_of(contrast.exhaustive)},
                  {"rows", rows_of(contrast.sets)},
                  {"null_scores", vector_of(contrast.sets, &TestedSet::null_scores)},
                  {"ranking", vector_of(contrast.ranking)},
                  {"scores", vector_of(contrast.scores)},
                  {"log_fold_changes", vector_of(contrast.log_fold_changes)},
                  {"gene_pvals", vector_of(contrast.gene_pvals)},
                  {"gene_padjs", vector_of(contrast.gene_padjs)}});
}

/// Indices into the genes count from 0.
inline cpp11::sexp to_r(const Results& results) {
  return list_of({{"genes", vector_of(results.genes)},
                  {"set_names", vector_of(results.sets, &MatchedSet::name)},
                  {"set_members", vector_of(results.sets, &MatchedSet::members)},
                  {"contrasts", vector_of(results.contrasts, contrast_of)},
                  {"notices", to_r(results.notices)}});
}

inline cpp11::sexp tested_list_of(const TestedList& list) {
  const std::vector<SetOverlap>& rows = list.sets;
  return list_of({{"name", scalar_of(list.name)},
                  {"size", scalar_of(list.size)},
                  {"outside", vector_of(list.outside)},
                  {"rows", list_of({{"set", vector_of(rows, &SetOverlap::set)},
                                    {"size", vector_of(rows, &SetOverlap::size)},
                                    {"overlap", vector_of(rows, &SetOverlap::overlap)},
                                    {"expected", vector_of(rows, &SetOverlap::expected)},
                                    {"odds_ratio", vector_of(rows, &SetOverlap::odds_ratio)},
                                    {"pval", vector_of(rows, &SetOverlap::pval)},
                                    {"padj", vector_of(rows, &SetOverlap::padj)},
                                    {"genes", vector_of(rows, &SetOverlap::genes)},
                                    {"log10_pval", vector_of(rows, &SetOverlap::log10_pval)},
                                    {"collection", vector_of(rows, &SetOverlap::collection)},
                                    {"theme", vector_of(rows, &SetOverlap::theme)}})}});
}

inline cpp11::sexp to_r(const Overlaps& overlaps) {
  return list_of({{"background", scalar_of(overlaps.background)},
                  {"lists", vector_of(overlaps.lists, tested_list_of)},
                  {"notices", to_r(overlaps.notices)}});
}

/// Of cells by sets, from values that have a cell's together. NULL if there are none.
inline cpp11::sexp matrix_of(std::span<const float> values, std::size_t sets) {
  if (values.empty()) return R_NilValue;
  const std::size_t cells = values.size() / sets;
  cpp11::sexp matrix = cpp11::safe[Rf_allocMatrix](REALSXP, int(cells), int(sets));
  double* columns = REAL(matrix);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    for (std::size_t set = 0; set < sets; ++set)
      columns[set * cells + cell] = number_of(values[cell * sets + set]);
  }
  return matrix;
}

inline cpp11::sexp to_r(const Scores& scores) {
  return list_of({{"sets", vector_of(scores.sets)},
                  {"sizes", vector_of(scores.sizes)},
                  {"score", matrix_of(scores.score, scores.sets.size())},
                  {"z", matrix_of(scores.z, scores.sets.size())},
                  {"pval", matrix_of(scores.pval, scores.sets.size())},
                  {"notices", to_r(scores.notices)}});
}

}  // namespace permsea::r
