#include "nulls/common/prepare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/require.hpp"
#include "nulls/common/observed_score.hpp"
#include "study/selection.hpp"

namespace permsea::nulls {
namespace {

/// Histograms of single sets are only shown, so they can be coarse.
constexpr u32 bins_of_one_set = 256;
constexpr u64 longest_pilot = 10000;

void rank_list(std::span<const u32> genes, std::span<const double> scores,
               std::span<const double> order, ContrastResult& result) {
  std::vector<std::pair<double, u32>> sorted(genes.size());
  for (u32 i = 0; i < genes.size(); ++i) sorted[i] = {-order[i], i};
  std::sort(sorted.begin(), sorted.end());
  for (const auto& [key, i] : sorted) {
    result.ranked_genes.push_back(genes[i]);
    result.ranked_scores.push_back(scores[i] + 0.0);
  }
}

}  // namespace

Observation observe(const Study& study, u32 contrast_index, const Options& options,
                    std::span<const u32> genes, std::span<const double> scores,
                    std::span<const double> order) {
  PERMSEA_REQUIRE(scores.size() == genes.size() && order.size() == genes.size());
  const Contrast& contrast = study.contrasts[contrast_index];
  Observation observation;
  Problem& problem = observation.prepared.problem;
  problem.seed = options.seed;
  problem.alternative = options.alternative;
  problem.genes = genes.size();
  ContrastResult& result = observation.prepared.observed.result;
  result.contrast = contrast_index;
  result.permutations = options.permutations;
  rank_list(genes, scores, order, result);

  study::Selection selection = study::select_sets(study, contrast, options);
  result.left_out = std::move(selection.left_out);
  for (const u32 set : selection.tested) result.rows.emplace_back().set = set;
  observation.hits = hits_in(result.ranked_genes, study, result.rows);
  for (std::size_t row = 0; row < result.rows.size(); ++row) {
    observe_set(result, observation.hits[row], contrast.weight, options.alternative,
                result.rows[row]);
  }
  return observation;
}

std::vector<Hits> hits_in(std::span<const u32> genes, const Study& study,
                          const std::vector<SetResult>& rows) {
  std::vector<u32> place(study.genes.size(), NO_DRAW);
  for (u32 i = 0; i < genes.size(); ++i) place[genes[i]] = i;
  std::vector<Hits> hits(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    hits[row].reserve(study.sets.members_of(rows[row].set).size());
    for (const u32 gene : study.sets.members_of(rows[row].set)) {
      if (place[gene] != NO_DRAW) hits[row].push_back(place[gene]);
    }
    std::sort(hits[row].begin(), hits[row].end());
  }
  return hits;
}

std::vector<i32> scores_of(const std::vector<Hits>& hits, const std::vector<double>& weights,
                           const std::vector<SetResult>& rows, Alternative alternative) {
  std::vector<i32> scores(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    scores[row] = score_of_hits(weights.data(), weights.size(), hits[row].data(), 1,
                                hits[row].size(), u32(alternative));
    if (!(scores[row] * rows[row].es > 0)) scores[row] = std::lround(rows[row].es * SCORE_ONE);
  }
  return scores;
}

std::vector<u32> give_each_set_a_row(const Study& study, std::span<const u32> genes,
                                     Prepared& prepared) {
  Problem& problem = prepared.problem;
  ContrastResult& result = prepared.observed.result;
  problem.bins = bins_of_one_set;
  prepared.pilot = std::min(result.permutations, longest_pilot);
  std::vector<u32> members;
  for (const Hits& hits : hits_in(genes, study, result.rows)) {
    result.rows[problem.rows()].null_row = problem.rows();
    problem.sizes.push_back(hits.size());
    members.insert(members.end(), hits.begin(), hits.end());
  }
  return members;
}

double full_weight_for(const Problem& problem) {
  PERMSEA_REQUIRE(problem.rows() > 0);
  const double largest_size = *std::max_element(problem.sizes.begin(), problem.sizes.end());
  return two_to(std::min(30, exponent_of(two_to(53) / problem.genes / largest_size)));
}

void warn_if_coarse(std::span<const double> weights, const Contrast& contrast, Notices& notices) {
  const std::size_t coarse =
      std::count_if(weights.begin(), weights.end(), [](double w) { return w > 0 && w < 64; });
  if (contrast.weight > 0 && coarse > weights.size() / 2) {
    notices.warn(
        "coarse-weights", {},
        fmt::format("{}: a few genes outweigh most others a millionfold, so the null rounds the "
                    "light ones coarsely. Lower `weight`, or take logarithms of the expression.",
                    contrast.name));
  }
}

void set_cuts(const Options& options, Prepared& prepared) {
  Problem& problem = prepared.problem;
  auto& [result, scores] = prepared.observed;
  std::vector<std::vector<i32>> by_row(problem.rows());
  for (std::size_t i = 0; i < scores.size(); ++i)
    by_row[result.rows[i].null_row].push_back(scores[i]);
  problem.cut_offsets = {0};
  for (const std::vector<i32>& row_scores : by_row) {
    const std::vector<i32> cuts = cuts_at(row_scores);
    problem.cuts.insert(problem.cuts.end(), cuts.begin(), cuts.end());
    problem.cut_offsets.push_back(problem.cuts.size());
  }
  problem.kept = result.kept = std::min(options.keep_null, result.permutations);
  result.bins = problem.bins;
}

}  // namespace permsea::nulls
