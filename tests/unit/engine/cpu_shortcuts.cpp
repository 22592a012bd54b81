// The CPU engine skips parts of a walk, and pads sets to walk them side by side. Neither may show.

#include "catch.hpp"
#include "engine/cpu/scorer.hpp"
#include "fixtures.hpp"
#include "nulls/gene_sets/stages.hpp"
#include "oracle.hpp"

using namespace fixtures;

namespace {

Problem problem_of(const Study& study, u64 permutations, Alternative alternative) {
  Options options;
  options.alternative = alternative;
  options.permutations = options.keep_null = permutations;
  return prepare(study, options).problem;
}

/// Every bit of the random sets' scores, against a walk over all their hits.
void check_every_bit(const Problem& problem) {
  const u64 permutations = problem.kept;
  const std::vector<double>& weights = nulls::list_of(problem).weights;
  std::vector<i32> expected;
  for (u64 p = 0; p < permutations; ++p) {
    oracle::Stream stream(problem.seed, 0, p);
    std::vector<u32> hits;
    for (const u32 size : problem.sizes) {
      while (hits.size() < size) {
        const u32 gene = stream.below(problem.genes);
        const auto place = std::lower_bound(hits.begin(), hits.end(), gene);
        if (place == hits.end() || *place != gene) hits.insert(place, gene);
      }
      expected.push_back(score_of_hits(weights.data(), problem.genes, hits.data(), 1, size,
                                       u32(problem.alternative)));
    }
  }
  each_simd_target([&](engine::Engine& engine) {
    CHECK((tally_of(engine, problem, {0, permutations}).kept == expected));
    // A scorer may give up searching for extremes after its first samples, but a new one has not.
    std::vector<i32> scores(expected.size());
    std::unique_ptr<engine::CpuScorer> scorer;
    for (u64 p = 0; p < permutations; ++p) {
      if (p % 32 == 0) scorer = engine::make_gene_set_scorer(problem, nulls::list_of(problem));
      scorer->score(problem, {p, p + 1}, &scores[p * problem.rows()], 1);
    }
    CHECK((scores == expected));
  });
}

std::vector<u32> sizes_up_to(u32 largest) {
  std::vector<u32> sizes;
  for (u32 size = 1; size < largest; size += 1 + size / 20) sizes.push_back(size);
  sizes.push_back(largest);
  return sizes;
}

Alternative any_alternative() {
  return GENERATE(Alternative::two_sided, Alternative::greater, Alternative::less);
}

}  // namespace

// Only the first and last genes of each stretch of 64 have weight, so a peak is often at its very
// bound. Often, too, an end of another stretch all but equals it, or the trough ties with it. With
// one size, no other set asks for the stretch that a wrong bound would leave out.
TEST_CASE("an extreme at the very bound of its stretch is found", "[gene sets]") {
  Problem problem = problem_of(ranked_study(1024, {42}, 1), 50'000, any_alternative());
  engine::RankedList list;
  for (u32 position = 0; position < problem.genes; ++position)
    list.weights.push_back((position + 1) % 64 < 2 ? 1 : 0);
  nulls::set_list(problem, list);
  check_every_bit(problem);
}

TEST_CASE("nested sets score as if each were walked whole", "[gene sets]") {
  const Alternative alternative = any_alternative();
  SECTION("wherever the list ends in its last stretch, up to all genes but one") {
    for (const u32 genes : {255, 256, 257, 1023, 4032, 4033})
      check_every_bit(problem_of(ranked_study(genes, sizes_up_to(genes - 1), 1), 30, alternative));
  }
  const std::vector<u32> sizes = sizes_up_to(700);
  const auto check = [&](double weight, const std::function<double(double)>& shape) {
    const Problem problem = problem_of(ranked_study(9000, sizes, weight, shape), 100, alternative);
    check_every_bit(problem);
    return nulls::list_of(problem).exact;
  };
  SECTION("for any weight") {
    for (const double weight : {0.0, 0.5, 1.0, 2.0}) check(weight, [](double z) { return z; });
  }
  SECTION("when the extremes lie at one end") {
    CHECK(check(1, [](double z) { return std::exp(z); }));
    CHECK(check(1, [](double z) { return -std::exp(z); }));
  }
  SECTION("when even large sets may weigh nothing") {
    CHECK(check(1, [](double z) { return fabs(z) > 2.6 ? std::round(z) : 0; }));
  }
  SECTION("when the weights are not integers") {
    CHECK_FALSE(check(1, [](double z) { return z * std::pow(10, 20 * fabs(z)); }));
  }
}

TEST_CASE("fixed sets score alike whatever sets are walked beside them", "[labels]") {
  const Alternative alternative = any_alternative();
  // Sets that fill no group, one, and more; unequal, and on both sides of a sorting block.
  std::vector<u32> sizes = {399, 1, 16, 17, 2, 32, 3, 200, 15, 5, 33, 4, 398, 48, 6, 7, 8};
  sizes.resize(GENERATE(1, 8, 9, 17));
  constexpr u32 genes = 400;
  constexpr u32 samples = 12;
  constexpr u64 permutations = 19;
  std::mt19937_64 random(genes);
  Study study = study_of(genes, sizes, random);
  Contrast& contrast = study.contrasts[0];
  contrast.metric = Metric::diff;
  for (u32 sample = 0; sample < samples; ++sample) {
    study.samples.push_back(std::to_string(sample));
    contrast.samples.push_back(sample);
    contrast.blocks.push_back(0);
    contrast.labels.push_back(sample % 2);
  }
  // Most genes are constant, so that small sets often weigh nothing.
  std::normal_distribution<double> normal;
  for (u32 gene = 0; gene < genes; ++gene) {
    contrast.genes.push_back(gene);
    for (u32 sample = 0; sample < samples; ++sample)
      study.expression.push_back(gene % 10 == 0 ? normal(random) : 0);
  }

  const Problem problem = problem_of(study, permutations, alternative);
  std::vector<double> expected;
  for (u64 p = 0; p < permutations; ++p) {
    const auto labels = oracle::shuffled(contrast.labels, contrast.blocks, problem.seed, p);
    std::vector<std::pair<double, u32>> ranked;
    for (std::size_t gene = 0; gene < genes; ++gene)
      ranked.emplace_back(-oracle::metric(Metric::diff, &study.expression[gene * samples], labels),
                          gene);
    std::sort(ranked.begin(), ranked.end());
    for (std::size_t set = 0; set < sizes.size(); ++set) {
      std::vector<double> metrics;
      std::vector<bool> member;
      for (const auto& [negated, gene] : ranked) {
        metrics.push_back(-negated);
        member.push_back(std::ranges::binary_search(study.sets.members_of(set), gene));
      }
      expected.push_back(oracle::enrichment_score(metrics, member, 1, alternative));
    }
  }
  each_simd_target([&](engine::Engine& engine) {
    const std::vector<i32> scores = tally_of(engine, problem, {0, permutations}).kept;
    CHECK(std::ranges::equal(scores, expected, [](i32 score, double es) {
      return fabs(score / double{SCORE_ONE} - es) < 1e-6;
    }));
  });
}
