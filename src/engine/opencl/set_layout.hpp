// Lays gene sets out for kernels/set_scores.cl, large_sets.cl and set_sweep.cl.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/problem.hpp"

namespace permsea::engine {

struct Place {
  u32 row[2] = {0, 0};  ///< The same twice for a set without a partner.
  u32 part = 0;
  u32 parts = 0;  ///< 0 for an idle item.
};

/// A set takes one item for each `keys` members, and shares them with `pack - 1` others. Sets of
/// like size share a pass of `team` items.
struct SetLayout {
  std::vector<u32> members;   ///< [pass][keys / 4][item][4], of `pack` genes each.
  std::vector<Place> places;  ///< [pass][item]
  std::vector<u32> widest;    ///< [pass]
};

/// Of the rows with no more members than a pass holds.
[[nodiscard]] SetLayout lay_out_sets(const Problem& problem, std::span<const u32> members, u32 keys,
                                     u32 pack, u32 team);

struct LargeSetLayout {
  std::vector<u32> members;  ///< One set after another.
  std::vector<u32> offsets = {0};
  std::vector<u32> rows;
};

/// Of the rows with more than `above` members.
[[nodiscard]] LargeSetLayout lay_out_large_sets(const Problem& problem,
                                                std::span<const u32> members, u32 above);

inline constexpr u32 swept_together = 4096;

/// FixedSets::members transposed: the rows that hold each gene.
struct RowsByGene {
  /// `genes` counts the mirrored ones too, if there are any.
  RowsByGene(const Problem& problem, std::span<const u32> members, u32 genes);
  std::vector<u32> offsets;  ///< [row / swept_together][gene], and one more.
  std::vector<u16> rows;     ///< row % swept_together
};

/// The networks of engine/networks.hpp, as calls of ORDER(i, j).
[[nodiscard]] std::string sorting_network(u32 keys);
[[nodiscard]] std::string merging_network(u32 keys);

}  // namespace permsea::engine
