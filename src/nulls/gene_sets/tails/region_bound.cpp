#include "nulls/gene_sets/tails/region_bound.hpp"

#include <algorithm>
#include <numbers>

#include "nulls/gene_sets/tails/quota_tilt.hpp"

namespace permsea::nulls {
namespace {

using Stretch = QuotaTilt::Stretch;

/// A bound below e^this proves that there is no set, with room for the stretches' rounding.
constexpr double log_of_no_set = -1;
constexpr double largest_theta = 1e160;

/// One less the lowest score that is rounded to the query's, with a hair to spare.
double headroom(TailQuery query) { return (SCORE_ONE - std::abs(query.score) + 0.501) / SCORE_ONE; }

/// The tilts of all of a region's quotas, at the theta that makes their bound least.
struct Solution {
  std::vector<QuotaTilt> tilts;
  double theta = 0;
  double mu = 0;
  QuotaTilt::Moments total;

  [[nodiscard]] bool is_empty() const { return total.log_sum < log_of_no_set; }

  void set_theta(double value) {
    theta = value;
    total = {};
    for (QuotaTilt& tilt : tilts) {
      const QuotaTilt::Moments part = tilt.tilt(theta);
      total = {total.log_sum + part.log_sum, total.mean + part.mean,
               total.variance + part.variance};
    }
  }

