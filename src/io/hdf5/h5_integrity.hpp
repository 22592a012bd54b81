// How damage to a file of ours is found out.
//
// HDF5 checksums a file's structure, and each chunk of a dataset ends in a Fletcher32 checksum.
// Neither covers text of any length, which lives in heaps. So text that is written whole, and every
// text attribute, is stored a second time as plain bytes, and only that copy is read. A column that
// is appended to is too large to store twice, and has a CRC-32 for each row instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace permsea::io {

/// Holds each text of the dataset at `path`, followed by a zero byte.
[[nodiscard]] inline std::string copy_path(const std::string& path) {
  return "/integrity/copy" + path;
}

/// Likewise a name and then a value, for each value of each text attribute of the root.
inline constexpr const char* attribute_copy_path = "/integrity/attributes";

[[nodiscard]] inline std::string row_checksums_path(const std::string& path) {
  return "/integrity/crc32" + path;
}

/// As far as its first zero byte, which is where HDF5 ends a text.
[[nodiscard]] inline std::string_view storable(std::string_view text) {
  return text.substr(0, text.find('\0'));
}

[[nodiscard]] std::uint32_t crc32_of(std::string_view text);

/// A chunk as HDF5's filters would leave it: shuffled if `shuffled_item_bytes` is not 0, deflated,
/// and ended by its Fletcher32 checksum. Level 0 only frames the bytes. That is still worth doing,
/// as Fletcher32 alone passes a chunk that was wiped to zeros.
[[nodiscard]] std::vector<std::byte> filtered_chunk(std::span<const std::byte> bytes,
                                                    std::size_t shuffled_item_bytes,
                                                    int deflate_level);

/// Whether a chunk ends in the Fletcher32 checksum of its other bytes.
[[nodiscard]] bool ends_in_its_checksum(std::span<const std::byte> chunk);

}  // namespace permsea::io
