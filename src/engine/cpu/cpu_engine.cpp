#include "engine/cpu/cpu_engine.hpp"

#include <algorithm>
#include <mutex>

#include "core/parallel.hpp"
#include "core/require.hpp"
#include "engine/cost.hpp"
#include "engine/cpu/count.hpp"
#include "engine/cpu/repeated_scores.hpp"
#include "engine/cpu/scorer.hpp"

namespace permsea::engine {
namespace {

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(unsigned threads) : threads_(threads) { PERMSEA_REQUIRE(threads > 0); }

  u64 run(const Problem& problem, Range range, Deadline deadline, Tally& tally) override {
    PERMSEA_REQUIRE(range.begin < range.end);
    prepare(problem);
    range.end = range.begin + std::min(range.size(), most_in_partial_tally);
    const u64 batch = std::min<u64>(scorers_[0]->batch(), ceil_div(range.size(), threads_));
    const std::size_t stride = batch | 16;  // off the powers of two, which collide in the cache

    std::mutex mutex;
    u64 next = range.begin;
    // Batches shrink as the deadline nears, since other ranks would wait for the last one.
    const auto claim = [&](double seconds_each) {
      const std::lock_guard lock(mutex);
      const bool late = next > range.begin && deadline.passed();
      const double in_time = std::clamp((deadline.time - now()) / seconds_each, 1.0, double(batch));
      const u64 count = late ? 0 : std::min(round_up(u64(in_time), CpuKeys::batch), batch);
      const Range claimed = {next, std::min(next + count, range.end)};
      next = claimed.end;
      return claimed;
    };
    Tally kept;
    std::vector<PartialTally> partials(std::min<u64>(threads_, range.size()));
    parallel_for(partials.size(), threads_, [&](std::size_t worker, unsigned) {
      std::vector<i32> scores(problem.rows() * stride);
      partials[worker] = PartialTally(problem);
      double seconds_each = core_seconds_per_permutation(problem);
      for (Range claimed = claim(seconds_each); claimed.size() > 0; claimed = claim(seconds_each)) {
        const double began = now();
        score(problem, claimed, *scorers_[worker], scores.data(), stride);
        count_scores(problem, scores.data(), stride, claimed.size(), partials[worker]);
        seconds_each = larger(now() - began, 1e-9) / double(claimed.size());
        if (claimed.begin >= problem.kept) continue;
        const std::lock_guard lock(mutex);
        kept.keep(problem, claimed, scores.data(), stride);
      }
    });
    tally.add(kept);
    for (const PartialTally& partial : partials) tally.add(partial);
    return next - range.begin;
  }

  std::vector<double> sample(const SamplingBatch& batch) override {
    constexpr u64 chunk = 64;
    const u64 samples = batch.samples.size();
    std::vector<double> logs(batch.events.size() * samples);
    const u32 largest = batch.largest_size();
    parallel_for(ceil_div(logs.size(), chunk), threads_, [&](std::size_t index, unsigned) {
      std::vector<u32> hits(largest);
      for (u64 i = index * chunk; i < std::min<u64>((index + 1) * chunk, logs.size()); ++i) {
        logs[i] = sample_rare_event(batch.events[i / samples], batch.samples.begin + i % samples,
                                    batch.weights.data(), batch.bands.data(), batch.tilts.data(),
                                    hits.data(), 1);
      }
    });
    return logs;
  }

 private:
  void prepare(const Problem& problem) {
    require_complete(problem);
    repeated_.serve(problem);
    if (share_scorers(problem, prepared_)) return;
    scorers_.clear();
    prepared_ = {};
    for (unsigned thread = 0; thread < threads_; ++thread)
      scorers_.push_back(problem.stages->cpu_scorer(problem));
    prepared_ = problem;
  }

  void score(const Problem& problem, Range range, CpuScorer& scorer, i32* scores,
             std::size_t stride) {
    if (repeated_.recall(range, scores, stride)) return;
    scorer.score(problem, range, scores, stride);
    if (problem.joint.empty()) repeated_.remember(range, scores, stride);
  }

  unsigned threads_;
  Problem prepared_;  ///< Keeps alive the data that the scorers refer to.
  std::vector<std::unique_ptr<CpuScorer>> scorers_;
  RepeatedScores repeated_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(unsigned threads) {
  return std::make_unique<CpuEngine>(threads);
}

}  // namespace permsea::engine
