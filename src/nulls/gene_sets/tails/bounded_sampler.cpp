// Each sample picks a region of the cover in proportion to its bound, and a set from it in
// proportion to e^merit. With U the sum of the bounds, a set's chance is then the sum of its
// e^merit over the regions, divided by U. A set that reaches the score has a merit of at least zero
// in some region, so its weight, one over that chance, is at most U. Whatever N samples have missed
// is therefore of the order of U / N, and we sample until that is small beside the estimate.

#include "nulls/gene_sets/tails/bounded_sampler.hpp"

#include <algorithm>
#include <numeric>

#include "nulls/gene_sets/tails/cover.hpp"
#include "nulls/gene_sets/tails/proposal.hpp"
#include "nulls/gene_sets/tails/region_draw.hpp"

namespace permsea::nulls {
namespace {

/// Each round has four times the regions and samples of the last.
constexpr u32 rounds = 4;
constexpr std::size_t first_regions = 300;
constexpr double first_most_samples = 8000;
constexpr double first_samples = 500;
constexpr double most_genes = 2e8;  ///< In a round's samples together: a few seconds of work.

constexpr double wanted_effective_samples = 50;
/// The part of the estimate that one sample of the greatest weight may be.
constexpr double largest_part = 0.25;
/// Keeps our random streams apart from those of the attempts in kernels/shared/tilted.h.
constexpr u32 first_stream = 8;

/// The regions of a cover, as one distribution over sets.
class RegionMixture {
 public:
  RegionMixture(const WeightProfile& list, std::vector<const BoundedRegion*> regions)
      : list_(list), regions_(std::move(regions)), passed_at_(list.genes() + 1) {
    LogMean total;
    for (const BoundedRegion* part : regions_) {
      total.add(part->bound.log_sets);
      for (const Quota& quota : part->region.quotas) landmarks_.push_back(quota.end);
      landmarks_.push_back(part->region.cuts.least);
      landmarks_.push_back(part->region.cuts.most);
    }
    log_bound_ = total.log_sum();
    std::sort(landmarks_.begin(), landmarks_.end());
    landmarks_.erase(std::unique(landmarks_.begin(), landmarks_.end()), landmarks_.end());
  }

  /// The log of U, in sets.
  [[nodiscard]] double log_bound() const { return log_bound_; }

  /// Adds the log weights of `samples` more sets to `weights`. Sample i has stream `origin` + i.
  void sample(u32 samples, const RandomStream& origin, i32 score, u32 alternative,
              LogMean& weights) {
    const auto next_stream = [&](u64 ahead) {
      return open_stream(origin.seed, origin.purpose, origin.index + u64(weights.count()) + ahead);
    };
    std::vector<double> shares;
    for (const BoundedRegion* part : regions_)
      shares.push_back(portable_exp(part->bound.log_sets - log_bound_));
    std::partial_sum(shares.begin(), shares.end(), shares.begin());
    std::vector<u32> counts(regions_.size());
    for (u32 i = 0; i < samples; ++i) {
      RandomStream stream = next_stream(i);
      ++counts[std::lower_bound(shares.begin(), shares.end() - 1, next_fraction(&stream)) -
               shares.begin()];
    }
    for (std::size_t own = 0; own < regions_.size(); ++own) {
      if (counts[own] == 0) continue;
      const auto& [region, bound] = *regions_[own];
      RegionDraw source(region.quotas, bound.pieces);
      for (u32 i = 0; i < counts[own]; ++i) {
        RandomStream stream = next_stream(0);
        next_word(&stream);  // was spent on a choice of region
        const double log_chance = source.draw(stream, hits_) + bound.log_sets - log_bound_;
        const bool reaches = score_of_hits(list_.given().data(), list_.genes(), hits_.data(), 1,
                                           hits_.size(), alternative) >= score;
        weights.add(reaches ? log_responsibility_of(own) - log_chance : LOG_OF_NOTHING);
      }
    }
  }

 private:
  /// The share of hits_ that is credited to region `own`. A set's shares sum to one, which keeps
  /// the estimate unbiased although the bounds and odds are rounded.
  double log_responsibility_of(std::size_t own) {
    const std::size_t size = hits_.size();
    weight_before_.assign(size + 1, 0);
    weight_after_.assign(size + 1, 0);
    for (std::size_t i = 0; i < size; ++i) {
      weight_before_[i + 1] = weight_before_[i] + list_.weight(hits_[i]);
      weight_after_[size - i - 1] = weight_after_[size - i] + list_.weight(hits_[size - i - 1]);
    }
    u32 passed = 0;
    for (const u32 landmark : landmarks_) {
      while (passed < size && hits_[passed] < landmark) ++passed;
      passed_at_[landmark] = passed;
    }
    LogMean all;
    for (const BoundedRegion* part : regions_) {
      if (meets_quotas(part->region)) all.add(merit_in(*part));
    }
    return merit_in(*regions_[own]) - all.log_sum();
  }

