#include "nulls/gene_sets/tails/profile.hpp"

#include <algorithm>
#include <cmath>

namespace permsea::nulls {
namespace {

// Weights are kept between these, so that their squares and ratios are all finite.
constexpr double heaviest_weight = 1e140;
constexpr double lightest_weight = 1e-140;
constexpr std::size_t most_profile_bands = 48;

}  // namespace

WeightProfile::WeightProfile(std::vector<double> weights, bool from_bottom)
    : given_(std::move(weights)) {
  if (from_bottom) std::reverse(given_.begin(), given_.end());
  const double heaviest = *std::max_element(given_.begin(), given_.end());
  double lightest_positive = heaviest_weight;
  for (const double weight : given_) {
    weights_.push_back(weight > 0 ? weight / heaviest * heaviest_weight : 0);
    if (weight > 0) lightest_positive = smaller(lightest_positive, weights_.back());
  }
  const double trace = larger(lightest_positive * two_to(-80), lightest_weight);
  for (double& weight : weights_) weight = larger(weight, trace);

  valley_ = std::min_element(weights_.begin(), weights_.end()) - weights_.begin();
  from_valley_.resize(genes() + 1);
  for (u32 i = valley_; i < genes(); ++i) from_valley_[i + 1] = from_valley_[i] + weights_[i];
  for (u32 i = valley_; i > 0; --i) from_valley_[i - 1] = from_valley_[i] + weights_[i - 1];
  find_bands();
}

void WeightProfile::find_bands() {
  for (double ratio = 2; band_ends_.empty() || band_ends_.size() > most_profile_bands;) {
    band_ends_.clear();
    double first = weights_.front();
    for (u32 i = 1; i < genes(); ++i) {
      if (i != valley_ && larger(first, weights_[i]) <= ratio * smaller(first, weights_[i]))
        continue;
      band_ends_.push_back(i);
      first = weights_[i];
    }
    band_ends_.push_back(genes());
    ratio *= sqrt(ratio);
  }
}

double WeightProfile::mean(u32 begin, u32 end) const {
  const double first = weights_[begin];
  const double last = weights_[end - 1];
  return std::clamp(fabs(from_valley_[end] - from_valley_[begin]) / (end - begin),
                    smaller(first, last), larger(first, last));
}

// Without the rank - 1 heaviest genes, which are at the ends, a window of neighbours is left. We
// look for where it starts; the answer is at one of its edges.
double WeightProfile::nth_heaviest(u32 begin, u32 end, u32 rank) const {
  const u32 to_last = end - begin - rank;
  u32 low = begin;
  u32 high = begin + rank - 1;
  while (low < high) {
    const u32 start = low + (high - low) / 2;
    const u32 entering = start + to_last + 1;
    const bool lighter_further_on =
        entering <= valley_ || (start < valley_ && weights_[start] > weights_[entering]);
    if (lighter_further_on) {
      low = start + 1;
    } else {
      high = start;
    }
  }
  return larger(weights_[low], weights_[low + to_last]);
}

}  // namespace permsea::nulls
