#include "nulls/common/likeness.hpp"

#include <algorithm>

namespace permsea::nulls {
namespace {

std::uint32_t key_of(std::uint32_t gene, const SetResult& row) {
  return 2 * gene + (row.es < 0 ? 1 : 0);
}

double likeness_of(double shared, double one, double other) {
  return (shared / (one + other - shared) + shared / std::min(one, other)) / 2;
}

}  // namespace

void LeadingEdges::add(const SetResult& row) {
  for (const auto gene : row.leading_edge) {
    const std::size_t key = key_of(gene, row);
    if (key >= edges_of_gene_.size()) edges_of_gene_.resize(key + 1);
    edges_of_gene_[key].push_back(sizes_.size());
  }
  sizes_.push_back(row.leading_edge.size());
}

std::vector<std::uint32_t> LeadingEdges::shared_with(const SetResult& row) const {
  std::vector<std::uint32_t> shared(sizes_.size());
  for (const auto gene : row.leading_edge) {
    if (key_of(gene, row) >= edges_of_gene_.size()) continue;
    for (const auto edge : edges_of_gene_[key_of(gene, row)]) ++shared[edge];
  }
  return shared;
}

std::vector<double> LeadingEdges::likeness_to(const SetResult& row) const {
  const std::vector<std::uint32_t> shared = shared_with(row);
  std::vector<double> likeness(shared.size());
  for (std::size_t i = 0; i < likeness.size(); ++i) {
    if (shared[i] > 0)
      likeness[i] = likeness_of(shared[i], double(row.leading_edge.size()), sizes_[i]);
  }
  return likeness;
}

std::optional<std::size_t> LeadingEdges::closest_to(const SetResult& row, double least) const {
  const std::vector<std::uint32_t> shared = shared_with(row);
  const std::uint32_t size = row.leading_edge.size();
  // The overlap coefficient is never below the likeness, and rules out most without a division.
  const auto eighths = std::uint32_t(8 * least);
  std::optional<std::size_t> closest;
  for (std::size_t i = 0; i < shared.size(); ++i) {
    if (8 * shared[i] < eighths * std::min(size, sizes_[i]) || shared[i] == 0) continue;
    const double likeness = likeness_of(shared[i], size, sizes_[i]);
    if (likeness < least || (closest && likeness == least)) continue;
    closest = i;
    least = likeness;
  }
  return closest;
}

}  // namespace permsea::nulls
