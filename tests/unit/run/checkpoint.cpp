#include "io/run/checkpoint.hpp"

#include <fstream>
#include <sstream>

#include "catch.hpp"
#include "permsea/error.hpp"
#include "scratch_files.hpp"

namespace permsea::test {
namespace {

/// Every member is in use, and `size` gives the counts their width.
ContrastState state_with(u64 size) {
  ContrastState state = {size,
                         true,
                         7,
                         {0.5, 1e-300},
                         {-9, 0, 1},
                         {{1, 2}, {size, size + 1}},
                         {},
                         {},
                         {{2, 9, {size, 3, 4}}},
                         {{5, size}}};
  state.tally.permutations = size;
  state.tally.histogram = {0, size, 3};
  state.tally.between = {4, 5};
  state.tally.sums = {u128{size} << 60, 1};
  state.tally.highest = {6};
  state.tally.lowest = {7, 8};
  state.tally.shares = {u128{3} << 100};
  state.tally.kept = {-1, 2, -3};
  state.estimates = {{{15, -77}, TailEstimate::Kind::exact, -700.25, 0.125}};
  return state;
}

}  // namespace

TEST_CASE_METHOD(Scratch, "a checkpoint comes back as saved, with counts of any size",
                 "[checkpoint]") {
  const u64 size = GENERATE(255, 256, u64{1} << 32, u64{1} << 63);
  const std::string file = write("checkpoint.h5", "");
  const io::CheckpointHead head = {{{"seed", "4"}}, size == 256};
  io::save_checkpoint(file, head, std::vector{state_with(1), ContrastState(), state_with(size)}, 2);

  const io::Checkpoint loaded = io::load_checkpoint(file).value_or(io::Checkpoint());
  CHECK(loaded.identity == head.identity);
  CHECK(loaded.finished == head.finished);
  REQUIRE(loaded.states.size() == 3);
  CHECK((loaded.states[0].tally == state_with(1).tally));
  CHECK((loaded.states[1].tally == Tally()));
  const ContrastState& last = loaded.states[2];
  CHECK((last.tally == state_with(size).tally));
  CHECK((last.permutations == size && last.exhaustive && last.pilot == 7));
  CHECK(last.scales == std::vector{0.5, 1e-300});
  CHECK(last.cuts == std::vector{-9, 0, 1});
  CHECK((last.to_do.size() == 2 && last.to_do[1].begin == size && last.to_do[1].end == size + 1));
  const TailEstimate estimate = last.estimates.at(0);
  CHECK((estimate.query == TailQuery{15, -77} && estimate.kind == TailEstimate::Kind::exact));
  CHECK((estimate.log_p == -700.25 && estimate.error == 0.125));
  const auto [stage, row, counts] = last.stage_counts.at(0);
  CHECK((stage == 2 && row == 9));
  CHECK((counts.draws == size && counts.extreme == 3 && counts.same_sign == 4));
  CHECK((last.stage_to_do.at(0).begin == 5 && last.stage_to_do.at(0).end == size));
}

TEST_CASE_METHOD(Scratch, "a damaged checkpoint is refused, and a missing one is none",
                 "[checkpoint]") {
  const std::string file = write("checkpoint.h5", "");
  CHECK_FALSE(io::load_checkpoint(file + ".absent"));
  io::save_checkpoint(file, {}, std::vector{state_with(1)}, 1);
  std::ostringstream stored;
  stored << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string good = stored.str();
  const auto message_for = [&](const std::string& bytes) {
    return refusal([&] { (void)io::load_checkpoint(write("checkpoint.h5", bytes)); });
  };
  for (const std::size_t at : {std::size_t{0}, std::size_t{99}, good.size() / 2, good.size() - 1}) {
    std::string bad = good;
    bad[at] ^= 1;
    CHECK_SAYS(message_for(bad), "checksum does not match");
  }
  CHECK_SAYS(message_for(good.substr(0, good.size() / 2)), "cut short");
  CHECK_SAYS(message_for(""), "cut short");
}

}  // namespace permsea::test
