// Tests the sets of a study in its plain lists of genes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/overlap.hpp"

namespace permsea::nulls {

class OverlapTester {
 public:
  /// `study` must outlive this.
  OverlapTester(const ListStudy& study, Adjust adjust);

  /// Safe from any thread. The time goes with the number of sets and of overlapping genes, and not
  /// with the sets' sizes.
  [[nodiscard]] ListResult test(std::size_t list) const;

 private:
  /// A row for each tested set, in the order of by_size_, with its counts and its genes.
  [[nodiscard]] ListResult count(std::span<const std::uint32_t> genes) const;
  void adjust(std::span<OverlapRow> rows) const;

  const ListStudy& study_;
  std::vector<std::uint32_t> by_size_;                      ///< The tested sets, smallest first.
  std::vector<std::vector<std::uint32_t>> places_of_gene_;  ///< Of its sets, in by_size_.
  std::vector<std::uint32_t> family_of_set_;  ///< Sets of one family are adjusted together.
  std::vector<std::uint32_t> family_sizes_;
};

}  // namespace permsea::nulls
