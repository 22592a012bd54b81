// Scores shuffled labels. Metrics are computed for a batch at a time, with SIMD lanes across the
// genes of a tile; then each permutation is ranked and swept (kernels/shared/sweep.h).

#include <algorithm>
#include <array>
#include <vector>

#include "engine/cpu/scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/label_scorer.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Doubles>;
constexpr Doubles doubles;
constexpr u32 lanes = hn::MaxLanes(doubles);
constexpr u32 together = 8;  ///< Permutations whose sets' total weights are added in one pass.

struct Labeling {
  std::vector<double> labels;  ///< By sample.
  std::vector<u32> labelled;   ///< The samples whose label is not zero: the rest add nothing.
  std::vector<u32> holders;    ///< The inverse of the arrangement.
};

struct TileSums {
  alignas(64) double xy[TILE], second[TILE], y[TILE];
};

template <bool correlated, bool missing>
struct LaneSums {
  HWY_INLINE void add(const double* values, Vector label) {
    Vector x = hn::LoadU(doubles, values);
    if (missing) {
      const auto present = hn::Eq(x, x);
      x = hn::IfThenElseZero(present, x);
      label = hn::IfThenElseZero(present, label);
      y += label;
    }
    xy += correlated ? x * label : x;
    if (!correlated || missing) second += correlated ? label * label : x * x;
  }

  HWY_INLINE void store(TileSums& sums, u32 lane) const {
    hn::Store(xy, doubles, sums.xy + lane);
    hn::Store(second, doubles, sums.second + lane);
    hn::Store(y, doubles, sums.y + lane);
  }

  Vector xy, second, y;
};

template <bool correlated, bool missing>
HWY_INLINE void add_tile(const double* tile, const Labeling& labeling, TileSums& sums) {
  const Vector zero = hn::Zero(doubles);
  for (u32 lane = 0; lane < TILE; lane += 2 * lanes) {
    LaneSums<correlated, missing> low{zero, zero, zero};
    LaneSums<correlated, missing> high = low;
    for (const std::size_t sample : labeling.labelled) {
      const Vector label = hn::Set(doubles, correlated ? labeling.labels[sample] : 1.0);
      low.add(tile + sample * TILE + lane, label);
      high.add(tile + sample * TILE + lane + lanes, label);
    }
    low.store(sums, lane);
    high.store(sums, lane + lanes);
  }
}

/// Writes keys[labeling][gene], for whole tiles of genes.
template <u32 metric, bool missing>
void write_keys(const Experiment& experiment, std::span<const Labeling> labelings,
                u32* HWY_RESTRICT keys) {
  constexpr bool correlated = metric >= PEARSON;
  const std::size_t padded_genes = experiment.totals.size() / 4;
  const u32 samples = experiment.samples();
  const double sample_count = samples;
  const double key_scale = experiment.key_scale;
  const LabelSums complete = experiment.complete;
  const ClassSize size_a = class_size(complete.y);
  const ClassSize size_b = class_size(sample_count - complete.y);
  for (std::size_t first = 0; first < padded_genes; first += TILE) {
    const double* tile = &experiment.values[first * samples];
    const double* totals = &experiment.totals[first * 4];
    for (std::size_t i = 0; i < labelings.size(); ++i) {
      TileSums sums;
      add_tile<correlated, missing>(tile, labelings[i], sums);
      for (u32 lane = 0; missing && lane < TILE; ++lane) {
        if (metric != SPEARMAN || totals_of_gene(totals, lane).count == sample_count) continue;
        const LabelSums ranked = reranked_sums(tile + lane, experiment.labels.data(),
                                               labelings[i].holders.data(), samples);
        sums.xy[lane] = ranked.xy;
        sums.second[lane] = ranked.second;
        sums.y[lane] = ranked.y;
      }
      u32* tile_keys = keys + i * padded_genes + first;
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < TILE; ++lane) {
        GeneTotals gene = totals_of_gene(totals, lane);
        if (!missing) gene.count = sample_count;
        const LabelSums lane_sums = {sums.xy[lane],
                                     correlated && !missing ? complete.second : sums.second[lane],
                                     missing ? sums.y[lane] : complete.y};
        tile_keys[lane] = key_of_metric(correlated || missing
                                            ? metric_of(metric, gene, lane_sums)
                                            : class_metric(metric, gene, lane_sums, size_a, size_b),
                                        key_scale);
      }
    }
  }
}

template <bool missing>
constexpr std::array key_writers = {
    write_keys<SIGNAL_TO_NOISE, missing>, write_keys<T_TEST, missing>,
    write_keys<DIFFERENCE, missing>,      write_keys<RATIO, missing>,
    write_keys<LOG2_RATIO, missing>,      write_keys<PEARSON, missing>,
    write_keys<SPEARMAN, missing>};

class LabelScorer final : public Scorer {
 public:
  LabelScorer(const Problem& problem, std::shared_ptr<const RowsByGene> by_gene)
      : by_gene_(std::move(by_gene)),
        genes_(problem.genes),
        padded_genes_(round_up(genes_, TILE)),
        labelings_(2 * together),
        arrangement_(problem.experiment.samples()),
        keys_(labelings_.size() * padded_genes_),
        ranked_(together * genes_),
        spare_(genes_),
        radix_counts_(3 * RADIX),
        weights_(together * genes_),
        weights_by_gene_(together * genes_),
        totals_(together * problem.rows()),
        walks_(std::min(problem.rows(), SWEPT_TOGETHER)) {}

