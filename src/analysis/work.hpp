// What the procedure and the ranks tell each other.
#pragma once

#include <string>
#include <vector>

#include "core/failure.hpp"
#include "core/tally.hpp"

namespace permsea::analysis {

/// A small p-value of one of the block's contrasts: asked for, or answered.
struct Tail {
  u64 contrast = 0;
  TailEstimate estimate;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(contrast, estimate);
  }
};

/// One sweep of work over a block. Its pieces are ranges of a contrast's permutations or, when
/// refining, of `tails`.
struct Pass {
  enum class Kind { pilot, count, refine };
  Kind kind = Kind::count;
  /// By contrast, how many of the pilot's permutations the count will repeat. If none, the pilot
  /// draws at random, since the start of an enumeration is no fair sample.
  std::vector<u64> repeated = {};
  std::vector<JointCuts> joint = {};  ///< By contrast, for the count.
  std::vector<Tail> tails = {};
  double precision = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, repeated, joint, tails, precision);
  }
};

/// How a rank fared with its hand.
struct Report {
  u64 done = 0;
  double seconds = 0;
  bool stop = false;     ///< It has been asked to stop.
  std::string failure;   ///< Why it lost its device; empty if it did not.
  bool dropped = false;  ///< It has nothing to fall back on.
  std::string choice;    ///< What `auto` has just made of a slow GPU; empty if nothing.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(done, seconds, stop, failure, dropped, choice);
  }
};

/// What has been done of a pass, and not yet collected.
struct Outcome {
  std::vector<Tally> tallies;  ///< By contrast.
  std::vector<Tail> tails;
};

/// A whole block of a job, or its result, with its place in the job.
struct NumberedParcel {
  u64 number = 0;
  std::vector<std::uint8_t> parcel;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(number, parcel);
  }
};

/// What has become of a rank's whole blocks since it was last asked.
struct Receipt {
  std::vector<NumberedParcel> results = {};
  u32 lanes = 0;             ///< 0 if it does no work, or no more.
  double block_seconds = 0;  ///< That its latest block took; 0 before the first.
  bool stop = false;         ///< It has been asked to stop.
  std::string failure = {};  ///< Why it lost its device; empty if it did not.
  std::string choice = {};   ///< As in a Report.
  Failure error = {};        ///< What ends the job.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(results, lanes, block_seconds, stop, failure, choice, error);
  }
};

}  // namespace permsea::analysis
