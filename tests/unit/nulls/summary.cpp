// Statistics from hand-made tallies.

#include "nulls/common/summary.hpp"

#include "catch.hpp"
#include "core/bytes.hpp"
#include "engine/cpu/count.hpp"
#include "nulls/gene_sets/null.hpp"
#include "nulls/gene_sets/stages.hpp"

using namespace permsea;

namespace {

/// One set with an ES of 0.5, and its tally of `nulls`.
struct OneSet {
  explicit OneSet(const std::vector<double>& nulls) {
    problem.genes = 100;
    problem.sizes = {10};
    problem.bins = 2048;
    nulls::set_list(problem, {std::vector<double>(100, 1)});
    observed.scores = {SCORE_ONE / 2};
    problem.cuts = cuts_at(observed.scores);
    problem.cut_offsets = {0, u32(problem.cuts.size())};
    observed.result.rows.resize(1);
    observed.result.rows[0].size = 10;
    observed.result.rows[0].es = 0.5;
    const std::vector<i32> scores = fixed(nulls);
    PartialTally partial(problem);
    engine::count_scores(problem, scores.data(), scores.size(), scores.size(), partial);
    tally.add(partial);
  }
  static std::vector<i32> fixed(const std::vector<double>& values) {
    std::vector<i32> scores(values.size());
    std::transform(values.begin(), values.end(), scores.begin(),
                   [](double value) { return value * SCORE_ONE; });
    return scores;
  }
  [[nodiscard]] SetResult row(const std::vector<TailEstimate>& estimates = {}) const {
    Notices notices;
    Study study;
    study.contrasts.resize(1);
    study.sets.names = {"set"};
    study.sets.collections = {"sets"};
    return nulls::gene_set_null()
        .summarise(study, {problem, observed}, tally, estimates, notices)
        .rows[0];
  }

  Problem problem;
  Observed observed;
  Tally tally;
};

}  // namespace

TEST_CASE("extreme includes equal, and zero has both signs", "[statistics]") {
  const SetResult row = OneSet({0.5, 0.75, 0.25, 0, -0.5, -1}).row();
  CHECK(row.n_extreme == 2);
  CHECK(row.n_same_sign == 4);
  CHECK(row.pval == 3.0 / 5);
  CHECK(row.nes == 0.5 / 0.375);
  CHECK(row.null_sd == Approx(std::sqrt(0.3125 / 3)));
  CHECK(row.pval_log2err ==
        Approx(std::sqrt(1.0 / 9 + 1.0 / 16) / std::log(2)));  // trigamma(3) - trigamma(5)
  CHECK(row.fwer == Approx(3.0 / 7));
}

TEST_CASE("a set that no permutation beats still has rates above zero", "[statistics]") {
  const SetResult row = OneSet({0.25, 0.25, 0.125, -0.25}).row();
  CHECK(row.pval == 0.25);
  CHECK(row.fdr == 0.25);
  CHECK(row.fwer == 0.2);
}

TEST_CASE("counts and sums stay right beyond 2^32 permutations, also once packed", "[statistics]") {
  OneSet set({0.5, 0.75, 0.25, 0, -0.5, -1});
  for (int doubling = 0; doubling < 40; ++doubling) set.tally.add(unpack<Tally>(pack(set.tally)));
  const SetResult row = set.row();
  CHECK(row.n_extreme == u64{2} << 40);
  CHECK(row.n_same_sign == u64{4} << 40);
  CHECK(row.nes == 0.5 / 0.375);
}

TEST_CASE("a refined p-value goes on in log10 where a double ends", "[statistics]") {
  const SetResult row = OneSet({0.25, -0.25, -0.25})
                            .row({{{10, SCORE_ONE / 2}, TailEstimate::Kind::sampled, -1000, 0.1}});
  CHECK(row.pval_method == PvalMethod::sampled);
  CHECK(row.pval > 0);
  CHECK(row.log10_pval == Approx((-1000 - std::log(2.0 / 4)) / std::log(10)));
}

TEST_CASE("a set whose sign the null never has gets a p-value but no NES", "[statistics]") {
  const OneSet set({-0.25, -0.25, -0.5});
  CHECK(set.row().pval == 1);
  CHECK(std::isnan(set.row().nes));
  CHECK(
      nulls::gene_set_null().tails_to_refine({set.problem, set.observed}, set.tally, 0.5).size() ==
      1);
}
