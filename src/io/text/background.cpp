#include "io/text/background.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/text/column_choice.hpp"
#include "io/text/matrix.hpp"
#include "io/text/plain_lists.hpp"
#include "io/text/scores.hpp"

namespace permsea::io {
namespace {

/// Genes that could not have been chosen make every set of well-measured genes look enriched.
/// `is_untested` takes a row, and `reason` says what such rows have.
void drop_untested(const Origin& file, const ListInputs& inputs, Names& ids,
                   const std::function<bool(std::size_t)>& is_untested, const std::string& reason) {
  Indices tested = first_indices(ids.size());
  std::erase_if(tested, is_untested);
  if (!inputs.drop_untested || tested.size() == ids.size() || tested.empty()) return;
  file.note("untested-genes",
            fmt::format("{} of {} left out, having {}", with_commas(ids.size() - tested.size()),
                        counted(ids.size(), "row"), reason));
  ids = picked(ids, tested);
}

void doubt_if_cut(const Origin& file, const std::vector<double>& p, const std::string& heading) {
  const auto is_small = [](double value) { return value <= clearly_insignificant; };
  if (p.size() < 50 || !std::ranges::all_of(p, is_small)) return;
  file.doubt(
      "cut-background",
      fmt::format("every {} in it is at most {}, so it seems to be cut to the significant genes",
                  heading, clearly_insignificant),
      "The background is every gene that was tested.");
}

Names genes_across(const Origin& file, const Layout& layout) {
  Names ids;
  for (const Column& column : layout.columns) {
    if (column.holds == Column::Holds::numbers && !column.heading.empty() &&
        !is_sample_heading(column.heading))
      ids.push_back(column.heading);
  }
  file.note("samples-in-rows", "read with a column for each gene");
  return ids;
}

Names genes_down(TextFile& file, const Layout& layout, const ListInputs& inputs,
                 const Vocabulary& known, unsigned threads) {
  const Indices candidates = gene_candidates(file, layout, known);
  const Indices numeric = value_columns(layout, candidates);
  const ResultColumns columns(file, layout, numeric, inputs.padj_column, false);
  const bool is_matrix = columns.all().empty() && numeric.size() > 1;
  Table table = read_table(file, layout, candidates, is_matrix ? numeric : columns.all(), threads);
  const std::size_t genes = choose_genes(file, layout, candidates, table, known);
  file.note("chosen-columns", "genes from " + layout.name_of(candidates[genes]));
  Names ids = std::move(table.texts[genes]);

  const auto flaw = std::ranges::find_if(table.flaws, &std::optional<InputError>::has_value);
  if (flaw != table.flaws.end() && inputs.drop_untested)
    throw InputError(flaw->value().what(), "With `no_drop_untested`, only its genes are read.");
  if (flaw != table.flaws.end()) return ids;
  if (is_matrix) drop_undetected(file, inputs, ids, table.values);
  if (const auto significance = columns.significance()) {
    const std::vector<double> p = table.values_of(*significance);
    const std::size_t plainest = columns.pval.value_or(*significance);
    doubt_if_cut(file, table.values_of(plainest), layout.name_of(plainest));
    drop_untested(
        file, inputs, ids, [&](std::size_t row) { return std::isnan(p[row]); },
        "no " + layout.name_of(*significance));
  }
  return ids;
}

}  // namespace

void drop_undetected(const Origin& file, const ListInputs& inputs, Names& ids,
                     std::span<const double> values) {
  const auto is_undetected = [&](std::size_t row) {
    const std::size_t width = values.size() / ids.size();
    return std::ranges::all_of(values.subspan(row * width, width),
                               [](double value) { return value == 0 || std::isnan(value); });
  };
  drop_untested(file, inputs, ids, is_undetected, "only zeros or missing values");
}

Names read_background(TextFile& file, const ListInputs& inputs, const Vocabulary& known,
                      unsigned threads) {
  if (has_matrix_format(file)) {
    Matrix matrix = read_matrix(file, known, threads).matrix;
    drop_undetected(file, inputs, matrix.ids, matrix.values);
    return std::move(matrix.ids);
  }
  const char delimiter = detect_delimiter(file);
  PlainLists plain(file, delimiter, known);
  Names ids;
  if (const auto lists = plain.may_be_matrix() ? std::nullopt : plain.read()) {
    for (const GeneList& list : *lists) ids.insert(ids.end(), list.genes.begin(), list.genes.end());
  } else {
    Layout layout = read_layout(file, delimiter, plain.header());
    layout.known = &known;
    ids = file.options().id_column.empty() && has_genes_across(layout, known)
              ? genes_across(file, layout)
              : genes_down(file, layout, inputs, known, threads);
  }
  resolve_joined_names(file, ids, known);
  return ids;
}

}  // namespace permsea::io
