#include "nulls/gene_sets/tails/proposal.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "nulls/gene_sets/tails/tilt_solver.hpp"

namespace permsea::nulls {
namespace {

/// A band's spread is the fraction by which its weights may differ.
constexpr double finest_spread = 1.0 / 64;
constexpr double coarsest_spread = 0.35;
constexpr std::size_t most_bands = 800;
/// A cut is left out if it accounts for less than e^-this of what the best cut does.
constexpr double negligible_log = 11;
/// A cut's share of the samples is its importance to this power. Flatter shares guard against
/// errors in the importance.
constexpr double share_exponent = 0.7;
/// Neighbouring tilts may be this unlike at the first attempt; see Mixture::unlikeness().
constexpr double first_tolerance = 2.5;

/// The tilts of a growing choice of cuts, in order.
class Mixture {
 public:
  Mixture(const FacingList& list, std::span<const WeightBand> bands, u32 size, double score)
      : list_(list), solver_(bands, size, score), size_(size) {}

  /// Tries cuts over the whole range, starting where the best one most often lies.
  void scan() {
    const u32 last = solver_.last_cut();
    const u32 start = std::max(std::min(size_, last), last / 4);
    add(start, {});
    // Towards the top in ever longer strides, and then towards the last cut in even ones. Each
    // solution starts from its neighbour's.
    for (u32 cut = start * 0.55; cut > 0; cut *= cut > start / 8 ? 0.55 : 0.3)
      add(cut, tilts_.front());
    for (u32 cut = start; cut < last;) {
      cut = std::min(last, cut + std::max(1U, std::min(cut, last / 8)));
      add(cut, tilts_.back());
    }
    add(size_, {});  // the only cut of a set that is the very top of the list
  }

  /// Adds cuts between neighbours that are too unlike to cover the sets that peak between them.
  void fill(std::size_t most_tilts, double tolerance) {
    while (tilts_.size() < most_tilts) {
      double most_urgent = 0;
      std::size_t gap = 0;
      for (std::size_t i = 1; i < tilts_.size(); ++i) {
        if (unlikeness_[i] < 0) unlikeness_[i] = unlikeness(tilts_[i - 1], tilts_[i]);
        // A gap matters less the further its better side is behind the best cut.
        const double behind = best_ - larger(tilts_[i - 1].log_sets, tilts_[i].log_sets);
        const double urgency = unlikeness_[i] / (tolerance * (1 + behind));
        if (behind < negligible_log && urgency > larger(most_urgent, 1)) {
          most_urgent = urgency;
          gap = i;
        }
      }
      if (gap == 0) return;
      const SolvedTilt& left = tilts_[gap - 1];
      const SolvedTilt& right = tilts_[gap];
      add((left.tilt.cut + right.tilt.cut) / 2, left.log_sets > right.log_sets ? left : right);
    }
  }

  /// Those that matter, with their shares. A log_sets below -1 means that a cut has no set.
  [[nodiscard]] std::vector<Tilt> tilts() const {
    std::vector<Tilt> kept;
    double total = 0;
    for (const SolvedTilt& solved : tilts_) {
      if (solved.log_sets < best_ &&
          (solved.log_sets < best_ - negligible_log || solved.log_sets < -1))
        continue;
      kept.push_back(solved.tilt);
      total += kept.back().share = portable_exp(share_exponent * (solved.log_sets - best_));
    }
    for (Tilt& tilt : kept) tilt.share /= total;
    return kept;
  }

  [[nodiscard]] double best_log_sets() const { return best_; }

 private:
  void add(u32 cut, const SolvedTilt& near) {
    const auto place =
        std::partition_point(tilts_.begin(), tilts_.end(),
                             [&](const SolvedTilt& other) { return other.tilt.cut < cut; });
    if (place != tilts_.end() && place->tilt.cut == cut) return;
    const SolvedTilt solved = solver_.solve(cut, near, best_ - negligible_log);
    best_ = larger(best_, solved.log_sets);
    const std::size_t index = place - tilts_.begin();
    tilts_.insert(place, solved);
    unlikeness_.insert(unlikeness_.begin() + index, -1);
    if (index + 1 < unlikeness_.size()) unlikeness_[index + 1] = -1;
  }

  /// How far moving the better tilt's cut to the other's would change its log likelihoods: their
  /// variance, or else the change in importance.
  [[nodiscard]] double unlikeness(const SolvedTilt& left, const SolvedTilt& right) const {
    const u64 between = right.tilt.cut - left.tilt.cut;
    if (between < 2) return 0;
    const Tilt& better = left.log_sets > right.log_sets ? left.tilt : right.tilt;
    const double weight = list_.weights()[left.tilt.cut + between / 2];
    const double before = tilted_odds(better.base[0], better.slope[0], weight);
    const double after = tilted_odds(better.base[1], better.slope[1], weight);
    const double divergence = double(between) * (before / (1 + before) - after / (1 + after)) *
                              portable_log(before / after);
    return larger(divergence, fabs(left.log_sets - right.log_sets));
  }

