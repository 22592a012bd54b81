// What the tables and the page show of a scores.h5ad, from one pass over its values.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "io/cells/score_file.hpp"

namespace permsea::report {

struct ScoreSummary {
  /// The mean score, the mean z where it is defined, and the share of cells with p <= 0.05, each
  /// by set. Without controls the last two are empty.
  using Means = std::array<std::vector<double>, 3>;

  io::CellGroups groups;
  std::vector<std::size_t> group_sizes;
  std::vector<Means> of_group;
  Means of_all;

  std::vector<std::size_t> sampled;  ///< Some cells, or all, ascending.
  /// Their scores and z, as [cell][set], and their places on the UMAP if there is one.
  std::array<std::vector<float>, 2> sample;
  std::vector<float> umap;
};

/// Makes a summary as the results go by, so that they need not be read again.
class ScoreSummariser {
 public:
  ScoreSummariser(io::ScoreShape shape, io::CellGroups groups, bool has_umap);

  /// The next cells' results, as [layer][cell][set].
  void add(std::span<const float> results);
  /// Requires every cell to have been added. `file` has the UMAP.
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
