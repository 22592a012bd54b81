#include "sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include "core/parallel.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "nulls/gene_sets/stages.hpp"
#include "nulls/gene_sets/tails/bounded_sampler.hpp"

namespace sweep {
namespace {

/// The standard library's distributions differ from one library to the next, so we use none.
class Random {
 public:
  explicit Random(u64 seed) : bits_(seed) {}
  double fraction() { return (double(bits_() >> 11) + 0.5) * 0x1p-53; }
  u32 below(std::size_t bound) { return bits_() % bound; }
  /// From `least` to `most`, evenly on a log scale.
  u32 scale(double least, double most) {
    return u32(least * std::pow((most + 1) / least, fraction()));
  }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(fraction()));
    return radius * std::cos(2 * std::numbers::pi * fraction());
  }
  double student(int freedom) {
    double squares = 0;
    for (int i = 0; i < freedom; ++i) squares += std::pow(normal(), 2);
    return normal() / std::sqrt(squares / freedom);
  }
  template <class Value>
  Value one_of(const std::vector<Value>& values) {
    return values[below(values.size())];
  }

 private:
  std::mt19937_64 bits_;
};

struct Recipe {
  u32 genes = 0;
  u32 size = 0;
  std::string shape;
  std::string ties;
  double exponent = 1;
  double most_tied = 1;  ///< Scales how many genes are zero, or tied at the top.
};

Recipe draw_recipe(Random& random, u32 longest_list) {
  Recipe recipe;
  recipe.ties = random.one_of<std::string>({"none", "none", "rounded", "at the top", "zeros"});
  // A quarter are like real analyses, so that the quick sampler is tried up to its limits.
  if (random.below(4) == 0) {
    recipe.genes = random.scale(2000, longest_list);
    recipe.size = random.scale(15, std::min(recipe.genes / 6, 500U));
    recipe.shape =
        random.one_of<std::string>({"normal", "t, 3 to 8 df", "t, 3 to 8 df", "dominant genes"});
    recipe.exponent = random.one_of<double>({0.5, 1, 1, 1.5});
    recipe.most_tied = 0.05;
    return recipe;
  }
  recipe.genes = random.below(3) == 0 ? random.scale(12, 100) : random.scale(25, longest_list);
  const u32 half = recipe.genes / 2;
  recipe.size = random.below(4) == 0 ? recipe.genes - random.scale(1, half)
                                     : random.scale(random.below(3) == 0 ? 1 : 4, half);
  recipe.shape =
      random.one_of<std::string>({"normal", "t, 3 to 8 df", "Cauchy", "log-normal",
                                  "dominant genes", "one-signed", "two tiers", "two tiers"});
  recipe.exponent = random.one_of<double>({0.5, 1, 1, 1.5, 2, 3});
  if (recipe.shape == "two tiers") recipe.ties = "at the top";
  return recipe;
}

std::vector<double> draw_scores(Random& random, const Recipe& recipe) {
  std::vector<double> scores(recipe.genes, 1);
  if (recipe.shape == "two tiers") {
    std::fill_n(scores.begin(), random.scale(1, recipe.genes / 3.0), random.scale(2, 300));
    return scores;
  }
  const int freedom = 3 + int(random.below(6));
  for (double& score : scores) {
    score = recipe.shape == "Cauchy"         ? random.student(1)
            : recipe.shape == "t, 3 to 8 df" ? random.student(freedom)
                                             : random.normal();
    if (recipe.shape == "log-normal") score = std::copysign(std::exp(2 * random.normal()), score);
    if (recipe.shape == "one-signed") score = std::fabs(score);
  }
  if (recipe.shape == "dominant genes") {
    const double height = random.scale(5, 300);
    for (u32 i = random.scale(1, 8); i > 0; --i)
      scores[i] = std::copysign(height * (0.5 + random.fraction()), scores[i]);
  }
  if (recipe.ties == "rounded") {
    const double steps = random.scale(1, 20);
    for (double& score : scores) score = std::round(score * steps) / steps;
  } else if (recipe.ties == "zeros") {
    std::fill_n(scores.rbegin(), u32(0.9 * recipe.most_tied * random.fraction() * recipe.genes), 0);
  }
  std::sort(scores.begin(), scores.end(), std::greater<>());
  if (recipe.ties == "at the top")
    std::fill_n(scores.begin(), random.scale(2, recipe.most_tied * recipe.genes / 5),
                double{scores.front()});
  return scores;
}

