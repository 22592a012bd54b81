#include "nulls/gene_sets/stages.hpp"

#include <numeric>

#include "engine/cpu/scorer.hpp"
#include "engine/opencl/scorer.hpp"
#include "nulls/common/stages.hpp"

namespace permsea::nulls {
namespace {

class GeneSetStages final : public StagesOn<engine::RankedList> {
 public:
  using StagesOn::StagesOn;

  [[nodiscard]] std::unique_ptr<engine::CpuScorer> cpu_scorer(
      const Problem& problem) const override {
    return engine::make_gene_set_scorer(problem, input());
  }

  [[nodiscard]] std::unique_ptr<engine::DeviceScorer> device_scorer(
      engine::Session& session, const engine::Shape& shape, const Problem& problem) const override {
    return engine::make_gene_set_scorer(session, shape, problem, input());
  }

  [[nodiscard]] double core_seconds(const Problem& problem) const override {
    const double members = std::accumulate(problem.sizes.begin(), problem.sizes.end(), 0.0);
    return 1e-9 * (50 + 0.02 * problem.genes + 6.0 * problem.sizes.back() + 0.2 * members);
  }
};

}  // namespace

void set_list(Problem& problem, engine::RankedList list) {
  problem.stages = std::make_shared<GeneSetStages>(std::move(list));
}

const engine::RankedList& list_of(const Problem& problem) {
  return input_of<GeneSetStages>(problem);
}

Bytes pack_gene_sets(const Problem& problem) { return pack_problem<GeneSetStages>(problem); }

Problem unpack_gene_sets(std::span<const std::uint8_t> bytes) {
  return unpack_problem<GeneSetStages>(bytes);
}

}  // namespace permsea::nulls
