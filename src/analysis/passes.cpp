#include "analysis/passes.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"
#include "nulls/common/error_rates.hpp"
#include "nulls/common/sequential.hpp"

namespace permsea::analysis {
namespace {

class Passes {
 public:
  Passes(Block& block, const Source& source, Rounds& rounds, const std::function<void()>& save)
      : block_(block),
        source_(source),
        rounds_(rounds),
        save_(save),
        repeated_(block.states.size()) {}

  /// Fixes the scales of the contrasts that count across sets. Returns the count's work, in which
  /// each rank gets back what it did of the pilot, as it may still have those scores.
  std::vector<WorkRange> pilot() {
    std::vector<WorkRange> later = pieces_to_do(false);
    std::vector<bool> from_start;
    double length = 0;
    for (std::size_t i = 0; i < block_.states.size(); ++i) {
      const ContrastState& state = block_.states[i];
      from_start.push_back(state.tally.permutations == 0);
      if (!state.in_pilot()) continue;
      length += double(state.pilot);
      if (!state.exhaustive || state.permutations == state.pilot) repeated_[i] = state.pilot;
    }
    const std::vector<WorkRange> done = run({Pass::Kind::pilot, repeated_}, pieces_to_do(true),
                                            {Progress::Stage::pilot, length, length});
    for (u32 job = 0; job < block_.states.size(); ++job) {
      ContrastState& state = block_.states[job];
      if (!state.in_pilot()) continue;
      state.scales =
          nulls::pilot_scales(block_.contrasts[job].problem, std::exchange(state.tally, {}));
      if (from_start[job]) {
        std::ranges::copy_if(done, std::back_inserter(later),
                             [&](const WorkRange& piece) { return piece.job == job; });
      }
      later.push_back({job, -1, {from_start[job] ? state.pilot : 0, state.permutations}});
    }
    return later;
  }

  void count(std::vector<WorkRange> work) {
    Pass pass = {Pass::Kind::count, repeated_};
    double in_block = 0;
    for (std::size_t i = 0; i < block_.states.size(); ++i) {
      const ContrastState& state = block_.states[i];
      nulls::Prepared& contrast = block_.contrasts[i];
      if (state.pilot > 0)
        contrast.problem.joint = nulls::joint_cuts(state.scales, contrast.observed);
      pass.joint.push_back(contrast.problem.joint);
      in_block += double(state.permutations);
    }
    // Contrasts of other blocks are taken to be as long as this one's.
    const double each = in_block / double(block_.states.size());
    const double before = each * double(block_.index * source_.block_size());
    run(std::move(pass), std::move(work),
        {Progress::Stage::permutations, before + in_block,
         each * double(source_.study().contrasts.size())});
  }

  void refine() {
    Pass pass = {.kind = Pass::Kind::refine,
                 .tails = open_tails(),
                 .precision = source_.options().precision};
    const u64 count = pass.tails.size();
    run(std::move(pass), {{0, -1, {0, count}}},
        {Progress::Stage::refinement, double(count), double(count)});
  }

  /// Counts further stages for the sets of one contrast, until none is in doubt.
  void settle(u32 job) {
    nulls::Prepared& contrast = block_.contrasts[job];
    const ContrastState& state = block_.states[job];
    for (;;) {
      nulls::Plan plan = nulls::plan_stages(contrast, state.tally, state.stage_counts);
      contrast.further = std::move(plan.further);
      if (plan.rows.empty()) return;
      count_stage(job, plan.stage, plan.rows);
    }
  }

  [[nodiscard]] bool did_work() const { return did_work_; }

 private:
  /// Makes `rows` those of the unfinished stage, and keeps its counts if they already are.
  static void open_stage(ContrastState& state, u32 stage, const std::vector<u32>& rows) {
    const auto is_open = [](const StageCount& count) {
      return count.counts.draws < nulls::draws_of_stage(count.stage).size();
    };
    std::vector<u32> begun;
    for (const StageCount& count : state.stage_counts) {
      if (is_open(count) && count.stage == stage) begun.push_back(count.row);
    }
    if (begun == rows) return;
    std::erase_if(state.stage_counts, is_open);
    for (const u32 row : rows) state.stage_counts.push_back({stage, row, {}});
    std::ranges::sort(state.stage_counts, {}, &StageCount::place);
    state.stage_to_do = {nulls::draws_of_stage(stage)};
  }

  void count_stage(u32 job, u32 stage, const std::vector<u32>& rows) {
    const nulls::Prepared& contrast = block_.contrasts[job];
    ContrastState& state = block_.states[job];
    open_stage(state, stage, rows);
    const Problem narrowed = source_.null().narrowed(contrast.problem, rows);
    load({narrowed});
    std::vector<WorkRange> work;
    for (const Range& range : state.stage_to_do) work.push_back({0, -1, range});

    const auto draws = double(nulls::draws_of_stage(stage).end - nulls::draws_of_stage(0).begin);
    const auto progress = [&](double left) {
      show({Progress::Stage::further, draws - left, draws});
    };
    const auto collect = [&](const Outcome& outcome, const std::vector<WorkRange>& left) {
      const auto counts = nulls::extremes_of(contrast, narrowed, rows, outcome.tallies.front());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        std::ranges::lower_bound(state.stage_counts, std::pair(stage, rows[i]), {},
                                 &StageCount::place)
            ->counts += counts[i];
      }
      state.stage_to_do.clear();
      for (const WorkRange& piece : left) {
        if (piece.range.size() > 0) state.stage_to_do.push_back(piece.range);
      }
    };
    rounds_.complete({Pass::Kind::count}, std::move(work), {progress, collect, save_});
  }