/// The distinct scores of sets that have some of their genes near one end of the list.
std::vector<i32> planted_scores(Random& random, const Problem& problem) {
  const u32 size = problem.sizes.front();
  std::vector<i32> scores;
  for (int set = 0; set < 400; ++set) {
    const bool from_top = problem.alternative == Alternative::two_sided
                              ? set % 2 == 0
                              : problem.alternative == Alternative::greater;
    const u32 planted = random.scale(1, size);
    const u32 depth = random.scale(planted, problem.genes);
    std::vector<bool> taken(problem.genes);
    std::vector<u32> hits;
    while (hits.size() < size) {
      const u32 place = random.below(hits.size() < planted ? depth : problem.genes);
      if (!taken[place]) hits.push_back(from_top ? place : problem.genes - 1 - place);
      taken[place] = true;
    }
    std::sort(hits.begin(), hits.end());
    const i32 score = truth::score_of(nulls::list_of(problem).weights, hits, problem.alternative);
    if (score != 0 && (score > 0) == from_top) scores.push_back(score);
  }
  std::sort(scores.begin(), scores.end());
  scores.erase(std::unique(scores.begin(), scores.end()), scores.end());
  return scores;
}

/// At most `most` of `values`, evenly spaced, and the first among them.
template <class Value>
std::vector<Value> thinned(const std::vector<Value>& values, std::size_t most) {
  std::vector<Value> kept;
  most = std::min(most, values.size());
  for (std::size_t i = 0; i < most; ++i) kept.push_back(values[i * values.size() / most]);
  return kept;
}

void find_truths(const Recipe& recipe, std::vector<i32> scores, const Effort& effort,
                 Trial& trial) {
  const double genes = recipe.genes;
  const double size = recipe.size;
  if (truth::log_choose(genes, size) < std::log(effort.steps / 2 / (size + 10))) {
    trial.strata.emplace_back("truth: enumerated");
    trial.is_enumerated = true;
    trial.tails = truth::enumerated(trial.problem, scores);
  } else if (recipe.shape == "two tiers" && genes * size * size * effort.queries < effort.steps) {
    trial.strata.emplace_back("truth: path counts");
    if (trial.problem.alternative == Alternative::two_sided)
      std::erase_if(scores, [](i32 score) { return std::abs(score) <= SCORE_ONE / 2; });
    std::ranges::stable_sort(scores, std::greater<>(), [](i32 score) { return std::abs(score); });
    for (const i32 score : thinned(scores, effort.queries))
      trial.tails.push_back(truth::of_two_tiers(trial.problem, score));
  } else {
    trial.strata.emplace_back("truth: counted");
    trial.tails = truth::counted(trial.problem, scores,
                                 u64(effort.steps / (size + 5 + genes / 500)), effort.least_count);
  }
  std::erase_if(trial.tails, [](const truth::Tail& tail) { return tail.log_p > std::log(0.05); });
  std::ranges::stable_sort(trial.tails, {}, &truth::Tail::log_p);
  trial.tails = thinned(trial.tails, effort.queries);
}

std::string size_stratum(const Recipe& recipe) {
  return 2 * recipe.size > recipe.genes ? "size: over half of the list"
         : recipe.size < 15             ? "size: 1 to 14"
         : recipe.size <= 100           ? "size: 15 to 100"
                                        : "size: over 100";
}

}  // namespace

Trial make_trial(u32 number, const Effort& effort) {
  Random random(number);
  const Recipe recipe = draw_recipe(random, effort.longest_list);
  std::vector<double> weights = draw_scores(random, recipe);
  for (double& weight : weights) weight = std::pow(std::fabs(weight), recipe.exponent);
  const u32 side = random.below(3);
  Trial trial = {truth::problem_of(weights, recipe.size, Alternative(side)), {}, {}};
  trial.strata = {
      "all",
      recipe.genes <= 100   ? "genes: 12 to 100"
      : recipe.genes < 2000 ? "genes: 101 to 1,999"
                            : "genes: 2,000 or more",
      size_stratum(recipe),
      "scores: " + recipe.shape,
      "ties: " + recipe.ties,
      fmt::format("weight: {}", recipe.exponent),
      std::array{"alternative: two-sided", "alternative: greater", "alternative: less"}[side]};
  find_truths(recipe, planted_scores(random, trial.problem), effort, trial);
  return trial;
}

