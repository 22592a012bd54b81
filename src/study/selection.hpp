// Which sets a contrast tests, and which it leaves out.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "core/study.hpp"

namespace permsea::study {

/// The sets of one contrast, parted by their size in its list. Both parts are in set order.
struct Selection {
  std::vector<std::uint32_t> tested;
  std::vector<std::uint32_t> sizes;  ///< Of the tested sets.
  std::vector<LeftOutSet> left_out;
};

/// Reads a stored list if it must.
[[nodiscard]] Selection select_sets(const Study& study, const Contrast& contrast,
                                    const Options& options);

/// The genes in the ranked list of `contrast`.
[[nodiscard]] std::size_t list_size(const Contrast& contrast);

/// The names of those of `left_out` that have `reason`.
[[nodiscard]] std::vector<std::string> sets_left_out(const Study& study,
                                                     const std::vector<LeftOutSet>& left_out,
                                                     LeftOut reason);

/// What a set left out for `reason` has: "fewer than 15 genes in the list".
[[nodiscard]] std::string reason_text(LeftOut reason, const Options& options,
                                      const char* genes = "list");

/// "3 of 50 sets left out: 2 with ..., 1 with ...".
[[nodiscard]] std::string left_out_text(const Study& study, const Selection& selection,
                                        const Options& options, const char* genes = "list");

inline constexpr std::array reasons = {LeftOut::too_small, LeftOut::too_large, LeftOut::whole_list};

}  // namespace permsea::study
