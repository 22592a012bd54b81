// Lays out results.h5. docs/outputs.md describes every dataset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/options.hpp"
#include "io/hdf5/h5_writer.hpp"
#include "io/record/columns.hpp"

namespace permsea::io {

/// Call add_contrast() and add_rows() for each contrast, then add_study(), then finish().
class RecordWriter {
 public:
  RecordWriter(const AtomicFile& file, const Study& study, const Options& options,
               unsigned threads);

  /// Everything but the rows.
  void add_contrast(const ContrastResult& result);
  void add_rows(std::span<const Row> rows);
  void flush() { file_.flush(); }
  void add_study();
  void finish(const RunRecord& run);

 private:
  void add_null(const ContrastResult& result);
  void add_left_out(const ContrastResult& result);
  void add_expression();

  H5Writer file_;
  const Study& study_;
  const Options& options_;
  std::vector<std::size_t> text_widths_;  // By Text::Kind.
  std::vector<std::uint64_t> row_offsets_ = {0};
  std::vector<std::uint64_t> ranking_offsets_ = {0};
  std::vector<bool> in_leading_edge_;
  std::size_t bins_ = 0;
  std::size_t kept_ = 0;
  bool narrow_counts_ = false;
};

}  // namespace permsea::io
