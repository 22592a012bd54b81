// Sums up the sets that a contrast leaves out.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "core/study.hpp"

namespace permsea::study {

/// The genes in the ranked list of `contrast`.
[[nodiscard]] std::size_t list_size(const Contrast& contrast);

/// The names of those of `left_out` that have `reason`.
[[nodiscard]] std::vector<std::string> sets_left_out(const Study& study,
                                                     const std::vector<LeftOutSet>& left_out,
                                                     LeftOut reason);

/// What a set left out for `reason` has: "fewer than 15 genes in the list".
[[nodiscard]] std::string reason_text(LeftOut reason, const Options& options);

inline constexpr std::array reasons = {LeftOut::too_small, LeftOut::too_large, LeftOut::whole_list};

}  // namespace permsea::study
