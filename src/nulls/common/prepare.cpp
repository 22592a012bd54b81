#include "nulls/common/prepare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/gene_scores.hpp"
#include "core/placed_members.hpp"
#include "core/require.hpp"
#include "nulls/common/observed_score.hpp"
#include "nulls/common/ties.hpp"
#include "study/selection.hpp"

namespace permsea::nulls {
namespace {

/// Histograms of single sets are only shown, so they can be coarse.
constexpr u32 bins_of_one_set = 256;
constexpr u64 longest_pilot = 10000;

void rank_list(std::span<const u32> genes, std::span<const double> scores,
               std::span<const double> order, Observation& observation) {
  ContrastResult& result = observation.prepared.observed.result;
  result.ranked_genes = descending(order);
  const auto order_at = [&](std::size_t position) { return order[result.ranked_genes[position]]; };
  for (std::size_t first = 0, end = 0; first < genes.size(); first = end) {
    for (++end; end < genes.size() && order_at(end) == order_at(first);) ++end;
    if (is_long_tie(end - first, genes.size())) observation.long_ties.push_back({first, end});
  }
  result.ranked_scores.resize(genes.size());
  for (std::size_t position = 0; position < genes.size(); ++position) {
    u32& index = result.ranked_genes[position];
    result.ranked_scores[position] = scores[index] + 0.0;
    index = genes[index];
  }
}

/// The observed list's weights as integers of at most `full`. Zero only for zero.
std::vector<double> integer_weights(std::span<const double> ranked_scores, double exponent,
                                    double full) {
  std::vector<double> weights = weights_of(ranked_scores, exponent);
  const double largest = larger(*std::max_element(weights.begin(), weights.end()), 1e-200);
  const double scale = full * two_to(-1 - exponent_of(largest));
  for (double& weight : weights)
    weight = weight > 0 ? larger(std::floor(weight * scale + 0.5), 1) : 0;
  return weights;
}

/// Moves the hits of `observation` to where place_members() puts them, and scores the sets there.
void observe_signed_sets(const Study& study, double exponent, Observation& observation) {
  ContrastResult& result = observation.prepared.observed.result;
  std::vector<u32> position_of_gene(study.genes.size(), not_listed);
  for (u32 position = 0; position < result.ranked_genes.size(); ++position)
    position_of_gene[result.ranked_genes[position]] = position;
  std::vector<double> weights;
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    SetResult& row = result.rows[i];
    const PlacedMembers placed =
        place_members(study.sets, row.set, true, position_of_gene, result.ranked_genes.size());
    std::ranges::copy(placed.positions, &observation.hits.places[observation.hits.starts[i]]);
    observe_set(result, placed.positions, exponent, observation.prepared.problem.alternative, row,
                weights);
    for (std::size_t j = 0; j < row.leading_edge.size(); ++j)
      row.leading_edge[j] = placed.genes[row.es > 0 ? j : row.size - 1 - j];
  }
}

}  // namespace

// A radix sort on the leading bits leaves few to compare, and takes a third of the time.
std::vector<u32> descending(std::span<const double> order) {
  constexpr int digit_bits = 11;
  constexpr int index_bits = 64 - 3 * digit_bits;
  constexpr u64 index_mask = (u64{1} << index_bits) - 1;
  std::vector<u64> keys(order.size());
  for (u32 i = 0; i < order.size(); ++i) {
    const auto bits = std::bit_cast<u64>(order[i] + 0.0);
    keys[i] = ((bits >> 63 != 0 ? bits : ~bits ^ u64{1} << 63) & ~index_mask) | i;
  }
  std::vector<u64> moved(keys.size());
  for (int shift = index_bits; shift < 64; shift += digit_bits, keys.swap(moved)) {
    const auto digit = [&](u64 key) { return key >> shift & ((1U << digit_bits) - 1); };
    std::array<u32, 1U << digit_bits> starts = {};
    for (const u64 key : keys) ++starts[digit(key)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const u64 key : keys) moved[starts[digit(key)]++] = key;
  }
  std::vector<u32> sorted(keys.size());
  for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
    for (; end < keys.size() && (keys[end] ^ keys[first]) <= index_mask; ++end)
      sorted[end] = keys[end] & index_mask;
    if (end - first == 1) continue;
    std::sort(sorted.begin() + first, sorted.begin() + end,
              [&](u32 a, u32 b) { return std::pair(-order[a], a) < std::pair(-order[b], b); });
  }
  return sorted;
}

