// Signs that a list is not all the measured genes, ranked by a statistic.
#pragma once

#include <optional>
#include <string>

#include "core/study.hpp"
#include "permsea/options.hpp"

namespace permsea::study {

/// As Notices::doubt() takes it.
struct Doubt {
  const char* code;
  std::string cause;
  const char* remedy;
};

/// The scores of `list` are in byte order of their genes, with NaN for none.
[[nodiscard]] std::optional<Doubt> doubt_of_list(const Contrast& list, Alternative alternative);

}  // namespace permsea::study
