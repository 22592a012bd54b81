// One kind of analysis, as the command and the bindings use it. registry.cpp lists the kinds.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/schedule/block_worker.hpp"
#include "analysis/schedule/executor.hpp"
#include "analysis/schedule/supervision.hpp"
#include "core/notices.hpp"
#include "options/request.hpp"
#include "permsea/job.hpp"
#include "report/report.hpp"

namespace permsea::analyses {

using Path = std::filesystem::path;

/// One call of an analysis.
struct Task {
  const Request& request;
  held::Inputs inputs;
  std::string command_line;
  analysis::Executor& executor;
  analysis::Supervision supervision;
  Notices& notices;
  bool is_alone = true;                          ///< There is no other rank.
  std::function<void()> on_inputs_read = [] {};  ///< From then on, a stop has work to save.

  [[nodiscard]] unsigned threads() const { return analysis::host_threads(request.rank); }
};

/// What a folder holds of one kind of analysis.
struct Contents {
  std::string analysis = {};  ///< Its subcommand, if that is known.
  Path results = {};          ///< Its record, if it has finished.
  /// That, and the tables that are still as such a run writes them.
  std::vector<Path> outputs = {};
  std::vector<Path> checkpoints = {};
};

/// For the terminal.
struct Summary {
  std::string written;        ///< "12 results"
  std::string findings = {};  ///< A clause that follows, with its semicolon.
  std::string table = {};     ///< The best rows.
  std::string advice = {};    ///< How to read them.
};

class RunFolder;

/// Holds no state. Its functions throw Error.
class Analysis {
 public:
  struct Subcommand {
    const char* name;
    const char* purpose;
  };

  virtual ~Analysis() = default;

  [[nodiscard]] virtual std::vector<Subcommand> subcommands() const = 0;
  /// What its progress counts.
  [[nodiscard]] virtual const char* unit_of_work() const { return "permutations"; }
  /// Those that rank 0 may ask the other ranks to start.
  [[nodiscard]] virtual std::vector<analysis::WorkerKind> workers() const { return {}; }

  /// Reads and matches the inputs, and says what a run would do.
  [[nodiscard]] virtual std::string check(Task& task) const = 0;
  /// Runs it into `folder`, going on from what is there.
  [[nodiscard]] virtual Summary write(Task& task, RunFolder& folder) const = 0;
  /// Runs it in memory.
  [[nodiscard]] virtual Finished keep(Task& task) const = 0;

  /// Never throws: what cannot be read is not permsea's.
  [[nodiscard]] virtual Contents contents_of(const Path& folder) const = 0;
  [[nodiscard]] virtual Value load(const Path& folder,
                                   const std::vector<std::string>& contrasts) const = 0;
  /// Returns the files that it wrote.
  virtual std::vector<Path> report(const report::ReportRequest& request) const = 0;
};

// Each is defined in its own folder.
const Analysis& enrichment();
const Analysis& scoring();
const Analysis& overlapping();

[[nodiscard]] std::span<const Analysis* const> all_analyses();

/// Throws InputError if there is no such subcommand.
[[nodiscard]] const Analysis& analysis_named(const std::string& name);

/// The one that has finished in `folder`. If none has, one whose reader says what is wrong.
[[nodiscard]] const Analysis& analysis_in(const Path& folder);

/// Locks --out, and writes the analysis there. A stop is reported with what it left.
[[nodiscard]] Summary write_folder(Task& task);

/// The opening of what --check prints.
[[nodiscard]] std::string list_inputs(std::span<const InputFile> files);

}  // namespace permsea::analyses