  [[nodiscard]] bool meets_quotas(const Region& region) const {
    return std::all_of(region.quotas.begin(), region.quotas.end(), [&](const Quota& quota) {
      return passed_at_[quota.end] - passed_at_[quota.begin] == quota.hits;
    });
  }

  [[nodiscard]] double merit_in(const BoundedRegion& part) const {
    const auto& [region, bound] = part;
    const u32 passed = passed_at_[region.cuts.most];
    return bound.theta * (bound.value_before * weight_before_[passed] +
                          bound.value_after * weight_after_[passed]) +
           bound.mu * (i32(passed_at_[region.cuts.least]) - region.hits_needed());
  }

  const WeightProfile& list_;
  std::vector<const BoundedRegion*> regions_;
  double log_bound_ = 0;
  std::vector<u32> landmarks_;  ///< Every position at which a region asks about a set.

  // Of the set in hand.
  std::vector<u32> hits_;
  std::vector<u32> passed_at_;                        ///< Hits before each landmark.
  std::vector<double> weight_before_, weight_after_;  ///< By the number of hits passed.
};

/// Every set, with equal odds: plain counting.
BoundedRegion uniform_region(u32 genes, u32 size, double log_subsets) {
  BoundedRegion all = {{{{0, genes, size}}, {1, i32(genes)}, {0, i32(genes - size)}}, {}};
  all.bound.log_sets = log_subsets;
  all.bound.pieces = {{0, genes, portable_log(size / double(genes - size))}};
  return all;
}

}  // namespace

TailEstimate sample_with_bounds(const WeightProfile& list, TailQuery query, Alternative alternative,
                                u64 seed, double precision) {
  const double log_subsets = log_binomial(list.genes(), query.size);
  const BoundedRegion uniform = uniform_region(list.genes(), query.size, log_subsets);
  const u32 sides = alternative == Alternative::two_sided ? TWO_SIDED : GREATER;
  TailEstimate estimate = {query};
  Cover cover(list, query);
  for (u32 round = 0; round < rounds; ++round) {
    cover.tighten(first_regions << 2 * round, 1 + 0.5 * round * round);
    std::vector<const BoundedRegion*> regions = cover.regions();
    if (regions.empty()) break;
    LogMean bounds;
    for (const BoundedRegion* part : regions) bounds.add(part->bound.log_sets);
    if (bounds.log_sum() > log_subsets) regions = {&uniform};
    RegionMixture mixture(list, std::move(regions));

    const RandomStream origin =
        open_stream(seed, FOR_TILTED_SETS | (first_stream + round) << 4 | query.size << 8,
                    u64{u32(query.score)} << 32);
    const double growth = two_to(2 * i32(round));
    const double most_samples = smaller(first_most_samples * growth, most_genes / query.size) *
                                larger(0.1 / (precision * precision), 1);
    LogMean weights;
    for (double wanted = smaller(first_samples * growth, most_samples); wanted <= most_samples;) {
      mixture.sample(u32(wanted - weights.count()), origin, std::abs(query.score), sides, weights);
      double shortfall = 4;  // the factor by which the samples are too few
      if (weights.effective_samples() > 3) {
        const double log_p = weights.log() - log_subsets;
        const double unseen = portable_exp(mixture.log_bound() - weights.log_sum());
        const double error = sqrt(weights.error() * weights.error() + unseen * unseen / 4);
        if (weights.effective_samples() >= least_effective_samples && unseen <= 4 * largest_part &&
            (estimate.kind == TailEstimate::Kind::failed || error < estimate.error)) {
          estimate = {query, TailEstimate::Kind::sampled, log_p, error};
        }
        const double excess_error = error / target_error(precision, log_p + LN_2);
        shortfall = std::max({wanted_effective_samples / weights.effective_samples(),
                              unseen / largest_part, excess_error * excess_error});
        if (shortfall <= 1) return {query, TailEstimate::Kind::sampled, log_p, error};
        shortfall = smaller(shortfall, larger(unseen / largest_part, 8));
      }
      wanted = std::ceil(weights.count() * shortfall * 1.2);
      if (round + 1 == rounds && weights.count() < most_samples / 2 && wanted < 8 * most_samples)
        wanted = smaller(wanted, most_samples);
    }
  }
  return estimate;
}

}  // namespace permsea::nulls
