// Settings as both results and checkpoints store them.
#pragma once

#include "core/results.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "io/hdf5/h5_writer.hpp"

namespace permsea::io {

/// Writes /settings/name and /settings/value, which keep order and spelling, and for people a root
/// attribute for each name, which is a number where the value is one.
void write_settings(H5Writer& file, const Settings& settings);

[[nodiscard]] Settings read_settings(const H5Reader& file);

}  // namespace permsea::io
