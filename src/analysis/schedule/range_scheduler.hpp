// Deals ranges of work to the ranks, round by round. Calls no MPI.
#pragma once

#include <span>
#include <vector>

#include "core/problem.hpp"

namespace permsea::analysis {

/// Part of one job: the permutations of a contrast, or a list of tails to refine.
struct WorkRange {
  u32 job = 0;
  i32 owner = -1;  ///< The rank that gets it first, or that did it.
  Range range;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(job, owner, range);
  }
};

/// A rank works through its pieces in order, until its time is up.
struct Assignment {
  std::vector<WorkRange> pieces;
  double seconds = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(pieces, seconds);
  }
};

/// Things a second, for each rank.
using Speeds = std::vector<double>;
inline constexpr double unknown_speed = -1;
inline constexpr double out_of_work = 0;  ///< The rank has no device, or has lost it.

class RangeScheduler {
 public:
  /// `speeds` must outlive the scheduler, which keeps them up to date.
  RangeScheduler(std::vector<WorkRange> work, Speeds& speeds);

  /// The seconds for a round that follows one of `last`. Rounds start short whenever a rank is
  /// untimed, as a fast one would run dry on an equal share. They double up to a second, and
  /// further while several ranks have much to do, since devices stand idle between rounds.
  [[nodiscard]] double round_after(double last) const;

  /// One assignment for each rank, sized to its speed so that all finish together, in about
  /// `seconds` at most. Requires a rank that is not out of work. Every assignment must be settled
  /// before the next deal.
  [[nodiscard]] std::vector<Assignment> deal(double seconds);

  /// Takes back all but the first `done` things of an assignment, which took `seconds`.
  void settle(i32 rank, const Assignment& assignment, u64 done, double seconds);

  [[nodiscard]] u64 remaining() const;
  [[nodiscard]] const std::vector<WorkRange>& left() const { return left_; }

  /// What each rank did of the things below `end`.
  [[nodiscard]] const std::vector<WorkRange>& done() const { return done_; }
  void record_below(u64 end) { recorded_ = end; }

 private:
  template <class Wanted>
  void take(i32 rank, u64& quota, Assignment& assignment, Wanted wanted);

  std::vector<WorkRange> left_;
  std::vector<WorkRange> done_;
  u64 recorded_ = 0;
  Speeds& speeds_;
};

}  // namespace permsea::analysis
