// The columns of the results: the one list behind both results.tsv and /results.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/results.hpp"

namespace permsea::io {

/// A result together with what it takes to spell it out.
struct Row {
  const Study* study;
  const SetResult* result;
  std::uint32_t contrast;
  std::uint32_t first_null_row;  ///< Of its contrast, in /null/histogram.
  std::string leading_edge;
};

/// A cell of text, and the kind of text that its column holds.
struct Text {
  enum class Kind : std::uint8_t { contrast, set, collection, word, list };
  std::string_view value;
  Kind kind;
};

inline constexpr std::string_view no_null_of_this_sign = "no null score has the sign of es";

inline Text set_or_none(const Row& row, std::int32_t set) {
  return {set < 0 ? "NA" : std::string_view(row.study->sets.names[set]), Text::Kind::set};
}

/// The columns that only some results have.
struct Columns {
  bool robust = false;  ///< Under the gene-set null.
  bool split = false;
  bool screen = false;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(robust, split, screen);
  }
};

[[nodiscard]] inline Columns columns_of(const Study& study, const Options& options) {
  return {draws_gene_sets(options, study.mode), !study.contrasts.front().part.empty(),
          study.mode == Mode::perturb || (study.mode == Mode::model && study.contrasts.size() > 1)};
}

/// Calls visit(name, get) for each column of results.tsv, in order. get(row) is a number or a Text.
void for_each_column(Columns columns, const auto& visit) {
  using Kind = Text::Kind;
  visit("contrast", [](const Row& row) {
    return Text{row.study->contrasts[row.contrast].name, Kind::contrast};
  });
  visit("set", [](const Row& row) {
    return Text{row.study->sets.names[row.result->set], Kind::set};
  });
  visit("size", [](const Row& row) { return row.result->size; });
  visit("es", [](const Row& row) { return row.result->es; });
  visit("nes", [](const Row& row) { return row.result->nes; });
  visit("pval", [](const Row& row) { return row.result->pval; });
  visit("pval_log2err", [](const Row& row) { return row.result->pval_log2err; });
  visit("padj", [](const Row& row) { return row.result->padj; });
  visit("fdr", [](const Row& row) { return row.result->fdr; });
  visit("fwer", [](const Row& row) { return row.result->fwer; });
  visit("n_extreme", [](const Row& row) { return row.result->n_extreme; });
  visit("n_same_sign", [](const Row& row) { return row.result->n_same_sign; });
  visit("rank_at_max", [](const Row& row) { return row.result->rank_at_max; });
  visit("leading_edge", [](const Row& row) { return Text{row.leading_edge, Kind::list}; });
  visit("log10_pval", [](const Row& row) { return row.result->log10_pval; });
  visit("pval_method", [](const Row& row) {
    return Text{pval_method_names[static_cast<std::size_t>(row.result->pval_method)], Kind::word};
  });
  visit("group", [](const Row& row) { return set_or_none(row, row.result->group); });
  visit("nes_note", [](const Row& row) {
    return Text{std::isnan(row.result->nes) ? no_null_of_this_sign : "NA", Kind::word};
  });
  visit("collection", [](const Row& row) {
    return Text{row.study->sets.collections[row.result->set], Kind::collection};
  });
  visit("theme", [](const Row& row) { return set_or_none(row, row.result->theme); });
  if (columns.split)
    visit("split", [](const Row& row) {
      return Text{row.study->contrasts[row.contrast].part, Kind::contrast};
    });
  if (columns.screen) visit("padj_screen", [](const Row& row) { return row.result->padj_screen; });
  if (!columns.robust) return;
  visit("pval_robust", [](const Row& row) { return row.result->pval_robust; });
  visit("padj_robust", [](const Row& row) { return row.result->padj_robust; });
}

/// Likewise for the columns that only results.h5 has.
void for_each_extra_column(const auto& visit) {
  visit("null_row", [](const Row& row) { return row.first_null_row + row.result->null_row; });
  visit("null_mean", [](const Row& row) { return row.result->null_mean; });
  visit("null_sd", [](const Row& row) { return row.result->null_sd; });
  visit("pval_normal", [](const Row& row) { return row.result->pval_normal; });
  visit("set_index", [](const Row& row) { return row.result->set; });
  visit("group_index", [](const Row& row) { return row.result->group; });
  visit("theme_index", [](const Row& row) { return row.result->theme; });
  visit("leading_edge_size",
        [](const Row& row) { return static_cast<std::uint32_t>(row.result->leading_edge.size()); });
}

}  // namespace permsea::io
