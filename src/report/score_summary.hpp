// What the tables and the page show of a scores.h5ad, from one pass over its values.
#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <vector>

#include "io/cells/score_file.hpp"

namespace permsea::report {

struct ScoreSummary {
  /// The mean score, the mean z where it is defined, and the share of cells with p <= 0.05, each
  /// by set. Without controls the last two are empty.
  using Means = std::array<std::vector<double>, 3>;
  using BestSets = std::vector<std::size_t>;

  io::CellGroups groups;
  std::vector<std::size_t> group_sizes;
  std::vector<Means> of_group;
  Means of_all;

  std::vector<std::size_t> sampled;  ///< Some cells, or all, ascending.
  /// Their scores and z, as [cell][set], and their places on any embedding.
  std::array<std::vector<float>, 2> sample;
  std::string embedding;
  std::vector<float> places;

  /// Each group's highest sets, up to two: by mean z, or without controls by how far the mean score
  /// is above that of all cells. Only those above 0 count.
  std::vector<BestSets> best;
  /// How much each set varies: between groups if there are several, and otherwise between cells.
  std::vector<double> spreads;

  /// What figures show unless they are told: z, or without controls the score.
  [[nodiscard]] std::size_t layer() const { return of_all[1].empty() ? 0 : 1; }
  [[nodiscard]] std::size_t sets() const { return of_all[0].size(); }
};

/// The sets in the order that figures take them: the groups' best, and then by their spread.
[[nodiscard]] std::vector<std::size_t> telling_order(const ScoreSummary& summary);

/// The sampled cells' values of one set.
[[nodiscard]] std::vector<float> sampled_values(const ScoreSummary& summary, std::size_t layer,
                                                std::size_t set);

/// The value that this `share` of the finite ones lie below, or 0 if there are none.
[[nodiscard]] float quantile(std::vector<float> values, double share);

/// Each group's name at its median place, unless there are too many to read.
[[nodiscard]] nlohmann::json group_labels(const ScoreSummary& summary);

/// Makes a summary as the results go by, so that they need not be read again.
class ScoreSummariser {
 public:
  ScoreSummariser(io::ScoreShape shape, io::CellGroups groups, bool has_embedding);

  /// The next cells' results, as [layer][cell][set].
  void add(std::span<const float> results);
  /// Requires every cell to have been added. `file` has the embedding.
  [[nodiscard]] ScoreSummary finish(const io::ScoreFile& file) &&;

 private:
  void add_cell(std::size_t layer, std::size_t cell, const float* values);

  io::ScoreShape shape_;
  ScoreSummary summary_;
  std::size_t done_ = 0;
  // Each is [group][set], where the last group is of the cells that have none.
  std::array<std::vector<double>, 3> sums_;
  std::vector<std::uint32_t> undefined_z_;
};

[[nodiscard]] ScoreSummary summarise_scores(const io::ScoreFile& file);

}  // namespace permsea::report
