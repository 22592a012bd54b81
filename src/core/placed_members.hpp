// Where the members of a set stand in a ranked list.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/study.hpp"

namespace permsea {

inline constexpr std::uint32_t not_listed = UINT32_MAX;

struct PlacedMembers {
  std::vector<std::uint32_t> positions;  ///< Ascending, and distinct.
  std::vector<std::uint32_t> genes;      ///< Beside them.
};

/// With `uses_signs`, one that counts against its set stands at the mirrored position, as far from
/// the top as it is from the bottom. Where two would then meet, the later moves on by one.
/// `position_of_gene` has `not_listed` for a gene that the list of `length` lacks.
[[nodiscard]] PlacedMembers place_members(const GeneSets& sets, std::size_t set, bool uses_signs,
                                          std::span<const std::uint32_t> position_of_gene,
                                          std::uint32_t length);

}  // namespace permsea
