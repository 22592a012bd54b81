// A finished analysis in memory, and its way to and from a run folder.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "analysis/source.hpp"
#include "inputs.hpp"
#include "job.hpp"

namespace permsea::python {

struct Run {
  std::shared_ptr<const Study> study;
  Options options;
  std::vector<ContrastResult> results;
  RunRecord record;
  unsigned threads = 1;
};

/// Throws as the functions of permsea.hpp do.
[[nodiscard]] Run analyse(Job& job, Inputs inputs, Mode mode, const Options& options);

/// The named contrasts of a run folder, or all. It has what Python shows, and cannot be saved.
[[nodiscard]] Run read_run(const std::filesystem::path& folder, const Names& contrasts);

struct Destination {
  std::filesystem::path folder;
  bool overwrite = false;
  bool report = true;
};

/// Each throws InputError if the folder has a file of a run's name and may not be overwritten.
void save_run(const Run& run, const Destination& to);
void copy_run(const std::filesystem::path& from, const Destination& to);

}  // namespace permsea::python
