#include "nulls/gene_sets/null.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/gene_scores.hpp"
#include "nulls/common/experiment.hpp"
#include "nulls/common/observed_score.hpp"
#include "nulls/common/prepare.hpp"
#include "nulls/common/summary.hpp"
#include "nulls/common/ties.hpp"
#include "nulls/gene_sets/refine.hpp"
#include "nulls/gene_sets/robust.hpp"
#include "nulls/gene_sets/stages.hpp"
#include "nulls/gene_sets/tails/tails.hpp"

namespace permsea::nulls {
namespace {

/// FDR is read from these histograms, so they are fine.
constexpr u32 bins = 2048;

Observation observe_list(const Study& study, u32 contrast_index, const Options& options,
                         unsigned threads) {
  const Contrast& contrast = study.contrasts[contrast_index];
  if (study.mode == Mode::phenotype) {
    const std::vector<double> metrics =
        observed_metrics(lay_out_experiment(study, contrast, threads), contrast, threads);
    return observe(study, contrast_index, options, contrast.genes, metrics, without_noise(metrics));
  }
  std::vector<u32> genes;
  std::vector<double> scores;
  genes.reserve(contrast.scores.size());
  scores.reserve(contrast.scores.size());
  for (u32 gene = 0; gene < contrast.scores.size(); ++gene) {
    if (std::isnan(contrast.scores[gene])) continue;
    genes.push_back(gene);
    scores.push_back(contrast.scores[gene]);
  }
  return observe(study, contrast_index, options, genes, scores, scores);
}

Scale usual_scale(const Study& study, const Contrast& contrast) {
  if (study.mode == Mode::preranked) return scale_of(contrast.ranked_by);
  return contrast.metric == Metric::ttest ? Scale::t : Scale::unknown;
}

void give_each_size_a_row(Prepared& prepared) {
  Problem& problem = prepared.problem;
  ContrastResult& result = prepared.observed.result;
  std::vector<u32> row_of_size(std::ranges::max_element(result.rows, {}, &SetResult::size)->size +
                               1);
  for (const SetResult& row : result.rows) row_of_size[row.size] = 1;
  for (u32 size = 0; size < row_of_size.size(); ++size) {
    if (std::exchange(row_of_size[size], problem.rows()) != 0) problem.sizes.push_back(size);
  }
  for (SetResult& row : result.rows) row.null_row = row_of_size[row.size];
  problem.bins = bins;
}

/// The weights as integers, as large as kernels/shared/score.h allows; empty if that would leave
/// the lightest tenth of the genes with fewer than 17 bits.
std::vector<double> integer_weights(const std::vector<double>& weights, u32 max_size) {
  std::vector<double> sorted;
  sorted.reserve(weights.size());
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
    // Below 2^53, so the conversion is an exact floor, and quicker than the function.
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is positive, and lround is slow.
    return weight > 0 ? larger(double(std::int64_t(weight * scale + 0.5)), 1) : 0;
  });
  return integers;
}

/// Chooses the weights of the null, and scores the observed sets with them.
engine::RankedList weigh_list(const Hits& hits, const Contrast& contrast, const Options& options,
                              Observed& observed, Notices& notices) {
  auto& [result, scores] = observed;
  engine::RankedList list;
  const std::vector<double> weights = weights_of(result.ranked_scores, contrast.weight);
  list.unweighted = contrast.weight == 0;
  list.weights = integer_weights(weights, options.max_size);
  list.exact = !list.weights.empty();
  if (list.exact) {
    scores = scores_of(hits, list.weights, result.rows, options.alternative);
    for (std::size_t row = 0; row < scores.size(); ++row) {
      list.exact &= fabs(scores[row] / double{SCORE_ONE} - result.rows[row].es) < 1e-6;
    }
  }
  if (list.exact) return list;
  list.weights = weights;
  for (double& weight : list.weights) weight *= two_to(300);  // clear of underflow
  scores = scores_of(hits, list.weights, result.rows, options.alternative);
  if (std::count(weights.begin(), weights.end(), 0.0) >
      std::count(result.ranked_scores.begin(), result.ranked_scores.end(), 0.0)) {
    notices.warn(
        "vanishing-weights", {},
        fmt::format("{}: some weights are below 1e-300 of the largest, and count as zero in the "
                    "null. Lower `weight`.",
                    contrast.name));
  }
  return list;
}

class GeneSetNull final : public Null {
 public:
  [[nodiscard]] std::string_view name() const override { return "genes"; }
  [[nodiscard]] bool serves(Mode mode) const override {
    return mode == Mode::preranked || mode == Mode::phenotype;
  }
  [[nodiscard]] bool estimates_tails() const override { return true; }

  void state_assumptions(const Study& study, const Options& options,
                         Notices& notices) const override {
    notices.note(
        "independent-genes", {},
        "pval and padj assume that genes are independent, and are far too small for genes that "
        "vary together; pval_robust and padj_robust allow for that roughly. If you have the "
        "samples, use permsea model");
    const auto is_known = [&](const Contrast& list) {
      return usual_scale(study, list) == Scale::t;
    };
    if (study.mode != Mode::preranked || options.scale ||
        std::ranges::all_of(study.contrasts, is_known))
      return;
    notices.note(
        "unknown-scale", {},
        "no heading says that the scores are t or z statistics, so the robust p-values take the "
        "whole list for noise, and few sets can pass. If they are, give `scale=t`");
  }

  [[nodiscard]] Prepared prepare(const Study& study, u32 contrast_index, const Options& options,
                                 unsigned threads, Notices& notices) const override {
    const Contrast& contrast = study.contrasts[contrast_index];
    Observation observation = observe_list(study, contrast_index, options, threads);
    Prepared& prepared = observation.prepared;
    give_each_size_a_row(prepared);
    set_list(prepared.problem,
             weigh_list(observation.hits, contrast, options, prepared.observed, notices));
    discount_ties(observation, contrast.weight);
    prepared.observed.result.scale = options.scale.value_or(usual_scale(study, contrast));
    set_cuts(options, prepared);
    return std::move(prepared);
  }

  [[nodiscard]] std::vector<std::uint8_t> pack(const Problem& problem) const override {
    return pack_gene_sets(problem);
  }
  [[nodiscard]] Problem unpack(std::span<const std::uint8_t> bytes) const override {
    return unpack_gene_sets(bytes);
  }

  [[nodiscard]] std::vector<TailQuery> tails_to_refine(const Prepared& contrast, const Tally& tally,
                                                       double precision) const override {
    return nulls::tails_to_refine(contrast, tally, precision);
  }

  [[nodiscard]] std::vector<TailEstimate> estimate_tails(engine::Engine& engine,
                                                         std::span<const TailTask> tasks,
                                                         double precision,
                                                         unsigned threads) const override {
    return nulls::estimate_tails(engine, tasks, precision, threads);
  }

  [[nodiscard]] ContrastResult summarise(const Study& study, Prepared contrast, Tally tally,
                                         std::span<const TailEstimate> estimates,
                                         Notices& notices) const override {
    const std::vector<NullRow> nulls = null_rows(contrast.problem, tally);
    count_p_values(contrast.problem, nulls, contrast.observed);
    apply_estimates(study, tally, estimates, contrast, notices);
    allow_for_correlation(study.sets, contrast);

    return finish_pooled(contrast, std::move(tally), nulls);
  }
};

}  // namespace

const Null& gene_set_null() {
  static const GeneSetNull null;
  return null;
}

}  // namespace permsea::nulls
