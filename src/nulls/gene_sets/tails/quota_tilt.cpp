#include "nulls/gene_sets/tails/quota_tilt.hpp"

#include <algorithm>

namespace permsea::nulls {
namespace {

/// The pivot's log odds are within the log of the list's length of zero, or as good as.
constexpr double pivot_range = 30;
constexpr double hits_tolerance = 0.01;

}  // namespace

QuotaTilt::QuotaTilt(const WeightProfile& list, Quota quota, GeneValues values, u32 boundary)
    : list_(&list), quota_(quota), values_(values) {
  // The best choice takes the heaviest genes before the cut, and then the lightest after it.
  const u32 cut = std::clamp(values.cut, quota.begin, quota.end);
  const u32 genes = quota.end - quota.begin;
  pivot_ = quota.hits <= cut - quota.begin
               ? values.before * list.nth_heaviest(quota.begin, cut, quota.hits)
               : values.after * list.nth_heaviest(cut, quota.end, genes - quota.hits + 1);
  if (has_choice()) pivot_log_odds_ = portable_log(quota.hits / double(genes - quota.hits));

  auto band_end = list.band_ends().begin();
  for (u32 begin = quota.begin; begin < quota.end; begin = stretches_.back().end) {
    while (*band_end <= begin) ++band_end;
    u32 end = std::min(*band_end, quota.end);
    if (begin < boundary) end = std::min(end, boundary);
    if (begin < cut) end = std::min(end, cut);
    stretches_.push_back(stretch_of(begin, end));
  }
}

QuotaTilt::Stretch QuotaTilt::stretch_of(u32 begin, u32 end) const {
  const double weight = list_->mean(begin, end);
  return {begin, end, weight, values_.per_weight(begin) * weight - pivot_, 1, 0};
}

/// Equal odds within a stretch add noise to a sample's log weight: a twelfth of the square of their
/// true range, for each gene that may or may not be drawn.
bool QuotaTilt::is_too_coarse(u32 begin, u32 end) const {
  const auto log_odds_at = [&](u32 position) {
    return pivot_log_odds_ +
           theta_ * (values_.per_weight(begin) * list_->weight(position) - pivot_);
  };
  const double first = log_odds_at(begin);
  const double last = log_odds_at(end - 1);
  const double range = fabs(first - last);
  if (range * range * (end - begin) < 0.4) return false;
  const double from_even = (first > 0) == (last > 0) ? smaller(fabs(first), fabs(last)) : 0;
  const double undecided = (end - begin) * smaller(portable_exp(-from_even), 0.25);
  return range > 3 ? undecided > 1e-6 : undecided * range * range > 0.1;
}

// NOLINTNEXTLINE(misc-no-recursion): it halves, so it goes 32 deep at most
void QuotaTilt::append_finely(const Stretch& stretch, std::vector<Stretch>& to) const {
  if (!is_too_coarse(stretch.begin, stretch.end)) {
    to.push_back(stretch);
    return;
  }
  const u32 middle = stretch.begin + (stretch.end - stretch.begin) / 2;
  append_finely(stretch_of(stretch.begin, middle), to);
  append_finely(stretch_of(middle, stretch.end), to);
}

/// Returns whether any stretch was divided.
bool QuotaTilt::divide_stretches() {
  const auto too_coarse = [&](const Stretch& s) { return is_too_coarse(s.begin, s.end); };
  if (std::none_of(stretches_.begin(), stretches_.end(), too_coarse)) return false;
  std::vector<Stretch> finer;
  finer.reserve(2 * stretches_.size());
  for (const Stretch& stretch : stretches_) append_finely(stretch, finer);
  stretches_ = std::move(finer);
  return true;
}

/// Newton's method on the pivot's log odds, bisecting when a step would leave the bracket.
void QuotaTilt::meet_quota() {
  double low = -pivot_range;
  double high = pivot_range;
  for (int iteration = 0;; ++iteration) {
    excess_hits_ = -double(quota_.hits);
    hit_variance_ = 0;
    for (Stretch& stretch : stretches_) {
      const double lesser_odds = portable_exp(-fabs(log_odds(stretch)));
      const double likelier = 1 / (1 + lesser_odds);
      const double rarer = lesser_odds * likelier;
      stretch.chance = log_odds(stretch) > 0 ? likelier : rarer;
      stretch.hit_variance = (stretch.end - stretch.begin) * likelier * rarer;
      excess_hits_ += stretch.hits();
      hit_variance_ += stretch.hit_variance;
    }
    if (fabs(excess_hits_) < hits_tolerance * sqrt(hit_variance_ + 0.01) || iteration == 40) return;
    (excess_hits_ > 0 ? high : low) = pivot_log_odds_;
    // Hits grow as an exponential at first, so the step is taken on their logarithm.
    const double ratio = larger(1 - excess_hits_ / (hit_variance_ + 1e-9), 0.05);
    const double next = pivot_log_odds_ + portable_log(ratio);
    pivot_log_odds_ = next > low && next < high ? next : (low + high) / 2;
  }
}

QuotaTilt::Moments QuotaTilt::tilt(double theta) {
  pivot_log_odds_ =
      std::clamp(pivot_log_odds_ - (theta - theta_) * typical_, -pivot_range / 2, pivot_range / 2);
  theta_ = theta;
  Moments moments;
  if (!has_choice()) {
    for (const Stretch& s : stretches_)
      moments.mean += s.hits() * s.weight * values_.per_weight(s.begin);
    moments.log_sum = theta * moments.mean;
    return moments;
  }
  do {
    meet_quota();
  } while (divide_stretches());

  typical_ = 0;
  for (const Stretch& s : stretches_) typical_ += s.hit_variance * s.above_pivot;
  typical_ /= larger(hit_variance_, 1e-100);
  moments.log_sum = (theta * pivot_ - pivot_log_odds_) * quota_.hits;
  moments.mean = pivot_ * quota_.hits - excess_hits_ * typical_;
  for (const Stretch& s : stretches_) {
    // log(1 + odds), from whichever chance is not near zero.
    const double log_ways =
        log_odds(s) > 0 ? log_odds(s) - portable_log(s.chance) : -portable_log(1 - s.chance);
    moments.log_sum += (s.end - s.begin) * log_ways;
    moments.mean += s.hits() * s.above_pivot;
    moments.variance += s.hit_variance * gain(s) * gain(s);
  }
  return moments;
}

}  // namespace permsea::nulls
