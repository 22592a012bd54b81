// Error rates on data with correlated genes and no signal. With -s it prints those of the docs.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "catch.hpp"
#include "example_data.hpp"

namespace permsea::test {
namespace {

constexpr int studies = 400;
constexpr double level = 0.05;

struct Outcomes {
  std::vector<std::vector<double>> pvals;  ///< [study][set], in order of the sets' names.
  std::array<int, 2> wrong_families = {};  ///< Studies with an FWER at the level, by sign.

  void add(std::vector<TestedSet> rows) {
    std::ranges::sort(rows, {}, &TestedSet::set);
    pvals.emplace_back();
    std::array<bool, 2> wrong = {};
    for (const TestedSet& row : rows) {
      pvals.back().push_back(row.pval);
      wrong[row.es < 0 ? 1 : 0] |= row.fwer <= level;
    }
    for (const int sign : {0, 1}) wrong_families[sign] += wrong[sign] ? 1 : 0;
  }

  /// The mean share of a study's sets with p at most `most`, and its standard error. Sets of one
  /// study are not independent, so studies are the units.
  [[nodiscard]] std::pair<double, double> share(double most) const {
    double sum = 0;
    double squares = 0;
    for (const std::vector<double>& study : pvals) {
      const double part =
          double(std::ranges::count_if(study, [&](double p) { return p <= most; })) / study.size();
      sum += part;
      squares += part * part;
    }
    return {sum / studies, std::sqrt((squares - sum * sum / studies) / (studies - 1) / studies)};
  }

  /// Kolmogorov's distance between the first set's p-values and the uniform distribution.
  [[nodiscard]] double distance_from_uniform() const {
    std::vector<double> first(studies);
    std::ranges::transform(pvals, first.begin(), [](const auto& study) { return study.front(); });
    std::ranges::sort(first);
    double distance = 0;
    for (int i = 0; i < studies; ++i)
      distance =
          std::max({distance, first[i] - double(i) / studies, (i + 1.0) / studies - first[i]});
    return distance;
  }
};

}  // namespace

TEST_CASE("shuffled labels hold their error rates on data where random gene sets fail", "[slow]") {
  Outcomes labels;
  Outcomes genes;
  for (std::uint64_t seed = 1; seed <= studies; ++seed) {
    const ExampleData data({.seed = seed,
                            .genes = 1000,
                            .sets = 30,
                            .max_size = 100,
                            .planted = 0,
                            .correlation = 0.1});
    Options options;
    options.permutations = 999;
    options.seed = seed;
    options.refine = false;
    for (Outcomes* outcomes : {&labels, &genes}) {
      options.null = outcomes == &labels ? "labels" : "genes";
      outcomes->add(phenotype(data.table(), data.sheet(), data.sets, options, {{"cpu", 1}})
                        .contrasts.at(0)
                        .sets);
    }
  }

  // The bounds are those of SciPy's kstest and binomtest at 1 %, for 400 studies.
  CHECK(labels.distance_from_uniform() < 0.0809);
  for (const int wrong : labels.wrong_families) CHECK((wrong >= 10 && wrong <= 32));
  for (const double most : {0.01, 0.05, 0.5}) {
    const auto [share, error] = labels.share(most);
    INFO("share " << share << " at " << most);
    CHECK(std::abs(share - most) < 3 * error);
  }
  CHECK(genes.share(level).first > 2 * level);
  CHECK(genes.wrong_families[0] + genes.wrong_families[1] > 2 * studies * 4 * level);
}

}  // namespace permsea::test
