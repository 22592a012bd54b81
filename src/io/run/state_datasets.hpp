// The states of a block's contrasts as the datasets of a checkpoint.
#pragma once

#include <span>
#include <vector>

#include "core/contrast_state.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "io/hdf5/h5_writer.hpp"

namespace permsea::io {

void write_states(H5Writer& file, std::span<const ContrastState> states);

[[nodiscard]] std::vector<ContrastState> read_states(const H5Reader& file);

/// Of format 1, in which each state is packed into bytes. Its refined p-values are left behind,
/// since some were too small, and so are estimated anew.
[[nodiscard]] std::vector<ContrastState> read_packed_states(const H5Reader& file);

}  // namespace permsea::io
