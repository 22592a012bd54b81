// The label null of every engine, against a plain double-precision oracle.

#include <set>

#include "catch.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "fixtures.hpp"
#include "oracle.hpp"

using namespace fixtures;

namespace {

struct Layout {
  Metric metric = Metric::signal2noise;
  u32 genes = 150;
  u32 samples = 19;
  std::vector<u32> sizes = {1, 2, 7, 8, 9, 16, 17, 31, 33, 50, 64, 65, 100, 149};
  u32 block_size = 1000;
  double missing = 0;
  double weight = 1;
  u64 permutations = 11;
  std::function<double(double, u32)> value = [](double z, u32 gene) {
    return std::exp(z * (1 + gene % 3) / 4);
  };
};

Study study_for(const Layout& design) {
  std::mt19937_64 random(design.genes + u32(design.metric));
  Study study = study_of(design.genes, design.sizes, random);
  Contrast& contrast = study.contrasts[0];
  contrast.metric = design.metric;
  contrast.weight = design.weight;
  contrast.continuous = u32(design.metric) >= PEARSON;
  for (u32 s = 0; s < design.samples; ++s) {
    study.samples.push_back(std::to_string(s));
    contrast.samples.push_back(s);
    contrast.blocks.push_back(s / design.block_size);
    contrast.labels.push_back(contrast.continuous ? 1000 + 0.3 * (s * s % 11) : s % 2);
  }
  std::normal_distribution<double> normal;
  std::bernoulli_distribution lost(design.missing);
  for (u32 gene = 0; gene < design.genes; ++gene) {
    contrast.genes.push_back(gene);
    for (u32 s = 0; s < design.samples; ++s) {
      study.expression.push_back(
          s > 1 && gene % 4 != 0 && lost(random) ? NAN : design.value(normal(random), gene));
    }
  }
  return study;
}

std::vector<double> oracle_scores(const Study& study, const std::vector<double>& labels) {
  const Contrast& contrast = study.contrasts[0];
  std::vector<double> metrics;
  for (const u32 gene : contrast.genes)
    metrics.push_back(
        oracle::metric(contrast.metric, &study.expression[gene * labels.size()], labels));
  // Metrics that agree to single precision are tied, and then go by name.
  std::vector<u32> order = contrast.genes;
  std::stable_sort(order.begin(), order.end(),
                   [&](u32 a, u32 b) { return float(metrics[a]) > float(metrics[b]); });
  std::vector<double> ranked(order.size());
  std::transform(order.begin(), order.end(), ranked.begin(),
                 [&](u32 gene) { return metrics[gene]; });
  std::vector<double> scores;
  for (std::size_t set = 0; set < study.sets.names.size(); ++set) {
    const auto members = study.sets.members_of(set);
    std::vector<bool> member(order.size());
    for (std::size_t i = 0; i < order.size(); ++i)
      member[i] = std::binary_search(members.begin(), members.end(), order[i]);
    scores.push_back(oracle::enrichment_score(ranked, member, contrast.weight, {}));
  }
  return scores;
}

nulls::Prepared prepare_with_pilot(const Study& study, u64 permutations) {
  Options options;
  options.permutations = options.keep_null = permutations;
  return with_joint_cuts(prepare(study, options));
}

/// Returns the problem and the tally that every engine must give.
std::pair<Problem, Tally> check_cpu_against_oracle(const Layout& design) {
  const Study study = study_for(design);
  const Contrast& contrast = study.contrasts[0];
  const nulls::Prepared prepared = prepare_with_pilot(study, design.permutations);
  const Tally tally =
      tally_of(*engine::make_cpu_engine(1), prepared.problem, {0, design.permutations});
  const std::size_t rows = design.sizes.size();
  double worst = 0;
  const std::vector<double> observed = oracle_scores(study, contrast.labels);
  for (std::size_t row = 0; row < rows; ++row)
    worst = std::max(worst, fabs(observed[row] - prepared.observed.result.rows[row].es));
  for (u64 p = 0; p < design.permutations; ++p) {
    const auto scores =
        oracle_scores(study, oracle::shuffled(contrast.labels, contrast.blocks, 1, p));
    for (std::size_t row = 0; row < rows; ++row)
      worst = std::max(worst, fabs(scores[row] - tally.kept[p * rows + row] / double{SCORE_ONE}));
  }
  CHECK(worst < 1e-6);
  return {prepared.problem, tally};
}

void check_against_oracle(const Layout& design, bool grouped = false) {
  INFO(metric_names[u32(design.metric)] << ", missing " << design.missing << ", weight "
                                        << design.weight);
  const auto expected = check_cpu_against_oracle(design);
  each_engine(grouped, [&](engine::Engine& engine) {
    CHECK((tally_of(engine, expected.first, {0, design.permutations}) == expected.second));
  });
}

/// On each device, in groups of several items.
void check_in_shape(const Layout& design, const std::string& shape) {
  const auto expected = check_cpu_against_oracle(design);
  each_device("solo=0," + shape, [&](engine::Engine& engine) {
    CHECK((tally_of(engine, expected.first, {0, design.permutations}) == expected.second));
  });
}

}  // namespace

