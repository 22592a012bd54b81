// Gene set enrichment analysis by permutation, on arrays in memory. See docs/library.md.
//
// Each function gives the numbers of the subcommand of its name, bit for bit. It may be called any
// number of times, and from several threads at once. It never prints, exits, touches a file or a
// signal handler, or starts MPI.
//
// Each throws InputError if the data or options cannot be used, RunError if a device fails and
// nothing can replace it, and Cancelled.
#pragma once

#include <span>

#include "permsea/control.hpp"
#include "permsea/data.hpp"
#include "permsea/error.hpp"
#include "permsea/options.hpp"
#include "permsea/results.hpp"

namespace permsea {

/// Tests each column of `ranks` as a ranked list, against random gene sets.
[[nodiscard]] Results preranked(const GeneTable& ranks, std::span<const GeneSet> sets,
                                const Options& options = {}, const Control& control = {});

/// Compares classes of samples, or follows a number across them, against shuffled labels.
[[nodiscard]] Results phenotype(const GeneTable& expression, std::span<const SampleColumn> samples,
                                std::span<const GeneSet> sets, const Options& options = {},
                                const Control& control = {});

/// Fits Options::design to counts or log values, and tests its contrasts against rotations.
[[nodiscard]] Results model(const GeneTable& expression, std::span<const SampleColumn> samples,
                            std::span<const GeneSet> sets, const Options& options,
                            const Control& control = {});

/// Likewise, with the design as numbers. The default contrast is its last column.
[[nodiscard]] Results model(const GeneTable& expression, const DesignMatrix& design,
                            std::span<const GeneSet> sets, const Options& options = {},
                            const Control& control = {});

}  // namespace permsea
