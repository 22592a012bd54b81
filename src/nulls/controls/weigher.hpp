// Ranks the genes of a cell, and gives each the integer weights of its rank.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "nulls/controls/plan.hpp"

namespace permsea::nulls {

/// What genes that tie for some positions of the list each weigh.
class RankWeights {
 public:
  using Planes = std::array<u32, 3>;

  /// `plan` must outlive this.
  explicit RankWeights(const CellPlan& plan);

  /// For the `count` genes that have `above` genes before them. Requires count > 0.
  void of_tie(u32 above, u32 count, bool is_zero, Planes& weights) const;

 private:
  const CellPlan& plan_;
  /// For AUCell and for ssGSEA's first two planes: sums over the first 0, 1, 2, ... positions.
  std::array<std::vector<u64>, 2> sums_;
};

/// A cell has few distinct values, so only those are sorted. For one thread.
class Weigher {
 public:
  struct Findings {
    u32 missing_values = 0;  ///< They are ranked last.
    bool has_negative = false;
    bool is_empty = false;
    bool has_infinity = false;
  };

  /// The arguments must outlive this.
  Weigher(const CellPlan& plan, const RankWeights& weights);

  /// Adds a cell to `cells`. No feature may come twice. Value is float or double.
  template <class Value>
  Findings weigh(std::span<const i32> features, std::span<const Value> values,
                 engine::WeighedCells& cells);

 private:
  static constexpr u32 no_tie = UINT32_MAX;

  /// Of a hash table of the cell's values.
  struct Slot {
    u64 bits = 0;
    u32 tie = no_tie;  ///< Ties are numbered as they are met.
  };
  struct Tie {
    double value;
    u32 slot;
    u32 count;
  };

  template <class Value>
  void find_ties(std::span<const Value> values);
  Findings weigh_ties(std::vector<u32>& zero_weights);
  template <u32 planes>
  void list_entries(std::span<const i32> features, engine::WeighedCells& cells) const;

  const CellPlan& plan_;
  const RankWeights& weights_;
  std::vector<Slot> slots_;
  std::vector<Tie> ties_;
  std::vector<u32> tie_of_entry_;
  std::vector<RankWeights::Planes> weights_of_tie_;
};

}  // namespace permsea::nulls
