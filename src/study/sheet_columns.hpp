// The columns of a sample sheet, as both kinds of comparison use them.
#pragma once

#include <string>
#include <vector>

#include "core/notices.hpp"
#include "core/tables.hpp"
#include "study/vectors.hpp"

namespace permsea::study {

/// Whether a cell gives its sample no class.
[[nodiscard]] bool is_unlabelled(const std::string& cell);

/// For a message that needs more than examples() gives.
[[nodiscard]] std::string list_up_to(std::size_t most, const Names& names);

/// The sheet's columns, for a message.
[[nodiscard]] std::string list_columns(const Sheet& sheet);

/// Throws InputError, which says that `option` named it, unless the sheet has a sound such column.
[[nodiscard]] const SheetColumn& find_column(const Sheet& sheet, const std::string& name,
                                             const char* option);

/// With NaN for a missing one. Throws InputError, which ends in `remedy`, for any other text.
[[nodiscard]] std::vector<double> numbers_of(const SheetColumn& column, const Names& samples,
                                             const std::string& origin, const std::string& remedy);

/// Doubts `levels` that seem to be one in two spellings, or a mark for a missing value.
void check_spelling(const Names& levels, const std::string& column, const std::string& origin,
                    Notices& notices);

}  // namespace permsea::study
