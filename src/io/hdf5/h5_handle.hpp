// What reading and writing HDF5 have in common. No header outside this folder shows HDF5.
#pragma once

#include <hdf5.h>

#include <cerrno>
#include <cstddef>
#include <mutex>
#include <utility>

#include "io/arrays/number_type.hpp"

namespace permsea::io {

/// Must be held around every call of HDF5, which is often built without a lock of its own. While it
/// is held, the library prints no errors. A thread may hold several.
class H5Lock {
 public:
  H5Lock();
  ~H5Lock();
  H5Lock(const H5Lock&) = delete;
  H5Lock& operator=(const H5Lock&) = delete;

 private:
  std::lock_guard<std::recursive_mutex> guard_;
  // How the program around us wants errors reported, to be put back.
  H5E_auto2_t reporter_ = nullptr;
  void* reporter_data_ = nullptr;
};

/// The lock for writing. It clears errno, so that a failure is not blamed on an earlier one.
struct H5WriteLock {
  H5WriteLock() { errno = 0; }
  H5Lock lock;
};

/// Owns an HDF5 identifier of any kind. It takes the lock itself to close it.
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
  int close();

 private:
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

  hid_t id_;
};

// These require the lock.

/// The properties to open or create a file with.
[[nodiscard]] H5Handle file_access();

[[nodiscard]] hid_t native_type(NumberType number);

/// UTF-8 text of `width` bytes, padded with zeros, or of any length if `width` is 0.
[[nodiscard]] H5Handle text_type(std::size_t width);

}  // namespace permsea::io
