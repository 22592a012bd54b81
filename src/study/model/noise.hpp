// How a model allows for samples of one subject, and for groups that vary more than others.
// docs/internals/method.md defines both.
#pragma once

#include <map>

#include "core/notices.hpp"
#include "study/model/covariate.hpp"
#include "study/model/linear_model.hpp"

namespace permsea::study {

/// For the contrasts of one design. Each estimate is made once, when a contrast first needs it.
class NoiseModels {
 public:
  /// `shared` has the samples, the design with independent noise and, for counts, the genes.
  /// `subject` is restricted to those samples. The values in `study` must be logarithms by now.
  NoiseModels(const Study& study, const Contrast& shared, std::optional<Covariate> subject);

  /// Sets the design of `contrast`, and says what it is. `groups` has each sample's cell of the
  /// factors that are compared. Throws InputError if the subjects leave it no degrees of freedom.
  void choose(Contrast& contrast, const Numbers& groups, Notices& notices);

  /// Doubts a contrast that would count the samples of one level of `unused` as independent.
  void check_independence(const Contrast& contrast, const Covariate& unused, Notices& notices);

 private:
  using Shared = std::shared_ptr<const Design>;

  /// The mean over genes of each unit's share of the squared residuals, and then of the share that
  /// lies between `subjects`, if any are given.
  [[nodiscard]] Vector residual_shares(const LinearModel& model, const Numbers& subjects) const;
  [[nodiscard]] Shared with_correlation(const Covariate& subject) const;
  [[nodiscard]] Shared with_group_weights(const Shared& design, const Numbers& groups) const;
  void allow_for_subjects(Contrast& contrast, const Covariate& subject);
  void allow_for_groups(Contrast& contrast, Numbers groups);

  Shared plain_;
  std::optional<Covariate> subject_;
  std::vector<Vector> genes_;                 ///< The values of a spread of them.
  std::map<std::string, Shared> correlated_;  ///< By the subjects' column.
  std::map<std::string, double> expected_between_;
  Shared fixed_;
  Shared averaged_;
  std::map<std::pair<Shared, Numbers>, Shared> weighted_;
};

}  // namespace permsea::study
