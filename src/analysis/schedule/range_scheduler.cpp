#include "analysis/schedule/range_scheduler.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace permsea::analysis {
namespace {

/// An assignment holds this many times what its rank should manage, so that none runs dry early.
constexpr double oversupply = 4;
constexpr double shortest_round = 0.02;
constexpr double first_round = 0.05;
constexpr double usual_round = 1;
constexpr double longest_round = 4;
/// A rank that is this much slower than another costs more by being late than it adds, so it ends
/// each round early, and sits out those that are shorter still.
constexpr double much_slower = 10;
constexpr double slow_ranks_lead = 0.08;

/// Sorts, and joins neighbours that have one owner.
void tidy(std::vector<WorkRange>& pieces) {
  std::sort(pieces.begin(), pieces.end(), [](const WorkRange& a, const WorkRange& b) {
    return std::tie(a.job, a.range.begin) < std::tie(b.job, b.range.begin);
  });
  std::vector<WorkRange> joined;
  for (const WorkRange& piece : pieces) {
    if (piece.range.size() == 0) continue;
    WorkRange* last = joined.empty() ? nullptr : &joined.back();
    if (last != nullptr && last->job == piece.job && last->owner == piece.owner &&
        last->range.end == piece.range.begin) {
      last->range.end = piece.range.end;
    } else {
      joined.push_back(piece);
    }
  }
  pieces = std::move(joined);
}

}  // namespace

RangeScheduler::RangeScheduler(std::vector<WorkRange> work, Speeds& speeds)
    : left_(std::move(work)), speeds_(speeds) {
  tidy(left_);
}

u64 RangeScheduler::remaining() const {
  u64 total = 0;
  for (const WorkRange& piece : left_) {
    if (__builtin_add_overflow(total, piece.range.size(), &total)) return ~u64{0};
  }
  return total;
}

double RangeScheduler::round_after(double last) const {
  if (std::ranges::find(speeds_, unknown_speed) != speeds_.end()) return first_round;
  const double to_finish =
      double(remaining()) / std::accumulate(speeds_.begin(), speeds_.end(), 0.0);
  const double most =
      speeds_.size() > 1 ? std::clamp(to_finish / 4, usual_round, longest_round) : usual_round;
  return std::clamp(2 * last, first_round, most);
}

template <class Wanted>
void RangeScheduler::take(i32 rank, u64& quota, Assignment& assignment, Wanted wanted) {
  for (auto piece = left_.begin(); piece != left_.end() && quota > 0; ++piece) {
    if (piece->range.size() == 0 || !wanted(piece->owner)) continue;
    const u64 count = std::min(quota, piece->range.size());
    assignment.pieces.push_back(
        {piece->job, rank, {piece->range.begin, piece->range.begin + count}});
    piece->range.begin += count;
    quota -= count;
  }
}

std::vector<Assignment> RangeScheduler::deal(double seconds) {
  tidy(left_);
  const i32 ranks = speeds_.size();
  // A rank that has not been timed counts as average; if none has, all count alike.
  double known_total = 0;
  double known = 0;
  for (const double speed : speeds_) {
    known_total += larger(speed, 0);
    known += speed > 0 ? 1 : 0;
  }
  Speeds speeds = speeds_;
  std::replace(speeds.begin(), speeds.end(), unknown_speed, known > 0 ? known_total / known : 1.0);
  const double fastest = *std::max_element(speeds.begin(), speeds.end());
  const double total = std::accumulate(speeds.begin(), speeds.end(), 0.0);
  const double to_finish = double(remaining()) / total;
  if (known > 0) seconds = smaller(seconds, larger(1.05 * to_finish, shortest_round));
  const double supplied =
      known > 0 ? smaller(to_finish, oversupply * larger(seconds, shortest_round)) : to_finish;

  std::vector<Assignment> assignments(ranks, {{}, seconds});
  std::vector<u64> quotas(ranks);
  for (i32 rank = 0; rank < ranks; ++rank) {
    if (much_slower * speeds[rank] < fastest)
      assignments[rank].seconds = larger(seconds - slow_ranks_lead, 0);
    if (assignments[rank].seconds > 0 || seconds == 0)
      quotas[rank] = u64(smaller(speeds[rank] * supplied, 1e18));
  }
  // What rounding leaves over goes to the fastest, one thing each if it is not much faster.
  std::vector<i32> by_speed(ranks);
  std::iota(by_speed.begin(), by_speed.end(), 0);
  std::stable_sort(by_speed.begin(), by_speed.end(),
                   [&](i32 a, i32 b) { return speeds[a] > speeds[b]; });
  for (const i32 rank : by_speed) ++quotas[2 * speeds[rank] > fastest ? rank : by_speed[0]];

  for (const i32 rank : by_speed)
    take(rank, quotas[rank], assignments[rank], [&](i32 owner) { return owner == rank; });
  for (const i32 rank : by_speed) {
    take(rank, quotas[rank], assignments[rank],
         [&](i32 owner) { return owner < 0 || speeds[owner] == out_of_work; });
    take(rank, quotas[rank], assignments[rank], [](i32) { return true; });
  }
  return assignments;
}

void RangeScheduler::settle(i32 rank, const Assignment& assignment, u64 done, double seconds) {
  // A short assignment is mostly overhead, and would make a fast device look slow.
  const double speed = double(done) / larger(seconds, 1e-6);
  if (done > 0 && (speed > speeds_[rank] || seconds > shortest_round)) speeds_[rank] = speed;
  for (WorkRange piece : assignment.pieces) {
    const u64 begin = piece.range.begin;
    piece.range.begin += std::min(done, piece.range.size());
    done -= piece.range.begin - begin;
    if (begin < recorded_)
      done_.push_back({piece.job, rank, {begin, std::min(piece.range.begin, recorded_)}});
    if (piece.range.size() > 0) left_.push_back(piece);
  }
}

}  // namespace permsea::analysis