Observation observe(const Study& study, u32 contrast_index, const Options& options,
                    std::span<const u32> genes, std::span<const double> scores,
                    std::span<const double> order) {
  PERMSEA_REQUIRE(scores.size() == genes.size() && order.size() == genes.size());
  const Contrast& contrast = study.contrasts[contrast_index];
  Observation observation;
  Problem& problem = observation.prepared.problem;
  problem.seed = options.seed;
  const bool has_direction = options.alternative != Alternative::mixed && contrast.joined.empty();
  problem.alternative = has_direction ? options.alternative : Alternative::greater;
  observation.prepared.uses_signs = has_direction && !study.sets.down.empty();
  problem.genes = genes.size();
  ContrastResult& result = observation.prepared.observed.result;
  result.contrast = contrast_index;
  result.permutations = options.permutations;
  rank_list(genes, scores, order, observation);
  if (options.adjust == Adjust::collection)
    observation.prepared.collections = study.sets.collections;

  study::Selection selection = study::select_sets(study, contrast, options);
  result.left_out = std::move(selection.left_out);
  result.rows.reserve(selection.tested.size());
  for (const u32 set : selection.tested) result.rows.emplace_back().set = set;
  observation.hits = hits_in(result.ranked_genes, study, result.rows);
  if (observation.prepared.uses_signs) {
    observe_signed_sets(study, contrast.weight, observation);
    return observation;
  }
  std::vector<double> weights;
  for (std::size_t row = 0; row < result.rows.size(); ++row)
    observe_set(result, observation.hits[row], contrast.weight, problem.alternative,
                result.rows[row], weights);
  return observation;
}

Hits hits_in(std::span<const u32> genes, const Study& study, const std::vector<SetResult>& rows) {
  // Going down the list with each gene's rows at hand gives every row its hits in order, four times
  // as fast as sorting them.
  std::vector<u32> starts(study.genes.size() + 2);
  Hits hits;
  u32 members = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    hits.starts.push_back(members);
    members += study.sets.members_of(rows[row].set).size();
    for (const u32 gene : study.sets.members_of(rows[row].set)) ++starts[gene + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<u32> rows_of_genes(members);
  for (u32 row = 0; row < rows.size(); ++row) {
    for (const u32 gene : study.sets.members_of(rows[row].set))
      rows_of_genes[starts[gene + 1]++] = row;
  }
  hits.places.resize(members);
  hits.ends = hits.starts;
  for (u32 place = 0; place < genes.size(); ++place) {
    for (u32 i = starts[genes[place]], end = starts[genes[place] + 1]; i < end; ++i)
      hits.places[hits.ends[rows_of_genes[i]]++] = place;
  }
  return hits;
}

void move_down_members(std::span<const u32> genes, const Study& study, const Prepared& prepared,
                       const std::function<u32(u32)>& moved, Hits& hits) {
  if (!prepared.uses_signs) return;
  const std::vector<SetResult>& rows = prepared.observed.result.rows;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto members = study.sets.members_of(rows[row].set);
    const auto down = study.sets.down_of(rows[row].set);
    // Mirrored members can meet the others, which takes a score past 1 by up to size / misses.
    if (2 * hits[row].size() >= genes.size() && std::ranges::count(down, 1) > 0) {
      throw InputError(fmt::format("the signed set {} holds half of the list or more",
                                   study.sets.names[rows[row].set]),
                       "Lower `max_size`, or pass `signs=ignore`.");
    }
    const auto places = std::span(hits.places).subspan(hits.starts[row], hits[row].size());
    for (u32& place : places) {
      if (down[std::ranges::lower_bound(members, genes[place]) - members.begin()] != 0)
        place = moved(place);
    }
    std::ranges::sort(places);
  }
}

std::vector<i32> scores_of(const Hits& hits, const std::vector<double>& weights,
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
                                     const Options& options, Prepared& prepared) {
  Problem& problem = prepared.problem;
  ContrastResult& result = prepared.observed.result;
  problem.bins = bins_of_one_set;
  prepared.pilot = std::min(result.permutations, longest_pilot);
  prepared.is_sequential = options.refine && !result.exhaustive;
  std::vector<u32> members;
  Hits hits = hits_in(genes, study, result.rows);
  move_down_members(
      genes, study, prepared, [&](u32 gene) { return problem.genes + gene; }, hits);
  for (u32 row = 0; row < result.rows.size(); ++row) {
    result.rows[row].null_row = row;
    problem.sizes.push_back(hits[row].size());
    members.insert(members.end(), hits[row].begin(), hits[row].end());
  }
  return members;
}

engine::FixedSets with_observed_weights(const Study& study, std::span<const u32> genes,
                                        const Options& options, Observation& observation,
                                        Notices& notices) {
  Prepared& prepared = observation.prepared;
  auto& [result, scores] = prepared.observed;
  const Contrast& contrast = study.contrasts[result.contrast];
  engine::FixedSets sets;
  sets.members = give_each_set_a_row(study, genes, options, prepared);
  sets.full_weight = full_weight_for(prepared.problem);
  const std::vector<double> weights =
      integer_weights(result.ranked_scores, contrast.weight, sets.full_weight);
  warn_if_coarse(weights, contrast, notices);
  sets.weights.assign(weights.begin(), weights.end());
  scores = scores_of(observation.hits, weights, result.rows, prepared.problem.alternative);
  discount_ties(observation, contrast.weight);
  return sets;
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
