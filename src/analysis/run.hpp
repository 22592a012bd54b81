// A whole analysis: blocks flow from a Source, through an Executor, to a Sink.
#pragma once

#include "analysis/schedule/executor.hpp"
#include "analysis/schedule/supervision.hpp"
#include "analysis/sink.hpp"
#include "analysis/source.hpp"

namespace permsea::analysis {

/// With more than one thread, the next block is read and the last one written while one is
/// computed. The work starts at the sink's first unfinished block.
///
/// Throws Cancelled, OutOfTime or NoDeviceLeft after saving, and whatever the sink throws.
void run(const Source& source, Executor& executor, Sink& sink, const Supervision& supervision,
         Notices& notices);

}  // namespace permsea::analysis
