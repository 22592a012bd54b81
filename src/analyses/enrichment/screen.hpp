// A screen on rank 0: reads the lists, deals them in whole blocks, and appends what comes back.
#pragma once

#include "analyses/enrichment/folder_sink.hpp"
#include "analysis/schedule/executor.hpp"
#include "analysis/schedule/supervision.hpp"

namespace permsea::analyses {

/// Takes the place of analysis::run() when EnrichmentSink::is_screen(), and throws as that does.
/// The work starts at the first list that the folder's journal lacks.
void run_screen(const analysis::Source& source, analysis::Executor& executor,
                EnrichmentSink& folder, const analysis::Supervision& supervision, Notices& notices);

/// The same with no folder, for perturbations.
[[nodiscard]] std::vector<ContrastResult> screen_in_memory(const analysis::Source& source,
                                                           const Request& request,
                                                           analysis::Executor& executor,
                                                           const analysis::Supervision& supervision,
                                                           Notices& notices);

}  // namespace permsea::analyses
