#include "nulls/rotation/stages.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/cpu/scorer.hpp"
#include "engine/opencl/scorer.hpp"
#include "nulls/common/prepare.hpp"
#include "nulls/common/stages.hpp"
#include "study/vectors.hpp"

namespace permsea::nulls {
namespace {

struct RotationInput {
  engine::Rotations rotations;
  engine::FixedSets sets;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(rotations, sets);
  }
};

class RotationStages final : public StagesOn<RotationInput> {
 public:
  using StagesOn::StagesOn;

  [[nodiscard]] std::unique_ptr<engine::CpuScorer> cpu_scorer(
      const Problem& problem) const override {
    return engine::make_fixed_set_scorer(problem, input().sets,
                                         engine::make_rotation_keys(input().rotations));
  }

  [[nodiscard]] std::unique_ptr<engine::DeviceScorer> device_scorer(
      engine::Session& session, const engine::Shape& shape, const Problem& problem) const override {
    return engine::make_fixed_set_scorer(
        session, shape, problem, input().sets,
        engine::make_rotation_keys(session, shape, input().rotations));
  }

  [[nodiscard]] double core_seconds(const Problem& problem) const override {
    return 1e-9 * (500 +
                   problem.genes *
                       (10 + 0.04 * input().rotations.dimensions * input().rotations.effects()) +
                   double(input().sets.members.size()));
  }
};

/// Divides each gene by sqrt((d0 s0^2 + |u|^2) / (d0 + d)), which no rotation changes. That gives
/// t the form of kernels/shared/rotation.h, whatever the units of the data. The genes go in
/// `order`.
engine::Rotations lay_out_rotations(const RotatedGenes& genes, const std::vector<u32>& order) {
  const std::size_t count = genes.excess.size();
  const u32 dimensions = genes.dimensions;
  const double inverse_df = 1 / (genes.prior_df + (dimensions - std::max(genes.joint_effects, 1U)));
  const double prior_share = std::isinf(genes.prior_df) ? 1 : genes.prior_df * inverse_df;
  engine::Rotations rotations;
  rotations.dimensions = dimensions;
  rotations.joint_effects = genes.joint_effects;
  // A tenth of the list, unless that is too few to draw from.
  rotations.donors = genes.sds.empty() ? count
                                       : std::min<std::size_t>(
                                             count, std::max<std::size_t>(count / 10, 4 * PANEL));
  rotations.inverse_df = to_coordinate(inverse_df);
  rotations.coordinates.resize(round_up(count, PANEL) * dimensions);
  for (std::size_t place = 0; place < count; ++place) {
    const std::size_t gene = order[place];
    const auto own = std::span(genes.coordinates).subspan(gene * dimensions, dimensions);
    double squares = 0;
    for (const double coordinate : own) squares += coordinate * coordinate;
    const double variance = prior_share * genes.prior_variances[gene] + inverse_df * squares;
    PERMSEA_REQUIRE(std::isfinite(variance) && variance >= 0 && std::isfinite(genes.excess[gene]));
    const double scale = variance > 0 ? 1 / sqrt(variance) : 0;
    float* column = &rotations.coordinates[place / STRIP * STRIP * dimensions + place % STRIP];
    for (std::size_t d = 0; d < dimensions; ++d) column[d * STRIP] = to_coordinate(own[d] * scale);
    rotations.excess.push_back(to_coordinate(genes.excess[gene]));
  }
  for (u32 i = 0; i < STRIP; ++i) rotations.excess.push_back(rotations.excess[i]);
  return rotations;
}

}  // namespace

Prepared prepare_rotations(const RotatedGenes& genes, const Study& study, u32 contrast_index,
                           const Options& options, std::span<const double> observed_t,
                           Notices& notices) {
  const Contrast& contrast = study.contrasts[contrast_index];
  const std::size_t count = contrast.genes.size();
  PERMSEA_REQUIRE(genes.dimensions >= 2 && genes.prior_df >= 0);
  PERMSEA_REQUIRE(genes.coordinates.size() == count * genes.dimensions);
  PERMSEA_REQUIRE(genes.prior_variances.size() == count && genes.excess.size() == count);
  PERMSEA_REQUIRE(std::ranges::all_of(observed_t, [](double t) { return std::isfinite(t); }));

  Observation observation =
      observe(study, contrast_index, options, contrast.genes, observed_t, observed_t);
  Prepared& prepared = observation.prepared;
  std::vector<u32> order = study::indices(count);
  RandomStream stream = open_stream(options.seed, FOR_GENE_ORDER, 0);
  for (u32 left = count; left > 1; --left)
    std::swap(order[next_below(&stream, left)], order[left - 1]);
  if (!genes.sds.empty())
    std::ranges::stable_sort(order, {}, [&](u32 gene) { return genes.sds[gene]; });
  RotationInput input = {lay_out_rotations(genes, order), {}};
  for (u32& gene : order) gene = contrast.genes[gene];
  input.sets = with_observed_weights(study, order, options, observation, notices);
  prepared.problem.stages = std::make_shared<RotationStages>(std::move(input));
  set_cuts(options, prepared);
  return std::move(prepared);
}

Problem narrowed_rotations(const Problem& problem, std::span<const u32> rows) {
  return narrowed_problem<RotationStages>(problem, rows);
}

Bytes pack_rotations(const Problem& problem) { return pack_problem<RotationStages>(problem); }

Problem unpack_rotations(std::span<const std::uint8_t> bytes) {
  return unpack_problem<RotationStages>(bytes);
}

}  // namespace permsea::nulls
