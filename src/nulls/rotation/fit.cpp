#include "nulls/rotation/fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "nulls/rotation/distributions.hpp"
#include "study/model/least_squares.hpp"

namespace permsea::nulls {
namespace {

using study::ContrastDesign;

/// Genes that are fitted side by side, so that SIMD needs no change in the order of a sum.
constexpr std::size_t lanes = 8;

/// A sum of squares below this share of the values' own is rounding error.
constexpr double rounding_share = 1e-26;

/// Fits the genes from `first`, as many as there are lanes.
void fit_genes(std::size_t first, const Study& study, const Contrast& contrast,
               const ContrastDesign& design, ModelFit& fit) {
  const std::size_t count = std::min(lanes, contrast.genes.size() - first);
  const std::size_t samples = contrast.samples.size();
  std::vector<double> block(samples * lanes);
  std::vector<double> values(samples);
  std::array<ContrastDesign::Support, lanes> supports;
  std::array<double, lanes> squares = {};
  for (std::size_t lane = 0; lane < count; ++lane) {
    const double* const row =
        &study.expression[contrast.genes[first + lane] * study.samples.size()];
    double sum = 0;
    double present = 0;
    for (std::size_t i = 0; i < samples; ++i) {
      values[i] = row[contrast.samples[i]];
      if (std::isnan(values[i])) continue;
      sum += values[i];
      squares[lane] += values[i] * values[i];
      present += 1;
    }
    fit.means[first + lane] = sum / present;
    supports[lane] = design.fill_gaps(values);
    for (std::size_t i = 0; i < samples; ++i) block[i * lanes + lane] = values[i];
  }
  design.qr().to_effects<lanes>(block);

  const std::size_t last = design.qr().rank() - 1;
  const double diagonal = design.qr().diagonal(last);
  for (std::size_t lane = 0; lane < count; ++lane) {
    const std::size_t gene = first + lane;
    const auto [df, precision] = supports[lane];
    PERMSEA_REQUIRE(df > 0 && precision > 0);
    double* const coordinates = &fit.coordinates[gene * (samples - last)];
    double effect = block[last * lanes + lane];
    if (effect * effect < rounding_share * squares[lane]) effect = 0;
    fit.log_fold_changes[gene] = effect / diagonal + 0.0;
    coordinates[0] = (diagonal < 0 ? -effect : effect) * precision + 0.0;
    // A gene with gaps has fewer residuals, spread over the same number of coordinates.
    const double stretch = sqrt(double(fit.residual_df) / df);
    double residual = 0;
    for (std::size_t i = 1; last + i < samples; ++i) {
      const double value = block[(last + i) * lanes + lane];
      residual += value * value;
      coordinates[i] = value * stretch;
    }
    fit.variances[gene] = residual < rounding_share * squares[lane] ? 0 : residual / df;
    fit.dfs[gene] = df;
  }
}

/// Benjamini and Hochberg's.
std::vector<double> adjusted(const std::vector<double>& pvals) {
  std::vector<u32> order(pvals.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](u32 i) { return pvals[i]; });
  std::vector<double> padjs(pvals.size());
  double least = 1;
  for (std::size_t rank = order.size(); rank > 0; --rank) {
    least = smaller(least, pvals[order[rank - 1]] * double(order.size()) / double(rank));
    padjs[order[rank - 1]] = least;
  }
  return padjs;
}

}  // namespace

double ModelFit::total_df(double df) const { return smaller(prior.df + df, pooled_df); }

ModelFit fit_model(const Study& study, const Contrast& contrast, unsigned threads) {
  const std::size_t genes = contrast.genes.size();
  const ContrastDesign design(contrast);
  ModelFit fit;
  fit.residual_df = contrast.samples.size() - design.qr().rank();
  fit.coordinates.resize(genes * (1 + fit.residual_df));
  for (auto* by_gene :
       {&fit.log_fold_changes, &fit.means, &fit.variances, &fit.dfs, &fit.moderated_sds, &fit.t})
    by_gene->resize(genes);
  parallel_for(ceil_div(genes, lanes), threads, [&](std::size_t block, unsigned) {
    fit_genes(block * lanes, study, contrast, design, fit);
  });

  fit.pooled_df = std::accumulate(fit.dfs.begin(), fit.dfs.end(), 0.0);
  fit.prior = fit_prior(fit.variances, fit.dfs, fit.means);
  for (std::size_t gene = 0; gene < genes; ++gene) {
    const double own_share = fit.dfs[gene] / (fit.dfs[gene] + fit.prior.df);
    const double variance =
        own_share * fit.variances[gene] + (1 - own_share) * fit.prior.variances[gene];
    fit.moderated_sds[gene] = sqrt(variance);
    fit.t[gene] = fit.coordinates[gene * (1 + fit.residual_df)] / fit.moderated_sds[gene];
  }
  return fit;
}

GeneFits gene_fits(const ModelFit& fit, const Contrast& contrast,
                   std::span<const u32> ranked_genes) {
  GeneFits fits;
  fits.prior_df = fit.prior.df;
  fits.residual_df = fit.residual_df;
  for (const u32 ranked : ranked_genes) {
    const std::size_t gene =
        std::ranges::lower_bound(contrast.genes, ranked) - contrast.genes.begin();
    fits.log_fold_changes.push_back(fit.log_fold_changes[gene]);
    fits.pvals.push_back(StudentT(fit.total_df(fit.dfs[gene])).two_tails(fit.t[gene]));
    fits.means.push_back(fit.means[gene]);
    fits.sds.push_back(sqrt(fit.variances[gene]));
    fits.prior_sds.push_back(sqrt(fit.prior.variances[gene]));
  }
  fits.padjs = adjusted(fits.pvals);
  return fits;
}

}  // namespace permsea::nulls
