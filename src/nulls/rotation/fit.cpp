#include "nulls/rotation/fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "nulls/common/error_rates.hpp"
#include "nulls/rotation/distributions.hpp"
#include "study/model/genes.hpp"

namespace permsea::nulls {
namespace {

using study::LinearModel;
using study::Vector;

/// Genes that are fitted side by side, so that SIMD needs no change in the order of a sum.
constexpr std::size_t lanes = 8;

/// A sum of squares below this share of the values' own is rounding error.
constexpr double rounding_share = 1e-26;

/// More would cost time in proportion, and say little more of the genes' correlation.
constexpr std::size_t most_rotated_residuals = 128;

std::array<double, 2> squares_of(std::span<const double> all, const LinearModel& model) {
  const auto residuals = all.subspan(model.qr().rank());
  return {study::dot(all.first(model.qr().rank()), all), study::dot(residuals, residuals)};
}

/// The effects and residuals of the genes that lack no value, as [gene of the study][unit]. They
/// serve every contrast of the model.
const LinearModel::Fitted& complete_fits(const Study& study, const Contrast& contrast,
                                         unsigned threads) {
  const LinearModel& model = *contrast.design->model;
  const std::size_t units = model.units();
  Vector& all = model.fitted.values;
  std::call_once(model.fitted.once, [&] {
    all.resize(study.genes.size() * units);
    model.fitted.squares.resize(2 * study.genes.size());
    model.fitted.means.resize(study.genes.size());
    parallel_for(ceil_div(study.genes.size(), lanes), threads, [&](std::size_t index, unsigned) {
      const std::size_t first = index * lanes;
      const std::size_t count = std::min(lanes, study.genes.size() - first);
      Vector block(units * lanes);
      for (std::size_t lane = 0; lane < count; ++lane) {
        Vector values = study::values_of_gene(study, first + lane, contrast.samples);
        model.fitted.means[first + lane] = study::mean(values);
        if (!std::ranges::all_of(values, study::is_present)) {
          values.assign(units, NAN);
        } else {
          model.whiten(values);
        }
        for (std::size_t i = 0; i < units; ++i) block[i * lanes + lane] = values[i];
      }
      model.qr().to_effects<lanes>(block);
      for (std::size_t i = 0; i < count * units; ++i)
        all[first * units + i] = block[i % units * lanes + i / units];
      for (std::size_t gene = first; gene < first + count; ++gene)
        std::ranges::copy(squares_of(std::span(all).subspan(gene * units, units), model),
                          &model.fitted.squares[2 * gene]);
    });
  });
  return model.fitted;
}

class GeneFitter {
 public:
  GeneFitter(const Study& study, const Contrast& contrast, unsigned threads)
      : study_(study),
        contrast_(contrast),
        model_(*contrast.design->model),
        tested_(model_.tested(contrast)),
        mixtures_(model_.like_residuals(tested_, most_rotated_residuals)),
        complete_(complete_fits(study, contrast, threads)) {
    for (std::size_t i = 0; i < effects(); ++i)
      weights_.emplace_back(tested_.directions[i], tested_.estimators[i]);
  }

  [[nodiscard]] std::size_t effects() const { return tested_.directions.size(); }
  [[nodiscard]] std::size_t rotated_residuals() const {
    return mixtures_.empty() ? std::min(model_.residual_df(), most_rotated_residuals)
                             : mixtures_.size();
  }

  /// Returns whether the gene is on or off, so that its variance is partly made up.
  bool fit(std::size_t index, ModelFit& into) const {
    const u32 gene = contrast_.genes[index];
    const auto complete =
        std::span(complete_.values).subspan(gene * model_.units(), model_.units());
    if (!std::isnan(complete[0])) {
      into.means[index] = complete_.means[gene];
      record(index, complete, {complete_.squares[2 * gene], complete_.squares[2 * gene + 1]},
             {into.residual_df}, into);
      return false;
    }
    study::WhitenedGene own(study_, contrast_, gene, tested_);
    model_.qr().to_effects(own.values);
    into.means[index] = own.mean;
    record(index, own.values, squares_of(own.values, model_), own.support, into);
    return own.is_on_or_off;
  }

 private:
  void record(std::size_t index, std::span<const double> all, std::array<double, 2> squares,
              const LinearModel::Support& support, ModelFit& into) const {
    const auto residuals = all.subspan(model_.qr().rank());
    const double residual = squares[1];
    const double rounding = rounding_share * (residual + squares[0]);
    const auto coordinates = std::span(into.coordinates).subspan(index * into.width, into.width);
    for (std::size_t i = 0; i < effects(); ++i) {
      const double effect = weights_[i].first.dot(all);
      coordinates[i] = effect * effect < rounding ? 0 : effect + 0.0;
      const double change = coordinates[i] == 0 ? 0 : weights_[i].second.dot(all);
      if (fabs(change) > fabs(into.log_fold_changes[index])) into.log_fold_changes[index] = change;
    }
    PERMSEA_REQUIRE(support.residual_df > 0 &&
                    LinearModel::standardise(support, tested_, coordinates.first(effects())));

    // A gene with gaps has fewer residuals, spread over the same number of coordinates.
    const double stretch = sqrt(double(into.residual_df) / support.residual_df);
    for (std::size_t i = 0, count = rotated_residuals(); i < count; ++i)
      coordinates[effects() + i] =
          stretch * (mixtures_.empty() ? residuals[i * residuals.size() / count]
                                       : study::dot(mixtures_[i], residuals));
    into.variances[index] = residual < rounding ? 0 : residual / support.residual_df;
    into.dfs[index] = support.residual_df;
  }

