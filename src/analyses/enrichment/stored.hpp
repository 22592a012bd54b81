// The results of an enrichment analysis as a Value, from memory or from a run's folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/results.hpp"
#include "io/record/columns.hpp"
#include "permsea/value.hpp"

namespace permsea::analyses {

/// Compact results have no rankings, so they bring each row's `stored_edges`.
[[nodiscard]] Value value_of(const Study& study, const std::vector<ContrastResult>& results,
                             const RunRecord& record, io::Columns columns,
                             std::optional<std::vector<std::string>> stored_edges = {});

/// These two are permsea::load() and load_matrix().
[[nodiscard]] Value read_run(const std::filesystem::path& folder,
                             const std::vector<std::string>& contrasts);
[[nodiscard]] Value read_matrix(const std::filesystem::path& folder, const std::string& column,
                                const std::vector<std::string>& contrasts);

}  // namespace permsea::analyses
