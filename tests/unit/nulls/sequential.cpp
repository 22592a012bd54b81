// The rule for further stages, on counts that are drawn from known tails.

#include "nulls/common/sequential.hpp"

#include <random>

#include "catch.hpp"
#include "nulls/common/summary.hpp"

using namespace permsea;

namespace {

/// Sets with a positive score, half of whose null scores are positive.
struct Sets {
  Sets(std::vector<double> true_pvals, std::mt19937_64& generator)
      : pvals(std::move(true_pvals)), random(generator) {
    Problem& problem = contrast.problem;
    problem.cut_offsets = {0};
    tally.permutations = 10'000;
    for (u32 row = 0; row < pvals.size(); ++row) {
      problem.sizes.push_back(10);
      problem.cuts.insert(problem.cuts.end(), {0, 1, 100});
      problem.cut_offsets.push_back(problem.cuts.size());
      contrast.observed.scores.push_back(100);
      contrast.observed.result.rows.emplace_back().set = row;
      const Extremes& own = first.emplace_back(draw(row, tally.permutations));
      tally.between.insert(tally.between.end(), {5000, 0, 5000 - own.extreme, own.extreme});
    }
    tally.sums.resize(pvals.size() * SUMS_PER_ROW);
  }

  Extremes draw(u32 row, u64 draws) {
    return {draws, std::binomial_distribution<u64>(draws / 2, pvals[row])(random), draws / 2};
  }

  /// Each set's counts in all.
  std::vector<Extremes> settle() {
    nulls::Plan plan;
    while (!(plan = nulls::plan_stages(contrast, tally, known)).rows.empty()) {
      for (const u32 row : plan.rows)
        known.push_back({plan.stage, row, draw(row, nulls::draws_of_stage(plan.stage).size())});
    }
    for (std::size_t row = 0; row < first.size(); ++row) plan.further[row] += first[row];
    return plan.further;
  }

  std::vector<double> pvals;
  std::mt19937_64& random;
  nulls::Prepared contrast;
  Tally tally;
  std::vector<Extremes> first;
  std::vector<StageCount> known;
};

}  // namespace

TEST_CASE("stages follow each other, beyond any run's own permutations", "[statistics]") {
  CHECK(nulls::draws_of_stage(0).begin > 1'000'000'000'000'000'000U);
  for (u32 stage = 0; stage < 40; ++stage)
    CHECK(nulls::draws_of_stage(stage).end == nulls::draws_of_stage(stage + 1).begin);
}

TEST_CASE("only sets in doubt go on, and for as long as their limit needs", "[statistics]") {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
  const auto draws_with = [&](std::size_t sets, std::size_t strong) {
    std::vector<double> pvals(sets, 0.5);
    std::fill_n(pvals.begin(), strong, 0);
    const std::vector<Extremes> counts = Sets(pvals, random).settle();
    CHECK(counts.back().draws == 10'000);
    return counts.front().draws;
  };
  CHECK(draws_with(50, 0) == 10'000);
  CHECK(draws_with(50, 10) == 10'000);    // The limit is 0.01, which 50 of 5,000 reach.
  CHECK(draws_with(50, 1) == 50'000);     // It is 0.001, which 25 of 25,000 reach.
  CHECK(draws_with(2000, 1) == 230'000);  // The first stage past 100 for each set.
  CHECK(draws_with(2000, 45) == 50'000);
}

TEST_CASE("p-values are valid wherever counting stops, and their errors honest", "[statistics]") {
  std::mt19937_64 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
  // Every run has ten real findings and one null set, whose p is uniform up to `range`.
  constexpr double range = 0.004;
  constexpr int runs = 1500;
  std::vector<double> found;
  int within_two_errors = 0;
  for (int run = 0; run < runs; ++run) {
    std::vector<double> pvals(11, 0);
    pvals[0] = range * (run + 0.5) / runs;
    pvals.resize(400, 1);
    const Extremes own = Sets(pvals, random).settle().front();
    found.push_back(nulls::counted_p(own.extreme, own.same_sign));
    const double error = std::sqrt(nulls::variance_of_log(own.extreme, own.same_sign));
    within_two_errors += int(std::abs(std::log(found.back() / pvals[0])) <= 2 * error);
  }
  for (const double level : {2e-4, 5e-4, 1e-3, 2e-3}) {
    const double expected = runs * level / range;
    const auto count = double(std::ranges::count_if(found, [&](double p) { return p <= level; }));
    CHECK(count <= expected + 2 * std::sqrt(expected));
    CHECK(count >= 0.8 * expected);
  }
  CHECK(within_two_errors > 0.92 * runs);
}
