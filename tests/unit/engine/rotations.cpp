// The rotation null of every engine, against a plain double-precision oracle.

#include <limits>
#include <numbers>
#include <numeric>

#include "catch.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "fixtures.hpp"
#include "nulls/common/summary.hpp"
#include "oracle.hpp"

using namespace fixtures;

namespace {

std::vector<double> oracle_scores(const RotatedStudy& data, const nulls::Prepared& prepared,
                                  u64 index) {
  const nulls::RotatedGenes& genes = data.genes;
  const Problem& problem = prepared.problem;
  const Contrast& contrast = data.study.contrasts[0];
  const auto r =
      oracle::rotation(problem.seed, index, genes.dimensions, std::max(genes.joint_effects, 1U));
  std::vector<double> t(problem.genes);
  std::vector<u32> order(problem.genes);
  std::iota(order.begin(), order.end(), 0);
  oracle::Stream stream(problem.seed, 17, 0);
  for (u32 left = problem.genes; left > 1 && genes.sds.empty(); --left)
    std::swap(order[stream.below(left)], order[left - 1]);
  for (u32 place = 0; place < problem.genes; ++place) {
    const u32 g = order[place];
    std::vector<double> own =
        oracle::rotated_t(&genes.coordinates[std::size_t{g} * genes.dimensions], r,
                          genes.prior_variances[g], genes.prior_df);
    // Sorted by sd, a long list's genes draw from a tenth of it, or 512, around their 128.
    const u32 span = genes.sds.empty()
                         ? problem.genes
                         : std::min(problem.genes, std::max(problem.genes / 10, 512U));
    own.back() +=
        genes.excess[order[oracle::donor(problem.seed, index, place, span, problem.genes)]];
    t[g] = genes.joint_effects == 0 ? own[0]
                                    : std::inner_product(own.begin(), own.end(), own.begin(), 0.0);
  }
  std::stable_sort(order.begin(), order.end(), [&](u32 a, u32 b) { return t[a] > t[b]; });
  std::vector<double> observed_list = data.observed_t;
  std::sort(observed_list.rbegin(), observed_list.rend());
  std::vector<double> scores;
  for (const SetResult& row : prepared.observed.result.rows) {
    const auto members = data.study.sets.members_of(row.set);
    if (const auto down = data.study.sets.down_of(row.set); !down.empty()) {
      std::vector<std::size_t> positions;
      for (std::size_t i = 0; i < members.size(); ++i) {
        const std::size_t own = std::ranges::find(order, members[i]) - order.begin();
        positions.push_back(down[i] != 0 ? order.size() - 1 - own : own);
      }
      scores.push_back(oracle::signed_score(observed_list, positions));
      continue;
    }
    std::vector<bool> member(order.size());
    for (std::size_t i = 0; i < order.size(); ++i)
      member[i] = std::binary_search(members.begin(), members.end(), contrast.genes[order[i]]);
    scores.push_back(
        oracle::enrichment_score(observed_list, member, contrast.weight, problem.alternative));
  }
  return scores;
}

constexpr u64 rotations = 19;

void check_against_oracle(const RotatedStudy& data, Alternative alternative = {}) {
  Options options;
  options.seed = 0x1234567890abcdef;
  options.alternative = alternative;
  options.permutations = options.keep_null = rotations;
  const nulls::Prepared prepared = with_joint_cuts(prepare(data, options));
  const Problem& problem = prepared.problem;
  const Tally expected = tally_of(*engine::make_cpu_engine(1), problem, {0, rotations});
  double worst = 0;
  for (u32 row = 0; row < problem.rows(); ++row) {
    const SetResult& observed = prepared.observed.result.rows[row];
    worst = std::max(worst, fabs(prepared.observed.scores[row] / double{SCORE_ONE} -
                                 observed.es * observed.credit));
  }
  for (u64 index = 0; index < rotations; ++index) {
    const std::vector<double> scores = oracle_scores(data, prepared, index);
    for (u32 row = 0; row < problem.rows(); ++row) {
      worst = std::max(worst, fabs(scores[row] - expected.kept[index * problem.rows() + row] /
                                                     double{SCORE_ONE}));
    }
  }
  CHECK(worst < 1e-6);
  each_engine(true, [&](engine::Engine& engine) {
    CHECK((tally_of(engine, problem, {0, rotations}) == expected));
  });
}

RotatedStudy small_study(u32 dimensions) {
  return rotated_study(150, dimensions, {1, 2, 7, 8, 9, 16, 17, 31, 33, 50, 64, 65, 100, 149});
}

/// Kolmogorov and Smirnov's statistic against the uniform, times the root of the sample's size.
/// It exceeds 1.95 once in a thousand times.
double distance_from_uniform(std::vector<double> chances) {
  std::sort(chances.begin(), chances.end());
  const auto n = double(chances.size());
  double distance = 0;
  for (std::size_t i = 0; i < chances.size(); ++i)
    distance = std::max({distance, chances[i] - double(i) / n, double(i + 1) / n - chances[i]});
  return distance * std::sqrt(n);
}

}  // namespace