TEST_CASE("scores under shuffled labels equal the oracle's for every metric", "[labels][slow]") {
  Layout design;
  design.metric = Metric(GENERATE(range(0, 7)));
  design.missing = GENERATE(0.0, 0.4);
  check_against_oracle(design);
  // A large mean with a small spread. A ratio of such means is tied at single precision.
  design.value = [](double z, u32) { return 1e9 + z; };
  if (design.metric != Metric::ratio && design.metric != Metric::log2ratio)
    check_against_oracle(design);
  // Few distinct values, and constant genes.
  design.value = [](double z, u32 gene) { return gene % 3 == 0 ? 7 : 1 + std::floor(fabs(z)); };
  check_against_oracle(design);
}

TEST_CASE("every kernel shape scores shuffled labels alike", "[labels]") {
  Layout design;
  SECTION("for any weight") {
    design.weight = GENERATE(0.0, 1.0, 1.5, 2.0);
    check_against_oracle(design, true);
  }
  SECTION("within blocks") {
    design.block_size = 4;
    check_against_oracle(design, true);
  }
  SECTION("when most genes are constant, and sets weigh nothing") {
    design.value = [](double z, u32 gene) { return gene % 50 == 0 ? z : 0; };
    check_against_oracle(design, true);
  }
}

TEST_CASE("every instruction set scores sets and lists of any length as the oracle does",
          "[labels]") {
  Layout design;
  design.samples = 8;
  design.permutations = 17;
  design.weight = GENERATE(1.0, 1.5);  // weights that are sorted, and that are looked up
  SECTION("for each number of the sorting network's blocks") {
    design.genes = 2400;
    design.sizes.clear();
    for (u32 size = 1; size < design.genes; size += size < 600 ? 15 : 129)
      design.sizes.push_back(size);
  }
  SECTION("when ties and close keys crowd some buckets of the ranking, and overfill others") {
    design.metric = Metric::diff;
    design.genes = 2400;
    design.sizes = {50, 300, 2399};
    design.value = [spread = GENERATE(1e-5, 0.02)](double z, u32 gene) {
      return gene % 3 == 0 ? z : gene % 3 == 1 ? z * spread : 0;
    };
  }
  SECTION("on both sides of the most genes that 16 bits can number") {
    design.genes = GENERATE(65535, 65536);
    design.sizes = {15, 40000, design.genes - 1};
    design.permutations = 2;
  }
  const auto expected = check_cpu_against_oracle(design);
  each_simd_target([&](engine::Engine& engine) {
    CHECK((tally_of(engine, expected.first, {0, design.permutations}) == expected.second));
  });
}

TEST_CASE("the shapes of NVIDIA's devices score shuffled labels alike", "[labels][slow]") {
  // Only an NVIDIA device has shuffles; any other passes the same values through local memory.
  const std::string shape = GENERATE("keys=16", "keys=32");
  Layout design;
  design.genes = 1500;
  design.sizes = {1, 15, 16, 17, 31, 32, 33, 64, 65, 200, 499, 500, 512, 513, 1024, 1025, 1499};
  design.permutations = 3;
  check_in_shape(design, "rank-group=512,count-group=512," + shape);
}

TEST_CASE("a class's values are added in the order of the samples", "[labels]") {
  // Where the large values cancel, what is left of the small ones depends on the order. Matrix
  // units take four samples at a time, and a word of labels holds 32.
  Layout design;
  design.metric = Metric::diff;
  design.weight = 0;
  design.samples = GENERATE(9, 32, 70);
  design.permutations = 70;
  design.value = [](double z, u32) { return fabs(z) > 1 ? std::copysign(0x1p53, z) : 8 * z; };
  Study study = study_for(design);
  // Centring would round the small values.
  for (u32 gene = 0; gene < design.genes; ++gene) {
    const auto row = study.expression.begin() + gene * design.samples;
    const u32 half = design.samples / 2;
    std::transform(row, row + half, row + half, std::negate());
    if (design.samples % 2 == 1) row[2 * half] = 0;
  }
  const Problem problem = prepare_with_pilot(study, design.permutations).problem;
  const Tally expected = tally_of(*engine::make_cpu_engine(1), problem, {0, design.permutations});
  each_engine(false, [&](engine::Engine& engine) {
    CHECK((tally_of(engine, problem, {0, design.permutations}) == expected));
  });
}

