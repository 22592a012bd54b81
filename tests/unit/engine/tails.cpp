// Exact and sampled tail probabilities.

#include "nulls/gene_sets/tails/tails.hpp"

#include "catch.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "fixtures.hpp"
#include "nulls/gene_sets/stages.hpp"
#include "nulls/gene_sets/tails/bounded_sampler.hpp"
#include "nulls/gene_sets/tails/lattice.hpp"
#include "oracle.hpp"

using namespace fixtures;

namespace {

i32 fixed(double score) { return std::lround(score * SCORE_ONE); }

double log_choose(double n, double k) {
  return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1);
}

TailEstimate sampled(Problem problem, TailQuery query, double precision = 0.5) {
  engine::RankedList list = nulls::list_of(problem);
  list.unweighted = false;
  nulls::set_list(problem, list);
  const nulls::TailTask task = {&problem, query};
  return nulls::estimate_tails(*engine::make_cpu_engine(2), {&task, 1}, precision, 1).front();
}

/// The score whose exact tail is about `p`.
i32 score_for(nulls::Lattice& lattice, double p, Alternative alternative) {
  i32 low = 1;
  i32 high = SCORE_ONE;
  while (high - low > 1 << 18) {
    const i32 middle = low + (high - low) / 2;
    (lattice.tail(middle, alternative).log_p > std::log(p) ? low : high) = middle;
  }
  return high;
}

}  // namespace

TEST_CASE("lattice p-values equal the enumeration of every subset, ties included", "[tails]") {
  const auto [genes, size] =
      GENERATE(table<u32, u32>({{12, 4}, {13, 5}, {10, 1}, {9, 8}, {14, 7}}));
  const Alternative alternative =
      GENERATE(Alternative::two_sided, Alternative::greater, Alternative::less);
  std::vector<i32> scores;
  oracle::each_subset(genes, size, [&, n = genes](const std::vector<bool>& member) {
    scores.push_back(
        fixed(oracle::enrichment_score(std::vector<double>(n, 1), member, 0, alternative)));
  });
  nulls::Lattice lattice(genes, size);
  double worst = 0;
  for (const i32 score : scores) {
    if (score == 0) continue;
    const auto beyond = [&](i32 bound) {
      return double(std::count_if(scores.begin(), scores.end(),
                                  [&](i32 s) { return score > 0 ? s >= bound : s <= bound; }));
    };
    const TailEstimate estimate = lattice.tail(score, alternative);
    worst = std::max(
        {worst, estimate.error, fabs(estimate.log_p - std::log(beyond(score) / beyond(0)))});
  }
  CHECK(worst < 1e-12);
}

TEST_CASE("a set that is the very top of the list has the chance of one subset", "[tails]") {
  for (const auto& [genes, size] : {std::pair(12000U, 15U), {12000U, 200U}, {6000U, 900U}}) {
    INFO(genes << " choose " << size);
    CHECK(nulls::Lattice(genes, size).tail(SCORE_ONE, Alternative::greater).log_p ==
          Approx(-log_choose(genes, size)).epsilon(1e-10));
    for (const double weight : {0.0, 1.0, 2.0}) {
      // A gene of no weight could stand in for the last of the top, so none is near zero.
      const Study study =
          ranked_study(genes, {size}, weight, [](double z) { return z + std::copysign(0.01, z); });
      const TailEstimate estimate = sampled(prepare(study).problem, {size, -SCORE_ONE});
      REQUIRE(estimate.kind == TailEstimate::Kind::sampled);
      CHECK(estimate.log_p ==
            Approx(-log_choose(genes, size)).epsilon(0).margin(4 * estimate.error + 1e-6));
    }
  }
}

