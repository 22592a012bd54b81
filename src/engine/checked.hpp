// Compares a device with the CPU engine before trusting it.
#pragma once

#include <functional>
#include <memory>

#include "engine/cell_engine.hpp"
#include "engine/engine.hpp"

namespace permsea::engine {

/// An engine that does the work of `device`, but first gives it and the CPU engine the same few
/// permutations or samples of each new kind of work. Throws RunError if they differ in any bit.
[[nodiscard]] std::unique_ptr<Engine> self_checking(std::unique_ptr<Engine> device);

using CountCells = std::function<void(const WeighedCells&, const ControlBatch&, CellCounts&)>;

/// Gives a few of the cells and controls both to `on_device` and to the CPU engine. Throws RunError
/// if they differ.
void check_cells(const CellProblem& problem, WeighedCells cells, ControlBatch controls,
                 const CountCells& on_device);

}  // namespace permsea::engine
