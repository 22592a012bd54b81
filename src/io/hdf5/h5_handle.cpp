#include "io/hdf5/h5_handle.hpp"

#include <array>

namespace permsea::io {
namespace {

// After a close has failed on a full disk, HDF5's exit handler closes the file again and crashes.
// The request counts only before the library's first use, wherever that is.
[[maybe_unused]] const herr_t no_exit_handler = H5dont_atexit();

std::recursive_mutex library_mutex;

}  // namespace

// A thread-safe HDF5 has a reporter for each thread, so silencing it once would not do.
H5Lock::H5Lock() : guard_(library_mutex) {
  H5Eget_auto2(H5E_DEFAULT, &reporter_, &reporter_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

H5Lock::~H5Lock() {
  H5Eclear2(H5E_DEFAULT);
  H5Eset_auto2(H5E_DEFAULT, reporter_, reporter_data_);
}

int H5Handle::close() {
  if (id_ < 0) return 0;
  const H5Lock lock;
  return H5Idec_ref(release());
}

H5Handle file_access() {
  H5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Cluster file systems often refuse locks, and a file under its final name never changes.
  H5Pset_file_locking(access, false, true);
  return access;
}

hid_t native_type(NumberType number) {
  const std::array types = {H5T_NATIVE_UINT8,  H5T_NATIVE_UINT16, H5T_NATIVE_INT32,
                            H5T_NATIVE_UINT32, H5T_NATIVE_INT64,  H5T_NATIVE_UINT64,
                            H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE};
  return types.at(static_cast<std::size_t>(number));
}

H5Handle text_type(std::size_t width) {
  H5Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, width == 0 ? H5T_VARIABLE : width);
  H5Tset_cset(type, H5T_CSET_UTF8);
  if (width != 0) H5Tset_strpad(type, H5T_STR_NULLPAD);
  return type;
}

}  // namespace permsea::io
