// A column of the sample sheet as a factor or a number.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/notices.hpp"
#include "core/tables.hpp"
#include "study/model/curve.hpp"
#include "study/model/formula.hpp"
#include "study/vectors.hpp"

namespace permsea::study {

struct Covariate {
  std::string column;
  std::string label;
  Names levels;                ///< Empty for a number. The first is the reference.
  std::vector<double> values;  ///< By sample: the number, or the level's index; or NaN.
  std::string shape = {};      ///< As Variable::curve,
  std::size_t degree = 0;
  std::optional<Curve> curve = {};  ///< which restricted_to() fits to its samples.

  [[nodiscard]] bool is_factor() const { return !levels.empty(); }

  /// Ascending. No sample may lack a value.
  [[nodiscard]] Vector distinct_values() const;
  /// The reference level, a curve's lowest point, or 0.
  [[nodiscard]] double origin() const { return curve ? curve->points().front() : 0; }
  /// Makes `level` the first.
  void refer_to(std::size_t level);
  /// For those samples, none of which may lack a value, and without the levels that they lack.
  [[nodiscard]] Covariate restricted_to(std::span<const std::uint32_t> samples) const;
};

/// A column of numbers is a number unless `variable` or the sheet says otherwise. Levels are in the
/// sheet's order if it states one, and otherwise in that of R in an English locale.
/// Throws InputError if the column is empty, or is numbers but for a few cells.
[[nodiscard]] Covariate read_covariate(const Variable& variable, const SheetColumn& column,
                                       const Names& samples, const std::string& origin);

/// A level's name, or a number.
[[nodiscard]] std::string value_text(const Covariate& covariate, double value);

/// Whether a heading says that its column tells people or animals apart.
[[nodiscard]] bool names_subjects(const std::string& heading);

/// Doubts numbers that look like labels, and levels that look like slips.
void check_covariate(const Covariate& covariate, const std::string& origin, Notices& notices);

}  // namespace permsea::study
