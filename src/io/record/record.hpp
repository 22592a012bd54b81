// Lays out results.h5. docs/internals/formats.md describes every dataset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/options.hpp"
#include "io/hdf5/h5_writer.hpp"
#include "io/record/encoded.hpp"

namespace permsea::io {

/// Call add() for every contrast, then add_study(), then finish().
class RecordWriter {
 public:
  RecordWriter(const AtomicFile& file, const Study& study, const Options& options, unsigned threads,
               bool compact);

  void add(const EncodedResults& results);
  /// What an Encoder leaves out, and no screen has.
  void add_null_scores(const ContrastResult& result);
  void add_screen_padjs(const std::vector<double>& padjs) {
    file_.append("/results/padj_screen", padjs);
  }
  void flush() { file_.flush(); }
  void add_study();
  void finish(const RunRecord& run);

 private:
  void add_expression();

  H5Writer file_;
  const Study& study_;
  const Options& options_;
  bool compact_;
  std::vector<std::uint64_t> row_offsets_ = {0};
  std::vector<std::uint64_t> ranking_offsets_ = {0};
  std::vector<bool> in_leading_edge_;
  std::size_t bins_ = 0;
};

}  // namespace permsea::io
