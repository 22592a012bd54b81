// A design made ready to fit genes by generalised least squares. Its units are the samples, or the
// subjects if their means are fitted. Values are whitened: turned so that their noise is equal and
// independent.
#pragma once

#include <mutex>
#include <optional>

#include "core/study.hpp"
#include "study/model/least_squares.hpp"
#include "study/vectors.hpp"

namespace permsea::study {

/// What a contrast tests, as weights on a model's effects. Empty if it cannot be estimated.
struct Tested {
  std::vector<Vector> estimators;  ///< One for each comparison.
  std::vector<Vector> directions;  ///< An orthonormal basis of them.
};

class LinearModel {
 public:
  explicit LinearModel(const Design& design);

  [[nodiscard]] const Qr& qr() const { return qr_; }
  [[nodiscard]] std::size_t units() const { return scales_.size(); }
  [[nodiscard]] std::size_t residual_df() const { return units() - qr_.rank(); }
  [[nodiscard]] std::size_t unit_of(std::size_t sample) const {
    return averages_ ? subjects_[sample] : sample;
  }
  [[nodiscard]] double leverage(std::size_t unit) const { return leverages_[unit]; }

  /// Of an F-test, the part that can be estimated.
  [[nodiscard]] Tested tested(const Contrast& contrast) const;

  /// A column that follows from earlier ones, as weights on all columns whose sum is 0.
  struct Dependence {
    std::size_t column;
    Vector weights;
  };
  /// The first that keeps `combination` from being estimated. Null if there is none.
  [[nodiscard]] const Dependence* obstacle_to(const Vector& combination) const;

  /// What the samples that have a value say of one gene.
  struct Support {
    std::uint32_t residual_df = 0;
    std::optional<Cholesky> gram =
        {};  ///< Of the basis over those samples, unless it has them all.
  };
  /// Turns a value for each sample into a whitened one for each unit. Those that are NaN are left
  /// out of a fit, and replaced so that a fit to all has the same effects and residuals.
  Support whiten(Vector& values) const;
  /// Rescales the gene's `effects` along the directions, so that without signal each has the gene's
  /// variance. Returns false if its samples cannot estimate them.
  static bool standardise(const Support& support, const Tested& tested, std::span<double> effects);

  /// With correlated samples, the share of the tested effects' variance that is between subjects.
  [[nodiscard]] double share_between(const Tested& tested) const;
  /// Orthonormal weights on the residuals, whose sums vary with a gene's noise as its tested
  /// effects do. Empty if the residuals do so as they are.
  [[nodiscard]] std::vector<Vector> like_residuals(const Tested& tested, std::size_t most) const;

  /// [gene][unit]: the effects and residuals of genes, for whoever fits them first to keep here.
  struct Fitted {
    std::once_flag once;
    Vector values;
    Vector means;
    Vector squares;  ///< [gene][of the effects, of the residuals]
  };
  mutable Fitted fitted;

 private:
  [[nodiscard]] Vector by_unit(const Vector& values) const;
  void decorrelate(Vector& values) const;
  [[nodiscard]] Vector subject_sums(const Vector& values) const;
  [[nodiscard]] bool is_against(const Dependence& dependence, const Vector& combination) const;
  [[nodiscard]] bool is_correlated() const { return !shrinks_.empty(); }

  Numbers subjects_;
  bool averages_;
  Vector sizes_;    ///< Of the subjects.
  Vector scales_;   ///< By unit.
  Vector shrinks_;  ///< By subject: the share of its mean that whitening takes off.
  Qr qr_;
  std::vector<SparseVector> basis_;  ///< By unit: its row of an orthonormal basis of the design.
  Vector leverages_;
  std::vector<std::size_t> kept_;  ///< The columns in `qr_`.
  Vector lengths_;                 ///< Of all columns; never 0.
  std::vector<Dependence> dependences_;
};

/// With its model.
[[nodiscard]] std::shared_ptr<const Design> made_ready(Design design);

}  // namespace permsea::study