  const Study& study_;
  const Contrast& contrast_;
  const LinearModel& model_;
  study::Tested tested_;
  std::vector<Vector> mixtures_;
  const LinearModel::Fitted& complete_;
  std::vector<std::pair<study::SparseVector, study::SparseVector>>
      weights_;  ///< Those of `tested_`.
};

/// The genes that are on or off take no part in it, and get the variance of the nearest other.
VariancePrior prior_of(const ModelFit& fit, const std::vector<std::uint8_t>& is_on_or_off) {
  Vector variances;
  Vector dfs;
  Vector means;
  for (std::size_t gene = 0; gene < fit.t.size(); ++gene) {
    if (is_on_or_off[gene] != 0) continue;
    variances.push_back(fit.variances[gene]);
    dfs.push_back(fit.dfs[gene]);
    means.push_back(fit.means[gene]);
  }
  VariancePrior prior = fit_prior(variances, dfs, means);
  if (means.size() == fit.t.size()) return prior;
  const Vector known = std::exchange(prior.variances, {});
  std::map<double, double> by_mean;
  for (std::size_t i = 0; i < means.size(); ++i) by_mean[means[i]] = known[i];
  for (std::size_t gene = 0, next = 0; gene < fit.t.size(); ++gene) {
    prior.variances.push_back(
        is_on_or_off[gene] == 0
            ? known[next++]
            : by_mean.lower_bound(smaller(fit.means[gene], by_mean.rbegin()->first))->second);
  }
  return prior;
}

void moderate(ModelFit& fit) {
  for (std::size_t gene = 0; gene < fit.t.size(); ++gene) {
    const double own_share = fit.dfs[gene] / (fit.dfs[gene] + fit.prior.df);
    const double variance =
        own_share * fit.variances[gene] + (1 - own_share) * fit.prior.variances[gene];
    fit.moderated_sds[gene] = sqrt(variance);
    const auto effects = std::span(fit.coordinates).subspan(gene * fit.width, fit.effects);
    fit.t[gene] =
        (fit.effects == 1 ? effects[0] : sqrt(study::dot(effects, effects) / fit.effects)) /
        fit.moderated_sds[gene];
  }
}

}  // namespace

double ModelFit::total_df(double df) const { return smaller(prior.df + df, pooled_df); }

ModelFit fit_model(const Study& study, const Contrast& contrast, unsigned threads) {
  const std::size_t genes = contrast.genes.size();
  const GeneFitter fitter(study, contrast, threads);
  ModelFit fit;
  fit.effects = fitter.effects();
  fit.residual_df = contrast.design->model->residual_df();
  fit.width = fit.effects + fitter.rotated_residuals();
  fit.coordinates.resize(genes * fit.width);
  for (auto* by_gene :
       {&fit.log_fold_changes, &fit.means, &fit.variances, &fit.dfs, &fit.moderated_sds, &fit.t})
    by_gene->resize(genes);
  std::vector<std::uint8_t> is_on_or_off(genes);
  constexpr std::size_t together = 256;
  parallel_for(ceil_div(genes, together), threads, [&](std::size_t block, unsigned) {
    for (std::size_t gene = block * together; gene < std::min(genes, (block + 1) * together);
         ++gene)
      is_on_or_off[gene] = fitter.fit(gene, fit) ? 1 : 0;
  });
  fit.pooled_df = std::accumulate(fit.dfs.begin(), fit.dfs.end(), 0.0);
  fit.prior = prior_of(fit, is_on_or_off);
  moderate(fit);
  return fit;
}

ModelFit take_rotated_part(ModelFit& fit) {
  Vector coordinates = std::exchange(fit.coordinates, {});
  ModelFit part = fit;
  part.coordinates = std::move(coordinates);
  part.residual_df = fit.width - fit.effects;
  if (part.residual_df == fit.residual_df) return part;
  for (std::size_t gene = 0; gene < part.t.size(); ++gene) {
    const auto residuals =
        std::span(part.coordinates).subspan(gene * fit.width + fit.effects, part.residual_df);
    part.variances[gene] =
        fit.variances[gene] == 0 ? 0 : study::dot(residuals, residuals) / part.residual_df;
    part.dfs[gene] = smaller(fit.dfs[gene], part.residual_df);
  }
  moderate(part);
  return part;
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
    fits.t.push_back(contrast.joined.empty() ? fit.t[gene] : NAN);
    fits.pvals.push_back(StudentT(fit.total_df(fit.dfs[gene]), fit.effects)
                             .two_tails(fit.t[gene] * sqrt(fit.effects)));
    fits.means.push_back(fit.means[gene]);
    fits.sds.push_back(sqrt(fit.variances[gene]));
    fits.prior_sds.push_back(sqrt(fit.prior.variances[gene]));
  }
  fits.padjs = benjamini_hochberg(fits.pvals);
  return fits;
}

}  // namespace permsea::nulls
