#include "analysis/passes.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"
#include "nulls/common/error_rates.hpp"

namespace permsea::analysis {
namespace {

class Passes {
 public:
  Passes(Block& block, const Procedure& procedure, const std::function<void()>& save)
      : block_(block),
        procedure_(procedure),
        source_(procedure.source),
        save_(save),
        repeated_(block.states.size()) {}

  /// Fixes the scales of the contrasts that count across sets. Returns the count's work, in which
  /// each rank gets back what it did of the pilot, as it may still have those scores.
  std::vector<Piece> pilot() {
    std::vector<Piece> later = pieces_to_do(false);
    std::vector<bool> from_start;
    double length = 0;
    for (std::size_t i = 0; i < block_.states.size(); ++i) {
      const ContrastState& state = block_.states[i];
      from_start.push_back(state.tally.permutations == 0);
      if (!state.in_pilot()) continue;
      length += double(state.pilot);
      if (!state.exhaustive || state.permutations == state.pilot) repeated_[i] = state.pilot;
    }
    const std::vector<Piece> done = run({Pass::Kind::pilot, repeated_}, pieces_to_do(true),
                                        {Progress::Stage::pilot, length, length});
    for (u32 job = 0; job < block_.states.size(); ++job) {
      ContrastState& state = block_.states[job];
      if (!state.in_pilot()) continue;
      state.scales =
          nulls::pilot_scales(block_.contrasts[job].problem, std::exchange(state.tally, {}));
      if (from_start[job]) {
        std::ranges::copy_if(done, std::back_inserter(later),
                             [&](const Piece& piece) { return piece.job == job; });
      }
      later.push_back({job, -1, {from_start[job] ? state.pilot : 0, state.permutations}});
    }
    return later;
  }

  void count(std::vector<Piece> work) {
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

 private:
  [[nodiscard]] std::vector<Piece> pieces_to_do(bool of_pilots) const {
    std::vector<Piece> pieces;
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
  std::vector<Piece> run(Pass pass, std::vector<Piece> work, Progress at_end) {
    std::erase_if(work, [](const Piece& piece) { return piece.range.size() == 0; });
    if (work.empty()) return {};
    if (!std::exchange(loaded_, true)) load_problems();
    const Pass::Kind kind = pass.kind;
    const auto progress = [&](double left) {
      // With several blocks, the brief passes of each would only interrupt the run's progress.
      const bool shown = kind != Pass::Kind::refine || source_.blocks() == 1;
      if (shown && procedure_.supervision.on_progress)
        procedure_.supervision.on_progress({at_end.stage, at_end.done - left, at_end.total});
    };
    const auto collect = [&](Outcome outcome, const std::vector<Piece>& left) {
      kind == Pass::Kind::refine ? take_estimates(outcome.tails)
                                 : take_tallies(outcome.tallies, left, kind == Pass::Kind::pilot);
    };
    return procedure_.rounds.complete(std::move(pass), std::move(work), {progress, collect, save_});
  }

  void load_problems() {
    Problems problems = {source_.study().mode, std::string(source_.null().name()), {}};
    for (const nulls::Prepared& contrast : block_.contrasts)
      problems.each.push_back(contrast.problem);
    procedure_.executor.load(std::move(problems));
  }

  void take_tallies(std::vector<Tally>& tallies, const std::vector<Piece>& left, bool of_pilots) {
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
    for (const Piece& piece : left) {
      if (piece.range.size() > 0) block_.states[piece.job].to_do.push_back(piece.range);
    }
  }

  void take_estimates(const std::vector<Tail>& tails) {
    for (const Tail& tail : tails) block_.states[tail.contrast].estimates.push_back(tail.estimate);
    for (ContrastState& state : block_.states)
      std::ranges::sort(state.estimates, {}, &TailEstimate::query);
  }

  Block& block_;
  const Procedure& procedure_;
  const Source& source_;
  const std::function<void()>& save_;
  std::vector<u64> repeated_;
  bool loaded_ = false;  ///< The ranks get the problems only once there is work for them.
};

}  // namespace

void finish_block(Block& block, const Procedure& procedure, const std::function<void()>& save) {
  block.finished = false;
  Passes passes(block, procedure, save);
  passes.count(passes.pilot());
  if (procedure.source.options().refine) passes.refine();
  block.finished = true;
}

}  // namespace permsea::analysis
