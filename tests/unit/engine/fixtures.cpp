#include "fixtures.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <numeric>

#include "catch.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "engine/opencl/devices.hpp"
#include "engine/opencl/opencl_engine.hpp"
#include "nulls/common/error_rates.hpp"

namespace fixtures {

Study study_of(u32 genes, const std::vector<u32>& sizes, std::mt19937_64& random) {
  Study study;
  for (u32 gene = 0; gene < genes; ++gene) study.genes.push_back(fmt::format("g{:07}", gene));
  std::vector<u32> all(genes);
  std::iota(all.begin(), all.end(), 0);
  for (const u32 size : sizes) {
    study.sets.names.push_back(fmt::format("s{:05}", study.sets.names.size()));
    study.sets.listed_sizes.push_back(size);
    std::sample(all.begin(), all.end(), std::back_inserter(study.sets.members), size, random);
    study.sets.offsets.push_back(study.sets.members.size());
  }
  study.contrasts.emplace_back().name = "test";
  return study;
}

Study ranked_study(u32 genes, const std::vector<u32>& sizes, double weight,
                   const std::function<double(double)>& shape) {
  std::mt19937_64 random(genes);
  Study study = study_of(genes, sizes, random);
  std::normal_distribution<double> normal;
  for (u32 gene = 0; gene < genes; ++gene)
    study.contrasts[0].scores.push_back(shape(normal(random)));
  study.contrasts[0].weight = weight;
  return study;
}

RotatedStudy rotated_study(u32 genes, u32 dimensions, const std::vector<u32>& sizes) {
  std::mt19937_64 random(genes + dimensions);
  RotatedStudy data = {study_of(genes, sizes, random), {}, {}};
  data.study.mode = Mode::model;
  data.genes.dimensions = dimensions;
  data.genes.prior_df = 5.3;
  std::normal_distribution<double> normal;
  for (u32 gene = 0; gene < genes; ++gene) {
    data.study.contrasts[0].genes.push_back(gene);
    const double spread = std::exp(normal(random));
    for (u32 d = 0; d < dimensions; ++d) data.genes.coordinates.push_back(spread * normal(random));
    data.genes.prior_variances.push_back(std::exp(normal(random)));
    data.genes.excess.push_back(gene % 3 == 0 ? 3 * normal(random) : 0);
    data.observed_t.push_back(data.genes.excess.back() + normal(random));
  }
  return data;
}

nulls::Prepared prepare(const RotatedStudy& data, Options options) {
  options.min_size = 1;
  options.max_size = data.study.genes.size();
  Notices notices;
  return nulls::prepare_rotations(data.genes, data.study, 0, options, data.observed_t, notices);
}

Study screen_study(u32 genes, const std::vector<u32>& sizes, u32 drawn, double excess) {
  Study study = ranked_study(genes, sizes, 1);
  study.mode = Mode::perturb;
  std::mt19937_64 random(genes);
  ControlCells controls;
  controls.cells = 50;
  controls.words = (genes + PANEL - 1) / PANEL * PANEL / 4;
  controls.checksum = genes;
  while (controls.values.size() < std::size_t{controls.cells} * controls.words)
    controls.values.push_back(random() | 0x80c0e0f0);
  for (u32 gene = 0; gene < genes; ++gene) {
    controls.genes.push_back(gene);
    double sum = 0;
    for (u32 cell = 0; cell < controls.cells; ++cell)
      sum += controls.values[cell * controls.words + gene / 4] >> gene % 4 * 8 & 255;
    controls.means.push_back(sum / controls.cells);
    controls.steps.push_back(0.02 + gene * 1e-4);
    controls.normal_scores.push_back(3 - 6 * std::pow((gene + 0.5) / genes, 0.9));
  }
  study.contrasts[0].resampling = {std::make_shared<const ControlCells>(controls), drawn, excess};
  return study;
}

nulls::Prepared prepare_cells(const Study& study, Options options) {
  options.min_size = 1;
  Notices notices;
  return nulls::null_named("", Mode::perturb).prepare(study, 0, options, 1, notices);
}

nulls::Prepared with_joint_cuts(nulls::Prepared prepared) {
  const Tally pilot = tally_of(*engine::make_cpu_engine(1), prepared.problem,
                               {0, prepared.observed.result.permutations});
  prepared.problem.joint =
      nulls::joint_cuts(nulls::pilot_scales(prepared.problem, pilot), prepared.observed);
  return prepared;
}

nulls::Prepared prepare(Study study, Options options) {
  study.mode = study.samples.empty() ? Mode::preranked : Mode::phenotype;
  options.min_size = 1;
  options.max_size =
      *std::max_element(study.sets.listed_sizes.begin(), study.sets.listed_sizes.end());
  Notices notices;
  return nulls::null_named(options.null, study.mode).prepare(study, 0, options, 1, notices);
}

void each_device(const std::string& shape, const std::function<void(engine::Engine&)>& test) {
  // PoCL takes minutes to optimise the kernels in a GPU's shapes. The end-to-end tests run its own
  // shape, optimised.
  setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable", 0);
  // Never destroyed: drivers unload in no fixed order at exit.
  static auto& open = *new std::map<std::pair<u32, std::string>, std::unique_ptr<engine::Engine>>;
  u32 usable = 0;
  for (const DeviceInfo& device : engine::list_devices()) {
    if (!device.refusal.empty()) continue;
    INFO(device.name << ", shape " << shape);
    auto& opened = open[{device.index, shape}];
    if (!opened) opened = engine::make_opencl_engine(device, engine::shape_for(device, shape));
    test(*opened);
    ++usable;
  }
  INFO("the kernels need an OpenCL device to be tested on: install PoCL");
  REQUIRE(usable > 0);
}

void each_simd_target(const std::function<void(engine::Engine&)>& test) {
  for (const std::string& target : engine::simd_targets()) {
    INFO(target);
    engine::use_simd_target(target);
    REQUIRE(engine::simd_target() == target);
    test(*engine::make_cpu_engine(2));
  }
  engine::use_simd_target(engine::simd_targets().front());
}

void each_engine(bool grouped, const std::function<void(engine::Engine&)>& test) {
  each_simd_target(test);
  each_device("", test);
  if (grouped)
    each_device("solo=0,shuffles=0,keys=8,set-group=64,rank-group=64,count-group=32", test);
}

Tally tally_of(engine::Engine& engine, const Problem& problem, Range range) {
  Tally tally;
  REQUIRE(engine.run(problem, range, {}, tally) == range.size());
  return tally;
}

}  // namespace fixtures
