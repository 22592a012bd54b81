// HDF5 unpacks on one thread, under its lock. This takes the packed chunks from it, and unpacks
// them outside the lock, so that several threads can read one dataset at full speed.
#pragma once

#include "io/hdf5/h5_handle.hpp"
#include "io/hdf5/h5_reader.hpp"

namespace permsea::io {

/// Reads `range` of a 1-D dataset of numbers that is packed with gzip, and perhaps shuffled and
/// checksummed. Returns false for any other dataset, and for one that is damaged. Call it without
/// the lock.
[[nodiscard]] bool read_inflated(hid_t dataset, NumberType number, RowRange range, void* values);

}  // namespace permsea::io
