#include "nulls/rotation/null.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/verdict.hpp"
#include "nulls/common/summary.hpp"
#include "nulls/rotation/excess.hpp"
#include "nulls/rotation/fit.hpp"
#include "nulls/rotation/stages.hpp"

namespace permsea::nulls {
namespace {

constexpr u64 few_counts = 2;  ///< A p-value from so few rotations may well be far smaller.

u64 rounded_up_to_one_digit(double number) {
  u64 unit = 1;
  while (number > 10.0 * double(unit)) unit *= 10;
  return ceil_div(static_cast<u64>(number) + 1, unit) * unit;
}

/// With these, a lone set that no rotation matches has a padj of at most half the usual level.
u64 ample_rotations(const ContrastResult& result) {
  const u64 fewest =
      std::ranges::min_element(result.rows, {}, &SetResult::n_same_sign)->n_same_sign;
  const double share = larger(counted_p(fewest, result.permutations), 0.05);
  return rounded_up_to_one_digit(2 * double(result.rows.size()) / significant_padj / share);
}

void say_if_rotations_limit(const ContrastResult& result, bool was_sequential,
                            const std::string& name, Notices& notices) {
  const u64 ample = ample_rotations(result);
  const u64 drawn = result.permutations + result.further;
  const std::size_t held_back = std::ranges::count_if(result.rows, [](const SetResult& row) {
    return row.n_extreme <= few_counts && row.padj > significant_padj;
  });
  const std::size_t unmatched = std::ranges::count(result.rows, 0U, &SetResult::n_extreme);
  // Half of `ample` is enough; the rest allows for chance in the shares of the two signs.
  if (!was_sequential && held_back > 0 && 2 * drawn < ample) {
    notices.warn(
        "few-rotations", name,
        fmt::format("the number of rotations limits padj: {} beat all or nearly all {}, "
                    "yet cannot reach {}; leave out `no_refine`, or give `permutations={}`",
                    counted(held_back, "set"), with_commas(drawn), significant_padj, ample));
  } else if (unmatched > 0) {
    notices.note("smallest-p", name,
                 fmt::format("{} beat every rotation, so their number limits p and padj, which are "
                             "upper bounds there; `permutations={}` would resolve smaller ones",
                             counted(unmatched, "set"), std::max(ample, 10 * drawn)));
  }
}

void say_how_moderated(const ModelFit& fit, const std::string& name, Notices& notices) {
  notices.note("moderation", name,
               std::isinf(fit.prior.df)
                   ? "the genes' variances differ only by chance, so their trend stands for all"
                   : fmt::format("each gene's variance has {} of freedom, and gains {:.4g} from "
                                 "genes of like expression",
                                 counted(fit.residual_df, "degree"), fit.prior.df));
  const std::size_t exact = std::ranges::count(fit.variances, 0.0);
  if (2 * exact < fit.variances.size()) return;
  notices.doubt(
      "no-residuals", name,
      fmt::format("the design fits {} exactly, so their noise is unknown and p-values mean little",
                  counted(exact, "gene")),
      "Check that the replicates are not copies.");
}

class RotationNull final : public Null {
 public:
  [[nodiscard]] std::string_view name() const override { return "rotation"; }
  [[nodiscard]] bool serves(Mode mode) const override { return mode == Mode::model; }

  [[nodiscard]] Prepared prepare(const Study& study, u32 contrast_index, const Options& options,
                                 unsigned threads, Notices& notices) const override {
    const Contrast& contrast = study.contrasts[contrast_index];
    ModelFit fit = fit_model(study, contrast, threads);
    say_how_moderated(fit, contrast.name, notices);
    ModelFit rotated = take_rotated_part(fit);
    RotatedGenes genes;
    genes.dimensions = rotated.width;
    genes.excess = split_off_excess(rotated);
    genes.coordinates = std::move(rotated.coordinates);
    genes.prior_variances = fit.prior.variances;
    genes.prior_df = fit.prior.df;
    std::vector<double> scores = fit.t;
    if (options.alternative == Alternative::mixed || !contrast.joined.empty()) {
      genes.joint_effects = fit.effects;
      genes.sds = rotated.moderated_sds;
      for (double& score : scores) score = fabs(score);
    }

    Prepared prepared = prepare_rotations(genes, study, contrast_index, options, scores, notices);
    ContrastResult& result = prepared.observed.result;
    result.fits = gene_fits(fit, contrast, result.ranked_genes);
    return prepared;
  }

  [[nodiscard]] std::vector<std::uint8_t> pack(const Problem& problem) const override {
    return pack_rotations(problem);
  }
  [[nodiscard]] Problem unpack(std::span<const std::uint8_t> bytes) const override {
    return unpack_rotations(bytes);
  }

  [[nodiscard]] Problem narrowed(const Problem& problem, std::span<const u32> rows) const override {
    return narrowed_rotations(problem, rows);
  }

  [[nodiscard]] ContrastResult summarise(const Study& study, Prepared contrast, Tally tally,
                                         std::span<const TailEstimate> /*estimates*/,
                                         Notices& notices) const override {
    const bool was_sequential = contrast.is_sequential;
    ContrastResult result = summarise_jointly(std::move(contrast), std::move(tally));
    say_if_rotations_limit(result, was_sequential, study.contrasts[result.contrast].name, notices);
    return result;
  }
};

}  // namespace

const Null& rotation_null() {
  static const RotationNull null;
  return null;
}

}  // namespace permsea::nulls
