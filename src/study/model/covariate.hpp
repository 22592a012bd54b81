// A column of the sample sheet as a factor or a number.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/notices.hpp"
#include "core/tables.hpp"
#include "study/model/formula.hpp"

namespace permsea::study {

struct Covariate {
  std::string column;
  std::string label;
  std::vector<std::string> levels;  ///< Empty for a number. The first is the reference.
  std::vector<double> values;       ///< By sample: the number, or the level's index; or NaN.

  [[nodiscard]] bool is_factor() const { return !levels.empty(); }

  /// For those samples, none of which may lack a value, and without the levels that they lack.
  [[nodiscard]] Covariate restricted_to(std::span<const std::uint32_t> samples) const;
};

/// A column of numbers is a number unless `variable` or the sheet says otherwise. Levels are in the
/// sheet's order if it states one, and otherwise in that of R in an English locale.
/// Throws InputError if the column is empty, or is numbers but for a few cells.
[[nodiscard]] Covariate read_covariate(const Variable& variable, const SheetColumn& column,
                                       const std::vector<std::string>& samples,
                                       const std::string& origin);

/// Doubts numbers that look like labels, and levels that look like slips.
void check_covariate(const Covariate& covariate, const std::string& origin, Notices& notices);

}  // namespace permsea::study
