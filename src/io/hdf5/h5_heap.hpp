// Text of any length, read from an HDF5 file's global heap. The library can loop for ever or crash
// on a damaged heap, so it is asked only where each text lies.
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/hdf5/h5_handle.hpp"

namespace permsea::io {

/// Every member requires the library's lock.
class TextHeap {
 public:
  TextHeap(hid_t file, const std::filesystem::path& path);

  /// Texts that are read as this type give their addresses.
  [[nodiscard]] hid_t address_type() const { return address_type_; }
  /// Valid until the next call. Nothing if the address or the heap is damaged.
  [[nodiscard]] std::optional<std::string_view> text_at(std::string_view address);

 private:
  void load(std::uint64_t offset);

  std::ifstream file_;
  std::uint64_t file_bytes_ = 0;
  hsize_t base_ = 0;
  std::size_t offset_bytes_ = 8;
  std::size_t length_bytes_ = 8;
  H5Handle address_type_;

  // One collection of the heap at a time.
  std::uint64_t loaded_ = 0;
  std::string collection_;
  std::vector<std::string_view> objects_;  ///< By their numbers.
};

}  // namespace permsea::io
