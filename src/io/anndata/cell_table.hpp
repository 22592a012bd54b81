// Cells by genes with what is known of each, wherever they are kept.
#pragma once

#include <filesystem>
#include <functional>

#include "core/sparse_rows.hpp"
#include "core/tables.hpp"
#include "io/anndata/matrix.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// Some cells' names, or their values in a column. What is missing is empty.
using CellTexts = std::function<Names(RowRange)>;

/// Texts that are all in memory.
[[nodiscard]] CellTexts held_texts(Names all);

/// A column of obs.
struct CellColumn {
  std::string name;
  SheetColumn::Holds holds = SheetColumn::Holds::unknown;
  CellTexts cells;
  Names categories = {};
};

struct Genes {
  Names ids;
  std::vector<std::uint32_t> passed_over = {};  ///< Features that are not genes, ascending.
};

struct CellTable {
  using Visit = std::function<void(std::span<const MatrixEntry>)>;

  std::string origin;
  std::string name;    ///< Of the matrix, such as "layers/counts".
  std::string advice;  ///< What else `layer` could choose.
  std::size_t cells = 0;
  Genes genes;
  CellTexts names;
  std::function<std::vector<CellColumn>()> obs;
  std::function<void(const Visit&)> scan;  ///< As CellMatrix::scan().
  /// The table must outlive the result. The argument is a folder for turning the matrix over.
  std::function<std::unique_ptr<RowSource>(const std::filesystem::path&)> rows = {};
};

/// The features whose type is not a gene's, unless none is one.
[[nodiscard]] std::vector<std::uint32_t> other_features(const Names& types, const Origin& origin);

/// By best_gene_names(), and the column "feature_types". Throws InputError, which ends in `advice`,
/// if no layer was named and these are only a few of the `raw_genes`.
[[nodiscard]] Genes choose_genes(const Origin& origin, const GeneColumns& var,
                                 const Vocabulary& known, std::size_t raw_genes,
                                 const std::string& advice);

/// With a column for each cell or, given `pseudobulk`, for each sum of cells.
[[nodiscard]] Matrix as_matrix(const CellTable& table, const std::string& pseudobulk,
                               const Options& options, Notices& notices);

/// A matrix whose annotations describe its columns. It must outlive the result.
[[nodiscard]] CellTable as_cell_table(const Matrix& matrix);

/// With one column, which is 0 for the genes that no cell has.
[[nodiscard]] Matrix detected_genes(const CellTable& table);

}  // namespace permsea::io
