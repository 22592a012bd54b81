// Finds identifiers of one table among those of another.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "core/names.hpp"
#include "core/notices.hpp"
#include "permsea/options.hpp"
#include "study/vectors.hpp"

namespace permsea::study {

inline constexpr std::uint32_t unmatched = std::numeric_limits<std::uint32_t>::max();

/// For each of `wanted`, its number in `offered`, or `unmatched`.
///
/// An exact match comes first. Failing that, and under Match::loose, letter case, R's respellings,
/// an accession's version and the ".0" of a whole number are ignored, provided that just one name
/// then fits. `origin` is the subject of notices.
[[nodiscard]] Numbers match_names(const Names& wanted, const NameIndex& offered, Match rule,
                                  const std::string& origin, Notices& notices);

/// Warns of names such as 7-Sep and 2021-03-01, which a spreadsheet made of SEPT7 and MARCH1.
void warn_of_dates(const Names& names, const std::string& origin, Notices& notices);

/// Up to five of `names`, spread over all of them, to show what kind they are.
[[nodiscard]] std::string spread_examples(const Names& names);

}  // namespace permsea::study
