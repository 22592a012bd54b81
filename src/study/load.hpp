// Files to a Study.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/notices.hpp"
#include "core/options.hpp"
#include "core/study.hpp"

namespace permsea::study {

/// Reads, deduplicates and matches every input. All that is dropped, merged or inferred goes to
/// `notices`. Throws InputError if a file is unusable or nothing can be tested.
[[nodiscard]] Study load(const Options& options, unsigned threads, Notices& notices);

/// The sets of one contrast, parted by their size in its list. Both parts are in set order.
struct Selection {
  std::vector<std::uint32_t> tested;
  std::vector<LeftOutSet> left_out;
};

[[nodiscard]] Selection select_sets(const Study& study, const Contrast& contrast,
                                    const Options& options);

/// What --check prints: what would be tested, and what was dropped.
[[nodiscard]] std::string describe(const Study& study, const Options& options);

}  // namespace permsea::study
