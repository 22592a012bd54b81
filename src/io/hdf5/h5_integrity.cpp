#include "io/hdf5/h5_integrity.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>

namespace permsea::io {
namespace {

using Bytes = std::vector<std::byte>;

// HDF5's shuffle filter: the first byte of every item, then the second, and so on.
Bytes shuffled(std::span<const std::byte> bytes, std::size_t item_bytes) {
  Bytes planes(bytes.size());
  const std::size_t items = bytes.size() / item_bytes;
  const std::byte* const in = bytes.data();
  for (std::size_t plane = 0; plane < item_bytes; ++plane) {
    std::byte* const out = planes.data() + plane * items;
    for (std::size_t item = 0; item < items; ++item) out[item] = in[item * item_bytes + plane];
  }
  return planes;
}

Bytes deflated(std::span<const std::byte> bytes, int level, int strategy) {
  z_stream stream = {};
  if (deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS, 8, strategy) != Z_OK) {
    throw std::bad_alloc();
  }
  Bytes packed(deflateBound(&stream, bytes.size()));
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<std::byte*>(bytes.data()));
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);  // Cannot fail: deflateBound() left room for the worst case.
  deflateEnd(&stream);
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
  return crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

std::vector<std::byte> filtered_chunk(std::span<const std::byte> bytes,
                                      std::size_t shuffled_item_bytes, int deflate_level) {
  // Shuffled numbers hold runs but few other repeats, and looking only for runs is much quicker.
  const Bytes packed = shuffled_item_bytes != 0
                           ? deflated(shuffled(bytes, shuffled_item_bytes), deflate_level, Z_RLE)
                           : deflated(bytes, deflate_level, Z_DEFAULT_STRATEGY);
  const std::uint32_t checksum = fletcher32(packed);
  Bytes chunk;
  chunk.reserve(packed.size() + sizeof checksum);
  chunk.assign(packed.begin(), packed.end());
  for (int shift = 0; shift < 32; shift += 8) chunk.push_back(std::byte(checksum >> shift));
  return chunk;
}

}  // namespace permsea::io
