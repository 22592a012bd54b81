#include "engine/opencl/opencl_engine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/require.hpp"
#include "engine/cost.hpp"
#include "engine/opencl/count.hpp"
#include "engine/opencl/probe.hpp"
#include "engine/opencl/scorer.hpp"

namespace permsea::engine {
namespace {

constexpr const char* rare_events_source =
#include "embedded/rare_events.cl.inc"
    ;

using SampleRareEvents =
    Kernel<void(u64 first, u32 count, u32 first_sample, u32 samples, u32 largest,
                Buffer<RareEvent> events, Buffer<double> weights, Buffer<WeightBand> bands,
                Buffer<Tilt> tilts, Buffer<u32> hits, Buffer<double> logs)>;

/// Sizes launches by the speed of the last ones, so that a display's watchdog never fires and a
/// request to stop is met at once.
class Pacer {
 public:
  explicit Pacer(const DeviceInfo& device)
      : least_(device.compute_units * 2), cores_(device.is_gpu ? 30 : 0.5) {}

  /// How many things to launch, of which one would take a CPU core `core_seconds`.
  [[nodiscard]] u64 batch(double core_seconds) const {
    return std::max<u64>(least_, u64(launch_seconds * cores_ / core_seconds));
  }

  /// Whether a launch that starts now should end both soon and before the deadline.
  [[nodiscard]] bool leaves_time(u64 count, double core_seconds, Deadline deadline) const {
    const double seconds = double(count) * core_seconds / cores_;
    return seconds < 2 * launch_seconds && now() + seconds < deadline.time;
  }

  /// A launch that was cut short underuses the device, so it can only raise the estimate.
  void measured(u64 count, double core_seconds, double seconds) {
    const double cores = double(count) * core_seconds / std::max(seconds, 1e-6);
    if (cores > cores_ || seconds > launch_seconds) cores_ = std::min(cores, 8 * cores_);
  }

 private:
  static constexpr double launch_seconds = 0.04;
  u64 least_;
  double cores_;  ///< How many CPU cores the device is worth.
};

class OpenClEngine final : public Engine {
 public:
  OpenClEngine(const DeviceInfo& device, const Shape& shape, const OpenClEngine* sibling = nullptr)
      : session_(device, sibling != nullptr ? &sibling->session_ : nullptr),
        shape_(sibling != nullptr ? sibling->shape_ : probed(shape, session_)),
        scoring_pace_(device),
        sampling_pace_(device),
        // Several ranks may share the device.
        batch_bytes_(
            std::min({device.memory / 8, device.largest_buffer, u64{shape.batch_memory} << 20})) {}

  u64 run(const Problem& problem, Range range, Deadline deadline, Tally& tally) override {
    PERMSEA_REQUIRE(range.begin < range.end);
    prepare(problem);
    range.end = range.begin + std::min(range.size(), most_in_partial_tally);
    DeviceTally counted(session_, shape_, problem);
    const u64 score_bytes = u64{problem.rows()} * sizeof(i32);
    u64 most = std::clamp<u64>(batch_bytes_ / (scorer_->bytes_per_permutation() + score_bytes), 1,
                               1 << 24);
    // A last wave of groups that is not full leaves compute units idle.
    const u64 wave = session_.device().compute_units * u64{64};
    if (most > wave) most -= most % wave;
    const double cost = core_seconds_per_permutation(problem);

    Tally kept;
    u64 running = 0;  // permutations of the batch that has not been waited for
    const auto await = [&](std::size_t launches) {
      if (running == 0) return;
      scoring_pace_.measured(std::exchange(running, 0), cost, session_.finish(launches));
    };
    do {
      const u64 begin = range.begin + counted.permutations();
      const u64 count = std::min({scoring_pace_.batch(cost), most, range.end - begin});
      const Range batch = {begin, begin + count};
      const auto scores = session_.reserve<i32>("scores", count * problem.rows());
      // Queued behind the batch before, so that the device does not wait for a busy host.
      const std::size_t earlier = session_.queued();
      scorer_->launch(problem, batch, scores);
      counted.count_scores(scores, count);
      await(earlier);
      running = count;
      if (begin < problem.kept || !scoring_pace_.leaves_time(count, cost, deadline))
        await(session_.queued());
      if (begin < problem.kept) kept.keep(problem, batch, session_.download(scores).data(), count);
    } while (counted.permutations() < range.size() && !deadline.passed());
    await(session_.queued());

    const PartialTally partial = counted.download();
    tally.add(kept);
    tally.add(partial);
    return partial.permutations;
  }

