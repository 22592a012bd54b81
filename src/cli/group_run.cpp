#include "cli/group_run.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "nulls/common/error_rates.hpp"

namespace permsea::cli {
namespace {

using analysis::Piece;

struct Tail {
  u64 contrast;
  TailEstimate estimate;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(contrast, estimate);
  }
};

std::vector<Piece> pieces_to_do(const Group& group) {
  std::vector<Piece> pieces;
  for (u32 job = 0; job < group.states.size(); ++job) {
    for (const Range& range : group.states[job].to_do) pieces.push_back({job, -1, range});
  }
  return pieces;
}

/// Keeps each state's estimates that are still wanted, and returns the tails that lack one.
std::vector<Tail> open_tails(Group& group, double precision, unsigned threads) {
  std::vector<std::vector<TailQuery>> wanted(group.states.size());
  parallel_for(wanted.size(), threads, [&](std::size_t i, unsigned) {
    wanted[i] = group.null->tails_to_refine(group.contrasts[i], group.states[i].tally, precision);
  });
  std::vector<Tail> open;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    std::vector<TailEstimate>& known = group.states[i].estimates;
    std::erase_if(known, [&](const TailEstimate& e) {
      return !std::binary_search(wanted[i].begin(), wanted[i].end(), e.query);
    });
    for (const TailQuery& query : wanted[i]) {
      if (!std::ranges::binary_search(known, query, {}, &TailEstimate::query))
        open.push_back({i, {query}});
    }
  }
  return open;
}

}  // namespace

GroupRunner::GroupRunner(cluster::World& world, cluster::Crew& crew, const Invocation& invocation,
                         Console& console)
    : world_(world),
      crew_(crew),
      invocation_(invocation),
      console_(console),
      counting_speeds_(crew.fresh_speeds()),
      refining_speeds_(counting_speeds_) {}

void GroupRunner::complete(Group& group) {
  std::size_t size = group.contrasts.size();
  world_.share(size);
  group.contrasts.resize(size);
  group.states.resize(size);
  std::pair<std::string, Mode> null = {invocation_.options.null, invocation_.mode};
  world_.share(null);
  group.null = &nulls::null_named(null.first, null.second);
  for (nulls::Prepared& contrast : group.contrasts) {
    if (world_.size() == 1) break;
    Bytes bytes = world_.is_root() ? group.null->pack(contrast.problem) : Bytes();
    world_.share(bytes);
    if (!world_.is_root()) contrast.problem = group.null->unpack(bytes);
    world_.share(contrast.pilot);
  }

  if (group.contrasts.front().pilot > 0) {
    run_pilot(group);
  } else {
    count(group, pieces_to_do(group), false);
    refine(group);
  }
  world_.on_root(Stage::write, [&] {
    if (std::exchange(unsaved_, false)) group.save();
  });
}

/// A group with the label null has one contrast.
void GroupRunner::run_pilot(Group& group) {
  Problem& problem = group.contrasts.front().problem;
  ContrastState& state = group.states.front();
  u64 pilot = state.in_pilot() ? state.pilot : 0;
  world_.share(pilot);
  std::vector<Piece> work = pieces_to_do(group);
  if (pilot > 0) {
    // The first part of an enumeration is no fair sample, so a long one gets a random pilot.
    bool is_prefix = !state.exhaustive || state.permutations == state.pilot;
    world_.share(is_prefix);
    problem.repeated = is_prefix ? pilot : 0;
    const u64 kept = std::exchange(problem.kept, 0);
    const bool exhaustive = std::exchange(problem.exhaustive, problem.exhaustive && is_prefix);
    const bool from_start = state.tally.permutations == 0;
    // Each rank gets back what it did, whose scores it may still have.
    work = count(group, work, true);
    problem.kept = kept;
    problem.exhaustive = exhaustive;
    if (world_.is_root()) {
      if (!from_start) work = {{0, -1, {0, pilot}}};
      work.push_back({0, -1, {pilot, state.permutations}});
      state.scales = nulls::pilot_scales(problem, std::exchange(state.tally, {}));
    }
    counting_speeds_ = crew_.fresh_speeds();
  }
  if (world_.is_root())
    problem.joint = nulls::joint_cuts(state.scales, group.contrasts.front().observed);
  world_.share(problem.joint);
  count(group, work, false);
}

