#include "nulls/gene_sets/tails/tails.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "core/parallel.hpp"
#include "nulls/gene_sets/stages.hpp"
#include "nulls/gene_sets/tails/lattice.hpp"
#include "nulls/gene_sets/tails/proposal.hpp"

namespace permsea::nulls {
namespace {

constexpr u32 attempts = 4;  ///< Each has four times the samples of the last, and finer bands.
constexpr double samples_at_default_precision = 400;
/// With fewer samples carrying the estimate than this, its error cannot be judged.
constexpr double least_effective_samples = 25;
constexpr u64 most_samples_at_once = 1 << 22;

/// The mean of numbers that are given by their logarithms.
class LogMean {
 public:
  void add(double log) {
    ++count_;
    if (log == LOG_OF_NOTHING) return;
    if (log > shift_) {
      const double shrink = portable_exp(shift_ - log);
      sum_ *= shrink;
      squares_ *= shrink * shrink;
      shift_ = log;
    }
    const double value = portable_exp(log - shift_);
    sum_ += value;
    squares_ += value * value;
  }

  [[nodiscard]] double effective_samples() const { return sum_ > 0 ? sum_ * sum_ / squares_ : 0; }
  [[nodiscard]] double log() const { return shift_ + portable_log(sum_ / count_); }

  /// The standard error of log(). Skewed weights make the plain formula run low when few samples
  /// carry the mean; the last factor restores the coverage of two errors to 95 %.
  [[nodiscard]] double error() const {
    const double effective = effective_samples();
    return sqrt(larger(1 / effective - 1 / count_, 1 / (count_ * count_))) * (1 + 2 / effective);
  }

 private:
  double count_ = 0;
  double shift_ = LOG_OF_NOTHING;
  double sum_ = 0;
  double squares_ = 0;
};

class Sampler {
 public:
  Sampler(engine::Engine& engine, std::span<const TailTask> tasks, double precision,
          unsigned threads)
      : engine_(engine), tasks_(tasks), precision_(precision), threads_(threads) {}

  void estimate(std::vector<std::size_t> open, std::vector<TailEstimate>& estimates) {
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
  }

 private:
  struct Facing {
    std::optional<FacingList> list;
    u64 first_weight = 0;
  };
  using Side = std::pair<const Problem*, bool>;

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

std::vector<TailEstimate> estimate_tails(engine::Engine& engine, std::span<const TailTask> tasks,
                                         double precision, unsigned threads) {
  std::vector<TailEstimate> estimates(tasks.size());
  std::vector<std::size_t> weighted;
  std::map<std::pair<u32, u32>, std::vector<std::size_t>> by_lattice;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const auto& [problem, query] = tasks[i];
    estimates[i].query = query;
    (list_of(*problem).unweighted ? by_lattice[{problem->genes, query.size}] : weighted)
        .push_back(i);
  }
  parallel_for(by_lattice.size(), threads, [&](std::size_t index, unsigned) {
    const auto& [shape, members] = *std::next(by_lattice.begin(), index);
    Lattice lattice(shape.first, shape.second);
    for (const std::size_t i : members) {
      estimates[i] = lattice.tail(tasks[i].query.score, tasks[i].problem->alternative);
    }
  });
  Sampler(engine, tasks, precision, threads).estimate(weighted, estimates);
  return estimates;
}

}  // namespace permsea::nulls
