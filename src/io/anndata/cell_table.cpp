#include "io/anndata/cell_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "io/anndata/pseudobulk.hpp"

namespace permsea::io {
namespace {

void read_cells(const CellTable& x, Matrix& matrix) {
  const std::size_t genes = x.genes.ids.size();
  if (x.cells > limits::columns.most || x.cells * genes > limits::values.most) {
    throw InputError(fmt::format("{}: {} by {} are too many to hold as samples", x.origin,
                                 counted(x.cells, "row"), counted(genes, "gene")),
                     "If the rows are cells, sum them by sample with `pseudobulk`.");
  }
  const RowRange all = {0, x.cells};
  matrix.samples = x.names(all);
  for (const CellColumn& column : x.obs())
    matrix.annotations.columns.push_back(
        {column.name, column.cells(all), column.holds, {}, column.categories});
  // Made once the scan has found the shape sound, so that a lie about it allocates nothing.
  const auto allocate = [&] { matrix.values.resize(x.cells * genes); };
  x.scan([&](std::span<const MatrixEntry> entries) {
    allocate();
    for (const auto& [cell, gene, value] : entries) matrix.values[gene * x.cells + cell] += value;
  });
  allocate();
}

/// `matrix` has a row for each feature, and gets the names of those that stay.
void keep_genes(const Genes& genes, Matrix& matrix) {
  const std::size_t width = matrix.samples.size();
  for (std::uint32_t row = 0; row < genes.ids.size(); ++row) {
    if (std::ranges::binary_search(genes.passed_over, row)) continue;
    if (matrix.ids.size() < row)
      std::copy_n(&matrix.values[row * width], width, &matrix.values[matrix.ids.size() * width]);
    matrix.ids.push_back(genes.ids[row]);
  }
  matrix.values.resize(matrix.ids.size() * width);
}

}  // namespace

CellTexts held_texts(Names all) {
  return [own = std::make_shared<const Names>(std::move(all))](RowRange rows) {
    return Names(&(*own)[rows.first], &(*own)[rows.first] + rows.count);
  };
}

std::vector<std::uint32_t> other_features(const Names& types, const Origin& origin) {
  std::vector<std::uint32_t> others;
  NameIndex other_types;
  for (std::uint32_t i = 0; i < types.size(); ++i) {
    if (heading_is(types[i], {"geneexpression"})) continue;
    others.push_back(i);
    other_types.add(types[i]);
  }
  if (others.empty()) return {};
  if (others.size() == types.size()) {
    origin.warn("no-gene-features", fmt::format("no feature has the type Gene Expression, so all "
                                                "are ranked as genes. Their types are: {}",
                                                examples(other_types.names())));
    return {};
  }
  origin.note("other-features",
              fmt::format("{} left out, as they are not genes: {}",
                          counted(others.size(), "feature"), examples(other_types.names())));
  return others;
}

Genes choose_genes(const Origin& origin, const GeneColumns& var, const Vocabulary& known,
                   std::size_t raw_genes, const std::string& advice) {
  constexpr std::size_t most_variable_genes = 8000;
  const std::size_t count = var.front().second.size();
  if (origin.options().layer.empty() && 3 * count <= 2 * raw_genes &&
      count <= most_variable_genes) {
    throw origin.error(
        fmt::format("X has only {} of the {} in raw, as when it is cut to the variable ones",
                    with_commas(count), counted(raw_genes, "gene")),
        advice + " `layer=X` reads it all the same.");
  }
  Genes genes = {best_gene_names(origin, var, known)};
  const auto types = std::ranges::find(var, "feature_types", &GeneColumns::value_type::first);
  if (types != var.end()) genes.passed_over = other_features(types->second, origin);
  return genes;
}

Matrix as_matrix(const CellTable& table, const std::string& pseudobulk, const Options& options,
                 Notices& notices) {
  Matrix matrix;
  matrix.origin = matrix.annotations.origin = table.origin;
  pseudobulk.empty() ? read_cells(table, matrix)
                     : sum_cells(table, pseudobulk, options, matrix, notices);
  keep_genes(table.genes, matrix);
  return matrix;
}

CellTable as_cell_table(const Matrix& matrix) {
  const auto obs = [&matrix] {
    std::vector<CellColumn> columns;
    for (const SheetColumn& column : matrix.annotations.columns) {
      if (!column.flaw)
        columns.push_back({column.name, column.holds, held_texts(column.cells), column.categories});
    }
    return columns;
  };
  const auto scan = [&matrix](const CellTable::Visit& visit) {
    const std::size_t width = matrix.samples.size();
    std::vector<MatrixEntry> entries;
    for (std::uint32_t gene = 0; gene < matrix.ids.size(); ++gene) {
      entries.clear();
      for (std::uint32_t column = 0; column < width; ++column) {
        if (const double value = matrix.values[gene * width + column]; value != 0)
          entries.push_back({column, gene, value});
      }
      visit(entries);
    }
  };
  return {matrix.origin,
          "the table",
          "Only counts can be summed. For other values, add (1 | column) to the `design`.",
          matrix.samples.size(),
          {matrix.ids},
          held_texts(matrix.samples),
          obs,
          scan};
}

Matrix detected_genes(const CellTable& table) {
  Matrix matrix = {{}, {"detected"}, std::vector<double>(table.genes.ids.size()), {}, table.origin};
  table.scan([&](std::span<const MatrixEntry> entries) {
    for (const MatrixEntry& entry : entries)
      matrix.values[entry.gene] += std::isnan(entry.value) ? 0 : 1;
  });
  keep_genes(table.genes, matrix);
  return matrix;
}

}  // namespace permsea::io
