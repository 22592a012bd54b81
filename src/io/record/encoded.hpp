// Contrasts' results as they go into a run's files. Encoding touches no file, so each rank of a
// screen does its own.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/results.hpp"
#include "io/hdf5/h5_part.hpp"
#include "io/record/columns.hpp"

namespace permsea::io {

/// What encoding must know of the whole run.
struct RecordLayout {
  bool compact = false;
  Columns columns = {};
  bool has_f_test = false;
  std::uint64_t contrasts = 0;
  std::uint64_t name_width = 0;  ///< Of the contrasts' names, from text_width().
  std::uint64_t permutations = 0;
  std::vector<std::uint32_t> matrix_sets;  ///< The columns of the matrices, ascending.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(compact, columns, has_f_test, contrasts, name_width, permutations, matrix_sets);
  }
};

[[nodiscard]] RecordLayout layout_of(const Study& study, const Options& options, bool compact);

/// How much of each kind some contrasts add to results.h5.
struct RecordExtent {
  std::uint64_t contrasts = 0;
  std::uint64_t rows = 0;
  std::uint64_t ranked = 0;
  std::uint64_t left_out = 0;
  std::uint64_t null_rows = 0;

  RecordExtent& operator+=(const RecordExtent& more);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(contrasts, rows, ranked, left_out, null_rows);
  }
};

/// As if the output were full.
[[nodiscard]] RecordExtent extent_of(const ContrastResult& result);

/// Of consecutive contrasts.
struct EncodedResults {
  std::string table;  ///< Lines of results.tsv.
  H5Part record;
  /// For nes.tsv and padj.tsv: [contrast][NES, then padj][matrix set]. Empty if compact.
  std::vector<double> matrix_rows;
  std::vector<std::uint32_t> rows;           ///< By contrast: those in `table`,
  std::vector<std::uint32_t> ranked;         ///< and its genes in /ranking.
  std::uint32_t bins = 0;                    ///< Of /null/histogram.
  std::vector<std::uint32_t> significant;    ///< By contrast: its sets that are.
  std::string genes;                         ///< Lines of genes.tsv.
  std::vector<std::uint32_t> leading_genes;  ///< Those whose expression is to be stored.
  // For padj_screen, which `table` and `record` still lack:
  std::vector<double> row_pvals;    ///< those of the lines,
  std::vector<double> other_pvals;  ///< and of the tests that have none.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(table, record, matrix_rows, rows, ranked, bins, significant, genes, leading_genes,
            row_pvals, other_pvals);
  }
};

class Encoder {
 public:
  /// `before` is the extent of all earlier contrasts. `study` and `layout` must outlive this.
  Encoder(const Study& study, const RecordLayout& layout, RecordExtent before);

  /// Takes the contrasts in order.
  void add(const ContrastResult& result);

  /// With `compressed`, as H5Part::compress() requires.
  [[nodiscard]] EncodedResults finish(bool compressed) &&;

 private:
  class Joiner;

  void add_rows(const ContrastResult& result, std::span<const SetResult> sets);
  void add_matrix_rows(const ContrastResult& result);
  void add_fits(const ContrastResult& result);
  void add_histogram(const ContrastResult& result);
  void add_left_out(const ContrastResult& result);

  const Study& study_;
  const RecordLayout& layout_;
  RecordExtent before_;
  RecordExtent reached_;
  std::shared_ptr<const Joiner> join_;
  std::size_t set_width_;
  std::size_t collection_width_;
  std::vector<std::uint32_t> matrix_columns_;  ///< By set.
  EncodedResults encoded_;
};

}  // namespace permsea::io
