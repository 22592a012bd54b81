#include "cli/analysis.hpp"

#include <fmt/format.h>

#include <optional>

#include "cli/archive.hpp"
#include "cli/group_run.hpp"
#include "core/parallel.hpp"
#include "engine/cost.hpp"
#include "io/load.hpp"
#include "io/record/writer.hpp"
#include "io/run/folder.hpp"
#include "report/report.hpp"
#include "study/assemble.hpp"
#include "study/describe.hpp"

namespace permsea::cli {
namespace {

/// Opening a GPU and building its kernels takes about this long.
constexpr double small_job_seconds = 1.5;
/// Below this, redoing a list takes less time than keeping its tally is worth in disk.
constexpr u64 permutations_worth_keeping = 1'000'000;
constexpr double most_kept_scores = 5e8;

unsigned reading_threads(const Invocation& invocation) {
  return invocation.rank.threads > 0 ? invocation.rank.threads : analysis::allowed_cores().size();
}

Study load_study(const Invocation& invocation, Notices& notices) {
  const unsigned threads = reading_threads(invocation);
  auto [tables, files] =
      io::load(invocation.input, invocation.mode, invocation.options, threads, notices);
  const study::Purpose purpose = {
      invocation.mode,
      nulls::null_named(invocation.options.null, invocation.mode).shuffles_labels()};
  Study study = study::assemble(std::move(tables), purpose, invocation.options, threads, notices);
  study.inputs = std::move(files);
  return study;
}

/// Rank 0's side of an analysis: everything that touches a file.
class Coordinator {
 public:
  Coordinator(const Invocation& invocation, Notices& notices)
      : invocation_(invocation),
        options_(invocation.options),
        null_(nulls::null_named(options_.null, invocation.mode)),
        notices_(notices),
        threads_(reading_threads(invocation)),
        lock_(invocation.run.out),
        study_(load_study(invocation, notices)),
        archive_(invocation, study_, notices) {}

  [[nodiscard]] std::size_t groups() const {
    return ceil_div(study_.contrasts.size(), group_size());
  }

  Group start_group(std::size_t index) {
    const std::size_t first = index * group_size();
    Group group;
    group.contrasts.resize(std::min(group_size(), study_.contrasts.size() - first));
    const unsigned threads_each = std::max<std::size_t>(threads_ / group.contrasts.size(), 1);
    parallel_for(group.contrasts.size(), threads_, [&](std::size_t i, unsigned) {
      group.contrasts[i] = null_.prepare(study_, first + i, options_, threads_each, notices_);
    });
    for (const nulls::Prepared& contrast : group.contrasts) check_kept_scores(contrast.problem);
    group.states = archive_.resume(index, group.contrasts);
    const auto each = double(group.states.front().permutations);
    group.permutations_before = each * double(first);
    group.permutations_in_all = each * double(study_.contrasts.size());
    group.alone = groups() == 1;
    return group;
  }

  [[nodiscard]] bool is_small(const Group& first) const {
    const Problem& problem = first.contrasts.front().problem;
    return engine::core_seconds_per_permutation(problem) * first.permutations_in_all / threads_ <
           small_job_seconds;
  }

  void save(std::size_t index, const Group& group) { archive_.save(index, group.states, threads_); }

  [[nodiscard]] std::vector<ContrastResult> summarise(Group& group) const {
    std::vector<ContrastResult> results(group.contrasts.size());
    parallel_for(results.size(), threads_, [&](std::size_t i, unsigned) {
      results[i] =
          null_.summarise(study_, std::move(group.contrasts[i]), std::move(group.states[i].tally),
                          group.states[i].estimates, notices_);
    });
    return results;
  }

  void write(std::span<const ContrastResult> results) {
    if (!writer_) writer_.emplace(invocation_.run.out, study_, options_, threads_);
    writer_->add(results);
    top_.consider(study_, results);
    for (const ContrastResult& result : results) {
      rows_ += result.rows.size();
      for (const SetResult& row : result.rows) signless_ += std::isnan(row.nes) ? 1 : 0;
    }
  }

