#include "core/placed_members.hpp"

#include <algorithm>

namespace permsea {

PlacedMembers place_members(const GeneSets& sets, std::size_t set, bool uses_signs,
                            std::span<const std::uint32_t> position_of_gene, std::uint32_t length) {
  const auto members = sets.members_of(set);
  const auto down = sets.down_of(set);
  std::vector<std::pair<std::uint32_t, std::uint32_t>> sorted;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::uint32_t own = position_of_gene[members[i]];
    if (own != not_listed)
      sorted.emplace_back(!uses_signs || down.empty() || down[i] == 0 ? own : length - 1 - own,
                          members[i]);
  }
  std::ranges::sort(sorted);
  PlacedMembers placed;
  for (const auto& [position, gene] : sorted) {
    const std::uint32_t first_free = placed.genes.empty() ? 0 : placed.positions.back() + 1;
    const std::uint32_t last_possible = length - (sorted.size() - placed.genes.size());
    placed.positions.push_back(std::min(std::max(position, first_free), last_possible));
    placed.genes.push_back(gene);
  }
  return placed;
}

}  // namespace permsea
