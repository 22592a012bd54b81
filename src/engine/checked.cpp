#include "engine/checked.hpp"

#include <set>
#include <tuple>
#include <utility>

#include "engine/cpu/cpu_engine.hpp"
#include "permsea/error.hpp"

namespace permsea::engine {
namespace {

class SelfChecking final : public Engine {
 public:
  explicit SelfChecking(std::unique_ptr<Engine> device) : device_(std::move(device)) {}

  u64 run(const Problem& problem, Range range, Deadline deadline, Tally& tally) override {
    // Lists of one study differ too little to check each; a comparison of samples is costly enough.
    const bool by_labels = problem.null_model == NullModel::labels;
    if (checked_.emplace(by_labels ? problem.id : 0, problem.list.exact, problem.joint.empty())
            .second) {
      const Range few = {range.begin, std::min(range.end, range.begin + (by_labels ? 4 : 32))};
      if (tally_of(*device_, problem, few) != tally_of(*make_cpu_engine(1), problem, few)) fail();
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
  std::set<std::tuple<u64, bool, bool>> checked_;
  bool sampling_checked_ = false;
};

}  // namespace

std::unique_ptr<Engine> self_checking(std::unique_ptr<Engine> device) {
  return std::make_unique<SelfChecking>(std::move(device));
}

}  // namespace permsea::engine
