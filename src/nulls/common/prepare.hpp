// The steps of preparing a contrast that every null takes.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/inputs.hpp"
#include "nulls/null.hpp"

namespace permsea::nulls {

/// Each row's members, as ascending places in some order of the contrast's genes.
struct Hits {
  std::vector<u32> places;
  std::vector<u32> starts;  ///< By row, in `places`.
  std::vector<u32> ends;

  [[nodiscard]] std::span<const u32> operator[](std::size_t row) const {
    return std::span(places).subspan(starts[row], ends[row] - starts[row]);
  }
};

struct Observation {
  /// With its ranking and rows. The null has yet to give it sizes, bins, stages and scores.
  Prepared prepared;
  Hits hits;                     ///< For each row, its positions in the ranking.
  std::vector<Range> long_ties;  ///< The stretches of the ranking that only the names put in order.
};

/// The indices of `order` by descending value, and by ascending index where values are equal.
[[nodiscard]] std::vector<u32> descending(std::span<const double> order);

/// Ranks `genes` by descending `order`, and scores each set that can be tested on that list. Tied
/// genes keep their order, which is that of their names. `scores` and `order` run beside `genes`.
[[nodiscard]] Observation observe(const Study& study, u32 contrast, const Options& options,
                                  std::span<const u32> genes, std::span<const double> scores,
                                  std::span<const double> order);

/// Each row's members as indices into `genes`.
[[nodiscard]] Hits hits_in(std::span<const u32> genes, const Study& study,
                           const std::vector<SetResult>& rows);

/// If the contrast uses signs, replaces the place of each member that counts against its set by
/// moved(place). `hits` are those of hits_in(genes).
void move_down_members(std::span<const u32> genes, const Study& study, const Prepared& prepared,
                       const std::function<u32(u32)>& moved, Hits& hits);

/// Scores the observed sets as the null will be. Where rounding tips a near tie of the two
/// extremes the other way, the reported score decides.
[[nodiscard]] std::vector<i32> scores_of(const Hits& hits, const std::vector<double>& weights,
                                         const std::vector<SetResult>& rows,
                                         Alternative alternative);

/// For a null that keeps the sets and moves the genes, and is counted jointly after a pilot.
/// Gives each set a null row of its own, and returns the rows' members as FixedSets takes them,
/// with the genes in the order of `genes`. The result's number of permutations must be final.
[[nodiscard]] std::vector<u32> give_each_set_a_row(const Study& study, std::span<const u32> genes,
                                                   const Options& options, Prepared& prepared);

/// The same for a null whose lists all have the observed one's weights. It also scores the sets.
[[nodiscard]] engine::FixedSets with_observed_weights(const Study& study,
                                                      std::span<const u32> genes,
                                                      const Options& options,
                                                      Observation& observation, Notices& notices);

/// The largest weight that keeps every running sum of `problem` exact in a double.
[[nodiscard]] double full_weight_for(const Problem& problem);

/// Warns if most of a list's integer weights have few digits.
void warn_if_coarse(std::span<const double> weights, const Contrast& contrast, Notices& notices);

/// The last step: cuts each null row at its observed scores, and says which scores are kept.
void set_cuts(const Options& options, Prepared& prepared);

}  // namespace permsea::nulls
