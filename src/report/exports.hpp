// A contrast's results in the formats of other programs. Each returns the files' names and text.
#pragma once

#include <string>
#include <vector>

#include "io/record/results_file.hpp"

namespace permsea::report {

struct NamedText {
  std::string name;
  std::string text;
};

/// Broad GSEA's two report tables and ranked list, and the .rnk and .gmt files that Cytoscape
/// EnrichmentMap asks for beside them.
[[nodiscard]] std::vector<NamedText> broad_files(const io::ResultsFile& file,
                                                 const io::StoredContrast& contrast);

/// The table that fgsea() returns.
[[nodiscard]] std::vector<NamedText> fgsea_files(const io::ResultsFile& file,
                                                 const io::StoredContrast& contrast);

}  // namespace permsea::report