  /// `ranks` were gathered a moment ago; rank 0's writing since is added.
  void finish(std::vector<RankRecord> ranks, Console& console, double started) {
    if (signless_ > 0) {
      notices_.warn(
          "undefined-nes", {},
          fmt::format("NES, FDR and FWER are NA for {}: no null score has the sign of their ES. "
                      "The list is "
                      "skewed; more permutations, or a one-sided --alternative, may give them one.",
                      counted(signless_, "set")));
    }
    const double gathered = now();
    writer_.value().finish([&] {
      ranks.front().seconds[std::size_t(Stage::write)] += now() - gathered;
      return RunRecord{invocation_.command_line, archive_.settings(), ranks, notices_.lines()};
    });
    if (groups() > 1 && group_size() > 1 && options_.permutations < permutations_worth_keeping)
      archive_.remove_checkpoints();
    if (invocation_.run.report) report::write_report(invocation_.run.out);
    console.say(fmt::format("wrote {} to {} in {:.2f} s", counted(rows_, "result"),
                            invocation_.run.out, now() - started));
    if (!invocation_.run.quiet) print(top_.table());
  }

 private:
  /// Part of the checkpoint format: it says which contrasts each file holds.
  [[nodiscard]] std::size_t group_size() const {
    return study_.mode == Mode::preranked && options_.keep_null <= 1000 ? 32 : 1;
  }

  static void check_kept_scores(const Problem& problem) {
    if (double(problem.kept) * problem.rows() <= most_kept_scores) return;
    throw InputError(
        fmt::format("--keep-null would hold {} of {} each in memory",
                    counted(problem.kept, "permutation"), counted(problem.rows(), "score")),
        fmt::format("Keep at most {:.0f}. The histograms always cover every permutation.",
                    std::floor(most_kept_scores / problem.rows())));
  }

  const Invocation& invocation_;
  const Options& options_;
  const nulls::Null& null_;
  Notices& notices_;
  unsigned threads_;
  io::FolderLock lock_;
  Study study_;
  Archive archive_;
  std::optional<io::ResultWriter> writer_;
  TopSets top_;
  std::size_t rows_ = 0;
  std::size_t signless_ = 0;
};

}  // namespace

void run_analysis(cluster::World& world, const Invocation& invocation,
                  const std::atomic<bool>& stop) {
  Console console(invocation.run.quiet);
  const auto say = [&](const std::string& line) { console.say(line); };
  Notices notices([&](const Notice& notice) { say(with_flags(notice.line())); });
  std::unique_ptr<Coordinator> root;
  Group group;
  std::size_t groups = 0;
  bool small_job = false;
  const std::future<void> drivers = analysis::load_drivers(invocation.rank);
  world.on_root(Stage::read, [&] {
    root = std::make_unique<Coordinator>(invocation, notices);
    groups = root->groups();
    group = root->start_group(0);
    small_job = root->is_small(group);
  });
  world.share(groups);
  world.share(small_job);

  world.clock().enter(Stage::startup);
  world.together([&] { drivers.wait(); });
  cluster::Crew crew(world, invocation.rank, small_job, stop, notices, say);
  GroupRunner runner(world, crew, invocation, console);
  world.clock().enter(Stage::compute);
  for (std::size_t index = 0; index < groups; ++index) {
    if (index > 0) world.on_root(Stage::read, [&] { group = root->start_group(index); });
    group.save = [&] { root->save(index, group); };
    runner.complete(group);
    world.on_root(Stage::write, [&] { root->write(root->summarise(group)); });
    group = {};
  }
  const std::vector<RankRecord> ranks = crew.records();
  world.on_root(Stage::write, [&] { root->finish(ranks, console, world.clock().started()); });
}

void run_check(cluster::World& world, const Invocation& invocation) {
  world.on_root(Stage::read, [&] {
    Console console(invocation.run.quiet);
    Notices notices([&](const Notice& notice) { console.say(with_flags(notice.line())); });
    const Study study = load_study(invocation, notices);
    print("Inputs\n");
    for (const InputFile& file : study.inputs)
      print(fmt::format("  --{} {} ({})\n", file.role, file.name, file.checksum));
    print(study::describe(study, invocation.options));
  });
}

}  // namespace permsea::cli
