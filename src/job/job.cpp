// The interface of permsea/job.hpp, on the registry.
#include "permsea/job.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "analyses/enrichment/stored.hpp"
#include "analyses/held/inputs.hpp"
#include "analyses/run_folder.hpp"
#include "analyses/values.hpp"
#include "analysis/schedule/local_executor.hpp"
#include "core/placed_members.hpp"
#include "core/require.hpp"
#include "download/providers.hpp"
#include "io/atomic_file.hpp"
#include "nulls/common/observed_score.hpp"

namespace permsea {

using analyses::Path;
using analyses::Task;

struct Job::State {
  Notices notices;
  std::atomic<bool> cancelled = false;
  std::mutex mutex;
  std::optional<Progress> progress;

  /// Returns work(analysis, task).
  auto perform(const std::string& name, const Arguments& arguments, held::Inputs inputs,
               const std::string& call, const auto& work) {
    const analyses::Analysis& chosen = analyses::analysis_named(name);
    Request request = {name};
    options_of(request).set(arguments);
    require_valid(request);
    analysis::StageClock clock;
    notices.allow(request.allowed());
    analysis::LocalExecutor executor(request.rank, clock, cancelled);
    Task task = {request, std::move(inputs), call, executor, {cancelled}, notices};
    task.supervision.on_progress = [this](const Progress& latest) {
      const std::lock_guard lock(mutex);
      progress = latest;
    };
    task.on_inputs_read = [this] {
      if (cancelled) throw Cancelled();
    };
    return work(chosen, task);
  }
};

Job::Job() : state_(std::make_unique<State>()) {}
Job::~Job() = default;

Finished Job::run(const std::string& analysis, const Arguments& arguments, held::Inputs inputs,
                  const std::string& call) {
  const auto work = [](const analyses::Analysis& chosen, Task& task) -> Finished {
    const RunOptions& run = task.request.run;
    if (run.out.empty()) {
      if (run.compact || run.time_limit > 0 || !run.group.empty() ||
          !task.request.input.embedding.empty()) {
        throw InputError(
            "`compact`, `time_limit`, `group` and `embedding` apply only to a run's folder",
            "Name one with `out`.");
      }
      task.executor.clock().enter(Stage::read);
      return chosen.keep(task);
    }
    static_cast<void>(analyses::write_folder(task));
    return {chosen.load(run.out, {})};
  };
  return state_->perform(analysis, arguments, std::move(inputs), call, work);
}

std::string Job::check(const std::string& analysis, const Arguments& arguments,
                       held::Inputs inputs) {
  return state_->perform(
      analysis, arguments, std::move(inputs), {},
      [](const analyses::Analysis& chosen, Task& task) { return chosen.check(task); });
}

Value Job::read_sets(const Arguments& arguments, held::Inputs inputs) {
  const Collection collection = state_->perform(
      "preranked", arguments, std::move(inputs), {},
      [](const analyses::Analysis&, Task& task) { return analyses::load_sets(task); });
  Value::Record sets;
  for (const ListedSet& set : collection.sets) {
    held::Names members;
    for (const std::uint32_t member : set.members)
      members.push_back(collection.ids.names()[member]);
    sets.emplace_back(set.name, Value{std::move(members)});
  }
  return {std::move(sets)};
}

std::vector<Path> Job::report(const Path& folder, const Arguments& arguments) {
  report::ReportRequest request;
  request.folder = folder;
  report::options_of(request).set(arguments);
  report::require_valid(request);
  request.tell = [this](const std::string& text) { state_->notices.note("figure", {}, text); };
  return analyses::analysis_in(folder).report(request);
}

std::vector<std::string> Job::download(const std::vector<std::string>& names,
                                       const Arguments& arguments) {
  download::Request request;
  request.names = names;
  request.cancel = &state_->cancelled;
  download::options_of(request).set(arguments);
  std::vector<std::string> lines;
  download::fulfil(request, [&](const std::string& line) { lines.push_back(line); });
  return lines;
}

void Job::cancel() { state_->cancelled = true; }
void Job::note(const Notice& notice) { state_->notices.add(notice); }

Value Job::notices() const {
  const std::vector<Notice> all = state_->notices.all();
  Value columns = analyses::value_of(all);
  MainNotices main;
  std::get<Value::Record>(columns.content)
      .emplace_back("is_main", analyses::column_of(
                                   all, [&](const Notice& one) { return int(main.admits(one)); }));
  return columns;
}

std::optional<Progress> Job::progress() const {
  const std::lock_guard lock(state_->mutex);
  return state_->progress;
}

Value load(const Path& folder, const std::vector<std::string>& contrasts) {
  return analyses::analysis_in(folder).load(folder, contrasts);
}

Value load_matrix(const Path& folder, const std::string& column,
                  const std::vector<std::string>& contrasts) {
  return analyses::read_matrix(folder, column, contrasts);
}

void copy_run(const Path& from, const Destination& to) {
  const analyses::Contents source = analyses::analysis_in(from).contents_of(from);
  if (source.results.empty())
    throw InputError(from.string() + " holds no finished run", "Name the folder of one.");
  std::vector<std::string> names;
  for (const Path& file : source.outputs) names.push_back(file.filename());
  analyses::RunFolder folder(to);
  folder.claim(source.analysis, names, to.report, {});
  std::deque<io::AtomicFile> copies;
  for (const std::string& name : names) {
    io::AtomicFile& copy = copies.emplace_back(to.folder / name);
    std::error_code error;
    std::filesystem::copy_file(from / name, copy.temporary(),
                               std::filesystem::copy_options::overwrite_existing, error);
    if (error) fail_to_write(copy.target(), error.value());
    copy.sync();
  }
  folder.clear();
  std::ranges::for_each(copies, &io::AtomicFile::commit);
  folder.write_report(1);
}

std::vector<double> running_sum(std::span<const double> scores, std::span<const u32> hits,
                                double weight) {
  PERMSEA_REQUIRE(std::ranges::all_of(hits, [&](u32 hit) { return hit < scores.size(); }));
  return nulls::running_sum(scores, hits, weight);
}

Value place_set(std::span<const u32> ranking, std::span<const u32> members,
                std::span<const u32> down) {
  PERMSEA_REQUIRE(!ranking.empty() && !members.empty() &&
                  (down.empty() || down.size() == members.size()));
  GeneSets set;
  set.offsets.push_back(members.size());
  set.members.assign(members.begin(), members.end());
  set.down.assign(down.begin(), down.end());
  std::vector<u32> positions(std::max(std::ranges::max(ranking), std::ranges::max(members)) + 1,
                             not_listed);
  for (u32 i = 0; i < ranking.size(); ++i) positions[ranking[i]] = i;
  const PlacedMembers placed = place_members(set, 0, true, positions, ranking.size());
  return {Value::Record{{"positions", {placed.positions}}, {"genes", {placed.genes}}}};
}

Arguments default_arguments(const std::string& analysis) {
  report::ReportRequest of_report;
  Request request = {analysis};
  if (analysis != "report") static_cast<void>(analyses::analysis_named(analysis));
  const OptionTable table =
      analysis == "report" ? report::options_of(of_report) : options_of(request);
  Arguments all;
  for (const Option& row : table.rows()) all.emplace_back(row.name, row.get());
  return all;
}

std::string version() { return PERMSEA_VERSION; }

}  // namespace permsea
