#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "cli/claim.hpp"
#include "io/atomic_file.hpp"
#include "io/overlap/identity.hpp"
#include "io/overlap/writer.hpp"
#include "io/record/layout.hpp"
#include "io/record/results_file.hpp"
#include "io/record/writer.hpp"
#include "io/run/checkpoints.hpp"
#include "io/run/folder.hpp"
#include "io/run/journal.hpp"
#include "overlap.hpp"
#include "report/overlap_outputs.hpp"
#include "report/report.hpp"

namespace permsea::python {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t contrasts_per_write = 32;

enum class Form : std::uint8_t { full, compact, overlaps };

/// A folder that is held, and whose files of a run's names may be replaced.
class Claim {
 public:
  /// The command line lets a run replace its own results. Data in memory has no checksum to show
  /// that they are its own, so nothing is replaced unasked.
  Claim(const Destination& to, const Study& study, Form form)
      : to_(to), study_(study), lock_(to.folder) {
    const Names outputs = io::result_files(study.mode);
    for (const fs::directory_entry& entry : fs::directory_iterator(to.folder)) {
      const fs::path& file = entry.path();
      const bool is_checkpoint =
          io::Checkpoints::has_name_of_one(file) || file.filename() == io::journal_name;
      if (is_checkpoint) checkpoints_.push_back(file);
      const bool is_in_the_way = is_checkpoint || file.filename() == io::report_name ||
                                 std::ranges::count(outputs, file.filename().string()) > 0;
      if (to.overwrite || !is_in_the_way) continue;
      throw InputError(fmt::format("{} is there already", file.string()),
                       "Choose another folder, or pass `overwrite=True` to replace the run in it.");
    }
    as_command_.mode = study.mode;
    as_command_.run.out = to.folder.string();
    as_command_.run.overwrite = to.overwrite;
    as_command_.run.report = to.report;
    as_command_.run.compact = form == Form::compact;
    if (form == Form::overlaps) as_command_.overlap.emplace();
    cli::claim_outputs(as_command_, study);
  }

  /// Calls commit() to give the new results their names, with nothing of the old ones left.
  void replace(const std::function<void()>& commit) const {
    cli::clear_old_analysis(as_command_, study_);
    commit();
    for (const fs::path& file : checkpoints_) fs::remove(file);
    if (!to_.report) return;
    as_command_.overlap ? report::write_overlap_report(to_.folder)
                        : report::write_report(to_.folder);
  }

 private:
  const Destination& to_;
  const Study& study_;
  io::FolderLock lock_;
  cli::Invocation as_command_;
  std::vector<fs::path> checkpoints_;
};

}  // namespace

void save_run(const Run& run, const Destination& to) {
  const Claim claim(to, *run.study, Form::full);
  io::ResultWriter writer(to.folder, *run.study, run.options, run.threads);
  for (std::span rest = run.results; !rest.empty();) {
    const std::size_t count = std::min(contrasts_per_write, rest.size());
    writer.add(rest.first(count));
    rest = rest.subspan(count);
  }
  claim.replace([&] { writer.finish([&] { return run.record; }); });
}

void save_overlaps(const OverlapRun& run, const Destination& to) {
  const Claim claim(to, run.study, Form::overlaps);
  io::OverlapWriter writer(to.folder, run.study, run.threads);
  for (std::size_t first = 0; first < run.results.size(); first += contrasts_per_write)
    writer.add(std::span(run.results)
                   .subspan(first, std::min(contrasts_per_write, run.results.size() - first)));
  claim.replace([&] { writer.finish(run.record); });
}

void copy_run(const fs::path& from, const Destination& to) {
  Study study;
  Form form = Form::overlaps;
  if (!io::holds_overlaps(from)) {
    const io::ResultsFile source(from);
    if (source.has_model()) study.mode = Mode::model;
    form = source.is_compact() ? Form::compact : Form::full;
  }
  const Claim claim(to, study, form);
  std::deque<io::AtomicFile> copies;
  for (const std::string& name : io::result_files(study.mode, form == Form::overlaps)) {
    if (!fs::exists(from / name)) continue;
    io::AtomicFile& copy = copies.emplace_back(to.folder / name);
    std::error_code error;
    fs::copy_file(from / name, copy.temporary(), fs::copy_options::overwrite_existing, error);
    if (error) io::fail_to_write(copy.target(), error.value());
    copy.sync();
  }
  claim.replace([&] { std::ranges::for_each(copies, &io::AtomicFile::commit); });
}

}  // namespace permsea::python
