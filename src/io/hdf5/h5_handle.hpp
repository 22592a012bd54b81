// What reading and writing HDF5 have in common. No header outside this folder shows HDF5.
#pragma once

#include <hdf5.h>

#include <cstddef>
#include <utility>

#include "io/hdf5/h5_number.hpp"

namespace permsea::io {

/// Owns an HDF5 identifier of any kind.
class H5Handle {
 public:
  explicit H5Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
  H5Handle(H5Handle&& other) noexcept : id_(other.release()) {}
  H5Handle& operator=(H5Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~H5Handle() { close(); }

  operator hid_t() const { return id_; }

  /// Negative if data that was held back could not be written.
  int close() { return id_ < 0 ? 0 : H5Idec_ref(release()); }

 private:
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

  hid_t id_;
};

/// The properties to open or create a file with. Also silences the library's own error reports.
[[nodiscard]] H5Handle file_access();

[[nodiscard]] hid_t native_type(H5Number number);

/// UTF-8 text of `width` bytes, padded with zeros, or of any length if `width` is 0.
[[nodiscard]] H5Handle text_type(std::size_t width);

}  // namespace permsea::io
