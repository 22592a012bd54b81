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
  /// Of a compact folder, which has no rankings to find them in: each row's leading edge.
  std::optional<Names> leading_edges = {};
};

/// Throws as the functions of permsea.hpp do.
[[nodiscard]] Run analyse(Job& job, Inputs inputs, Mode mode, const Options& options);

/// From its line in a folder, in which the subject cannot be told from the text.
[[nodiscard]] inline Notice notice_of(const std::string& line, const std::string& code) {
  const auto level = line.starts_with("warning") ? Notice::Level::warning : Notice::Level::note;
  return {level, code, {}, line.substr(line.find(' ') + 1)};
}

/// Those in a results.h5.
[[nodiscard]] std::vector<Notice> notices_of(const io::H5Reader& h5);

/// The named contrasts of a run folder, or all. It has what Python shows, and cannot be saved.
[[nodiscard]] Run read_run(const std::filesystem::path& folder, const Names& contrasts);

/// One of the matrices of a compact folder.
struct StoredMatrix {
  Names sets;
  std::vector<double> values;  ///< [contrast][set]
};

[[nodiscard]] StoredMatrix read_matrix(const std::filesystem::path& folder,
                                       const std::string& column, const Names& contrasts);

struct Destination {
  std::filesystem::path folder;
  bool overwrite = false;
  bool report = true;
};

/// Each throws InputError if the folder has a file of a run's name and may not be overwritten.
void save_run(const Run& run, const Destination& to);
void copy_run(const std::filesystem::path& from, const Destination& to);

}  // namespace permsea::python
