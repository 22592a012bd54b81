// A contrast's results in the formats of other programs.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "io/record/results_file.hpp"
#include "io/text/tsv.hpp"

namespace permsea::report {

/// Each is also the name of its folder.
///
/// "broad": Broad GSEA's two report tables and ranked list, and the .rnk and .gmt files that
/// Cytoscape EnrichmentMap asks for beside them. "fgsea": the table that fgsea() returns.
inline constexpr std::array<std::string_view, 2> export_formats = {"broad", "fgsea"};

inline constexpr const char* workbook_format = "xlsx";

[[nodiscard]] std::vector<std::string> export_names(std::string_view format,
                                                    const io::ResultsFile& file,
                                                    const io::StoredContrast& contrast);

/// The text of each of export_names(). With Formulas::keep, it is what version 0.1 wrote.
[[nodiscard]] std::vector<std::string> export_texts(
    std::string_view format, const io::ResultsFile& file, const io::StoredContrast& contrast,
    io::Tsv::Formulas formulas = io::Tsv::Formulas::defuse);

}  // namespace permsea::report
