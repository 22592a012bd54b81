// Warnings that an analysis with any null can need.
#pragma once

#include <span>

#include "core/tables.hpp"
#include "nulls/null.hpp"

namespace permsea::analysis {

/// Of each option that was changed from its default, yet cannot affect this analysis.
void warn_of_idle_options(const Options& options, Mode mode, const nulls::Null& null,
                          const Tables& tables, Notices& notices);

/// Of tied scores, and of too few permutations or labelings to reach p = 0.05. Each kind is given
/// once for the block.
void warn_of_block(const Study& study, const Options& options,
                   std::span<const nulls::Prepared> block, Notices& notices);

/// Of so many results, if any, whose NES is undefined.
void warn_of_undefined_nes(std::size_t count, Notices& notices);

/// Doubts a screen in which too many control guides have a finding. `significant` counts each
/// contrast's sets.
void check_control_guides(const Study& study, std::span<const std::uint32_t> significant,
                          Notices& notices);

}  // namespace permsea::analysis
