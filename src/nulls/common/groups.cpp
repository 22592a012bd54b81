#include "nulls/common/groups.hpp"

#include <algorithm>
#include <unordered_map>

namespace permsea::nulls {
namespace {

// Two leading edges of one size reach this when they share 45 % of their genes.
constexpr double least_likeness = 0.375;

double likeness(double shared, double size_a, double size_b) {
  return (shared / (size_a + size_b - shared) + shared / std::min(size_a, size_b)) / 2;
}

void group_one_sign(std::span<SetResult> rows, bool negative) {
  std::vector<const SetResult*> representatives;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> representatives_of_gene;
  std::vector<std::uint32_t> shared;
  for (SetResult& row : rows) {
    if (!(row.padj <= significant_padj) || (row.es < 0) != negative) continue;
    shared.assign(representatives.size(), 0);
    for (const auto gene : row.leading_edge) {
      for (const auto representative : representatives_of_gene[gene]) ++shared[representative];
    }
    const SetResult* closest = nullptr;
    double best = 0;
    for (std::size_t i = 0; i < shared.size(); ++i) {
      if (shared[i] == 0) continue;
      const double alike =
          likeness(shared[i], row.leading_edge.size(), representatives[i]->leading_edge.size());
      if (alike >= least_likeness && alike > best) {
        best = alike;
        closest = representatives[i];
      }
    }
    if (closest == nullptr) {
      for (const auto gene : row.leading_edge) {
        representatives_of_gene[gene].push_back(representatives.size());
      }
      closest = representatives.emplace_back(&row);
    }
    row.theme = row.group = static_cast<std::int32_t>(closest->set);
  }
}

}  // namespace

void group_sets(std::span<SetResult> rows) {
  for (SetResult& row : rows) row.theme = row.group = -1;
  group_one_sign(rows, false);
  group_one_sign(rows, true);
}

}  // namespace permsea::nulls
