#include "io/hdf5/h5_inflate.hpp"

#include <algorithm>
#include <cstring>

#include "io/arrays/packing.hpp"
#include "io/hdf5/h5_integrity.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t largest_chunk = std::size_t{64} << 20;

struct Pipeline {
  H5Handle type;
  hsize_t items = 0;  ///< In a chunk.
  std::size_t stored_size = 0;
  std::size_t wanted_size = 0;
  bool shuffled = false;
  bool checksummed = false;
  bool converted = false;
};

std::optional<Pipeline> packing_of(hid_t dataset, NumberType number) {
  const H5Lock lock;
  const H5Handle storage(H5Dget_create_plist(dataset));
  Pipeline packing = {H5Handle(H5Dget_type(dataset))};
  const H5T_class_t kind = H5Tget_class(packing.type);
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || H5Pget_layout(storage) != H5D_CHUNKED ||
      H5Pget_chunk(storage, 1, &packing.items) != 1) {
    return std::nullopt;
  }
  std::vector<H5Z_filter_t> filters(std::max(H5Pget_nfilters(storage), 0));
  for (unsigned i = 0; i < filters.size(); ++i)
    filters[i] = H5Pget_filter2(storage, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
  packing.checksummed = !filters.empty() && filters.back() == H5Z_FILTER_FLETCHER32;
  if (packing.checksummed) filters.pop_back();
  packing.shuffled = filters == std::vector{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE};
  packing.stored_size = H5Tget_size(packing.type);
  packing.wanted_size = H5Tget_size(native_type(number));
  packing.converted = H5Tequal(packing.type, native_type(number)) <= 0;
  if ((!packing.shuffled && filters != std::vector{H5Z_FILTER_DEFLATE}) || packing.items == 0 ||
      packing.items * packing.stored_size > largest_chunk) {
    return std::nullopt;
  }
  return packing;
}

bool read_packed(hid_t dataset, hsize_t first, std::string& packed) {
  const H5Lock lock;
  hsize_t size = 0;
  if (H5Dget_chunk_storage_size(dataset, &first, &size) < 0 || size == 0 || size > largest_chunk)
    return false;
  packed.resize(size);
  std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
  const auto read_chunk = H5Dread_chunk1;
#else
  const auto read_chunk = H5Dread_chunk;
#endif
  return read_chunk(dataset, H5P_DEFAULT, &first, &skipped_filters, packed.data()) >= 0 &&
         skipped_filters == 0;
}

/// The items `own` of an unpacked chunk, as they are stored.
void pick(const Pipeline& packing, const std::string& chunk, RowRange own, std::string& items) {
  const std::size_t size = packing.stored_size;
  items.resize(own.count * std::max(size, packing.wanted_size));
  char* const to = items.data();
  if (!packing.shuffled) return void(std::memcpy(to, &chunk[own.first * size], own.count * size));
  for (std::size_t byte = 0; byte < size; ++byte) {
    const char* const from = &chunk[byte * packing.items + own.first];
    for (std::size_t i = 0; i < own.count; ++i) to[i * size + byte] = from[i];
  }
}

bool convert(const Pipeline& packing, NumberType number, std::size_t count, std::string& items) {
  const H5Lock lock;
  return H5Tconvert(packing.type, native_type(number), count, items.data(), nullptr, H5P_DEFAULT) >=
         0;
}

}  // namespace

bool read_inflated(hid_t dataset, NumberType number, RowRange range, void* values) {
  const std::optional<Pipeline> packing = packing_of(dataset, number);
  // The library's cache serves small reads better, but a screen's lists each fill much of a chunk.
  if (!packing || range.count < packing->items / (packing->checksummed ? 4 : 1)) return false;
  std::string packed;
  const std::size_t chunk_bytes = packing->items * packing->stored_size;
  std::string items;
  for (std::size_t done = 0; done < range.count;) {
    const std::size_t skipped = (range.first + done) % packing->items;
    const RowRange own = {skipped,
                          std::min<std::size_t>(packing->items - skipped, range.count - done)};
    if (!read_packed(dataset, range.first + done - skipped, packed) ||
        (packing->checksummed && !ends_in_its_checksum(std::as_bytes(std::span(packed))))) {
      return false;
    }
    const std::optional<std::string> chunk = unpacked(Packing::deflate, packed, chunk_bytes);
    if (!chunk || chunk->size() != chunk_bytes) return false;
    pick(*packing, *chunk, own, items);
    if (packing->converted && !convert(*packing, number, own.count, items)) return false;
    std::memcpy(static_cast<char*>(values) + done * packing->wanted_size, items.data(),
                own.count * packing->wanted_size);
    done += own.count;
  }
  return true;
}

}  // namespace permsea::io