TEST_CASE("scores under given rotations equal the oracle's on every engine", "[rotations]") {
  SECTION("in any number of dimensions") {
    check_against_oracle(small_study(GENERATE(2, 4, 7, 120)));
  }
  RotatedStudy data = small_study(4);
  SECTION("with any prior") {
    data.genes.prior_df = GENERATE(0.0, 1e300, std::numeric_limits<double>::infinity());
    check_against_oracle(data);
  }
  SECTION("for any weight") {
    data.study.contrasts[0].weight = GENERATE(0.0, 1.5, 2.0);
    // The oracle does not round weights, which shows in a small set whose genes all weigh next to
    // nothing.
    for (double& t : data.observed_t) t += std::copysign(0.1, t);
    check_against_oracle(data);
  }
  SECTION("one-sided") {
    check_against_oracle(data, GENERATE(Alternative::greater, Alternative::less));
  }
  SECTION("whatever the units of the data") {
    const double unit = GENERATE(1e-100, 1e100);
    for (double& value : data.genes.coordinates) value *= unit;
    for (double& variance : data.genes.prior_variances) variance *= unit * unit;
    check_against_oracle(data);
  }
  SECTION("when most genes are constant, and sets weigh nothing") {
    std::fill(data.genes.coordinates.begin() + 40, data.genes.coordinates.end(), 0);
    std::fill(data.genes.prior_variances.begin() + 100, data.genes.prior_variances.end(), 0);
    std::fill(data.genes.excess.begin() + 3, data.genes.excess.end(), 0);
    std::fill(data.observed_t.begin() + 10, data.observed_t.end(), 0);
    check_against_oracle(data);
  }
  SECTION("with coordinates that would be subnormal floats") {
    for (std::size_t i = 0; i < data.genes.coordinates.size(); i += 3)
      data.genes.coordinates[i] *= 1e-40;
    check_against_oracle(data);
  }
  SECTION("when the contrast has only some of the study's genes") {
    data.study.genes.resize(300);
    for (u32& gene : data.study.contrasts[0].genes) gene = 2 * gene + 1;
    for (u32& gene : data.study.sets.members) gene = 2 * gene + 1;
    check_against_oracle(data);
  }
}

TEST_CASE("tests without a direction equal the oracle's on every engine", "[rotations]") {
  const auto [effects, dimensions, genes] =
      GENERATE(table<u32, u32, u32>({{1, 4, 150}, {3, 5, 150}, {5, 30, 900}}));
  RotatedStudy data = rotated_study(genes, dimensions, {1, 9, 33, 100});
  data.genes.joint_effects = effects;
  data.genes.sds.resize(genes);
  std::iota(data.genes.sds.begin(), data.genes.sds.end(), 1);
  for (double& t : data.observed_t) t = fabs(t);
  check_against_oracle(data, Alternative::mixed);
}

TEST_CASE("members that count against their set are mirrored on every engine", "[rotations]") {
  // In so short a list, many of them meet another member.
  RotatedStudy data = rotated_study(150, 4, {1, 2, 7, 8, 9, 16, 17, 31, 33, 50, 64, 65, 74});
  give_signs(data.study.sets);
  check_against_oracle(data);
}

TEST_CASE("long lists rotate alike on every engine", "[rotations][slow]") {
  // In 32 KiB, only the first is ranked whole; the others are split.
  const auto [genes, dimensions] = GENERATE(table<u32, u32>({{9000, 4}, {14507, 4}, {60000, 980}}));
  Options options;
  options.permutations = options.keep_null = 3;
  RotatedStudy data = rotated_study(genes, dimensions, {15, 40, 300, 500, 4000});
  if (GENERATE(false, true)) give_signs(data.study.sets);
  const Problem problem = prepare(data, options).problem;
  const Tally expected = tally_of(*engine::make_cpu_engine(1), problem, {0, 3});
  const auto check = [&](engine::Engine& engine) {
    CHECK((tally_of(engine, problem, {0, 3}) == expected));
  };
  each_device("", check);
  each_device("solo=0,shuffles=0,keys=8,set-group=64,rank-group=64,local-memory=32768", check);
}

