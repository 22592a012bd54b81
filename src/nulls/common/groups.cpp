#include "nulls/common/groups.hpp"

#include "nulls/common/likeness.hpp"

namespace permsea::nulls {

void group_sets(std::span<SetResult> rows) {
  // Two leading edges of one size reach this when they share 45 % of their genes.
  constexpr double least_likeness = 0.375;
  std::vector<std::uint32_t> representatives;
  LeadingEdges edges;
  for (SetResult& row : rows) {
    row.group = -1;
    if (!(row.padj <= significant_padj)) continue;
    if (const auto closest = edges.closest_to(row, least_likeness)) {
      row.group = std::int32_t(representatives[*closest]);
    } else {
      row.group = std::int32_t(row.set);
      representatives.push_back(row.set);
      edges.add(row);
    }
  }
}

}  // namespace permsea::nulls
