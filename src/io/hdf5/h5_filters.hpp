// The compressors that HDF5 does not come with.
#pragma once

namespace permsea::io {

/// Lets the library read lzf, zstd and blosc, unless it has a plugin for them. Requires its lock.
void register_filters();

}  // namespace permsea::io
