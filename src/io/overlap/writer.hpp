// Writes the results.tsv and results.h5 of `overlap`. docs/internals/formats.md and docs/overlap.md
// describe both.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/overlap.hpp"
#include "core/results.hpp"
#include "io/hdf5/h5_writer.hpp"
#include "io/overlap/table_text.hpp"

namespace permsea::io {

/// Neither file has its name before finish(). Every member throws RunError if the disk refuses.
class OverlapWriter {
 public:
  /// `study` must outlive this.
  OverlapWriter(const std::filesystem::path& folder, const ListStudy& study, unsigned threads);

  /// The results of the next lists.
  void add(std::span<const ListResult> results);
  void finish(const RunRecord& run);

 private:
  void add_study();

  const ListStudy& study_;
  unsigned threads_;
  OverlapSpeller speller_;
  AtomicFile table_;
  AtomicFile h5_;
  H5Writer record_;
  std::vector<std::uint64_t> row_offsets_ = {0};
  std::vector<std::uint32_t> significant_;
};

}  // namespace permsea::io