/// Returns who did what of a pilot.
std::vector<Piece> GroupRunner::count(Group& group, std::vector<Piece> work, bool pilot) {
  analysis::Dealer dealer(std::move(work), counting_speeds_);
  if (pilot) dealer.record_below(group.contrasts.front().pilot);
  double in_group = 0;
  for (const ContrastState& state : group.states) in_group += double(state.permutations);

  const auto task = [&](engine::Engine& engine, const Piece& piece, Deadline deadline) {
    const u64 done = engine.run(group.contrasts[piece.job].problem, piece.range, deadline,
                                group.states[piece.job].tally);
    if (!pilot) crew_.count_permutations(done);
    return done;
  };
  const auto collect = [&] {
    for (ContrastState& state : group.states) {
      world_.reduce(state.tally);
      state.to_do.clear();
    }
    for (const Piece& piece : dealer.left()) {
      if (piece.range.size() > 0) group.states[piece.job].to_do.push_back(piece.range);
    }
  };
  const auto progress = [&](double left) {
    if (!pilot)
      return console_.progress("permutations", group.permutations_before + in_group - left,
                               group.permutations_in_all);
    const auto length = double(group.states.front().pilot);
    console_.progress("pilot permutations", length - left, length);
  };
  run_rounds(group, dealer, counting_speeds_, {task, collect, progress});
  return dealer.done();
}

void GroupRunner::refine(Group& group) {
  const double precision = invocation_.options.precision;
  std::vector<Tail> open;
  world_.on_root(Stage::compute, [&] {
    if (invocation_.options.refine) open = open_tails(group, precision, crew_.threads());
  });
  world_.share(open);
  analysis::Dealer dealer({{0, -1, {0, open.size()}}}, refining_speeds_);

  std::vector<Tail> found;
  // Enough tails at once to fill a GPU, and few enough to stop promptly.
  const u64 at_once =
      std::max<u64>(u64(smaller(4 * precision * precision, 1) * 48), 1) * crew_.threads();
  const auto task = [&](engine::Engine& engine, const Piece& piece, Deadline deadline) {
    std::vector<Tail> done;
    do {
      const u64 first = piece.range.begin + done.size();
      const auto tails = std::span(open).subspan(first, std::min(at_once, piece.range.end - first));
      std::vector<nulls::TailTask> tasks;
      for (const Tail& tail : tails)
        tasks.push_back({&group.contrasts[tail.contrast].problem, tail.estimate.query});
      const auto estimates = group.null->estimate_tails(engine, tasks, precision, crew_.threads());
      for (std::size_t i = 0; i < tails.size(); ++i)
        done.push_back({tails[i].contrast, estimates[i]});
    } while (done.size() < piece.range.size() && !deadline.passed());
    found.insert(found.end(), done.begin(), done.end());
    return u64{done.size()};
  };
  const auto collect = [&] {
    for (const std::vector<Tail>& tails : world_.gather(std::exchange(found, {}))) {
      for (const Tail& tail : tails) group.states[tail.contrast].estimates.push_back(tail.estimate);
    }
    for (ContrastState& state : group.states)
      std::ranges::sort(state.estimates, {}, &TailEstimate::query);
  };
  const auto progress = [&](double left) {
    if (group.alone)
      console_.progress("p-values to refine", double(open.size()) - left, double(open.size()));
  };
  run_rounds(group, dealer, refining_speeds_, {task, collect, progress});
}

double GroupRunner::time_left() const {
  if (crew_.stop_requested()) return 0;
  const double limit = invocation_.run.time_limit;
  return limit > 0 ? larger(world_.clock().started() + limit - now(), 0) : 1e300;
}

void GroupRunner::run_rounds(Group& group, analysis::Dealer& dealer, analysis::Speeds& speeds,
                             const Stagework& work) {
  const RunOptions& run = invocation_.run;
  // A stop waits for one round, however short, so that a job that is always stopped still advances.
  for (bool played = false;; played = true) {
    Next next = Next::round;
    if (world_.is_root()) {
      work.progress(double(dealer.remaining()));
      if (played && now() - last_saved_ >= run.checkpoint_every) next = Next::checkpoint;
      if ((played && time_left() == 0) || !crew_.breakdown().empty()) next = Next::stop;
      if (dealer.remaining() == 0) next = Next::finish;
    }
    world_.share(next);
    if (next != Next::round) work.collect();
    if (next == Next::finish) return;
    if (next != Next::round) {
      world_.on_root(Stage::write, [&] {
        group.save();
        last_saved_ = now();
        if (!crew_.breakdown().empty()) {
          throw RunError(crew_.breakdown(),
                         "No device is left. The work so far is saved: run the same command again "
                         "to resume, on other devices if need be.");
        }
        if (next == Next::stop) {
          throw Error(ExitStatus::stopped,
                      (crew_.stop_requested() ? "on a signal" : "at the time limit") +
                          (", with a checkpoint in " + run.out),
                      "Run the same command again to resume.");
        }
      });
    }
    if (world_.is_root()) round_seconds_ = dealer.round_after(round_seconds_);
    const double until_save = larger(last_saved_ + run.checkpoint_every - now(), 0.02);
    crew_.round(dealer, speeds, std::min({round_seconds_, time_left(), until_save}), work.task);
    unsaved_ = true;
  }
}

}  // namespace permsea::cli
