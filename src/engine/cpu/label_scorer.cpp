// Scores shuffled labels. Each SIMD lane holds a permutation: the genes are sorted by their keys,
// and then each set's members by their positions.

#include <algorithm>
#include <vector>

#include "engine/cpu/scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/label_scorer.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "engine/cpu/lane_sort-inl.hpp"
#include "engine/cpu/metric_keys-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

using metric_keys::key_writers;
using metric_keys::Labeling;
using Doubles = LaneSort::Doubles;
using Vector = LaneSort::Vector;
using Keys = LaneSort::Keys;
constexpr Doubles doubles;
constexpr LaneSort::Words words;
constexpr u32 lanes = LaneSort::lanes;

// The Keys of a gene are `normal`, its sort key and its index; of a hit, `normal`, its position and
// its weight.
constexpr u64 normal = u64{1} << 61;
constexpr u32 index_bits = 29;

class LabelScorer final : public CpuScorer {
 public:
  LabelScorer(const Problem& problem, const Experiment& experiment)
      : experiment_(experiment),
        genes_(problem.genes),
        padded_genes_(round_up(genes_, TILE)),
        members_(experiment_.members.size()),
        labelings_(16),
        arrangement_(experiment_.samples()),
        keys_(labelings_.size() * padded_genes_),
        sorted_(round_up(genes_, LaneSort::block)),
        hits_(genes_) {}

  [[nodiscard]] u32 batch() const override {
    // Counting is cheaper in long batches, but a stop must not wait long for one.
    const bool quick = keys_.size() * arrangement_.size() < 100'000'000 && members_ < 1'000'000;
    return labelings_.size() * (quick ? 4 : 1);
  }

