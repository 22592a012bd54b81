// A finished `overlap` in memory, and its way to and from a run folder.
#pragma once

#include "core/overlap.hpp"
#include "run.hpp"

namespace permsea::python {

struct OverlapRun {
  ListStudy study;
  std::vector<ListResult> results;
  RunRecord record;
  unsigned threads = 1;
};

/// Throws as the functions of permsea.hpp do.
[[nodiscard]] OverlapRun test_overlaps(Job& job, Inputs inputs, const io::ListInputs& lists,
                                       const Options& options);

/// The named lists of a run folder, or all.
[[nodiscard]] OverlapRun read_overlaps(const std::filesystem::path& folder, const Names& lists);

/// Throws as save_run() does.
void save_overlaps(const OverlapRun& run, const Destination& to);

}  // namespace permsea::python