  /// The sum of `term` over the stretches that start from `begin` and before `end`.
  template <class Term>
  [[nodiscard]] double sum(u32 begin, u32 end, Term term) const {
    double result = 0;
    for (const QuotaTilt& tilt : tilts) {
      for (const Stretch& stretch : tilt.stretches()) {
        if (stretch.begin >= begin && stretch.begin < end) result += term(stretch);
      }
    }
    return result;
  }
  [[nodiscard]] double hits_before(u32 position) const {
    return sum(0, position, [](const Stretch& s) { return s.hits(); });
  }
  [[nodiscard]] double weight_between(u32 begin, u32 end) const {
    return sum(begin, end, [](const Stretch& s) { return s.hits() * s.weight; });
  }
};

/// The bound is convex in theta, with the mean value as its slope. Weights of very different sizes
/// give it long flats on which Newton's method looks converged, so we also require a bracket.
void minimise(Solution& solution, double theta) {
  double low = -1;  // none yet
  double high = -1;
  double stride = 1;
  for (int iteration = 0; iteration < 60; ++iteration) {
    solution.set_theta(theta);
    const double slope = solution.total.mean;
    if (solution.is_empty() || (slope >= 0 && theta == 0)) return;
    (slope < 0 ? low : high) = theta;
    const double step = -slope / larger(solution.total.variance, fabs(slope) / largest_theta);
    if (high < 0) {
      if (theta >= largest_theta) return;
      theta = theta == 0
                  ? step
                  : std::clamp(theta + 1.2 * step, theta * (1 + 0.02 * stride), theta * 4 * stride);
      theta = smaller(theta, largest_theta);
      stride *= 4;
      continue;
    }
    const bool is_narrow = high < 4 * low;
    const double most_to_gain = fabs(slope) * (high - larger(low, 0));
    if (most_to_gain < 0.05 || (-slope * step < 0.05 && (is_narrow || fabs(step) < 0.1 * theta) &&
                                (is_narrow || slope > 0)))
      return;
    const double next = theta + step;
    const bool trusted = next > larger(low, 0) && next < high && iteration % 3 != 2;
    theta = trusted ? next : low < 0 ? 0 : low == 0 ? high / 16 : sqrt(low) * sqrt(high);
  }
}

Solution solve(const WeightProfile& list, const Region& region, GeneValues values, double theta) {
  Solution solution;
  for (const Quota& quota : region.quotas) {
    if (quota.hits > 0) solution.tilts.emplace_back(list, quota, values, region.cuts.least);
  }
  minimise(solution, theta);
  return solution;
}

/// With exactly the needed hits expected before the first cut. The odds there are then e^mu times
/// what they would be; a negative mu means that the need is met anyway, and this is no bound.
Solution solve_at_need(const WeightProfile& list, Region region, GeneValues values, double theta) {
  const u32 first_cut = region.cuts.least;
  region.fix_hits_before(first_cut, region.hits_needed());
  Solution solution = solve(list, region, values, theta);
  const auto front = std::find_if(solution.tilts.begin(), solution.tilts.end(),
                                  [&](const QuotaTilt& t) { return t.quota().end == first_cut; });
  solution.mu = front->lambda_above(*(front + 1));
  return solution;
}

Solution best_solution(const WeightProfile& list, const Region& region, GeneValues values,
                       double near_theta, double near_mu) {
  if (region.hits_needed() <= region.hits_before(region.cuts.least).least)
    return solve(list, region, values, near_theta);
  if (near_mu > 0) {
    Solution at_need = solve_at_need(list, region, values, near_theta);
    if (at_need.mu >= 0) return at_need;
  }
  Solution free = solve(list, region, values, near_theta);
  if (near_mu > 0 || free.is_empty() || free.hits_before(region.cuts.least) >= region.hits_needed())
    return free;
  Solution at_need = solve_at_need(list, region, values, free.theta);
  return at_need.mu >= 0 ? at_need : free;
}

/// Looks at the swaps of genes that raise the sum of values. If few large ones carry their spread,
/// the sum is far from normal, and the bound may be loose.
void find_heavy_genes(const Solution& solution, const Region& region, Slack& slack) {
  if (solution.theta == 0 && solution.total.mean > 2 * sqrt(solution.total.variance)) return;
  // A rise comes from drawing a gene of high value, or from leaving out one of low value.
  const auto rises = [](const QuotaTilt& tilt, const Stretch& s) {
    return s.hit_variance * (tilt.gain(s) > 0 ? 1 - s.chance : s.chance);
  };
  double squares = 0;
  for (const QuotaTilt& tilt : solution.tilts) {
    for (const Stretch& s : tilt.stretches())
      squares += rises(tilt, s) * tilt.gain(s) * tilt.gain(s);
  }
  if (!(squares > 1e-290)) return;
  const double spread = sqrt(squares);
  const auto cubed = [&](const QuotaTilt& tilt, const Stretch& s) {
    const double size = fabs(tilt.gain(s)) / spread;
    return rises(tilt, s) * size * size * size;
  };
  double skew = 0;  // about one over the root of the number of large rises in a set
  double worst_skew = 0;
  const QuotaTilt* worst = nullptr;
  for (const QuotaTilt& tilt : solution.tilts) {
    double own = 0;
    for (const Stretch& s : tilt.stretches()) own += cubed(tilt, s);
    skew += own;
    if (own > worst_skew) worst = &tilt;
    worst_skew = larger(worst_skew, own);
  }
  if (worst == nullptr || skew < 0.4) return;

  auto last_heavy = worst->stretches().begin();
  for (double passed = cubed(*worst, *last_heavy); passed < 0.7 * worst_skew;)
    passed += cubed(*worst, *++last_heavy);
  slack.heavy_end = last_heavy->end < worst->quota().end ? last_heavy->end : last_heavy->begin;
  const Interval counts = region.hits_before(slack.heavy_end);
  if (counts.least == counts.most) return;
  slack.hits_to_there = solution.hits_before(slack.heavy_end);
  const double large_rise = solution.theta * skew * spread;
  slack.of_heavy_genes = larger(2 * portable_log(skew), large_rise * smaller(skew, 1) / 3);
}

Slack slack_of(const Solution& solution, const Region& region, u32 genes, u32 size) {
  // How far the sum of values would fall under the region's strictest terms.
  const double by_cuts = solution.weight_between(region.cuts.least, region.cuts.most);
  const double by_misses = solution.weight_between(0, genes) *
                           (region.misses.most - region.misses.least) / (genes - size);
  const double fall = by_cuts + by_misses;
  Slack slack;
  if (fall > 0) {
    // Those terms ignore the genes between the cuts, so their spread is no help in meeting them.
    double variance = 0;
    for (const QuotaTilt& tilt : solution.tilts) {
      for (const Stretch& s : tilt.stretches()) {
        if (i32(s.begin) < region.cuts.least || i32(s.begin) >= region.cuts.most)
          variance += s.hit_variance * tilt.gain(s) * tilt.gain(s);
      }
    }
    const double deviations =
        (fall - larger(solution.total.mean, 0)) / larger(sqrt(variance), fall / 100);
    const double both = larger(solution.theta * fall, deviations);
    slack.of_cuts = both * (by_cuts / fall);
    slack.of_misses = both * (by_misses / fall);
  }
  find_heavy_genes(solution, region, slack);
  return slack;
}

}  // namespace

i32 most_misses(u32 genes, TailQuery query) { return i32(headroom(query) * (genes - query.size)); }

std::optional<RegionBound> bound_region(const WeightProfile& list, TailQuery query,
                                        const Region& region, double near_theta, double near_mu) {
  const double before =
      larger(headroom(query) - region.misses.least / double(list.genes() - query.size), 0);
  const GeneValues values = {u32(region.cuts.most), before, before - 1};
  const Solution solution = best_solution(list, region, values, near_theta, near_mu);
  if (solution.is_empty()) return std::nullopt;

  RegionBound bound = {solution.total.log_sum,
                       solution.theta,
                       solution.mu,
                       values.before,
                       values.after,
                       {},
                       slack_of(solution, region, list.genes(), query.size)};
  std::vector<double> hit_variances(region.quotas.size());
  for (const QuotaTilt& tilt : solution.tilts) {
    if (!tilt.has_choice()) continue;
    hit_variances[region.quota_at(tilt.quota().begin)] += tilt.hit_variance();
    for (const Stretch& s : tilt.stretches())
      bound.pieces.push_back({s.begin, s.end, tilt.log_odds(s)});
  }
  // Independent draws meet a quota exactly only this often.
  for (const double variance : hit_variances)
    bound.log_sets -= portable_log(1 + 2 * std::numbers::pi * variance) / 2;
  return bound;
}

}  // namespace permsea::nulls
