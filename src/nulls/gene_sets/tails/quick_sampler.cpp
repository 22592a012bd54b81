#include "nulls/gene_sets/tails/quick_sampler.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "core/parallel.hpp"
#include "nulls/gene_sets/stages.hpp"
#include "nulls/gene_sets/tails/log_mean.hpp"
#include "nulls/gene_sets/tails/proposal.hpp"

namespace permsea::nulls {
namespace {

constexpr u32 attempts = 4;  ///< Each has four times the samples of the last, and finer bands.
constexpr double samples_at_default_precision = 400;
constexpr u64 most_samples_at_once = 1 << 22;

class Sampler {
 public:
  Sampler(engine::Engine& engine, std::span<const TailTask> tasks, double precision,
          unsigned threads)
      : engine_(engine), tasks_(tasks), precision_(precision), threads_(threads) {}

  std::vector<TailEstimate> estimate() {
    std::vector<TailEstimate> estimates;
    for (const TailTask& task : tasks_) estimates.push_back({task.query});
    std::vector<std::size_t> open(tasks_.size());
    std::iota(open.begin(), open.end(), 0);
    face_lists(open);
    const double scale = 0.5 / precision_;
    u64 samples = std::max(256.0, samples_at_default_precision * scale * scale);
    for (u32 attempt = 0; attempt < attempts && !open.empty(); ++attempt, samples *= 4) {
      plan(open, attempt);
      const std::vector<LogMean> means = sample(samples);
      std::vector<std::size_t> still_open;
      for (std::size_t i = 0; i < open.size(); ++i) {
        TailEstimate& estimate = estimates[open[i]];
        if (means[i].effective_samples() >= least_effective_samples) {
          estimate.kind = TailEstimate::Kind::sampled;
          estimate.log_p = means[i].log();
          estimate.error = means[i].error();
          if (estimate.error <= target_error(precision_, estimate.log_p + LN_2)) continue;
        }
        still_open.push_back(open[i]);
      }
      open = std::move(still_open);
    }
    return estimates;
  }

 private:
  struct Facing {
    std::optional<FacingList> list;
    u64 first_weight = 0;  ///< Where it starts in the batch.
  };
  using Side = std::pair<const Problem*, bool>;  ///< A list, and whether from its bottom.

  [[nodiscard]] Side side_of(std::size_t task) const {
    return {tasks_[task].problem, tasks_[task].query.score < 0};
  }

  void face_lists(const std::vector<std::size_t>& open) {
    for (const std::size_t task : open) lists_[side_of(task)];
    parallel_for(lists_.size(), threads_, [&](std::size_t index, unsigned) {
      auto& [side, facing] = *std::next(lists_.begin(), index);
      facing.list.emplace(list_of(*side.first).weights, side.second);
    });
    for (auto& [side, facing] : lists_) {
      facing.first_weight = batch_.weights.size();
      append(batch_.weights, facing.list->weights());
    }
  }

  /// Fills the batch with a proposal for each open task.
  void plan(const std::vector<std::size_t>& open, u32 attempt) {
    std::vector<Proposal> proposals(open.size());
    parallel_for(open.size(), threads_, [&](std::size_t i, unsigned) {
      proposals[i] = propose(*lists_.at(side_of(open[i])).list, tasks_[open[i]].query, attempt);
    });
    batch_.events.clear();
    batch_.bands.clear();
    batch_.tilts.clear();
    for (std::size_t i = 0; i < open.size(); ++i) {
      const auto& [problem, query] = tasks_[open[i]];
      batch_.events.push_back({problem->seed, lists_.at(side_of(open[i])).first_weight,
                               log_binomial(problem->genes, query.size), problem->genes, query.size,
                               query.score, u32(problem->alternative), attempt,
                               u32(batch_.bands.size()), u32(batch_.tilts.size()),
                               u32(proposals[i].tilts.size())});
      append(batch_.bands, proposals[i].bands);
      append(batch_.tilts, proposals[i].tilts);
    }
  }

  std::vector<LogMean> sample(u64 samples) {
    std::vector<LogMean> means(batch_.events.size());
    const u64 step = std::max<u64>(most_samples_at_once / means.size(), 1);
    for (u64 first = 0; first < samples; first += step) {
      batch_.samples = {first, std::min(samples, first + step)};
      const std::vector<double> logs = engine_.sample(batch_);
      const u64 each = batch_.samples.size();
      parallel_for(means.size(), threads_, [&](std::size_t event, unsigned) {
        for (const double log : std::span(logs).subspan(event * each, each)) means[event].add(log);
      });
    }
    return means;
  }

  template <class Value>
  static void append(std::vector<Value>& to, const std::vector<Value>& more) {
    to.insert(to.end(), more.begin(), more.end());
  }

  engine::Engine& engine_;
  std::span<const TailTask> tasks_;
  double precision_;
  unsigned threads_;
  std::map<Side, Facing> lists_;
  engine::SamplingBatch batch_;
};

}  // namespace

bool has_even_weights(std::span<const double> weights) {
  const auto genes = double(weights.size());
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / genes;
  if (genes < 2000 || mean == 0) return false;
  double mean_square = 0;  // in units of the mean
  double nearly_weightless = 0;
  for (const double weight : weights) {
    mean_square += (weight / mean) * (weight / mean) / genes;
    if (weight < mean / 100) ++nearly_weightless;
  }
  const auto [lighter_end, heavier_end] = std::minmax(weights.front(), weights.back());
  return heavier_end <= 20 * mean && lighter_end >= mean && mean_square <= 2.3 &&
         nearly_weightless <= genes / 25;
}

bool is_ordinary_query(u32 genes, TailQuery query) {
  return query.size >= 15 && query.size <= genes / 6 && std::abs(query.score) <= 0.95 * SCORE_ONE;
}

std::vector<TailEstimate> sample_quickly(engine::Engine& engine, std::span<const TailTask> tasks,
                                         double precision, unsigned threads) {
  return Sampler(engine, tasks, precision, threads).estimate();
}

}  // namespace permsea::nulls
