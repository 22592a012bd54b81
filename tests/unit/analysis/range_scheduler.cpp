// The dealing of work, to ranks of described speeds.

#include "analysis/schedule/range_scheduler.hpp"

#include <algorithm>
#include <random>

#include "catch.hpp"

using namespace permsea;
using namespace permsea::analysis;

TEST_CASE("every permutation is dealt once, and in proportion to speed", "[scheduler]") {
  const std::vector<double> true_speeds = {0, 4e7, 1e5, 3e5};
  Speeds speeds = {out_of_work, unknown_speed, unknown_speed, unknown_speed};
  constexpr u64 each = 3'000'000'000;
  RangeScheduler scheduler({{0, -1, {0, each}}, {1, -1, {0, each}}}, speeds);
  scheduler.record_below(each);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> jitter(0.8, 1.2);
  double elapsed = 0;
  std::size_t most_pieces = 0;
  for (double seconds = 0.05; scheduler.remaining() > 0; seconds = scheduler.round_after(seconds)) {
    const std::vector<Assignment> assignments = scheduler.deal(seconds);
    double longest = 0;
    for (i32 rank = 0; rank < 4; ++rank) {
      u64 held = 0;
      for (const WorkRange& piece : assignments[rank].pieces) held += piece.range.size();
      const double speed = true_speeds[rank] * jitter(random);
      const u64 done = std::min<u64>(held, speed * assignments[rank].seconds);
      scheduler.settle(rank, assignments[rank], done, done > 0 ? done / speed : 0);
      if (done > 0) longest = std::max(longest, done / speed);
    }
    elapsed += longest;
    most_pieces = std::max(most_pieces, scheduler.left().size());
  }
  CHECK(elapsed < 1.03 * 2 * each / 4.04e7);
  CHECK(most_pieces < 40);
  std::vector<WorkRange> done = scheduler.done();
  std::erase_if(done, [](const WorkRange& piece) { return piece.range.size() == 0; });
  std::sort(done.begin(), done.end(),
            [](const WorkRange& a, const WorkRange& b) { return a.range.begin < b.range.begin; });
  u64 next[2] = {0, 0};
  for (const WorkRange& piece : done)
    next[piece.job] = piece.range.begin == next[piece.job] ? piece.range.end : 0;
  CHECK(next[0] == each);
  CHECK(next[1] == each);
}

TEST_CASE("a much slower rank ends a round early, and sits out a short one", "[scheduler]") {
  Speeds speeds = {1e6, 2e4};
  RangeScheduler scheduler({{0, -1, {0, 1'000'000'000}}}, speeds);
  const std::vector<Assignment> full = scheduler.deal(1);
  CHECK(full[0].seconds == 1);
  CHECK(full[1].seconds == Approx(0.92));
  CHECK_FALSE(full[1].pieces.empty());
  const std::vector<Assignment> brief = scheduler.deal(0.05);
  CHECK_FALSE(brief[0].pieces.empty());
  CHECK(brief[1].pieces.empty());
}

TEST_CASE("rounds start short whenever a rank is untimed", "[scheduler]") {
  Speeds speeds = {1e6, unknown_speed, out_of_work};
  const RangeScheduler scheduler({{0, -1, {0, 1'000'000'000}}}, speeds);
  CHECK(scheduler.round_after(0) == 0.05);
  CHECK(scheduler.round_after(0.8) == 0.05);
  speeds[1] = 1e3;
  CHECK(scheduler.round_after(0) == 0.05);
  CHECK(scheduler.round_after(0.2) == 0.4);
}

TEST_CASE("rounds pass a second only while several ranks have much to do", "[scheduler]") {
  const auto longest = [](Speeds speeds, u64 work) {
    return RangeScheduler({{0, -1, {0, work}}}, speeds).round_after(100);
  };
  CHECK(longest({10, 30}, 40'000) == 4);
  CHECK(longest({10, 30}, 400) == 2.5);  // a quarter of the ten seconds that are left
  CHECK(longest({10, 30}, 40) == 1);
  CHECK(longest({40}, 40'000) == 1);
}
