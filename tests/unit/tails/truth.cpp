#include "truth.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "nulls/gene_sets/stages.hpp"

namespace truth {
namespace {

i32 fixed(double score) { return i32(std::floor(score * SCORE_ONE + 0.5)); }

/// Uniform sets, from a generator (SplitMix64) that the program does not use.
class RandomSets {
 public:
  RandomSets(u32 genes, u32 size) : genes_(genes), hits_(size), taken_(ceil_div(genes, 64)) {}

  std::span<const u32> next() {
    const u32 size = hits_.size();
    for (u32 last = genes_ - size, i = 0; last < genes_; ++last) {  // Floyd's algorithm
      u32 gene = below(last + 1);
      if ((taken_[gene / 64] >> gene % 64 & 1) != 0) gene = last;
      taken_[gene / 64] |= u64{1} << gene % 64;
      hits_[i++] = gene;
    }
    if (size * size < taken_.size()) {
      for (const u32 gene : hits_) taken_[gene / 64] = 0;
      std::sort(hits_.begin(), hits_.end());
      return hits_;
    }
    u32* hit = hits_.data();
    for (u32 word = 0; word < taken_.size(); ++word) {
      for (u64 bits = std::exchange(taken_[word], 0); bits != 0; bits &= bits - 1)
        *hit++ = word * 64 + std::countr_zero(bits);
    }
    return hits_;
  }

 private:
  u32 below(u32 bound) {
    u64 bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return ((bits ^ bits >> 31) >> 24) * bound >> 40;
  }

  u32 genes_;
  u64 state_ = 0;
  std::vector<u32> hits_;
  std::vector<u64> taken_;
};

/// The sets with `early` hits among the first `tier` genes whose running sum reaches `score`. Their
/// total weight is known, so the sum depends only on how many genes and hits have been passed.
long double paths_reaching(std::span<const double> weights, u32 size, u32 tier, u32 early,
                           i32 score) {
  const u32 genes = weights.size();
  const auto weight_of_first = [&](u32 hits) {
    return std::min(hits, early) * weights.front() +
           (hits - std::min(hits, early)) * weights.back();
  };
  std::vector<double> risen(size + 1);
  for (u32 hits = 0; hits <= size; ++hits) {
    risen[hits] = weight_of_first(size) > 0 ? weight_of_first(hits) / weight_of_first(size)
                                            : double(hits) / size;
  }
  std::vector<long double> not_yet(size + 1);  // by hits so far
  std::vector<long double> reached(size + 1);
  not_yet[0] = 1;
  for (u32 passed = 1; passed <= genes; ++passed) {
    const u32 least = passed <= tier ? 0 : early;
    const u32 most = std::min(passed, passed <= tier ? early : size);
    for (u32 hits = most; hits > least; --hits) {
      reached[hits] += reached[hits - 1];
      const bool reaches = fixed(risen[hits] - double(passed - hits) / (genes - size)) >= score;
      (reaches ? reached : not_yet)[hits] += not_yet[hits - 1];
    }
  }
  return reached[size];
}

}  // namespace

Problem problem_of(std::vector<double> weights, u32 size, Alternative alternative) {
  Problem problem;
  problem.alternative = alternative;
  problem.seed = 1;
  problem.genes = weights.size();
  problem.sizes = {size};
  nulls::set_list(problem, {.weights = std::move(weights), .exact = false});
  return problem;
}

i32 score_of(std::span<const double> weights, std::span<const u32> hits, Alternative alternative) {
  const double fall = 1.0 / double(weights.size() - hits.size());
  double total = 0;
  for (const u32 hit : hits) total += weights[hit];
  const double unit = total > 0 ? 1 / total : 0;
  const double even_rise = total > 0 ? 0 : 1.0 / double(hits.size());
  double risen = 0;
  double highest = 0;
  double lowest = 0;
  u32 passed = 0;
  for (const u32 hit : hits) {
    const double fallen = (hit - passed++) * fall;
    lowest = smaller(lowest, risen - fallen);
    risen += weights[hit] * unit + even_rise;
    highest = larger(highest, risen - fallen);
  }
  const i32 up = alternative == Alternative::less ? 0 : fixed(highest);
  const i32 down = alternative == Alternative::greater ? 0 : fixed(-lowest);
  return up > down ? up : up < down ? -down : 0;
}

double log_choose(double n, double k) {
  double sum = 0;
  for (int i = 0; i < std::min(k, n - k); ++i) sum += std::log((n - i) / (i + 1));
  return sum;
}

std::vector<Tail> enumerated(const Problem& problem, std::span<const i32> scores) {
  const std::vector<double>& weights = nulls::list_of(problem).weights;
  const u32 size = problem.sizes.front();
  std::vector<i32> all;
  std::vector<u32> hits(size);
  const auto choose_from = [&](const auto& self, u32 chosen, u32 first) -> void {
    if (chosen == size) {
      all.push_back(score_of(weights, hits, problem.alternative));
      return;
    }
    for (hits[chosen] = first; hits[chosen] + size - chosen <= problem.genes; ++hits[chosen])
      self(self, chosen + 1, hits[chosen] + 1);
  };
  choose_from(choose_from, 0, 0);
  std::sort(all.begin(), all.end());
  std::vector<Tail> tails;
  for (const i32 score : scores) {
    const auto log_share_from = [&](i32 bound) {
      const auto sets = score > 0 ? all.end() - std::lower_bound(all.begin(), all.end(), bound)
                                  : std::upper_bound(all.begin(), all.end(), bound) - all.begin();
      return std::log(double(sets) / double(all.size()));
    };
    tails.push_back({score, log_share_from(score), log_share_from(0)});
  }
  return tails;
}

std::vector<Tail> counted(const Problem& problem, std::span<const i32> scores, u64 draws,
                          u64 least_count) {
  const std::vector<double>& weights = nulls::list_of(problem).weights;
  RandomSets sets(problem.genes, problem.sizes.front());
  // By the index of the furthest of `scores` that a set reaches.
  std::vector<u64> reaching(scores.size());
  for (u64 draw = 0; draw < draws; ++draw) {
    const i32 score = score_of(weights, sets.next(), problem.alternative);
    const auto furthest = score > 0 ? std::upper_bound(scores.begin(), scores.end(), score)
                                    : std::lower_bound(scores.begin(), scores.end(), score);
    const std::size_t index = furthest - scores.begin() - (score > 0 ? 1 : 0);
    if (index < scores.size() && (scores[index] > 0) == (score > 0)) ++reaching[index];
  }
  std::vector<Tail> tails;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const auto own = reaching.begin() + i;
    const double count = scores[i] > 0 ? std::accumulate(own, reaching.end(), 0.0)
                                       : std::accumulate(reaching.begin(), own + 1, 0.0);
    if (count >= double(least_count))
      tails.push_back({scores[i], std::log(count / double(draws)), 0, 1 / std::sqrt(count)});
  }
  return tails;
}

Tail of_two_tiers(const Problem& problem, i32 score) {
  std::vector<double> weights = nulls::list_of(problem).weights;
  if (score < 0) std::reverse(weights.begin(), weights.end());
  const u32 size = problem.sizes.front();
  const u32 tier = std::count(weights.begin(), weights.end(), weights.front());
  long double sets = 0;
  for (u32 early = size - std::min(size, problem.genes - tier); early <= std::min(size, tier);
       ++early) {
    sets += paths_reaching(weights, size, tier, early, std::abs(score));
  }
  return {score, double(std::log(sets)) - log_choose(problem.genes, size)};
}

}  // namespace truth
