#include "nulls/common/prepare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "nulls/common/observed_score.hpp"
#include "nulls/labels/experiment.hpp"
#include "study/selection.hpp"

namespace permsea::nulls {
namespace {

// FDR is read from the histograms of the gene-set null; those of the label null are only shown.
constexpr u32 gene_set_bins = 2048;
constexpr u32 label_bins = 256;

/// A row's members, as places in some order of the contrast's genes.
using Hits = std::vector<u32>;

/// Ranks `genes` by descending `order`; tied genes keep theirs, which is that of their names.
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

/// Each row's members as ascending indices into `genes`.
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

/// Scores the observed sets as the null will be. Where rounding tips a near tie of the two
/// extremes the other way, the reported score decides.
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

/// The weights as integers, as large as kernels/shared/score.h allows; empty if that would leave
/// the lightest tenth of the genes with fewer than 17 bits.
std::vector<double> integer_weights(const std::vector<double>& weights, u32 max_size) {
  std::vector<double> sorted;
  std::copy_if(weights.begin(), weights.end(), std::back_inserter(sorted),
               [](double w) { return w > 0; });
  if (sorted.empty()) return weights;
  // Weights fall and then rise along the list.
  const auto lightest = std::min_element(sorted.begin(), sorted.end());
  std::reverse(sorted.begin(), lightest);
  std::inplace_merge(sorted.begin(), lightest, sorted.end());
  const double heaviest = std::accumulate(
      sorted.end() - std::min<std::size_t>(max_size, sorted.size()), sorted.end(), 0.0);
  const double genes = weights.size();
  const double scale = two_to(exponent_of((two_to(53) / genes - genes) / heaviest));
  if (sorted[sorted.size() / 10] * scale < two_to(17)) return {};
  std::vector<double> integers(weights.size());
  std::transform(weights.begin(), weights.end(), integers.begin(), [&](double weight) {
    return weight > 0 ? larger(std::floor(weight * scale + 0.5), 1) : 0;
  });
  return integers;
}

void set_up_gene_set_null(const std::vector<Hits>& hits, const Contrast& contrast,
                          const Options& options, Prepared& prepared, Notices& notices) {
  Problem& problem = prepared.problem;
  auto& [result, scores] = prepared.observed;
  for (const SetResult& row : result.rows) problem.sizes.push_back(row.size);
  std::sort(problem.sizes.begin(), problem.sizes.end());
  problem.sizes.erase(std::unique(problem.sizes.begin(), problem.sizes.end()), problem.sizes.end());
  for (SetResult& row : result.rows) {
    row.null_row = std::lower_bound(problem.sizes.begin(), problem.sizes.end(), row.size) -
                   problem.sizes.begin();
  }
  problem.bins = gene_set_bins;

  RankedList& list = problem.list;
  const std::vector<double> weights = weights_of(result.ranked_scores, contrast.weight);
  list.unweighted = contrast.weight == 0;
  list.weights = integer_weights(weights, options.max_size);
  list.exact = !list.weights.empty();
  if (list.exact) {
    scores = scores_of(hits, list.weights, result.rows, problem.alternative);
    for (std::size_t row = 0; row < scores.size(); ++row) {
      list.exact &= fabs(scores[row] / double{SCORE_ONE} - result.rows[row].es) < 1e-6;
    }
  }
  if (list.exact) return;
  list.weights = weights;
  for (double& weight : list.weights) weight *= two_to(300);  // clear of underflow
  scores = scores_of(hits, list.weights, result.rows, problem.alternative);
  if (std::count(weights.begin(), weights.end(), 0.0) >
      std::count(result.ranked_scores.begin(), result.ranked_scores.end(), 0.0)) {
    notices.warn(
        "vanishing-weights", {},
        fmt::format("{}: some weights are below 1e-300 of the largest, and count as zero in the "
                    "null. Lower `weight`.",
                    contrast.name));
  }
}

void set_up_label_null(const Study& study, const Contrast& contrast,
                       std::span<const double> metrics, const Options& options, Prepared& prepared,
                       Notices& notices) {
  Problem& problem = prepared.problem;
  Experiment& experiment = problem.experiment;
  auto& [result, scores] = prepared.observed;
  problem.bins = label_bins;
  for (const Hits& members : hits_in(contrast.genes, study, result.rows)) {
    result.rows[problem.sizes.size()].null_row = problem.sizes.size();
    problem.sizes.push_back(members.size());
    experiment.members.insert(experiment.members.end(), members.begin(), members.end());
  }
  const double largest_size = *std::max_element(problem.sizes.begin(), problem.sizes.end());
  const double largest_metric =
      larger(fabs(result.ranked_scores.front()), fabs(result.ranked_scores.back()));
  experiment.exponent = contrast.weight;
  experiment.full_weight =
      two_to(std::min(30, exponent_of(two_to(53) / problem.genes / largest_size)));
  experiment.key_scale = largest_metric > 1e-300 ? two_to(-exponent_of(largest_metric)) : 1;

  std::vector<u64> ranked(problem.genes);
  for (u32 g = 0; g < problem.genes; ++g)
    ranked[g] = u64{key_of_metric(metrics[g], experiment.key_scale)} << 32 | g;
  std::sort(ranked.begin(), ranked.end());
  const double largest = largest_magnitude(ranked.front() >> 32, ranked.back() >> 32);
  std::vector<u32> genes;
  std::vector<double> weights;
  for (const u64 entry : ranked) {
    genes.push_back(contrast.genes[u32(entry)]);
    weights.push_back(weight_of_key(entry >> 32, largest, contrast.weight, experiment.full_weight));
  }
  scores = scores_of(hits_in(genes, study, result.rows), weights, result.rows, problem.alternative);
  const auto coarse =
      std::count_if(weights.begin(), weights.end(), [](double w) { return w > 0 && w < 64; });
  if (contrast.weight > 0 && coarse > problem.genes / 2) {
    notices.warn(
        "coarse-weights", {},
        fmt::format("{}: a few genes outweigh most others a millionfold, so the null rounds the "
                    "light ones coarsely. Lower `weight`, or take logarithms of the expression.",
                    contrast.name));
  }

  const u64 labelings = count_labelings(experiment);
  if (labelings > options.permutations) return;
  experiment.exhaustive = result.exhaustive = true;
  result.permutations = labelings;
  notices.note(
      "enumerated", contrast.name,
      fmt::format(
          "there are only {}, so each is scored once and the p-values are exact. The smallest "
          "possible is {}.",
          counted(labelings, "distinct labeling"),
          options.alternative == Alternative::two_sided
              ? fmt::format(
                    "1 over the number with the set's sign: about {:.3g}, and never below 1/{}",
                    smaller(2.0 / double(labelings), 1), labelings)
              : fmt::format("1/{} = {:.3g}", labelings, 1.0 / double(labelings))));
}

void set_cuts(Prepared& prepared) {
  Problem& problem = prepared.problem;
  const auto& [result, scores] = prepared.observed;
  std::vector<std::vector<i32>> by_row(problem.rows());
  for (std::size_t i = 0; i < scores.size(); ++i)
    by_row[result.rows[i].null_row].push_back(scores[i]);
  problem.cut_offsets = {0};
  for (const std::vector<i32>& row_scores : by_row) {
    const std::vector<i32> cuts = cuts_at(row_scores);
    problem.cuts.insert(problem.cuts.end(), cuts.begin(), cuts.end());
    problem.cut_offsets.push_back(problem.cuts.size());
  }
}

/// Metrics that agree to 40 bits differ by rounding alone, and are ranked as tied.
std::vector<double> without_noise(std::vector<double> metrics) {
  for (double& metric : metrics)
    metric = double_of_bits((bits_of_double(metric) + 0x800) & ~u64{0xfff});
  return metrics;
}

}  // namespace

Prepared prepare(const Study& study, u32 contrast_index, const Options& options, unsigned threads,
                 Notices& notices) {
  const Contrast& contrast = study.contrasts[contrast_index];
  Prepared prepared;
  Problem& problem = prepared.problem;
  ContrastResult& result = prepared.observed.result;
  result.contrast = contrast_index;
  result.permutations = options.permutations;
  problem.id = contrast_index + 1;
  problem.seed = options.seed;
  problem.alternative = options.alternative;
  problem.null_model = study.mode == Mode::phenotype && options.null != "genes" ? NullModel::labels
                                                                                : NullModel::genes;

  std::vector<double> scores;
  if (study.mode == Mode::phenotype) {
    problem.experiment = lay_out_experiment(study, contrast, threads);
    scores = observed_metrics(problem.experiment, contrast, threads);
    rank_list(contrast.genes, scores, without_noise(scores), result);
  } else {
    std::vector<u32> genes;
    for (u32 gene = 0; gene < contrast.scores.size(); ++gene) {
      if (std::isnan(contrast.scores[gene])) continue;
      genes.push_back(gene);
      scores.push_back(contrast.scores[gene]);
    }
    rank_list(genes, scores, scores, result);
  }
  problem.genes = scores.size();

  study::Selection selection = study::select_sets(study, contrast, options);
  result.left_out = std::move(selection.left_out);
  for (const u32 set : selection.tested) result.rows.emplace_back().set = set;
  const std::vector<Hits> hits = hits_in(result.ranked_genes, study, result.rows);
  for (std::size_t row = 0; row < hits.size(); ++row) {
    observe_set(result, hits[row], contrast.weight, options.alternative, result.rows[row]);
  }

  if (problem.null_model == NullModel::labels) {
    set_up_label_null(study, contrast, scores, options, prepared, notices);
  } else {
    problem.experiment = {};
    set_up_gene_set_null(hits, contrast, options, prepared, notices);
  }
  set_cuts(prepared);
  problem.kept = result.kept = std::min(options.keep_null, result.permutations);
  result.bins = problem.bins;
  return prepared;
}

}  // namespace permsea::nulls
