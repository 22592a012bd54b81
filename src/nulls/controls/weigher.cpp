#include "nulls/controls/weigher.hpp"

#include <algorithm>
#include <bit>
#include <type_traits>
#include <utility>

namespace permsea::nulls {
namespace {

/// Sums of weights keep these bits more than a weight has, so that a mean is rounded only once.
constexpr int guard_bits = 14;

}  // namespace

RankWeights::RankWeights(const CellPlan& plan) : plan_(plan) {
  if (plan.method == ScoreMethod::ucell) return;
  const u32 genes = plan.problem.genes;
  sums_.fill({0});
  const auto add = [&](std::size_t plane, double weight) {
    sums_[plane].push_back(sums_[plane].back() + static_cast<u64>(weight * (1 << guard_bits)));
  };
  for (u32 rank = 1; rank <= genes; ++rank) {
    if (plan.method == ScoreMethod::aucell) {
      add(0, rank < plan.max_rank ? (plan.max_rank - rank) * plan.aucell_step() : 0);
      continue;
    }
    const double height = double(genes - rank + 1) / genes;
    const double power = plan.exponent == 0 ? 1 : portable_pow(height, plan.exponent);
    const double weight = larger(smaller(power, 1) * full_weight, 1);
    add(0, weight * height);
    add(1, weight);
  }
}

void RankWeights::of_tie(u32 above, u32 count, bool is_zero, Planes& weights) const {
  const u32 doubled_rank = 2 * above + count + 1;
  if (plan_.method == ScoreMethod::ucell) {
    const u32 limit = 2 * plan_.max_rank;
    weights[0] = is_zero || doubled_rank > limit ? 0 : limit - doubled_rank;
    return;
  }
  const auto mean = [&](const std::vector<u64>& sums) {
    const u64 divisor = u64{count} << guard_bits;
    return static_cast<u32>((sums[above + count] - sums[above] + divisor / 2) / divisor);
  };
  weights[0] = mean(sums_[0]);
  if (plan_.method == ScoreMethod::aucell) return;
  weights[1] = mean(sums_[1]);
  weights[2] = 2 * (plan_.problem.genes + 1) - doubled_rank;
}

Weigher::Weigher(const CellPlan& plan, const RankWeights& weights)
    : plan_(plan),
      weights_(weights),
      slots_(std::bit_ceil(2 * std::size_t{plan.problem.genes} + 2)),
      tie_of_entry_(plan.problem.genes) {}

template <class Value>
void Weigher::find_ties(std::span<const Value> values) {
  constexpr u64 golden_ratio = 0x9E3779B97F4A7C15;
  const u64 last_slot = std::bit_ceil(2 * values.size() + 2) - 1;
  const int shift = std::countl_zero(last_slot);
  Slot* const slots = slots_.data();
  u32* const tie_of_entry = tie_of_entry_.data();
  ties_.clear();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const u64 bits = std::bit_cast<std::conditional_t<sizeof(Value) == 4, u32, u64>>(values[i]);
    u64 at = bits * golden_ratio >> shift;
    u32 tie = slots[at].tie;
    if (slots[at].bits != bits || tie == no_tie) [[unlikely]] {
      while (slots[at].tie != no_tie && slots[at].bits != bits) at = (at + 1) & last_slot;
      if (slots[at].tie == no_tie) {
        slots[at] = {bits, static_cast<u32>(ties_.size())};
        ties_.push_back({values[i], static_cast<u32>(at), 0});
      }
      tie = slots[at].tie;
    }
    ++ties_[tie].count;
    tie_of_entry[i] = tie;
  }
}

Weigher::Findings Weigher::weigh_ties(std::vector<u32>& zero_weights) {
  Findings findings;
  u32 positives = 0;
  u32 zeros = plan_.problem.genes;
  for (const Tie& tie : ties_) {
    findings.missing_values += std::isnan(tie.value) ? tie.count : 0;
    findings.has_infinity = findings.has_infinity || std::isinf(tie.value);
    findings.has_negative = findings.has_negative || tie.value < 0;
    positives += tie.value > 0 ? tie.count : 0;
    zeros -= std::abs(tie.value) > 0 ? tie.count : 0;
  }
  findings.is_empty = zeros == plan_.problem.genes;

  // Missing values come last: among the zeros, unless some values are lower.
  const u32 last = findings.has_negative ? findings.missing_values : 0;
  zeros -= last;
  // With no zeros, no gene keeps this weight.
  RankWeights::Planes zero = {1, 1, 1};
  if (zeros > 0) weights_.of_tie(positives, zeros, true, zero);
  zero_weights.insert(zero_weights.end(), zero.begin(), zero.begin() + plan_.problem.planes);
  RankWeights::Planes missing = zero;
  if (last > 0) weights_.of_tie(plan_.problem.genes - last, last, true, missing);

  for (Tie& tie : ties_) tie.value = std::isnan(tie.value) ? -HUGE_VAL : tie.value;
  std::ranges::sort(ties_, std::ranges::greater(), &Tie::value);
  weights_of_tie_.resize(ties_.size());
  u32 above = 0;
  for (const Tie& tie : ties_) {
    RankWeights::Planes& own = weights_of_tie_[std::exchange(slots_[tie.slot].tie, no_tie)];
    if (tie.value == 0 || tie.value == -HUGE_VAL) {
      own = tie.value == 0 ? zero : missing;
      continue;
    }
    weights_.of_tie(above + (tie.value < 0 ? zeros : 0), tie.count, false, own);
    above += tie.count;
  }
  return findings;
}

template <u32 planes>
void Weigher::list_entries(std::span<const i32> features, engine::WeighedCells& cells) const {
  std::size_t end = cells.offsets.back();
  if (cells.places.size() < end + features.size()) {
    cells.places.resize(end + features.size());
    cells.weights.resize(cells.places.size() * planes);
  }
  u32* const places = cells.places.data();
  u32* const weights = cells.weights.data();
  const u32* const place_of_feature = plan_.place_of_feature.data();
  const u32* const tie_of_entry = tie_of_entry_.data();
  const RankWeights::Planes* const of_tie = weights_of_tie_.data();
  const u32 no_place = plan_.problem.places;
  for (std::size_t i = 0; i < features.size(); ++i) {
    const u32 place = place_of_feature[features[i]];
    places[end] = place;
    for (u32 plane = 0; plane < planes; ++plane)
      weights[end * planes + plane] = of_tie[tie_of_entry[i]][plane];
    end += place != no_place ? 1 : 0;
  }
  cells.offsets.push_back(end);
}

template <class Value>
Weigher::Findings Weigher::weigh(std::span<const i32> features, std::span<const Value> values,
                                 engine::WeighedCells& cells) {
  find_ties(values);
  const Findings findings = weigh_ties(cells.zero_weights);
  plan_.problem.planes == 1 ? list_entries<1>(features, cells) : list_entries<3>(features, cells);
  return findings;
}

template Weigher::Findings Weigher::weigh(std::span<const i32>, std::span<const float>,
                                          engine::WeighedCells&);
template Weigher::Findings Weigher::weigh(std::span<const i32>, std::span<const double>,
                                          engine::WeighedCells&);

}  // namespace permsea::nulls