  void score(const Problem& problem, Range range, i32* scores, std::size_t stride) override {
    const Experiment& experiment = experiment_;
    const auto& writers = experiment.has_missing ? key_writers<true> : key_writers<false>;
    for (u64 begin = range.begin; begin < range.end; begin += labelings_.size()) {
      const u32 count = std::min(labelings_.size(), range.end - begin);
      for (u32 i = 0; i < count; ++i) label(problem, begin + i, labelings_[i]);
      writers[u32(experiment.metric)](experiment, std::span(labelings_).first(count), keys_.data());
      for (u32 first = 0; first < count; first += lanes) {
        rank(experiment, &keys_[first * padded_genes_]);
        score_sets(problem, std::min(lanes, count - first), scores + (begin - range.begin) + first,
                   stride);
      }
    }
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

  /// Fills hits_ from keys[lane][gene].
  void rank(const Experiment& experiment, const u32* keys) {
    Keys* sorted = sorted_.data();
    const std::size_t genes = genes_;
    const std::size_t stride = padded_genes_;
    for (std::size_t gene = 0; gene < genes; ++gene) {
      for (u32 lane = 0; lane < lanes; ++lane) {
        sorted[gene].lane[lane] = normal | u64{keys[lane * stride + gene]} << index_bits | gene;
      }
    }
    LaneSort::sort(sorted, genes);

    double largest[lanes];
    for (u32 lane = 0; lane < lanes; ++lane) {
      largest[lane] = largest_magnitude(sorted[0].lane[lane] >> index_bits,
                                        sorted[genes - 1].lane[lane] >> index_bits);
    }
    const double full = experiment.full_weight;
    Keys* hits = hits_.data();
    const auto place = [&](double exponent) HWY_ATTR __attribute__((always_inline)) {
      for (u64 position = 0; position < genes; ++position) {
        const Keys& ranked = sorted[position];
        Keys hit;
#pragma GCC unroll 1
        for (u32 lane = 0; lane < lanes; ++lane) {
          hit.lane[lane] =
              normal | position << 32 |
              weight_of_key(ranked.lane[lane] >> index_bits, largest[lane], exponent, full);
        }
        for (u32 lane = 0; lane < lanes; ++lane) {
          hits[ranked.lane[lane] % (1U << index_bits)].lane[lane] = hit.lane[lane];
        }
      }
    };
    // The usual exponent gets a loop of its own, without branches.
    experiment.exponent == 1 ? place(1) : place(experiment.exponent);
  }

  /// 2^52 more than each of some integers below it.
  static HWY_INLINE Vector biased(hn::Vec<LaneSort::Words> integers) {
    return hn::Or(hn::BitCast(doubles, integers), hn::Set(doubles, 0x1p52));
  }

  /// As score_of_hits(), for the first `count` lanes. Every step is exact, so it may be fused.
  void score_sets(const Problem& problem, u32 count, i32* scores, std::size_t stride) {
    const u32* member = experiment_.members.data();
    const auto weight_bits = hn::Set(words, UINT32_MAX);
    const Vector bias = hn::Set(doubles, 0x1p52);
    const Vector one = hn::Set(doubles, 1);
    const u32 alternative = u32(problem.alternative);
    Keys* sorted = sorted_.data();
    const Keys* hits = hits_.data();
    for (const u32 size : problem.sizes) {
      auto sum = hn::Zero(words);
      for (u32 i = 0; i < size; ++i) {
        const auto hit = hn::Load(words, hits[*member++].lane);
        sum += hit & weight_bits;
        hn::Store(hit, words, sorted[i].lane);
      }
      LaneSort::sort(sorted, size);

      const auto weightless = biased(sum) == bias;
      const Vector total = hn::IfThenElse(weightless, hn::Set(doubles, size), biased(sum) - bias);
      const Vector weight_bias = hn::IfThenElse(weightless, bias - one, bias);
      const double miss_count = double(genes_) - size;
      const Vector misses = hn::Set(doubles, miss_count);
      Vector position_bias = hn::Set(doubles, 0x1p52 + double(normal >> 32));
      Vector gained = hn::Zero(doubles);
      Vector highest = gained;
      Vector lowest = gained;
      for (u32 i = 0; i < size; ++i, position_bias += one) {
        const auto hit = hn::Load(words, sorted[i].lane);
        const Vector missed = biased(hn::ShiftRight<32>(hit)) - position_bias;
        lowest = hn::Min(lowest, hn::NegMulAdd(missed, total, gained));
        gained = hn::MulAdd(biased(hit & weight_bits) - weight_bias, misses, gained);
        highest = hn::Max(highest, hn::NegMulAdd(missed, total, gained));
      }

      alignas(64) double walked[3][lanes];
      hn::Store(highest, doubles, walked[0]);
      hn::Store(lowest, doubles, walked[1]);
      hn::Store(total, doubles, walked[2]);
      i32 own[lanes];
#pragma GCC unroll 1
      for (u32 lane = 0; lane < lanes; ++lane) {
        own[lane] = score_of_extremes(walked[0][lane], walked[1][lane], walked[2][lane], miss_count,
                                      alternative);
      }
      count == lanes ? std::copy_n(own, lanes, scores) : std::copy_n(own, count, scores);
      scores += stride;
    }
  }

  const Experiment& experiment_;
  std::size_t genes_;
  std::size_t padded_genes_;
  std::size_t members_;
  std::vector<Labeling> labelings_;
  std::vector<u32> arrangement_;
  std::vector<u32> keys_;     ///< [labeling][gene]
  std::vector<Keys> sorted_;  ///< The genes, and then each set's hits.
  std::vector<Keys> hits_;    ///< By gene.
};

}  // namespace

CpuScorer* new_label_scorer(const Problem& problem, const Experiment& experiment) {
  return new LabelScorer(problem, experiment);
}

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace permsea::engine {

HWY_EXPORT(new_label_scorer);

std::unique_ptr<CpuScorer> make_label_scorer(const Problem& problem, const Experiment& experiment) {
  return std::unique_ptr<CpuScorer>(HWY_DYNAMIC_DISPATCH(new_label_scorer)(problem, experiment));
}

}  // namespace permsea::engine
#endif
