// How alike the leading edges of two sets are.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/results.hpp"

namespace permsea::nulls {

/// The leading edges of some sets, indexed by gene.
class LeadingEdges {
 public:
  void add(const SetResult& row);

  /// The likeness of `row` to each that was added, from 0 to 1: the mean of the Jaccard index and
  /// the overlap coefficient. Sets of opposite signs have 0.
  [[nodiscard]] std::vector<double> likeness_to(const SetResult& row) const;

  /// The first of those that `row` is most like, unless that likeness is below `least`.
  [[nodiscard]] std::optional<std::size_t> closest_to(const SetResult& row, double least) const;

 private:
  /// How many genes each has in common with `row`.
  [[nodiscard]] std::vector<std::uint32_t> shared_with(const SetResult& row) const;

  std::vector<std::uint32_t> sizes_;
  /// By twice the gene's index, plus 1 for negative sets.
  std::vector<std::vector<std::uint32_t>> edges_of_gene_;
};

}  // namespace permsea::nulls
