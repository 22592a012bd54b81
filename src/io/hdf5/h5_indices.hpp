// Datasets whose values point into others, checked as they are read.
#pragma once

#include <algorithm>

#include "io/hdf5/h5_reader.hpp"

namespace permsea::io {

/// The `count` + 1 offsets at `path`, which cut the dataset `into` into pieces.
[[nodiscard]] inline std::vector<std::uint64_t> read_offsets(const H5Reader& h5,
                                                             const std::string& path,
                                                             std::size_t count,
                                                             const std::string& into) {
  auto offsets = h5.numbers<std::uint64_t>(path, RowRange{0, count + 1});
  h5.require(std::ranges::is_sorted(offsets) && offsets.back() == h5.rows(into), path);
  return offsets;
}

[[nodiscard]] inline std::vector<std::uint32_t> read_indices(const H5Reader& h5,
                                                             const std::string& path,
                                                             std::size_t limit,
                                                             std::optional<RowRange> range = {}) {
  auto indices = h5.numbers<std::uint32_t>(path, range);
  h5.require(std::ranges::all_of(indices, [&](auto index) { return index < limit; }), path);
  return indices;
}

}  // namespace permsea::io
