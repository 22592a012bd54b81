// The parts of results.h5 that every analysis has, `overlap` included.
#pragma once

#include "core/results.hpp"
#include "core/study.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "io/hdf5/h5_writer.hpp"

namespace permsea::io {

/// The genes, the sets, and the names of the contrasts, also of those that were skipped.
void write_names(H5Writer& file, const Study& study);

/// Of those: the genes and their symbols, and the sets' names, descriptions, titles and members.
void read_names(const H5Reader& h5, Study& study);

/// What made the file: the program, its command, inputs and settings, and the notices that it gave.
void write_origin(H5Writer& file, const Study& study, const RunRecord& run);

/// The `count` + 1 offsets at `path`, which must cut the dataset `into` into pieces.
[[nodiscard]] std::vector<std::uint64_t> read_offsets(const H5Reader& h5, const std::string& path,
                                                      std::size_t count, const std::string& into);

/// Each must be below `limit`.
[[nodiscard]] std::vector<std::uint32_t> read_indices(const H5Reader& h5, const std::string& path,
                                                      std::size_t limit,
                                                      std::optional<RowRange> range = {});

}  // namespace permsea::io
