// Every gene's sort key under shuffled labels, with SIMD lanes across the genes of a tile.

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "core/require.hpp"
#include "engine/cpu/scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/label_keys.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "engine/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

struct Labeling {
  std::vector<double> labels;  ///< By sample.
  std::vector<u32> labelled;   ///< The samples whose label is not zero: the rest add nothing.
  std::vector<u32> holders;    ///< The inverse of the arrangement.
};

using TileRow = PerLane<double, TILE>;  ///< One sample's values.

/// LabelSums for each gene of a tile.
struct TileSums {
  alignas(64) double xy[TILE], second[TILE], y[TILE];
};

/// The same for one vector of genes. Sums that no labeling changes are left out.
template <bool correlated, bool missing>
struct LaneSums {
  /// An implicit constructor would not be compiled for the instruction set, which NEON's needs.
  HWY_INLINE LaneSums() : xy(hn::Zero(doubles)), second(xy), y(xy) {}

  HWY_INLINE void add(const double* values, Vector label) {
    Vector x = hn::Load(doubles, values);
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

/// Several vectors are summed side by side, so that one addition need not wait for the last.
template <bool correlated, bool missing>
HWY_INLINE void add_tile(const TileRow* tile, const Labeling& labeling, TileSums& sums) {
  // Missing values need three sums, and four vectors of each would leave too few registers.
  constexpr u32 vectors = std::min(missing ? 2U : 4U, TILE / lanes);
  for (u32 lane = 0; lane < TILE; lane += vectors * lanes) {
    LaneSums<correlated, missing> held[vectors];
    for (const std::size_t sample : labeling.labelled) {
      const Vector label = hn::Set(doubles, correlated ? labeling.labels[sample] : 1.0);
      const double* values = tile[sample].lane + lane;
      for (u32 v = 0; v < vectors; ++v) held[v].add(values + v * lanes, label);
    }
    for (u32 v = 0; v < vectors; ++v) held[v].store(sums, lane + v * lanes);
  }
}

/// Writes keys[labeling * stride + gene], for whole tiles of genes.
template <u32 metric, bool missing>
void write_keys(const Experiment& experiment, std::span<const Labeling> labelings,
                u32* HWY_RESTRICT keys, std::size_t stride) {
  constexpr bool correlated = metric >= PEARSON;
  const std::size_t padded_genes = experiment.totals.size() / 4;
  const u32 samples = experiment.samples();
  const double sample_count = samples;
  const double key_scale = experiment.key_scale;
  const LabelSums complete = experiment.complete;
  const ClassSize size_a = class_size(complete.y);
  const ClassSize size_b = class_size(sample_count - complete.y);
  std::vector<TileRow> aligned(samples);  // a load that spans two cache lines costs double
  for (std::size_t first = 0; first < padded_genes; first += TILE) {
    const double* tile = &experiment.values[first * samples];
    const double* totals = &experiment.totals[first * 4];
    std::memcpy(aligned.data(), tile, samples * sizeof(TileRow));
    for (std::size_t i = 0; i < labelings.size(); ++i) {
      // The matrix outgrows the cache, so each labeling fetches a share of the next tile.
      for (std::size_t row = i; first + TILE < padded_genes && row < samples;
           row += CpuKeys::batch) {
        PREFETCH(tile + (samples + row) * TILE);
        PREFETCH(tile + (samples + row) * TILE + TILE / 2);
      }
      TileSums sums;
      add_tile<correlated, missing>(aligned.data(), labelings[i], sums);
      for (u32 lane = 0; missing && lane < TILE; ++lane) {
        if (metric != SPEARMAN || totals_of_gene(totals, lane).count == sample_count) continue;
        const LabelSums ranked = reranked_sums(tile + lane, experiment.labels.data(),
                                               labelings[i].holders.data(), samples);
        sums.xy[lane] = ranked.xy;
        sums.second[lane] = ranked.second;
        sums.y[lane] = ranked.y;
      }
      u32* tile_keys = keys + i * stride + first;
      // Left rolled, for the compiler to vectorise.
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

/// By Metric.
template <bool missing>
constexpr std::array key_writers = {
    write_keys<SIGNAL_TO_NOISE, missing>, write_keys<T_TEST, missing>,
    write_keys<DIFFERENCE, missing>,      write_keys<RATIO, missing>,
    write_keys<LOG2_RATIO, missing>,      write_keys<PEARSON, missing>,
    write_keys<SPEARMAN, missing>};

class LabelKeys final : public CpuKeys {
 public:
  explicit LabelKeys(const Experiment& experiment)
      : experiment_(experiment), arrangement_(experiment.samples()) {}

  void write(const Problem& problem, Range range, u32* keys, std::size_t stride) override {
    PERMSEA_REQUIRE(range.size() <= batch);
    for (u32 i = 0; i < range.size(); ++i) label(problem, range.begin + i, labelings_[i]);
    const auto& writers = experiment_.has_missing ? key_writers<true> : key_writers<false>;
    writers[u32(experiment_.metric)](experiment_, std::span(labelings_).first(range.size()), keys,
                                     stride);
  }

 private:
  void label(const Problem& problem, u64 permutation, Labeling& labeling) {
    const Experiment& e = experiment_;
    arrange_labels(problem.seed, permutation, problem.exhaustive, e.labels.data(),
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

  const Experiment& experiment_;
  std::vector<u32> arrangement_;
  std::array<Labeling, batch> labelings_;
};

}  // namespace

CpuKeys* new_label_keys(const Experiment& experiment) { return new LabelKeys(experiment); }

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace permsea::engine {

HWY_EXPORT(new_label_keys);

std::unique_ptr<CpuKeys> make_label_keys(const Experiment& experiment) {
  return std::unique_ptr<CpuKeys>(HWY_DYNAMIC_DISPATCH(new_label_keys)(experiment));
}

}  // namespace permsea::engine
#endif
