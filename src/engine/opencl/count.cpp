#include "engine/opencl/count.hpp"

#include <algorithm>

#include "core/require.hpp"

namespace permsea::engine {
namespace {

constexpr const char* count_source =
#include "embedded/count.cl.inc"
    ;

using CountRows =
    Kernel<void(Buffer<i32> scores, u32 count, Buffer<u32> cut_offsets, Buffer<i32> cuts,
                Buffer<u32> histogram, Buffer<u32> between, Buffer<u64> sums)>;
using CountJointly = Kernel<void(Buffer<i32> scores, u32 count, u32 rows, Buffer<double> scales,
                                 Buffer<i32> cuts, u32 cut_count, Buffer<u32> guide,
                                 Buffer<u32> highest, Buffer<u32> lowest, Buffer<u64> shares)>;

constexpr u32 longest_slice = 32768;     ///< Of the permutations that a group of count_rows takes.
constexpr u32 most_local_shares = 4000;  ///< At 8 bytes each, they fit any device's 32 KiB.

u32 counting_group(const Shape& shape) { return shape.solo != 0 ? 1 : shape.count_group; }

/// The permutations that a group of count_jointly takes: a cache line of each row.
u32 columns_for(u32 group) { return std::min(group, 16U); }

}  // namespace

DeviceTally::DeviceTally(Session& session, const Shape& shape, const Problem& problem)
    : session_(session),
      problem_(problem),
      group_(counting_group(shape)),
      program_(build(session, shape, problem)),
      cut_offsets_(session.upload("cut offsets", problem.cut_offsets)),
      guide_(session.upload("guide to the cuts", problem.joint.guide)),
      cuts_(session.upload("cuts", problem.cuts)),
      joint_cuts_(session.upload("joint cuts", problem.joint.cuts)),
      scales_(session.upload("scales", problem.joint.scales)),
      histogram_(session.zeros<u32>("histograms", u64{problem.rows()} * problem.bins)),
      between_(session.zeros<u32>("counts", problem.between_offset(problem.rows()))),
      highest_(
          session.zeros<u32>("highest counts", problem.joint.empty() ? 0 : joint_cuts_.size + 1)),
      lowest_(session.zeros<u32>("lowest counts", highest_.size)),
      sums_(session.zeros<u64>("sums", u64{problem.rows()} * SUMS_PER_ROW)),
      shares_(session.zeros<u64>("shares", highest_.size)) {}

Program DeviceTally::build(Session& session, const Shape& shape, const Problem& problem) {
  const bool local = shape.solo == 0 && shape.local_memory > 0;
  return session.build(count_source, {{"SOLO", shape.solo},
                                      {"GROUP", counting_group(shape)},
                                      {"COLUMNS", columns_for(counting_group(shape))},
                                      {"LOCAL_SHARES", local ? most_local_shares : 1},
                                      {"BINS", problem.bins}});
}

void DeviceTally::count_scores(const Buffer<i32>& scores, u32 count) {
  PERMSEA_REQUIRE(scores.size == u64{problem_.rows()} * count);
  PERMSEA_REQUIRE(permutations_ + count <= most_in_partial_tally);
  permutations_ += count;
  const Grid grid = {.groups = {problem_.rows(), ceil_div(count, longest_slice)},
                     .items = {group_, 1}};
  session_.launch(CountRows{program_, "count_rows"}, grid, scores, count, cut_offsets_, cuts_,
                  histogram_, between_, sums_);
  if (problem_.joint.empty()) return;
  session_.launch(CountJointly{program_, "count_jointly"},
                  line_of(ceil_div(count, columns_for(group_)), group_), scores, count,
                  problem_.rows(), scales_, joint_cuts_, joint_cuts_.size, guide_, highest_,
                  lowest_, shares_);
}

PartialTally DeviceTally::download() const {
  PartialTally tally;
  tally.permutations = permutations_;
  tally.histogram = session_.download(histogram_);
  tally.between = session_.download(between_);
  tally.sums = session_.download(sums_);
  tally.highest = session_.download(highest_);
  tally.lowest = session_.download(lowest_);
  tally.shares = session_.download(shares_);
  return tally;
}

}  // namespace permsea::engine
