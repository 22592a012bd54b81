#include "nulls/null.hpp"

#include "core/require.hpp"

namespace permsea::nulls {

Problem Null::narrowed(const Problem& problem, std::span<const u32> rows) const {
  PERMSEA_REQUIRE(rows.size() == problem.rows());
  return problem;
}

std::vector<TailQuery> Null::tails_to_refine(const Prepared& /*contrast*/, const Tally& /*tally*/,
                                             double /*precision*/) const {
  return {};
}

std::vector<TailEstimate> Null::estimate_tails(engine::Engine& /*engine*/,
                                               std::span<const TailTask> tasks,
                                               double /*precision*/, unsigned /*threads*/) const {
  PERMSEA_REQUIRE(tasks.empty());
  return {};
}

}  // namespace permsea::nulls