TEST_CASE("signed sets score alike under shuffled labels on every engine", "[labels]") {
  Layout design;
  design.genes = 400;
  Study study = study_for(design);
  give_signs(study.sets);
  const Problem problem = prepare_with_pilot(study, design.permutations).problem;
  const Tally expected = tally_of(*engine::make_cpu_engine(1), problem, {0, design.permutations});
  each_engine(true, [&](engine::Engine& engine) {
    CHECK((tally_of(engine, problem, {0, design.permutations}) == expected));
  });
}

TEST_CASE("long lists score alike in every kernel shape", "[labels][slow]") {
  Layout design;
  design.samples = 8;
  design.permutations = 3;
  SECTION("when many keys are tied") {
    design.genes = 9000;
    design.value = [](double z, u32 gene) { return gene % 2 == 0 ? z : std::round(z); };
    design.metric = Metric::diff;
    check_in_shape(design, "shuffles=0,keys=8,set-group=64,rank-group=64,local-memory=32768");
  }
  SECTION("when many spans are too long for local memory, and a large set takes several windows") {
    design.genes = 12'000;
    design.sizes = {15, 513, 5000, 11'999};
    const bool weightless = GENERATE(false, true);
    if (weightless) design.value = [](double z, u32 gene) { return gene == 77 ? z : 0; };
    check_in_shape(design, "shuffles=0,keys=8,set-group=64,local-memory=0");
  }
  SECTION("on both sides of a whole number of chunks") {
    design.genes = GENERATE(2047, 2048, 2049);
    check_against_oracle(design, true);
  }
  SECTION("with more genes than 16 bits can number, and sets of thousands") {
    design.genes = GENERATE(30000, 70000);
    design.sizes = {15, 300, 500, 5000, 20000};
    check_against_oracle(design, true);
  }
}

TEST_CASE("walks in integers score shuffled labels alike", "[labels][slow]") {
  Layout design;
  SECTION("for any weight") { design.weight = GENERATE(0.0, 1.0, 1.5); }
  SECTION("when sets weigh nothing") {
    design.value = [](double z, u32 gene) { return gene % 50 == 0 ? z : 0; };
  }
  SECTION("when a set's weight needs more than 32 bits, and positions are not byte offsets") {
    design.genes = 17'000;
    design.sizes = {1, 100, 500};
    design.permutations = 3;
  }
  check_in_shape(design, "integers=1,set-group=64");
}

TEST_CASE("an enumeration scores every distinct labeling once", "[labels]") {
  Layout design;
  design.metric = GENERATE(Metric::signal2noise, Metric::pearson);
  design.samples = 7;
  design.block_size = GENERATE(7, 4);
  design.sizes = {20};
  Study study = study_for(design);
  Contrast& contrast = study.contrasts[0];
  if (contrast.continuous) contrast.labels = {2, 5, 2, 3, 5, 9, 5};

  std::set<std::vector<double>> labelings;
  std::vector<u32> order = contrast.samples;
  do {
    std::vector<double> labels;
    for (u32 s = 0; s < 7 && contrast.blocks[s] == contrast.blocks[order[s]]; ++s)
      labels.push_back(contrast.labels[order[s]]);
    if (labels.size() == 7) labelings.insert(labels);
  } while (std::next_permutation(order.begin(), order.end()));
  std::vector<double> expected;
  expected.reserve(labelings.size());
  for (const auto& labels : labelings) expected.push_back(oracle_scores(study, labels)[0]);
  std::sort(expected.begin(), expected.end());

  CHECK_FALSE(prepare_with_pilot(study, labelings.size() - 1).observed.result.exhaustive);
  const nulls::Prepared prepared = prepare_with_pilot(study, 1000);
  REQUIRE(prepared.observed.result.permutations == labelings.size());
  each_engine(false, [&](engine::Engine& engine) {
    std::vector<i32> scores = tally_of(engine, prepared.problem, {0, labelings.size()}).kept;
    CHECK(std::count(scores.begin(), scores.end(), prepared.observed.scores[0]) == 1);
    std::sort(scores.begin(), scores.end());
    CHECK(std::equal(
        scores.begin(), scores.end(), expected.begin(), expected.end(),
        [](i32 score, double es) { return fabs(score / double{SCORE_ONE} - es) < 1e-6; }));
  });
}