  void show(const Progress& progress) const {
    // With several blocks, the brief passes of each would only interrupt the run's progress.
    const bool shown = progress.stage < Progress::Stage::refinement || source_.blocks() == 1;
    const auto& on_progress = rounds_.supervisor().supervision.on_progress;
    if (shown && on_progress) on_progress(progress);
  }

  [[nodiscard]] std::vector<WorkRange> pieces_to_do(bool of_pilots) const {
    std::vector<WorkRange> pieces;
    for (u32 job = 0; job < block_.states.size(); ++job) {
      if (block_.states[job].in_pilot() != of_pilots) continue;
      for (const Range& range : block_.states[job].to_do) pieces.push_back({job, -1, range});
    }
    return pieces;
  }

  /// Keeps each state's estimates that are still wanted, and returns the tails that lack one.
  std::vector<Tail> open_tails() {
    std::vector<std::vector<TailQuery>> wanted(block_.states.size());
    parallel_for(wanted.size(), source_.threads(), [&](std::size_t i, unsigned) {
      wanted[i] = source_.null().tails_to_refine(block_.contrasts[i], block_.states[i].tally,
                                                 source_.options().precision);
    });
    std::vector<Tail> open;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      std::vector<TailEstimate>& known = block_.states[i].estimates;
      std::erase_if(known, [&](const TailEstimate& estimate) {
        return !std::ranges::binary_search(wanted[i], estimate.query);
      });
      for (const TailQuery& query : wanted[i]) {
        if (!std::ranges::binary_search(known, query, {}, &TailEstimate::query))
          open.push_back({i, {query}});
      }
    }
    return open;
  }

  /// `at_end` is the progress once all of `work` is done.
  std::vector<WorkRange> run(Pass pass, std::vector<WorkRange> work, Progress at_end) {
    std::erase_if(work, [](const WorkRange& piece) { return piece.range.size() == 0; });
    if (work.empty()) return {};
    if (!did_work_) {
      std::vector<Problem> problems;
      for (const nulls::Prepared& contrast : block_.contrasts) problems.push_back(contrast.problem);
      load(std::move(problems));
    }
    const Pass::Kind kind = pass.kind;
    const auto progress = [&](double left) {
      show({at_end.stage, at_end.done - left, at_end.total});
    };
    const auto collect = [&](Outcome outcome, const std::vector<WorkRange>& left) {
      kind == Pass::Kind::refine ? take_estimates(outcome.tails)
                                 : take_tallies(outcome.tallies, left, kind == Pass::Kind::pilot);
    };
    return rounds_.complete(std::move(pass), std::move(work), {progress, collect, save_});
  }

  void load(std::vector<Problem> problems) {
    rounds_.supervisor().executor.load(
        {source_.study().mode, std::string(source_.null().name()), std::move(problems)});
    did_work_ = true;
  }

  void take_tallies(std::vector<Tally>& tallies, const std::vector<WorkRange>& left,
                    bool of_pilots) {
    for (std::size_t i = 0; i < tallies.size(); ++i) {
      ContrastState& state = block_.states[i];
      if (state.in_pilot() != of_pilots) continue;
      if (state.tally.permutations == 0) {
        state.tally = std::move(tallies[i]);
      } else {
        state.tally.add(tallies[i]);
      }
      state.to_do.clear();
    }
    for (const WorkRange& piece : left) {
      if (piece.range.size() > 0) block_.states[piece.job].to_do.push_back(piece.range);
    }
  }

  void take_estimates(const std::vector<Tail>& tails) {
    for (const Tail& tail : tails) block_.states[tail.contrast].estimates.push_back(tail.estimate);
    for (ContrastState& state : block_.states)
      std::ranges::sort(state.estimates, {}, &TailEstimate::query);
  }

  Block& block_;
  const Source& source_;
  Rounds& rounds_;
  const std::function<void()>& save_;
  std::vector<u64> repeated_;
  bool did_work_ = false;  ///< The ranks get the problems only once there is work for them.
};

}  // namespace

bool finish_block(Block& block, const Source& source, Rounds& rounds,
                  const std::function<void()>& save) {
  block.finished = false;
  Passes passes(block, source, rounds, save);
  passes.count(passes.pilot());
  if (source.options().refine) passes.refine();
  for (u32 job = 0; job < block.contrasts.size(); ++job) {
    if (block.contrasts[job].is_sequential) passes.settle(job);
  }
  block.finished = true;
  return passes.did_work();
}

}  // namespace permsea::analysis
