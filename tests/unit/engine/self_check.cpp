// A device is trusted only with kernels that have matched the CPU.

#include <utility>

#include "catch.hpp"
#include "engine/checked.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "fixtures.hpp"

using namespace fixtures;

namespace {

constexpr const char* refusal = "it failed its self-check: its scores differ from the CPU's";

/// Names its kernels as a real device does, but counts on the CPU, and wrongly once it is `faulty`.
struct Miscounting final : engine::Engine {
  explicit Miscounting(engine::Engine& named) : device(named) {}

  u64 run(const Problem& problem, Range range, Deadline deadline, Tally& tally) override {
    const u64 done = engine::make_cpu_engine(1)->run(problem, range, deadline, tally);
    tally.sums.back() += faulty ? 1 : 0;
    ++runs;
    return done;
  }
  std::vector<double> sample(const engine::SamplingBatch& batch) override {
    return device.sample(batch);
  }
  std::string kernel_variant(const Problem& problem) override {
    tally_of(device, problem, {0, 1});  // so that no build is still running at exit
    return device.kernel_variant(problem);
  }

  engine::Engine& device;
  bool faulty = false;
  u32 runs = 0;
};

/// Calls test(checked, device) for each real device.
void each_checked_device(const std::function<void(engine::Engine&, Miscounting&)>& test) {
  each_device("", [&](engine::Engine& real) {
    auto owned = std::make_unique<Miscounting>(real);
    Miscounting& device = *owned;
    test(*engine::self_checking(std::move(owned)), device);
  });
}

Problem list(u32 genes, u32 size, double weight = 1) {
  return prepare(ranked_study(genes, {size}, weight)).problem;
}

}  // namespace

TEST_CASE("a device that differs from the CPU in one count is refused, each time", "[self-check]") {
  each_checked_device([](engine::Engine& checked, Miscounting& device) {
    device.faulty = true;
    Tally tally;
    CHECK_THROWS_WITH(checked.run(list(50, 5), {0, 100}, {}, tally), refusal);
    CHECK_THROWS_WITH(checked.run(list(50, 5), {0, 100}, {}, tally), refusal);
    CHECK(tally.permutations == 0);
  });
}

TEST_CASE("every new variant of the kernels is checked before its first use", "[self-check]") {
  Options options;
  options.permutations = 20;
  const nulls::Prepared rotations = prepare(rotated_study(50, 3, {5}), options);
  Problem one_sided = list(50, 5);
  one_sided.alternative = Alternative::less;
  const std::vector<std::pair<const char*, Problem>> variants = {
      {"the first list", list(50, 5)},
      {"larger sets", list(50, 40)},
      {"a longer list", list(5000, 5)},
      {"weights that are not integers", list(50, 5, 30)},
      {"one side", one_sided},
      {"rotations", rotations.problem},
      {"joint counts", with_joint_cuts(rotations).problem}};
  each_checked_device([&](engine::Engine& checked, Miscounting& device) {
    for (const auto& variant : variants) {
      INFO(variant.first);
      device.faulty = true;
      Tally tally;
      CHECK_THROWS_WITH(checked.run(variant.second, {0, 10}, {}, tally), refusal);
      device.faulty = false;
      CHECK(checked.run(variant.second, {0, 10}, {}, tally) == 10);
    }
  });
}

TEST_CASE("a screen of similar lists pays for one self-check", "[self-check]") {
  each_checked_device([](engine::Engine& checked, Miscounting& device) {
    for (u32 genes = 50; genes < 55; ++genes) tally_of(checked, list(genes, genes / 3), {0, 10});
    CHECK(device.runs == 5 + 1);
  });
}
