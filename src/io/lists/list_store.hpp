// Lists that stay in a file, and are read a band at a time.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/tables.hpp"

namespace permsea::io {

/// A table with no more lists than this is simply held in memory.
inline constexpr std::size_t most_lists_held = 32;

/// Gives [list][row] for `count` lists from `first`. It may be called from several threads at once.
using ReadLists = std::function<std::vector<double>(std::size_t first, std::size_t count)>;

/// A store of `lists` by `rows` that calls `read` for bands of a multiple of `stride` lists, and
/// keeps the latest few. With a stride of 1 it keeps none.
[[nodiscard]] std::shared_ptr<const ListStore> list_store(std::size_t lists, std::size_t rows,
                                                          std::size_t stride, ReadLists read);

}  // namespace permsea::io
