#include "io/hdf5/h5_heap.hpp"

#include "core/arithmetic.hpp"

namespace permsea::io {
namespace {

constexpr std::string_view tag = "permsea heap address";

/// A conversion that leaves the bytes as the file has them.
herr_t keep_address(hid_t from, hid_t to, H5T_cdata_t* step, std::size_t /*count*/,
                    std::size_t /*stride*/, std::size_t /*other_stride*/, void* /*items*/,
                    void* /*background*/, hid_t /*transfer*/) {
  if (step->command != H5T_CONV_INIT) return 0;
  step->need_bkg = H5T_BKG_NO;
  char* const own = H5Tget_tag(to);
  const bool fits = own != nullptr && own == tag && H5Tget_size(from) == H5Tget_size(to);
  H5free_memory(own);
  return fits ? 0 : -1;
}

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte)
    number = number << 8 | std::uint8_t(*byte);
  return number;
}

}  // namespace

TextHeap::TextHeap(hid_t file, const std::filesystem::path& path)
    : file_(path, std::ios::binary | std::ios::ate) {
  file_bytes_ = std::max<std::streamoff>(file_.tellg(), 0);
  const H5Handle creation(H5Fget_create_plist(file));
  H5Pget_sizes(creation, &offset_bytes_, &length_bytes_);
  H5Pget_userblock(creation, &base_);
  // A text's length, its collection's offset, and its number there.
  address_type_ = H5Handle(H5Tcreate(H5T_OPAQUE, 4 + offset_bytes_ + 4));
  H5Tset_tag(address_type_, tag.data());
  [[maybe_unused]] static const herr_t once =
      H5Tregister(H5T_PERS_SOFT, tag.data(), text_type(0), address_type_, keep_address);
}

// A collection and each of its objects begin with 8 bytes and a size, and are padded to 8 bytes.
void TextHeap::load(std::uint64_t offset) {
  loaded_ = offset;
  objects_.clear();
  const std::size_t header = round_up(8 + length_bytes_, std::size_t{8});
  const auto read = [&](std::uint64_t size) {
    if (offset > file_bytes_ || size > file_bytes_ - offset || size < header) return false;
    collection_.resize(size);
    file_.clear();
    return bool(file_.seekg(std::streamoff(base_ + offset))
                    .read(collection_.data(), std::ssize(collection_)));
  };
  const auto size_in = [&](std::string_view start) {
    return little_endian(start.substr(8, length_bytes_));
  };
  if (!read(header) || !collection_.starts_with("GCOL") || !read(size_in(collection_))) return;

  for (std::string_view rest = std::string_view(collection_).substr(header);
       rest.size() >= header;) {
    const std::size_t number = little_endian(rest.substr(0, 2));
    const std::uint64_t size = size_in(rest);
    rest.remove_prefix(header);
    if (number == 0 || size > rest.size()) break;  // Number 0 is the free space.
    objects_.resize(std::max(objects_.size(), number + 1));
    objects_[number] = rest.substr(0, size);
    rest.remove_prefix(std::min<std::size_t>(round_up(size, std::uint64_t{8}), rest.size()));
  }
}

std::optional<std::string_view> TextHeap::text_at(std::string_view address) {
  const std::uint64_t length = little_endian(address.substr(0, 4));
  const std::uint64_t offset = little_endian(address.substr(4, offset_bytes_));
  const std::uint64_t number = little_endian(address.substr(4 + offset_bytes_));
  if (length == 0) return "";
  if (offset != loaded_) load(offset);
  if (number >= objects_.size() || objects_[number].size() != length) return std::nullopt;
  return objects_[number];
}

}  // namespace permsea::io
