// What the procedure and the ranks tell each other.
#pragma once

#include <string>
#include <vector>

#include "core/failure.hpp"
#include "core/tally.hpp"

namespace permsea::analysis {

/// What only a job and its workers understand. core/bytes.hpp packs them.
using Bytes = std::vector<std::uint8_t>;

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

/// What has happened to a rank since it was last asked.
struct RankStatus {
  bool stop = false;         ///< It has been asked to stop.
  bool dropped = false;      ///< It has no device, and nothing to fall back on.
  std::string failure = {};  ///< Why it has lost its device; empty if it has not.
  std::string choice = {};   ///< What `auto` has made of a slow GPU; empty if nothing.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(stop, dropped, failure, choice);
  }
};

/// How far a rank got with its assignment.
struct RangeReport {
  u64 done = 0;
  double seconds = 0;
  RankStatus status;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(done, seconds, status);
  }
};

/// What has been done of a pass, and not yet collected.
struct Outcome {
  std::vector<Tally> tallies;  ///< By contrast.
  std::vector<Tail> tails;
};

/// A whole block of a job, or its result, with its place in the job.
struct NumberedBlock {
  u64 number = 0;
  Bytes bytes;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(number, bytes);
  }
};

/// What has become of a rank's whole blocks since it was last asked.
struct BlockReport {
  std::vector<NumberedBlock> results = {};
  u32 lanes = 0;             ///< 0 if it does no work, or no more.
  double block_seconds = 0;  ///< That its latest block took; 0 before the first.
  RankStatus status = {};
  Failure error = {};  ///< What ends the job.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(results, lanes, block_seconds, status, error);
  }
};

}  // namespace permsea::analysis