  std::vector<double> sample(const SamplingBatch& batch) override {
    const Program program = session_.build(rare_events_source, {{"SOLO", shape_.solo}});
    const u64 samples = batch.events.size() * batch.samples.size();
    const auto events = session_.upload("rare events", batch.events);
    const auto weights = session_.upload("sampled weights", batch.weights);
    const auto bands = session_.upload("weight bands", batch.bands);
    const auto tilts = session_.upload("tilts", batch.tilts);
    const auto logs = session_.reserve<double>("sampled logs", samples);
    const u32 largest = batch.largest_size();
    const double cost = core_seconds_per_sample(largest);
    const u64 group = shape_.solo != 0 ? 1 : 64;
    for (u64 first = 0, count = 0; first < samples; first += count) {
      count = std::min(
          {sampling_pace_.batch(cost), batch_bytes_ / sizeof(u32) / largest, samples - first});
      const auto hits = session_.reserve<u32>("sampled hits", count * largest);
      session_.launch(SampleRareEvents{program, "sample_rare_events"},
                      line_of(ceil_div(count, group), group), first, count, batch.samples.begin,
                      batch.samples.size(), largest, events, weights, bands, tilts, hits, logs);
      sampling_pace_.measured(count, cost, session_.finish());
    }
    return session_.download(logs);
  }

  [[nodiscard]] std::string kernel_variant(const Problem& problem) override {
    prepare(problem);
    return fmt::format("programs {} and {}, joint {}, exhaustive {}, alternative {}",
                       fmt::join(scorer_programs_, " "),
                       DeviceTally::build(session_, shape_, problem).index, !problem.joint.empty(),
                       problem.exhaustive, u32(problem.alternative));
  }

  [[nodiscard]] DeviceTimes times() const override { return session_.times(); }

  void pin_transfers() { session_.pin_transfers(); }

 private:
  void prepare(const Problem& problem) {
    require_complete(problem);
    if (share_scorers(problem, prepared_)) return;
    scorer_.reset();
    prepared_ = {};
    scorer_programs_ = session_.programs_requested_by(
        [&] { scorer_ = problem.stages->device_scorer(session_, shape_, problem); });
    prepared_ = problem;
  }

  Session session_;
  Shape shape_;
  Pacer scoring_pace_;
  Pacer sampling_pace_;
  u64 batch_bytes_;
  Problem prepared_;  ///< Keeps alive the data that the scorer refers to.
  std::vector<std::size_t> scorer_programs_;
  std::unique_ptr<DeviceScorer> scorer_;
};

}  // namespace

std::unique_ptr<Engine> make_opencl_engine(const DeviceInfo& device, const Shape& shape) {
  return std::make_unique<OpenClEngine>(device, shape);
}

std::vector<std::unique_ptr<Engine>> make_opencl_engines(const DeviceInfo& device,
                                                         const Shape& shape, unsigned count) {
  std::vector<std::unique_ptr<Engine>> engines;
  for (const OpenClEngine* last = nullptr; engines.size() < count;) {
    auto engine = std::make_unique<OpenClEngine>(device, shape, last);
    if (count > 1) engine->pin_transfers();
    last = engine.get();
    engines.push_back(std::move(engine));
  }
  return engines;
}

}  // namespace permsea::engine
