#include "engine/checked.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "engine/cost.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "permsea/error.hpp"

namespace permsea::engine {
namespace {

constexpr double check_seconds = 0.002;  ///< Of the CPU's time, for each variant.

class SelfChecking final : public Engine {
 public:
  explicit SelfChecking(std::unique_ptr<Engine> device) : device_(std::move(device)) {}

  u64 run(const Problem& problem, Range range, Deadline deadline, Tally& tally) override {
    if (std::string variant = device_->kernel_variant(problem); !checked_.contains(variant)) {
      const u64 count = std::clamp(check_seconds / core_seconds_per_permutation(problem), 4., 32.);
      const Range few = {range.begin, std::min(range.end, range.begin + count)};
      if (tally_of(*device_, problem, few) != tally_of(*make_cpu_engine(1), problem, few)) fail();
      checked_.insert(std::move(variant));
    }
    return device_->run(problem, range, deadline, tally);
  }

  std::vector<double> sample(const SamplingBatch& batch) override {
    std::vector<double> logs = device_->sample(batch);
    if (!std::exchange(sampling_checked_, true)) {
      SamplingBatch first = batch;
      first.events.resize(1);
      first.samples.end = std::min(batch.samples.end, batch.samples.begin + 256);
      const std::vector<double> expected = make_cpu_engine(1)->sample(first);
      if (!std::equal(expected.begin(), expected.end(), logs.begin())) fail();
    }
    return logs;
  }

  [[nodiscard]] std::string kernel_variant(const Problem& problem) override {
    return device_->kernel_variant(problem);
  }

  [[nodiscard]] DeviceTimes times() const override { return device_->times(); }

 private:
  static Tally tally_of(Engine& engine, const Problem& problem, Range range) {
    Tally tally;
    engine.run(problem, range, {}, tally);
    return tally;
  }

  [[noreturn]] static void fail() {
    throw RunError("it failed its self-check: its scores differ from the CPU's");
  }

  std::unique_ptr<Engine> device_;
  std::set<std::string> checked_;
  bool sampling_checked_ = false;
};

}  // namespace

std::unique_ptr<Engine> self_checking(std::unique_ptr<Engine> device) {
  return std::make_unique<SelfChecking>(std::move(device));
}

void check_cells(const CellProblem& problem, WeighedCells cells, ControlBatch controls,
                 const CountCells& on_device) {
  const auto host = make_cpu_cell_engine(problem, 1);
  cells.offsets.resize(std::min(cells.cells(), host->capacity()) + 1);
  controls.count = std::min(controls.count, 40U);
  CellCounts expected;
  CellCounts found;
  host->count(cells, controls, 0, expected);
  on_device(cells, controls, found);
  found.levels.resize(expected.levels.size());
  found.tallies.resize(expected.tallies.size());
  if (found.levels != expected.levels || found.tallies != expected.tallies)
    throw RunError("it failed its self-check: its scores differ from those of the CPU");
}

}  // namespace permsea::engine