std::vector<Outcome> run(u32 first, u32 count, const Effort& effort, unsigned threads) {
  std::vector<std::vector<Outcome>> by_trial(count);
  parallel_for(count, threads, [&](std::size_t index, unsigned) {
    const u32 number = first + index;
    Trial trial = make_trial(number, effort);
    const auto engine = engine::make_cpu_engine(1);
    trial.problem.seed = 1000 * u64{number};
    for (const truth::Tail& tail : trial.tails) {
      ++trial.problem.seed;
      const nulls::TailTask task = {&trial.problem, {trial.problem.sizes.front(), tail.score}};
      Outcome outcome = {number, trial.strata, tail,
                         nulls::estimate_tails(*engine, {&task, 1}, 0.5, 1).front()};
      outcome.strata.emplace_back(nulls::method_for(task) == nulls::TailMethod::quick
                                      ? "sampler: quick"
                                      : "sampler: bounded");
      outcome.strata.emplace_back(tail.log_p > std::log(1e-3)   ? "p: 0.001 to 0.05"
                                  : tail.log_p > std::log(1e-6) ? "p: 1e-6 to 0.001"
                                                                : "p: below 1e-6");
      const bool is_exact = outcome.estimate.kind == TailEstimate::Kind::exact;
      if (!is_exact || trial.is_enumerated) by_trial[index].push_back(outcome);
      if (!is_exact) continue;
      // The program never samples here, but these lists are the hardest, so we try it, apart.
      outcome.strata = {"unused: sampling where the program enumerates"};
      outcome.estimate =
          nulls::sample_with_bounds({nulls::list_of(trial.problem).weights, tail.score < 0},
                                    task.query, trial.problem.alternative, trial.problem.seed, 0.5);
      by_trial[index].push_back(outcome);
    }
  });
  std::vector<Outcome> outcomes;
  for (const auto& some : by_trial) outcomes.insert(outcomes.end(), some.begin(), some.end());
  return outcomes;
}

Summary summarise(const std::vector<Outcome>& outcomes) {
  Summary summary;
  for (const auto& [trial, strata, tail, estimate] : outcomes) {
    const double off = estimate.log_p - tail.log_p;
    if (estimate.kind == TailEstimate::Kind::exact) {
      ++summary.exact;
      summary.worst_exact = std::max(summary.worst_exact, std::fabs(off + tail.log_sign_share));
      continue;
    }
    for (const std::string& name : strata) {
      Stratum& stratum = summary.sampled[name];
      ++stratum.estimates;
      if (estimate.kind == TailEstimate::Kind::failed) {
        ++stratum.given_up;
        continue;
      }
      stratum.sum_of_ratios += std::exp(off);
      const double error = std::hypot(estimate.error, tail.error);
      if (std::fabs(off) <= 2 * error) ++stratum.within_two;
      if (!(std::fabs(off) <= 4 * error)) ++stratum.beyond_four;
    }
  }
  return summary;
}

std::string table_of(const Summary& summary) {
  std::string text =
      "| Stratum | Estimates | Within two errors | Beyond four | Given up | Mean ratio |\n"
      "|---|--:|--:|--:|--:|--:|\n";
  for (const auto& [name, s] : summary.sampled) {
    text += fmt::format("| {} | {} | {:.1f} % | {} | {} | {:.3f} |\n", name, s.estimates,
                        100.0 * s.within_two / s.estimates, s.beyond_four, s.given_up,
                        s.sum_of_ratios / (s.estimates - s.given_up));
  }
  return text + fmt::format("\n{} more were enumerated, and differ in log p by at most {:.1g}.\n",
                            summary.exact, summary.worst_exact);
}

}  // namespace sweep
