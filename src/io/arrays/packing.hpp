// The compressors of chunks, in HDF5 and in Zarr.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace permsea::io {

/// `deflate` has zlib's header or gzip's.
enum class Packing : std::uint8_t { deflate, zstd, blosc, lzf };

/// No chunk is unpacked to more than this.
inline constexpr std::size_t most_chunk_bytes = std::size_t{1} << 31;

/// Nothing if `packed` is damaged. `likely_size` need not be right.
[[nodiscard]] std::optional<std::string> unpacked(Packing packing, std::string_view packed,
                                                  std::size_t likely_size);

}  // namespace permsea::io
