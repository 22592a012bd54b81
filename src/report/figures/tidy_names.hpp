// Readable names for sets: "DNA repair" for HALLMARK_DNA_REPAIR.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace permsea::report {

/// A name for each of `sets`. Sets that would come out alike keep their source, as in "Apoptosis
/// (KEGG)", or else their whole names. A word that is one of `genes` stays in capitals.
[[nodiscard]] std::vector<std::string> tidy_names(std::span<const std::string> sets,
                                                  std::span<const std::string> genes);

}  // namespace permsea::report