TEST_CASE("a rotation's tally does not depend on how a range is cut, even past 2^32",
          "[rotations]") {
  const Problem problem = prepare(small_study(4)).problem;
  const u64 wrap = u64{1} << 32;
  const auto cpu = engine::make_cpu_engine(1);
  const Tally whole = tally_of(*cpu, problem, {wrap - 30, wrap + 41});
  CHECK_FALSE((tally_of(*cpu, problem, {wrap, wrap + 9}) == tally_of(*cpu, problem, {0, 9})));
  each_engine(true, [&](engine::Engine& engine) {
    Tally parts = tally_of(engine, problem, {wrap + 7, wrap + 41});
    parts.add(tally_of(engine, problem, {wrap - 30, wrap + 7}));
    CHECK((parts == whole));
  });
}

TEST_CASE("a problem of rotations scores the same on another rank, and can be summarised",
          "[rotations]") {
  Options options;
  options.permutations = 200;
  const nulls::Prepared prepared = with_joint_cuts(prepare(small_study(4), options));
  CHECK(prepared.pilot == 200);
  const Problem received = nulls::unpack_rotations(nulls::pack_rotations(prepared.problem));
  const Tally tally = tally_of(*engine::make_cpu_engine(1), received, {0, 200});
  CHECK((tally == tally_of(*engine::make_cpu_engine(1), prepared.problem, {0, 200})));
  for (const SetResult& row : nulls::summarise_jointly(prepared, tally).rows) {
    CHECK(row.pval == (double(row.n_extreme) + 1) / (double(row.n_same_sign) + 1));
    CHECK(row.fwer >= (double(row.n_extreme) + 1) / 201);
  }
}

TEST_CASE("rotations are uniform on the sphere", "[rotations][random]") {
  // The angle to any fixed vector has a density proportional to its sine to the power n - 2.
  const u32 dimensions = GENERATE(2, 3, 4, 9, 60);
  constexpr u32 steps = 100000;
  std::vector<double> below(steps + 1);
  for (u32 i = 0; i < steps; ++i)
    below[i + 1] =
        below[i] + std::pow(std::sin((i + 0.5) * std::numbers::pi / steps), dimensions - 2);
  const auto chance = [&](double cosine) {
    return below[std::lround(std::acos(std::clamp(cosine, -1.0, 1.0)) / std::numbers::pi * steps)] /
           below.back();
  };
  std::vector<double> first, last, diagonal;
  std::vector<float> r(dimensions);
  double worst_length = 0;
  for (u64 index = 0; index < 20000; ++index) {
    draw_rotation(7, index, 1, dimensions, r.data(), 1);
    first.push_back(chance(r.front()));
    last.push_back(chance(r.back()));
    diagonal.push_back(chance(std::accumulate(r.begin(), r.end(), 0.0) / std::sqrt(dimensions)));
    worst_length =
        std::max(worst_length, fabs(std::inner_product(r.begin(), r.end(), r.begin(), 0.0) - 1));
  }
  CHECK(worst_length < 1e-6);
  for (const auto& chances : {first, last, diagonal}) CHECK(distance_from_uniform(chances) < 1.95);
}

TEST_CASE("each strip's donor is uniform, and independent of other strips' and rotations'",
          "[rotations][random]") {
  constexpr u32 genes = 10;
  constexpr u32 draws = 50000;
  const auto donor = [](u64 index, u32 place, u32 word) {
    return donor_of(donor_words(7, index, place).word[word], genes);
  };
  const auto [later, place, word] =
      GENERATE(table<u32, u32, u32>({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}));
  std::vector<double> pairs(genes * genes);
  for (u64 i = 0; i < draws; ++i)
    ++pairs[donor(2 * i, 0, 0) * genes + donor(2 * i + later, place, word)];
  const double expected = double{draws} / double(pairs.size());
  double chi_square = 0;
  for (const double count : pairs) chi_square += (count - expected) * (count - expected) / expected;
  CHECK(chi_square < 148.2);  // the 0.999 quantile for 99 degrees of freedom
}

TEST_CASE("the portable inverse root agrees with the C library's", "[arithmetic]") {
  double worst = 0;
  for (u32 bits = bits_of_float(0x1p-22F); bits <= bits_of_float(1); bits += 101) {
    const float x = float_of_bits(bits);
    worst = std::max(worst, fabs(inverse_root(x) * std::sqrt(double{x}) - 1));
  }
  CHECK(worst < 2e-7);
}
