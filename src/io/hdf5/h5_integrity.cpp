#include "io/hdf5/h5_integrity.hpp"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>

#include "core/require.hpp"

namespace permsea::io {
namespace {

using Bytes = std::vector<std::byte>;

// HDF5's shuffle filter: the first byte of every item, then the second, and so on.
template <std::size_t ItemBytes>
void shuffle(const std::byte* __restrict in, std::size_t items, std::byte* __restrict out) {
  // Planes of a known length let the compiler use vectors, which is three times as fast.
  constexpr std::size_t tile = 64;
  std::size_t first = 0;
  for (; first + tile <= items; first += tile, in += tile * ItemBytes) {
    std::array<std::array<std::byte, tile>, ItemBytes> planes;
    for (std::size_t item = 0; item < tile; ++item) {
      for (std::size_t plane = 0; plane < ItemBytes; ++plane)
        planes[plane][item] = in[item * ItemBytes + plane];
    }
    for (std::size_t plane = 0; plane < ItemBytes; ++plane)
      std::memcpy(out + plane * items + first, planes[plane].data(), tile);
  }
  for (; first < items; ++first) {
    for (std::size_t plane = 0; plane < ItemBytes; ++plane) out[plane * items + first] = *in++;
  }
}

Bytes shuffled(std::span<const std::byte> bytes, std::size_t item_bytes) {
  PERMSEA_REQUIRE(std::has_single_bit(item_bytes) && item_bytes <= 8);
  constexpr std::array by_size = {shuffle<1>, shuffle<2>, shuffle<4>, shuffle<8>};
  Bytes planes(bytes.size());
  by_size[std::countr_zero(item_bytes)](bytes.data(), bytes.size() / item_bytes, planes.data());
  return planes;
}

/// Whether a sample of `bytes` is about as varied as random ones, of which 512 hold 221 values.
bool is_noise(std::span<const std::byte> bytes) {
  constexpr std::size_t sample = 512;
  if (bytes.size() < 2 * sample) return false;
  std::array<bool, 256> met = {};
  std::size_t repeats = 0;
  for (std::size_t i = 0, step = bytes.size() / sample; i < sample; ++i) {
    met[std::size_t(bytes[i * step])] = true;
    repeats += bytes[i * step] == bytes[i * step + 1] ? 1 : 0;
  }
  return repeats < sample / 8 && std::ranges::count(met, true) > 200;
}

/// `bytes` are `planes` of equal size. The low bytes of measurements are noise, and storing those
/// planes as they are halves the time.
Bytes deflated(std::span<const std::byte> bytes, std::size_t planes, int level, int strategy) {
  z_stream stream = {};
  if (deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS, 8, strategy) != Z_OK) {
    throw std::bad_alloc();
  }
  constexpr std::size_t bytes_to_change_level = 32;
  Bytes packed(deflateBound(&stream, bytes.size()) + bytes.size() / 64 +
               planes * bytes_to_change_level);
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  int status = Z_OK;
  for (std::size_t index = 0, size = bytes.size() / planes; index < planes; ++index) {
    const auto plane = bytes.subspan(index * size, size);
    if (planes > 1) deflateParams(&stream, is_noise(plane) ? 0 : level, strategy);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<std::byte*>(plane.data()));
    stream.avail_in = size;
    status = deflate(&stream, index + 1 < planes ? Z_NO_FLUSH : Z_FINISH);
  }
  deflateEnd(&stream);
  PERMSEA_REQUIRE(status == Z_STREAM_END && stream.total_in == bytes.size());
  packed.resize(stream.total_out);
  return packed;
}

// Over big-endian 16-bit words. HDF5 writes a positive multiple of 65,535 as 65,535, not as 0.
std::uint32_t fletcher32(std::span<const std::byte> bytes) {
  constexpr std::size_t bytes_between_reductions = std::size_t{1} << 20;
  const auto reduced = [](std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 65535 + 1; };
  const auto* const data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  for (std::size_t at = 0; at < bytes.size();) {
    const std::size_t end = std::min(bytes.size(), at + bytes_between_reductions);
    for (; at + 1 < end; at += 2) high += low += data[at] << 8 | data[at + 1];
    if (at < end) high += low += data[at++] << 8;
    low = reduced(low);
    high = reduced(high);
  }
  return high << 16 | low;
}

}  // namespace

std::uint32_t crc32_of(std::string_view text) {
  return libdeflate_crc32(0, text.data(), text.size());
}

std::vector<std::byte> filtered_chunk(std::span<const std::byte> bytes,
                                      std::size_t shuffled_item_bytes, int deflate_level) {
  // Shuffled numbers hold runs but few other repeats, and looking only for runs is much quicker.
  const Bytes packed = shuffled_item_bytes != 0
                           ? deflated(shuffled(bytes, shuffled_item_bytes), shuffled_item_bytes,
                                      deflate_level, Z_RLE)
                           : deflated(bytes, 1, deflate_level, Z_DEFAULT_STRATEGY);
  const std::uint32_t checksum = fletcher32(packed);
  Bytes chunk;
  chunk.reserve(packed.size() + sizeof checksum);
  chunk.assign(packed.begin(), packed.end());
  for (int shift = 0; shift < 32; shift += 8) chunk.push_back(std::byte(checksum >> shift));
  return chunk;
}

bool ends_in_its_checksum(std::span<const std::byte> chunk) {
  constexpr std::size_t checksum_bytes = 4;
  if (chunk.size() <= checksum_bytes) return false;
  const auto packed = chunk.first(chunk.size() - checksum_bytes);
  const std::uint32_t checksum = fletcher32(packed);
  for (std::size_t i = 0; i < checksum_bytes; ++i) {
    if (chunk[packed.size() + i] != std::byte(checksum >> 8 * i)) return false;
  }
  return true;
}

}  // namespace permsea::io
