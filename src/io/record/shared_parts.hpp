// The parts of results.h5 that every analysis has, `overlap` included.
#pragma once

#include "core/results.hpp"
#include "core/study.hpp"
#include "io/hdf5/h5_writer.hpp"

namespace permsea::io {

/// The genes, the sets, and the names of the contrasts, also of those that were skipped.
void write_names(H5Writer& file, const Study& study);

/// What made the file: the program, its command, inputs and settings, and the notices that it gave.
void write_origin(H5Writer& file, const Study& study, const RunRecord& run);

}  // namespace permsea::io