  const FacingList& list_;
  TiltSolver solver_;
  u32 size_;
  std::vector<SolvedTilt> tilts_;
  std::vector<double> unlikeness_;  ///< Of each tilt and the one before; negative if not known.
  double best_ = LOG_OF_NOTHING;
};

/// The least of `weights`, and the one that sorting would put at size / 2.
std::pair<double, double> least_and_median(std::vector<double> weights) {
  const auto middle = weights.begin() + weights.size() / 2;
  // Weights mostly fall and then rise along the list, on which nth_element is at its slowest.
  const auto turn = std::is_sorted_until(weights.begin(), weights.end(), std::greater());
  if (!std::is_sorted(turn, weights.end())) {
    std::nth_element(weights.begin(), middle, weights.end());
    return {*std::min_element(weights.begin(), middle + 1), *middle};
  }
  const double least = turn == weights.end() ? turn[-1] : smaller(turn[-1], *turn);
  // The greatest that is left is always at an end.
  auto first = weights.begin();
  auto last = weights.end() - 1;
  while (last - first > middle - weights.begin()) *first > *last ? ++first : --last;
  return {least, larger(*first, *last)};
}

}  // namespace

FacingList::FacingList(std::vector<double> weights, bool from_bottom)
    : weights_(std::move(weights)) {
  if (from_bottom) std::reverse(weights_.begin(), weights_.end());
  std::vector<double> positive;
  positive.reserve(weights_.size());
  std::copy_if(weights_.begin(), weights_.end(), std::back_inserter(positive),
               [](double w) { return w > 0; });
  if (positive.empty()) positive = {1};
  const auto [least, median] = least_and_median(std::move(positive));
  typical_weight_ = median;
  // Weights too small to move any score, yet equal, are what a set of zeros is scored with.
  const double trace = least * two_to(-45);
  std::replace(weights_.begin(), weights_.end(), 0.0, trace);

  Stretch last = {0, 0, weights_.front(), weights_.front()};
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const double weight = weights_[i];
    if (larger(last.most, weight) > smaller(last.least, weight) * (1 + finest_spread))
      finest_.push_back(std::exchange(last, {i, 0, weight, weight}));
    last = {i + 1, last.sum + weight, smaller(last.least, weight), larger(last.most, weight)};
  }
  finest_.push_back(last);
}

std::vector<WeightBand> FacingList::bands(double spread, double score) const {
  // Weights matter less as they near zero, unless the set is drawn from there: by a score near one,
  // or because the list begins with them.
  const double slight_weight =
      smaller(typical_weight_, weights_.front()) * (1 - score + 1e-4) * 0.3;
  std::vector<WeightBand> bands;
  for (; bands.empty() || bands.size() > most_bands; spread *= 2) {
    bands.clear();
    u64 start = 0;
    for (auto next = finest_.begin(); next != finest_.end();) {
      Stretch band = *next;
      for (++next; next != finest_.end(); ++next) {
        const double least = smaller(band.least, next->least);
        const double most = larger(band.most, next->most);
        if (most - least > spread * (least + slight_weight)) break;
        band = {next->end, band.sum + next->sum, least, most};
      }
      bands.push_back({band.sum / double(band.end - start), band.end});
      start = band.end;
    }
  }
  return bands;
}

Proposal propose(const FacingList& list, TailQuery query, u32 attempt) {
  const double score = std::abs(query.score) / double{SCORE_ONE};
  const double fineness = two_to(i32(attempt));
  // The rarer the score, the steeper the tilts, and the narrower the bands and gaps must be.
  double spread = coarsest_spread / fineness;
  for (;;) {
    Proposal proposal = {list.bands(spread, score), {}};
    Mixture mixture(list, proposal.bands, query.size, score);
    mixture.scan();
    // The root of -log p: about how many deviations the tilt must move a set.
    const double steepness = sqrt(
        larger(log_binomial(list.weights().size(), query.size) - mixture.best_log_sets(), 1.0));
    const double needed_spread = larger(1.2 / steepness / fineness, finest_spread);
    if (needed_spread < 0.8 * spread) {
      spread = needed_spread;
      continue;
    }
    mixture.fill(std::size_t((40 + 10 * steepness) * fineness), first_tolerance / fineness);
    proposal.tilts = mixture.tilts();
    return proposal;
  }
}

double log_binomial(u32 n, u32 k) {
  Product ways = {1, 0};
  for (u32 i = 0; i < k; ++i) multiply(&ways, (n - i) / (i + 1.0));
  return portable_log(ways.mantissa) + ways.exponent * LN_2;
}

}  // namespace permsea::nulls
