// All that the command does on one machine, by the names of its subcommands and flags: files and
// data in memory, run folders, reports and figures. The bindings are built on it. It is in
// the library permsea::job, which needs HDF5. See docs/library.md.
//
// Each function throws InputError if the data or options cannot be used, RunError if the machine
// fails, and Cancelled.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "permsea/arguments.hpp"
#include "permsea/control.hpp"
#include "permsea/error.hpp"
#include "permsea/inputs.hpp"
#include "permsea/notice.hpp"
#include "permsea/value.hpp"

namespace permsea {

struct Destination {
  std::filesystem::path folder;
  bool overwrite = false;  ///< Without it, no file of a run's name is replaced.
  bool report = true;
};

/// A finished analysis in memory.
class KeptRun {
 public:
  virtual ~KeptRun() = default;
  /// Writes the folder that the command would, without a checkpoint.
  virtual void save(const Destination& to) const = 0;
  /// Of a comparison of samples: "values" by gene and sample, their "samples", and the first
  /// contrast's "members" with their "labels".
  [[nodiscard]] virtual Value expression() const { return {Value::Record()}; }
};

struct Finished {
  Value results;  ///< A record, whose "analysis" is "enrichment", "score" or "overlap".
  /// Null if the results are those of a folder, or scores of cells.
  std::shared_ptr<const KeptRun> kept = {};
};

/// One thread calls run(), check(), read_sets(), report() or download(), while any other may follow
/// or stop it.
class Job {
 public:
  Job();
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// With `out` it does as the command does, and returns what load() then gives. Without, it writes
  /// no results. `call` is recorded in place of a command line.
  [[nodiscard]] Finished run(const std::string& analysis, const Arguments& arguments,
                             held::Inputs inputs, const std::string& call);
  /// What --check prints.
  [[nodiscard]] std::string check(const std::string& analysis, const Arguments& arguments,
                                  held::Inputs inputs);
  /// Each set's members by its name, with no data to tell the layout by.
  [[nodiscard]] Value read_sets(const Arguments& arguments, held::Inputs inputs);
  /// `permsea report`. Returns the files that it wrote.
  std::vector<std::filesystem::path> report(const std::filesystem::path& folder,
                                            const Arguments& arguments);
  /// `permsea download`, the only call that uses the network. Returns the lines that it prints.
  std::vector<std::string> download(const std::vector<std::string>& names,
                                    const Arguments& arguments);

  void cancel();
  void note(const Notice& notice);
  /// The columns "level", "code", "subject" and "text", as in results, and "is_main": whether the
  /// command prints it without --verbose.
  [[nodiscard]] Value notices() const;
  /// Nothing while the inputs are read.
  [[nodiscard]] std::optional<Progress> progress() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The results in a run's folder: of these contrasts or lists, or of all if there are none.
[[nodiscard]] Value load(const std::filesystem::path& folder,
                         const std::vector<std::string>& contrasts = {});

/// One of the matrices of compact results: its "sets", and its "values" by contrast and set.
[[nodiscard]] Value load_matrix(const std::filesystem::path& folder, const std::string& column,
                                const std::vector<std::string>& contrasts = {});

/// Copies the results in one folder to another, as KeptRun::save() would write them.
void copy_run(const std::filesystem::path& from, const Destination& to);

/// The running sum after each position of a list with these `scores`, top first, for the set at the
/// ascending positions `hits`.
[[nodiscard]] std::vector<double> running_sum(std::span<const double> scores,
                                              std::span<const std::uint32_t> hits, double weight);

/// The ascending "positions" of a set in a `ranking` of gene numbers, and its "genes" there. `down`
/// is empty, or 1 beside each of `members` that stands at its mirrored position.
[[nodiscard]] Value place_set(std::span<const std::uint32_t> ranking,
                              std::span<const std::uint32_t> members,
                              std::span<const std::uint32_t> down);

/// Each option of `analysis`, or of "report", with its default values.
[[nodiscard]] Arguments default_arguments(const std::string& analysis);

[[nodiscard]] std::string version();

}  // namespace permsea
