// One call's inputs: the files that its options name, and the data that its caller holds. Each
// function takes that data from the task, and throws InputError.
#pragma once

#include "analyses/analysis.hpp"
#include "io/cells/cell_input.hpp"
#include "io/load.hpp"

namespace permsea::analyses {

/// `scratch` is as for io::load().
[[nodiscard]] io::Loaded load_tables(Task& task, const Path& scratch);
[[nodiscard]] io::CellInput load_cells(Task& task, const std::vector<io::WantedColumn>& columns,
                                       const Path& scratch);
[[nodiscard]] ListTables load_lists(Task& task);

/// Only the sets, with no data to tell their layout by.
[[nodiscard]] Collection load_sets(Task& task);

}  // namespace permsea::analyses