  [[nodiscard]] u32 batch() const override {
    // Counting is cheaper in long batches, but a stop must not wait long for one.
    return labelings_.size() *
           (keys_.size() * arrangement_.size() < 100'000'000 && by_gene_->rows.size() < 1'000'000
                ? 4
                : 1);
  }

  void score(const Problem& problem, Range range, i32* scores, std::size_t stride) override {
    for (u64 begin = range.begin; begin < range.end; begin += labelings_.size()) {
      score_few(problem, {begin, std::min(range.end, begin + labelings_.size())},
                scores + (begin - range.begin), stride);
    }
  }

 private:
  void score_few(const Problem& problem, Range range, i32* scores, std::size_t stride) {
    const Experiment& experiment = problem.experiment;
    const u32 count = range.size();
    for (u32 i = 0; i < count; ++i) label(problem, range.begin + i, labelings_[i]);
    const auto& writers = experiment.has_missing ? key_writers<true> : key_writers<false>;
    writers[u32(experiment.metric)](experiment, std::span(labelings_).first(count), keys_.data());

    for (u32 first = 0; first < count; first += together) {
      const u32 slots = std::min(together, count - first);
      for (u32 slot = 0; slot < slots; ++slot) {
        rank(experiment, &keys_[(first + slot) * padded_genes_], slot);
      }
      add_totals(problem);
      for (u32 slot = 0; slot < slots; ++slot) {
        sweep_all_sets(&ranked_[slot * genes_], &weights_[slot * genes_], genes_,
                       by_gene_->offsets.data(), by_gene_->rows.data(), problem.rows(),
                       problem.sizes.data(), &totals_[slot], together, u32(problem.alternative),
                       walks_.data(), scores + first + slot, stride);
      }
    }
  }

  void label(const Problem& problem, u64 permutation, Labeling& labeling) {
    const Experiment& e = problem.experiment;
    arrange_labels(problem.seed, permutation, e.exhaustive, e.labels.data(),
                   e.first_arrangement.data(), e.block_offsets.data(), e.block_counts.data(),
                   e.blocks(), arrangement_.data());
    labeling.labels.resize(e.samples());
    labeling.holders.resize(e.samples());
    labeling.labelled.clear();
    for (u32 sample = 0; sample < e.samples(); ++sample) {
      labeling.labels[sample] = e.labels[arrangement_[sample]];
      labeling.holders[arrangement_[sample]] = sample;
      if (labeling.labels[sample] != 0) labeling.labelled.push_back(sample);
    }
  }

  void rank(const Experiment& experiment, const u32* keys, u32 slot) {
    const std::size_t genes = genes_;
    u64* ranked = &ranked_[slot * genes];
    u32* weights = &weights_[slot * genes];
    rank_genes(keys, genes, ranked, spare_.data(), radix_counts_.data());
    const double largest = largest_magnitude(ranked[0] >> 32, ranked[genes - 1] >> 32);
    const double full = experiment.full_weight;
    const auto weigh = [&](double exponent) HWY_ATTR __attribute__((always_inline)) {
      for (std::size_t i = 0; i < genes; ++i)
        weights[i] = weight_of_key(ranked[i] >> 32, largest, exponent, full);
    };
    // The usual exponent gets a loop of its own, without branches.
    experiment.exponent == 1 ? weigh(1) : weigh(experiment.exponent);
    i32* by_gene = &weights_by_gene_[slot];
    for (std::size_t i = 0; i < genes; ++i) by_gene[u32(ranked[i]) * together] = weights[i];
  }

  void add_totals(const Problem& problem) {
    const hn::Rebind<i32, Doubles> integers;
    const u32* members = problem.experiment.members.data();
    for (u32 row = 0; row < problem.rows(); ++row) {
      const u32 size = problem.sizes[row];
      for (u32 slot = 0; slot < together; slot += lanes) {
        Vector total = hn::Zero(doubles);
        for (u32 i = 0; i < size; ++i) {
          const i32* weights = &weights_by_gene_[members[i] * together + slot];
          total += hn::PromoteTo(doubles, hn::LoadU(integers, weights));
        }
        hn::StoreU(total, doubles, &totals_[row * together + slot]);
      }
      members += size;
    }
  }

  std::shared_ptr<const RowsByGene> by_gene_;
  std::size_t genes_;
  std::size_t padded_genes_;
  std::vector<Labeling> labelings_;
  std::vector<u32> arrangement_;
  std::vector<u32> keys_;    ///< [labeling][gene]
  std::vector<u64> ranked_;  ///< [slot][position]
  std::vector<u64> spare_;
  std::vector<u32> radix_counts_;
  std::vector<u32> weights_;          ///< [slot][position]
  std::vector<i32> weights_by_gene_;  ///< [gene][slot]
  std::vector<double> totals_;        ///< [row][slot]
  std::vector<SetWalk> walks_;
};

}  // namespace

Scorer* new_label_scorer(const Problem& problem, std::shared_ptr<const RowsByGene> by_gene) {
  return new LabelScorer(problem, std::move(by_gene));
}

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace permsea::engine {

HWY_EXPORT(new_label_scorer);

std::unique_ptr<Scorer> make_label_scorer(const Problem& problem,
                                          std::shared_ptr<const RowsByGene> by_gene) {
  return std::unique_ptr<Scorer>(
      HWY_DYNAMIC_DISPATCH(new_label_scorer)(problem, std::move(by_gene)));
}

}  // namespace permsea::engine
#endif
