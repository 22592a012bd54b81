// Whole blocks, dealt to the workers of one process.

#include "analysis/schedule/block_scheduler.hpp"

#include <thread>

#include "analysis/schedule/local_executor.hpp"
#include "analysis/schedule/worker_pool.hpp"
#include "catch.hpp"

using namespace permsea;
using namespace permsea::analysis;

namespace {

constexpr std::uint8_t no_block = 255;

/// Doubles a block's one byte, and takes longer for some than for others. Its setup names a block
/// that it refuses, and one at which a device fails.
class Doubler final : public BlockWorker {
 public:
  Doubler(Bytes setup, const WorkerContext& context)
      : setup_(std::move(setup)), on_device_(context.placement.kind == Placement::Kind::opencl) {}

  Bytes work(const Bytes& block, unsigned /*lane*/) override {
    if (block[0] == setup_[0]) throw InputError("a bad block", "Mend it.");
    if (block[0] == setup_[1] && on_device_) throw RunError("it burned out");
    std::this_thread::sleep_for(std::chrono::microseconds(block[0] % 7 == 0 ? 3000 : 0));
    return {std::uint8_t(2 * block[0])};
  }

 private:
  Bytes setup_;
  bool on_device_;
};

const WorkerKind doubler = {
    "doubler", [](const Placement& placement) { return placement.threads; },
    [](const Bytes& setup, const WorkerContext& context) -> std::unique_ptr<BlockWorker> {
      return std::make_unique<Doubler>(setup, context);
    }};

std::vector<int> doubles(std::size_t count) {
  std::vector<int> all(count);
  for (std::size_t i = 0; i < count; ++i) all[i] = int(2 * i);
  return all;
}

struct HundredBlocks {
  void run(std::uint8_t refused = no_block) {
    StageClock clock;
    LocalExecutor executor({"cpu", 4}, clock, stop);
    Notices notices;
    std::uint8_t dealt = 0;
    BlockJob job = {doubler, {refused, no_block}};
    job.next = [&](std::size_t) {
      return dealt < 100 ? std::optional(Bytes{dealt++}) : std::nullopt;
    };
    job.take = [&](const Bytes& result) {
      taken.push_back(result[0]);
      if (taken.size() == stop_after) stop = true;
    };
    job.save = [&] { saved = taken.size(); };
    BlockScheduler(executor, JobSize::small, supervision, notices).deal(job);
  }

  std::atomic<bool> stop = false;
  Supervision supervision = {stop};
  std::size_t stop_after = 0;
  std::vector<int> taken;
  std::size_t saved = 0;
};

}  // namespace

TEST_CASE_METHOD(HundredBlocks, "results come in order, whichever block is slow", "[scheduler]") {
  run();
  CHECK(taken == doubles(100));
  CHECK(saved == 0);
}

TEST_CASE_METHOD(HundredBlocks, "a stop saves an unbroken start of the results", "[scheduler]") {
  SECTION("when it is asked for") {
    stop_after = 10;
    CHECK_THROWS_AS(run(), Cancelled);
    CHECK(saved >= 10);
  }
  SECTION("at the time limit, which waits for the first block") {
    supervision.time_limit = 0;
    CHECK_THROWS_AS(run(), OutOfTime);
    CHECK(saved >= 1);
  }
  CHECK(taken == doubles(saved));
}

TEST_CASE_METHOD(HundredBlocks, "a worker's error ends the job before its block", "[scheduler]") {
  CHECK_THROWS_WITH(run(40), Catch::StartsWith("a bad block"));
  CHECK(taken.size() <= 40);
  CHECK(taken == doubles(taken.size()));
}

TEST_CASE("a lost device's blocks are done on the CPU, or given up", "[scheduler]") {
  const bool may_fall_back = GENERATE(true, false);
  const Placement device = {Placement::Kind::opencl, {}, 3, may_fall_back, "a device"};
  WorkerPool pool(doubler, {no_block, 5}, {device, {}}, "host", 60);
  std::vector<NumberedBlock> blocks;
  for (std::uint8_t i = 0; i < 20; ++i) blocks.push_back({i, {i}});

  std::vector<int> results(20, -1);
  std::string failure;
  std::size_t count = 0;
  for (unsigned lanes = 1; count < results.size() && lanes > 0; std::this_thread::yield()) {
    const BlockReport report = pool.exchange(std::exchange(blocks, {}));
    REQUIRE(report.error.status == ExitStatus::done);
    for (const NumberedBlock& result : report.results) results.at(result.number) = result.bytes[0];
    count += report.results.size();
    failure += report.status.failure;
    lanes = report.lanes;
  }
  CHECK_THAT(failure, Catch::Contains("it burned out"));
  CHECK((results == doubles(20)) == may_fall_back);
  CHECK(results[5] == (may_fall_back ? 10 : -1));
}
