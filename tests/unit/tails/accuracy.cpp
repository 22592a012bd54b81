// Refined p-values and their errors can be believed on any list.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "catch.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "nulls/gene_sets/tails/bounded_sampler.hpp"
#include "sweep.hpp"

using namespace permsea;

namespace {

void check_strata(const sweep::Summary& summary, u32 least_estimates) {
  CHECK(summary.worst_exact < 1e-9);
  CHECK(summary.sampled.at("all").given_up == 0);  // of the estimates that the program makes
  for (const auto& [name, stratum] : summary.sampled) {
    INFO(name);
    if (stratum.estimates < least_estimates) continue;
    CHECK(stratum.within_two >= 0.9 * stratum.estimates);
    CHECK(stratum.beyond_four <= 0.002 * stratum.estimates);
  }
}

TailEstimate bounded(const std::vector<double>& weights, TailQuery query, double precision = 0.5) {
  return nulls::sample_with_bounds({weights, query.score < 0}, query, Alternative::two_sided, 1,
                                   precision);
}

/// `heavy` genes that weigh `weight`, and then genes that weigh `rest`.
std::vector<double> two_tiers(u32 genes, u32 heavy, double weight, double rest = 1) {
  std::vector<double> weights(genes, rest);
  std::fill_n(weights.begin(), heavy, weight);
  return weights;
}

}  // namespace

TEST_CASE("in a slice of the sweep, estimates lie within their errors of the truth", "[tails]") {
  const sweep::Effort effort = {
      .longest_list = 3000, .steps = 5e5, .least_count = 100, .queries = 5};
  const sweep::Summary summary = sweep::summarise(sweep::run(5000, 60, effort, 2));
  INFO(sweep::table_of(summary));
  CHECK(summary.sampled.at("all").estimates >= 120);
  CHECK(summary.exact >= 10);
  check_strata(summary, 100);
}

// Hidden, as it takes about 10 minutes of one core. docs/internals/small-p-values.md has its table.
TEST_CASE("in every stratum of the sweep, estimates lie within their errors", "[.][sweep]") {
  const sweep::Effort effort = {
      .longest_list = 20000, .steps = 7e7, .least_count = 500, .queries = 12};
  const std::vector<sweep::Outcome> outcomes =
      sweep::run(1000, 1000, effort, std::thread::hardware_concurrency());
  for (const auto& [trial, strata, tail, estimate] : outcomes) {
    if (estimate.kind == TailEstimate::Kind::exact ||
        std::fabs(estimate.log_p - tail.log_p) <= 4 * std::hypot(estimate.error, tail.error))
      continue;
    fmt::print("trial {}, size {}, score {}: log p is {:.3f}, not {:.3f} +- {:.3f} ({})\n", trial,
               estimate.query.size, tail.score, tail.log_p, estimate.log_p, estimate.error,
               fmt::join(strata, "; "));
  }
  const sweep::Summary summary = sweep::summarise(outcomes);
  fmt::print("{}", sweep::table_of(summary));
  CHECK(summary.sampled.at("all").estimates >= 5000);
  check_strata(summary, 500);
}

TEST_CASE("tied tops, heavy genes and zeros agree with path counts at any depth", "[tails]") {
  const auto [heavy, weight, rest] =
      GENERATE(table<u32, double, double>({{150, 300, 1}, {3, 1e4, 1}, {10, 8, 1}, {12, 1, 0}}));
  const Problem problem =
      truth::problem_of(two_tiers(1000, heavy, weight, rest), 60, Alternative::two_sided);
  for (const double score : {0.9, 0.99, 1.0, -0.55, -0.9}) {
    INFO(heavy << " genes of weight " << weight << ", score " << score);
    const TailQuery query = {60, i32(score * SCORE_ONE)};
    const TailEstimate estimate = bounded(two_tiers(1000, heavy, weight, rest), query);
    REQUIRE(estimate.kind == TailEstimate::Kind::sampled);
    CHECK(estimate.log_p == Approx(truth::of_two_tiers(problem, query.score).log_p)
                                .epsilon(0)
                                .margin(4 * estimate.error));
  }
}

TEST_CASE("the bounded sampler has no bias that a precision of 0.02 would show", "[tails]") {
  const std::vector<double> weights = two_tiers(300, 4, 25);
  const TailQuery query = {20, i32(0.9 * SCORE_ONE)};
  const double exact =
      truth::of_two_tiers(truth::problem_of(weights, 20, Alternative::two_sided), query.score)
          .log_p;
  const TailEstimate estimate = bounded(weights, query, 0.02);
  CHECK(estimate.error <= target_error(0.02, exact));
  CHECK(estimate.log_p == Approx(exact).epsilon(0).margin(4 * estimate.error));
}

TEST_CASE("an estimate by any method is the same alone, with others, and on any threads",
          "[tails]") {
  const Problem problem = truth::problem_of(two_tiers(400, 3, 90), 20, Alternative::two_sided);
  std::vector<nulls::TailTask> tasks;
  for (const u32 size : {2, 20}) {
    for (const double score : {0.97, -0.7, 0.99})
      tasks.push_back({&problem, {size, i32(score * SCORE_ONE)}});
  }
  CHECK(nulls::method_for(tasks.front()) == nulls::TailMethod::enumeration);
  CHECK(nulls::method_for(tasks.back()) == nulls::TailMethod::bounded);
  const auto engine = engine::make_cpu_engine(2);
  const std::vector<TailEstimate> together = nulls::estimate_tails(*engine, tasks, 0.5, 3);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const TailEstimate alone = nulls::estimate_tails(*engine, {&tasks[i], 1}, 0.5, 1).front();
    CHECK(together[i].query == tasks[i].query);
    CHECK(together[i].log_p == alone.log_p);
    CHECK(together[i].error == alone.error);
  }
}
