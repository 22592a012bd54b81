// Small runs of every kernel in its GPU shapes. CTest repeats these under oclgrind, which reports
// data races and stray accesses.

#include "catch.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "fixtures.hpp"
#include "nulls/common/error_rates.hpp"
#include "nulls/gene_sets/tails/tails.hpp"

using namespace fixtures;

namespace {

void check_shapes(const Problem& problem, std::initializer_list<const char*> shapes) {
  const Tally expected = tally_of(*engine::make_cpu_engine(1), problem, {0, 3});
  for (const std::string shape : shapes) {
    each_device("count-group=16,rank-group=32,set-group=32,keys=8,shuffles=0," + shape,
                [&](engine::Engine& engine) {
                  CHECK((tally_of(engine, problem, {0, 3}) == expected));
                });
  }
}

}  // namespace

TEST_CASE("the gene-set kernels are free of races", "[.][races]") {
  std::vector<u32> sizes(70);
  std::iota(sizes.begin(), sizes.end(), 1);
  check_shapes(prepare(ranked_study(100, sizes, 1)).problem,
               {"solo=0", "solo=0,integers=1,local-memory=0", "solo=1"});
}

TEST_CASE("the label kernels are free of races", "[.][races]") {
  std::mt19937_64 random(1);
  Study study = study_of(90, {3, 8, 9, 30, 41, 70}, random);
  Contrast& contrast = study.contrasts[0];
  contrast.metric = GENERATE(Metric::signal2noise, Metric::spearman);
  contrast.labels = {0, 1, 0, 1, 1, 0, 0, 1};
  contrast.samples = {0, 1, 2, 3, 4, 5, 6, 7};
  contrast.blocks.resize(8);
  study.samples.resize(8);
  for (u32 gene = 0; gene < 90; ++gene) contrast.genes.push_back(gene);
  for (u32 i = 0; i < 90 * 8; ++i)
    study.expression.push_back(i % 37 == 0 ? NAN : double(random() % 9));
  Options options;
  options.permutations = 3;
  nulls::Prepared prepared = prepare(study, options);
  prepared.problem.joint = nulls::joint_cuts(std::vector<double>(12, 0.003), prepared.observed);
  check_shapes(prepared.problem, {"solo=0", "solo=0,pack=1,local-memory=0", "solo=1"});
}

TEST_CASE("the rotation kernels are free of races", "[.][races]") {
  Options options;
  options.permutations = 3;
  RotatedStudy data = rotated_study(130, 3, {3, 8, 9, 30, 41, 60});
  data.genes.joint_effects = GENERATE(0, 2);
  if (data.genes.joint_effects == 0) give_signs(data.study.sets);
  check_shapes(with_joint_cuts(prepare(data, options)).problem,
               {"solo=0", "solo=0,pack=1,local-memory=0", "solo=0,keys=16", "solo=1"});
}

TEST_CASE("the kernels of control cells are free of races", "[.][races]") {
  check_shapes(prepare_cells(screen_study(130, {3, 9, 41}, 5, 0.5)).problem, {"solo=0", "solo=1"});
}

TEST_CASE("the ranking in pieces and the large sets' kernel are free of races", "[.][races]") {
  Options options;
  options.permutations = 3;
  check_shapes(with_joint_cuts(prepare(rotated_study(1100, 3, {3, 257, 600}), options)).problem,
               {"solo=0,integers=1", "solo=0,local-memory=0"});
}

TEST_CASE("the sampling kernel is free of races", "[.][races]") {
  const Problem problem = prepare(ranked_study(40, {5}, 1)).problem;
  const nulls::TailTask task = {&problem, {5, SCORE_ONE / 10 * 9}};
  const double expected =
      nulls::estimate_tails(*engine::make_cpu_engine(1), {&task, 1}, 1, 1)[0].log_p;
  each_device("solo=0", [&](engine::Engine& engine) {
    CHECK(nulls::estimate_tails(engine, {&task, 1}, 1, 1)[0].log_p == expected);
  });
}
