#include "nulls/common/likeness.hpp"

#include <algorithm>

namespace permsea::nulls {
namespace {

std::uint32_t key_of(std::uint32_t gene, const SetResult& row) {
  return 2 * gene + (row.es < 0 ? 1 : 0);
}

}  // namespace

void LeadingEdges::add(const SetResult& row) {
  for (const auto gene : row.leading_edge)
    edges_of_gene_[key_of(gene, row)].push_back(sizes_.size());
  sizes_.push_back(double(row.leading_edge.size()));
}

std::vector<double> LeadingEdges::likeness_to(const SetResult& row) const {
  std::vector<double> likeness(sizes_.size());
  for (const auto gene : row.leading_edge) {
    const auto edges = edges_of_gene_.find(key_of(gene, row));
    if (edges == edges_of_gene_.end()) continue;
    for (const auto edge : edges->second) ++likeness[edge];
  }
  const auto size = double(row.leading_edge.size());
  for (std::size_t i = 0; i < likeness.size(); ++i) {
    const double shared = likeness[i];
    if (shared > 0)
      likeness[i] = (shared / (size + sizes_[i] - shared) + shared / std::min(size, sizes_[i])) / 2;
  }
  return likeness;
}

}  // namespace permsea::nulls
