#include "io/hdf5/h5_part.hpp"

#include <algorithm>
#include <utility>

#include "core/require.hpp"
#include "io/hdf5/h5_integrity.hpp"

namespace permsea::io {

using Holds = H5Stretch::Holds;

H5Stretch& H5Part::stretch(H5Stretch fresh) {
  const auto known = std::ranges::find(stretches_, fresh.path, &H5Stretch::path);
  return known != stretches_.end() ? *known : stretches_.emplace_back(std::move(fresh));
}

void H5Part::append_text(const std::string& path, std::span<const std::string_view> values,
                         std::size_t width) {
  if (width != 0) {
    std::string& padded = stretch({path, Holds::fixed_text, {}, width}).head;
    std::size_t at = padded.size();
    padded.resize(at + values.size() * width);
    for (const auto value : values) value.copy(&padded[std::exchange(at, at + width)], width);
    return;
  }
  std::string& terminated = stretch({path, Holds::any_text}).head;
  std::vector<std::uint32_t> checksums;
  checksums.reserve(values.size());
  for (const auto value : values) {
    terminated.append(storable(value)).push_back('\0');
    checksums.push_back(crc32_of(storable(value)));
  }
  append(row_checksums_path(path), checksums);
}

void H5Part::compress(const std::string& group, std::uint64_t first_row,
                      std::size_t most_chunk_rows) {
  for (H5Stretch& stretch : stretches_) {
    if (!stretch.path.starts_with(group) && !stretch.path.starts_with(row_checksums_path(group)))
      continue;
    PERMSEA_REQUIRE(stretch.chunk_rows == 0);
    stretch.chunk_rows = most_chunk_rows;
    if (stretch.holds == Holds::any_text) continue;
    const std::size_t row_bytes = stretch.item_bytes * std::max<std::size_t>(stretch.columns, 1);
    const std::size_t rows =
        std::clamp<std::size_t>(written_chunk_bytes / row_bytes, 1, most_chunk_rows);
    stretch.chunk_rows = rows;
    const std::size_t leading_bytes = (rows - first_row % rows) % rows * row_bytes;
    const std::size_t size = rows * row_bytes;
    if (stretch.head.size() < leading_bytes + size) continue;

    std::string_view rest = std::string_view(stretch.head).substr(leading_bytes);
    for (; rest.size() >= size; rest.remove_prefix(size)) {
      const auto chunk =
          filtered_chunk(std::as_bytes(std::span(rest.substr(0, size))),
                         stretch.holds == Holds::numbers ? stretch.item_bytes : 0, 1);
      stretch.chunks.emplace_back(reinterpret_cast<const char*>(chunk.data()), chunk.size());
    }
    stretch.tail = rest;
    stretch.head.resize(leading_bytes);
  }
}

}  // namespace permsea::io