TEST_CASE("sampled p-values are unbiased, and 95 % lie within two stated errors", "[tails]") {
  double covered = 0;
  double estimates = 0;
  for (const auto& [size, p] : {std::pair(15U, 1e-5),
                                {15U, 1e-20},
                                {100U, 1e-5},
                                {100U, 1e-30},
                                {100U, 1e-100},
                                {400U, 1e-10},
                                {400U, 1e-100}}) {
    INFO("size " << size << ", p " << p);
    Problem problem = prepare(ranked_study(6000, {size}, 0)).problem;
    problem.alternative = Alternative::greater;
    nulls::Lattice lattice(6000, size);
    const i32 score = score_for(lattice, p, problem.alternative);
    const double exact = lattice.tail(score, problem.alternative).log_p;
    constexpr int seeds = 60;
    double sum = 0;
    double variance = 0;
    for (problem.seed = 1; problem.seed <= seeds; ++problem.seed) {
      const TailEstimate estimate = sampled(problem, {size, score});
      REQUIRE(estimate.kind == TailEstimate::Kind::sampled);
      REQUIRE(estimate.error <= target_error(0.5, exact));
      sum += std::exp(estimate.log_p - exact);
      variance += estimate.error * estimate.error;
      covered += fabs(estimate.log_p - exact) <= 2 * estimate.error ? 1 : 0;
      ++estimates;
    }
    CHECK(sum / seeds == Approx(1).epsilon(0).margin(3.5 * std::sqrt(variance) / seeds));
  }
  CHECK(covered / estimates == Approx(0.95).epsilon(0).margin(0.03));
}

TEST_CASE("sampled p-values of weighted lists agree with enumeration", "[tails]") {
  using Shape = double (*)(double);
  const Shape shape = GENERATE(
      as<Shape>(), +[](double z) { return z; }, +[](double z) { return std::round(z); },
      +[](double z) { return z + 3; }, +[](double z) { return std::max(z, 0.0); },
      +[](double z) { return z * std::exp(6 * fabs(z)); });
  const nulls::Prepared prepared = prepare(ranked_study(36, {4}, 1, shape));
  std::vector<i32> scores;
  oracle::each_subset(36, 4, [&](const std::vector<bool>& member) {
    scores.push_back(
        fixed(oracle::enrichment_score(prepared.observed.result.ranked_scores, member, 1, {})));
  });
  std::sort(scores.begin(), scores.end());
  for (const std::size_t from_end : {0, 20, 600}) {
    for (const i32 score : {scores[from_end] + 2, scores[scores.size() - 1 - from_end] - 2}) {
      INFO("score " << score / double{SCORE_ONE});
      const double beyond = std::count_if(
          scores.begin(), scores.end(), [&](i32 s) { return score > 0 ? s >= score : s <= score; });
      const TailEstimate estimate =
          nulls::sample_with_bounds({nulls::list_of(prepared.problem).weights, score < 0},
                                    {4, score}, Alternative::two_sided, 1, 0.1);
      REQUIRE(estimate.kind == TailEstimate::Kind::sampled);
      CHECK(estimate.log_p ==
            Approx(std::log(beyond / scores.size())).epsilon(0).margin(4 * estimate.error));
    }
  }
}

TEST_CASE("every engine samples the same estimates, alone or with others", "[tails]") {
  const Problem problem = prepare(ranked_study(3000, {15, 120}, 1)).problem;
  const std::vector<nulls::TailTask> tasks = {
      {&problem, {15, fixed(0.9)}}, {&problem, {120, fixed(-0.6)}}, {&problem, {120, fixed(0.94)}}};
  each_engine(true, [&](engine::Engine& engine) {
    const auto estimates = nulls::estimate_tails(engine, tasks, 0.5, 2);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      REQUIRE(nulls::method_for(tasks[i]) == nulls::TailMethod::quick);
      const TailEstimate alone = sampled(problem, tasks[i].query);
      REQUIRE(alone.kind == TailEstimate::Kind::sampled);
      CHECK(estimates[i].log_p == alone.log_p);
      CHECK(estimates[i].error == alone.error);
    }
  });
}
