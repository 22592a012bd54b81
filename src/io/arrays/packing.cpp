#include "io/arrays/packing.hpp"

#include <blosc.h>
#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

extern "C" {
#include <lzf.h>
}

namespace permsea::io {
namespace {

constexpr std::int64_t damaged = -1;
constexpr std::int64_t no_room = -2;

// Each of these returns the bytes that it put into `room`, or one of those two.

std::int64_t inflate_into(std::string_view packed, std::string& room) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state) throw std::bad_alloc();
  const auto inflate =
      packed.starts_with("\x1F\x8B") ? libdeflate_gzip_decompress : libdeflate_zlib_decompress;
  std::size_t size = 0;
  const libdeflate_result result =
      inflate(state.get(), packed.data(), packed.size(), room.data(), room.size(), &size);
  if (result == LIBDEFLATE_SUCCESS) return std::int64_t(size);
  return result == LIBDEFLATE_INSUFFICIENT_SPACE ? no_room : damaged;
}

std::int64_t zstd_into(std::string_view packed, std::string& room) {
  const std::size_t size = ZSTD_decompress(room.data(), room.size(), packed.data(), packed.size());
  if (ZSTD_isError(size) == 0) return std::int64_t(size);
  return ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? no_room : damaged;
}

std::int64_t blosc_into(std::string_view packed, std::string& room) {
  std::size_t size = 0;
  if (blosc_cbuffer_validate(packed.data(), packed.size(), &size) != 0) return damaged;
  if (size > room.size()) return no_room;
  return blosc_decompress_ctx(packed.data(), room.data(), size, 1) == int(size) ? std::int64_t(size)
                                                                                : damaged;
}

std::int64_t lzf_into(std::string_view packed, std::string& room) {
  const unsigned size = lzf_decompress(packed.data(), packed.size(), room.data(), room.size());
  return size > 0 ? size : errno == E2BIG ? no_room : damaged;
}

}  // namespace

std::optional<std::string> unpacked(Packing packing, std::string_view packed,
                                    std::size_t likely_size) {
  constexpr std::array by_packing = {inflate_into, zstd_into, blosc_into, lzf_into};
  if (packed.empty() || packed.size() > most_chunk_bytes) return std::nullopt;
  for (std::size_t size = std::max(likely_size, packed.size()); size <= most_chunk_bytes;
       size *= 4) {
    std::string room(size, '\0');
    const std::int64_t filled = by_packing.at(std::size_t(packing))(packed, room);
    if (filled == damaged) break;
    if (filled == no_room) continue;
    room.resize(filled);
    return room;
  }
  return std::nullopt;
}

}  // namespace permsea::io
