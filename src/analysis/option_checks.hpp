// What no single option shows to be wrong or pointless.
#pragma once

#include <cstdint>

#include "core/notices.hpp"
#include "core/options.hpp"
#include "core/tables.hpp"

namespace permsea::nulls {
class Null;
}

namespace permsea::analysis {

inline constexpr std::uint64_t most_permutations = 1'000'000'000'000'000'000;
inline constexpr std::uint32_t most_threads = 4096;
inline constexpr double most_weight = 1e6;
inline constexpr double least_precision = 0.01;
inline constexpr double most_precision = 10;

/// Throws InputError if an option is out of range, or contradicts another.
void require_valid(const Options& options);

/// Warns of each option that was changed from its default, yet cannot affect this analysis.
void warn_of_idle_options(const Options& options, Mode mode, const nulls::Null& null,
                          const Tables& tables, Notices& notices);

}  // namespace permsea::analysis
