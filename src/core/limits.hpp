// The largest inputs that are read. Each is far above real use; docs/internals/reading.md lists
// them.
#pragma once

#include <cstddef>
#include <string>

namespace permsea {

struct Limit {
  std::size_t most;
  const char* what;

  /// Throws InputError, which begins with `where`, if `count` is past the limit.
  void check(std::size_t count, const std::string& where) const {
    if (count > most) refuse(where);
  }
  [[noreturn]] void refuse(const std::string& where) const;
};

namespace limits {

inline constexpr Limit genes = {2'000'000, "genes"};
inline constexpr Limit rows = {10'000'000, "rows"};
inline constexpr Limit columns = {200'000, "samples or columns"};
inline constexpr Limit values = {2'000'000'000, "values"};
inline constexpr Limit sets = {1'000'000, "gene sets"};
inline constexpr Limit members = {100'000'000, "set members"};
inline constexpr Limit cells = {2'000'000, "cells in a line"};
inline constexpr Limit line_bytes = {std::size_t{64} << 20, "bytes in a line"};
inline constexpr Limit file_bytes = {std::size_t{32} << 30, "bytes once unpacked"};
inline constexpr Limit worksheet_bytes = {std::size_t{1} << 30, "bytes in a workbook's sheet"};
inline constexpr Limit worksheet_cells = {30'000'000, "cells in a workbook's sheet"};

/// Real tables pack 3 to 50 times, and deflate cannot pass 1,032. Small files are let be.
inline constexpr std::size_t packing_ratio = 200;
inline constexpr std::size_t packing_ratio_from_bytes = std::size_t{16} << 20;

}  // namespace limits
}  // namespace permsea
