#include "engine/cpu/cpu_engine.hpp"

#include <algorithm>
#include <mutex>

#include "core/parallel.hpp"
#include "core/require.hpp"
#include "engine/cost.hpp"
#include "engine/cpu/count.hpp"
#include "engine/cpu/scorer.hpp"

namespace permsea::engine {
namespace {

/// Scores of the permutations that will be asked for twice, as far as a modest memory holds them.
/// Threads may use it at once for different permutations.
class RepeatedScores {
 public:
  /// Forgets any scores that `problem` would not give, and makes space for those that it repeats.
  void serve(const Problem& problem) {
    if (!share_scorers(problem, source_) || problem.seed != source_.seed ||
        problem.alternative != source_.alternative || problem.exhaustive != source_.exhaustive) {
      scores_.clear();
      source_ = problem;
      rows_ = problem.rows();
    }
    const u64 kept = std::min<u64>(problem.repeated, most_bytes / (rows_ * sizeof(i32)));
    if (kept > scores_.size()) scores_.resize(kept);
  }

  void remember(Range range, const i32* scores, std::size_t stride) {
    for (u64 p = range.begin; p < std::min<u64>(range.end, scores_.size()); ++p, ++scores) {
      scores_[p].resize(rows_);
      for (u32 row = 0; row < rows_; ++row) scores_[p][row] = scores[row * stride];
    }
  }

  /// Writes the scores and forgets them, if all are known.
  bool recall(Range range, i32* scores, std::size_t stride) {
    for (u64 p = range.begin; p < range.end; ++p) {
      if (p >= scores_.size() || scores_[p].empty()) return false;
    }
    for (u64 p = range.begin; p < range.end; ++p, ++scores) {
      const std::vector<i32> known = std::move(scores_[p]);
      for (u32 row = 0; row < rows_; ++row) scores[row * stride] = known[row];
    }
    return true;
  }

 private:
  static constexpr u64 most_bytes = 150'000'000;
  Problem source_;
  u32 rows_ = 0;
  std::vector<std::vector<i32>> scores_;
};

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
