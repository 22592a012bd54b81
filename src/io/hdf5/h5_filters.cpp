#include "io/hdf5/h5_filters.hpp"

#include <hdf5.h>

#include <cstring>
#include <new>

#include "io/arrays/packing.hpp"

namespace permsea::io {
namespace {

/// Replaces a chunk by what it unpacks to. Returns that size, or 0 on failure.
template <Packing packing>
std::size_t unpack(unsigned flags, std::size_t /*count*/, const unsigned* /*settings*/,
                   std::size_t size, std::size_t* room, void** chunk) try {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  const auto bytes = unpacked(packing, {static_cast<const char*>(*chunk), size}, 8 * size);
  void* const copy = bytes ? H5allocate_memory(bytes->size(), false) : nullptr;
  if (!bytes || copy == nullptr) return 0;
  std::memcpy(copy, bytes->data(), bytes->size());
  H5free_memory(*chunk);
  *chunk = copy;
  return *room = bytes->size();
} catch (const std::bad_alloc&) {
  return 0;
}

void add(H5Z_filter_t id, const char* name, H5Z_func_t filter) {
  const H5Z_class2_t entry = {H5Z_CLASS_T_VERS, id, 0, 1, name, nullptr, nullptr, filter};
  if (H5Zfilter_avail(id) <= 0) H5Zregister(&entry);
}

}  // namespace

// The numbers are those of the HDF Group's register.
void register_filters() {
  add(32000, "lzf", unpack<Packing::lzf>);
  add(32001, "blosc", unpack<Packing::blosc>);
  add(32015, "zstd", unpack<Packing::zstd>);
}

}  // namespace permsea::io
