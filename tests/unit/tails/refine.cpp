// When an estimate replaces a count, and what is said when none does.

#include "nulls/gene_sets/refine.hpp"

#include <cmath>

#include "catch.hpp"

using namespace permsea;

namespace {

/// The set APOPTOSIS, which `extreme` of 10,000 permutations reached, after `estimate` is applied.
SetResult refined(u64 extreme, TailEstimate::Kind kind, double p, Notices& notices) {
  Study study;
  study.contrasts.emplace_back().name = "liver";
  study.sets.names = {"OTHER", "APOPTOSIS"};
  Tally tally;
  tally.permutations = 10'000;
  nulls::Prepared contrast;
  contrast.observed.scores = {SCORE_ONE / 2};
  SetResult& row = contrast.observed.result.rows.emplace_back();
  row.set = 1;
  row.size = 20;
  row.n_extreme = extreme;
  row.n_same_sign = tally.permutations;
  row.pval_log2err = 1;
  const TailEstimate estimate = {{20, SCORE_ONE / 2}, kind, std::log(p), 0.05};
  nulls::apply_estimates(study, tally, {&estimate, 1}, contrast, notices);
  return row;
}

}  // namespace

TEST_CASE("an estimate that the count refutes is not used", "[tails]") {
  Notices notices;
  // Where 8 and 1 were to be expected, a Poisson count reaches 15 with chances of 0.02 and 3e-13.
  CHECK(refined(15, TailEstimate::Kind::sampled, 8e-4, notices).pval == Approx(8e-4));
  CHECK(refined(15, TailEstimate::Kind::sampled, 1e-4, notices).pval_method == PvalMethod::counted);
  CHECK(notices.all().empty());
}

TEST_CASE("a set that nothing reached, and whose refinement gave up, is named", "[tails]") {
  Notices notices;
  CHECK(refined(0, TailEstimate::Kind::sampled, 1e-9, notices).pval == Approx(1e-9));
  CHECK(notices.all().empty());
  CHECK(refined(0, TailEstimate::Kind::failed, 1, notices).pval_method == PvalMethod::counted);
  REQUIRE(notices.all().size() == 1);
  CHECK(notices.all().front().code == "p-upper-bound");
  CHECK(notices.all().front().text.find("upper bound for 1 set: APOPTOSIS.") != std::string::npos);
}
