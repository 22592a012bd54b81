#include "engine/opencl/opencl_engine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/require.hpp"
#include "engine/cost.hpp"
#include "engine/opencl/scorer.hpp"

namespace permsea::engine {
namespace {

constexpr const char* count_source =
#include "embedded/count.cl.inc"
    ;
constexpr const char* rare_events_source =
#include "embedded/rare_events.cl.inc"
    ;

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
  OpenClEngine(const DeviceInfo& device, const Shape& shape)
      : session_(device),
        shape_(shape),
        scoring_pace_(device),
        sampling_pace_(device),
        // Several ranks may share the device.
        batch_bytes_(
            std::min({device.memory / 8, device.largest_buffer, u64{shape.batch_memory} << 20})) {}

  u64 run(const Problem& problem, Range range, Deadline deadline, Tally& tally) override {
    prepare(problem);
    range.end = range.begin + std::min(range.size(), most_in_partial_tally);
    PartialTally partial(problem);
    const Counters counters = start_counting(problem, partial);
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
      const u64 begin = range.begin + partial.permutations;
      const u64 count = std::min({scoring_pace_.batch(cost), most, range.end - begin});
      const Range batch = {begin, begin + count};
      const Buffer scores = session_.reserve("scores", count * score_bytes);
      // Queued behind the batch before, so that the device does not wait for a busy host.
      const std::size_t earlier = session_.queued();
      scorer_->launch(problem, batch, scores);
      launch_counting(problem, counters, scores, count);
      await(earlier);
      running = count;
      if (begin < problem.kept || !scoring_pace_.leaves_time(count, cost, deadline))
        await(session_.queued());
      if (begin < problem.kept) {
        std::vector<i32> values(count * problem.rows());
        session_.download(scores, values);
        kept.keep(problem, batch, values.data(), count);
      }
      partial.permutations += count;
    } while (partial.permutations < range.size() && !deadline.passed());
    await(session_.queued());

    session_.download(counters.histogram, partial.histogram);
    session_.download(counters.between, partial.between);
    session_.download(counters.sums, partial.sums);
    session_.download(counters.highest, partial.highest);
    session_.download(counters.lowest, partial.lowest);
    session_.download(counters.shares, partial.shares);
    tally.add(kept);
    tally.add(partial);
    return partial.permutations;
  }

  std::vector<double> sample(const SamplingBatch& batch) override {
    const Program program = session_.build(rare_events_source, {{"SOLO", shape_.solo}});
    std::vector<double> logs(batch.events.size() * batch.samples.size());
    const Buffer events = session_.upload("rare events", batch.events);
    const Buffer weights = session_.upload("sampled weights", batch.weights);
    const Buffer bands = session_.upload("weight bands", batch.bands);
    const Buffer tilts = session_.upload("tilts", batch.tilts);
    const Buffer results = session_.reserve("sampled logs", logs.size() * sizeof(double));
    const u32 largest = batch.largest_size();
    const double cost = core_seconds_per_sample(largest);
    const u64 group = shape_.solo != 0 ? 1 : 64;
    for (u64 first = 0, count = 0; first < logs.size(); first += count) {
      count =
          std::min({sampling_pace_.batch(cost), batch_bytes_ / 4 / largest, logs.size() - first});
      const Buffer hits = session_.reserve("sampled hits", count * largest * 4);
      session_.launch(program, "sample_rare_events", line_of(ceil_div(count, group), group),
                      {first, u32(count), u32(batch.samples.begin), u32(batch.samples.size()),
                       largest, events, weights, bands, tilts, hits, results});
      sampling_pace_.measured(count, cost, session_.finish());
    }
    session_.download(results, logs);
    return logs;
  }

  [[nodiscard]] std::string kernel_variant(const Problem& problem) override {
    prepare(problem);
    return fmt::format("programs {} and {}, joint {}, exhaustive {}, alternative {}",
                       fmt::join(scorer_programs_, " "), build_counting(problem).index,
                       !problem.joint.empty(), problem.exhaustive, u32(problem.alternative));
  }

  [[nodiscard]] DeviceTimes times() const override { return session_.times(); }

 private:
  /// The device's side of a PartialTally, with what is needed to fill it.
  struct Counters {
    Program program;
    Buffer cut_offsets, cuts, scales, joint_cuts, guide;
    Buffer histogram, between, sums, highest, lowest, shares;
  };

  [[nodiscard]] u32 count_group() const { return shape_.solo != 0 ? 1 : shape_.count_group; }
  [[nodiscard]] u32 joint_columns() const { return std::min(count_group(), 16U); }

  void prepare(const Problem& problem) {
    PERMSEA_REQUIRE(problem.stages != nullptr);
    if (share_scorers(problem, prepared_)) return;
    scorer_.reset();
    prepared_ = {};
    scorer_programs_ = session_.programs_requested_by(
        [&] { scorer_ = problem.stages->device_scorer(session_, shape_, problem); });
    prepared_ = problem;
  }

  Program build_counting(const Problem& problem) {
    return session_.build(
        count_source, {{"SOLO", shape_.solo},
                       {"GROUP", count_group()},
                       {"COLUMNS", joint_columns()},
                       {"JOINT_CUTS", shape_.solo != 0 || shape_.local_memory == 0 ? 1U : 4000U},
                       {"BINS", problem.bins}});
  }

  Counters start_counting(const Problem& problem, const PartialTally& shape) {
    const auto zeros = [&](const char* name, const auto& like) {
      return session_.zeros(name, like.size() * sizeof(like[0]));
    };
    return {build_counting(problem),
            session_.upload("cut offsets", problem.cut_offsets),
            session_.upload("cuts", problem.cuts),
            session_.upload("scales", problem.joint.scales),
            session_.upload("joint cuts", problem.joint.cuts),
            session_.upload("guide to the cuts", problem.joint.guide),
            zeros("histograms", shape.histogram),
            zeros("counts", shape.between),
            zeros("sums", shape.sums),
            zeros("highest counts", shape.highest),
            zeros("lowest counts", shape.lowest),
            zeros("shares", shape.shares)};
  }

  void launch_counting(const Problem& problem, const Counters& c, const Buffer& scores, u32 count) {
    const u32 slices = ceil_div(count, 32768);
    session_.launch(c.program, "count_rows", {{problem.rows(), slices}, {count_group(), 1}},
                    {scores, count, c.cut_offsets, c.cuts, c.histogram, c.between, c.sums});
    if (problem.joint.empty()) return;
    session_.launch(
        c.program, "count_jointly", line_of(ceil_div(count, joint_columns()), count_group()),
        {scores, count, problem.rows(), c.scales, c.joint_cuts, u32(problem.joint.cuts.size()),
         c.guide, problem.joint.window, c.highest, c.lowest, c.shares});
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

}  // namespace permsea::engine
