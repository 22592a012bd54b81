// The null of control cells on every engine, against a plain oracle.

#include "catch.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "fixtures.hpp"
#include "oracle.hpp"

using namespace fixtures;

namespace {

std::vector<u32> oracle_order(const Resampling& null, u64 index) {
  const ControlCells& controls = *null.controls;
  const u32 genes = controls.genes.size();
  std::vector<double> z(genes);
  oracle::Stream cells(1, 16, index);
  for (u32 i = 0; i < null.drawn; ++i) {
    const u32* const cell =
        &controls.values[std::size_t{cells.below(controls.cells)} * controls.words];
    for (u32 gene = 0; gene < genes; ++gene) z[gene] += cell[gene / 4] >> gene % 4 * 8 & 255;
  }
  for (u32 gene = 0; gene < genes; ++gene) {
    const u32 donor = u64{oracle::Stream(1, 15, index).word(gene)} * genes >> 32;
    const double mean = std::round(256 * null.drawn * controls.means[gene]) / 256;
    z[gene] = (z[gene] - mean) * controls.steps[gene] / std::sqrt(null.drawn) +
              std::sqrt(null.excess) * controls.normal_scores[donor];
  }
  std::vector<u32> order = controls.genes;
  std::ranges::stable_sort(order, std::greater(), [&](u32 gene) { return z[gene]; });
  return order;
}

}  // namespace

TEST_CASE("scores under drawn control cells equal the oracle's on every engine", "[cells]") {
  constexpr u64 draws = 19;
  const auto [drawn, excess] = GENERATE(table<u32, double>({{1, 0}, {23, 0.5}, {724, 0}}));
  const Study study = screen_study(150, {1, 9, 33, 100}, drawn, excess);
  const Resampling& null = study.contrasts[0].resampling;
  Options options;
  options.permutations = options.keep_null = draws;
  const Problem problem = prepare_cells(study, options).problem;
  const Tally expected = tally_of(*engine::make_cpu_engine(1), problem, {0, draws});
  double worst = 0;
  for (u64 index = 0; index < draws; ++index) {
    const std::vector<u32> order = oracle_order(null, index);
    for (u32 row = 0; row < problem.rows(); ++row) {
      std::vector<bool> member(order.size());
      for (std::size_t i = 0; i < order.size(); ++i)
        member[i] = std::ranges::binary_search(study.sets.members_of(row), order[i]);
      const double score =
          oracle::enrichment_score(null.controls->normal_scores, member, 1, Alternative::two_sided);
      worst = std::max(
          worst, fabs(score - expected.kept[index * problem.rows() + row] / double{SCORE_ONE}));
    }
  }
  CHECK(worst < 1e-6);
  each_engine(true, [&](engine::Engine& engine) {
    CHECK((tally_of(engine, problem, {0, draws}) == expected));
  });
}
