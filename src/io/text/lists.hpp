// Which columns part a long table into several ranked lists.
#pragma once

#include <cstddef>
#include <vector>

#include "io/text/choice.hpp"
#include "io/text/layout.hpp"
#include "io/text/table.hpp"

namespace permsea::io {

/// The columns that --list-column names, or else all that could name lists.
[[nodiscard]] Indices list_candidates(const Origin& file, const Layout& layout);

/// The columns across whose values the genes repeat; none if the table is one list.
///
/// `table.texts` holds the columns `texts`, which include list_candidates(). `genes` and the result
/// are indices into both. Throws InputError if the evidence does not decide.
[[nodiscard]] Indices choose_lists(const Origin& file, const Layout& layout, const Indices& texts,
                                   const Table& table, std::size_t genes);

/// The name of the list that has `values` in those columns. Empty if there are none.
[[nodiscard]] std::string name_of_list(const Names& values);

}  // namespace permsea::io
