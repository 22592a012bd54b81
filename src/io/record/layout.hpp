// Names and numbers that the writer and the readers of a run's folder must agree on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/options.hpp"

namespace permsea::io {

inline constexpr const char* results_name = "results.h5";
inline constexpr const char* report_name = "report.html";
inline constexpr const char* table_name = "results.tsv";
inline constexpr const char* nes_name = "nes.tsv";
inline constexpr const char* padj_name = "padj.tsv";
inline constexpr const char* genes_name = "genes.tsv";

/// The files that a ResultWriter writes.
[[nodiscard]] inline std::vector<std::string> result_files(Mode mode, bool compact = false) {
  if (compact) return {results_name, table_name};
  std::vector<std::string> names = {results_name, table_name, nes_name, padj_name};
  if (mode == Mode::model) names.emplace_back(genes_name);
  return names;
}

/// Raised when a dataset of results.h5 is removed or changes its meaning, not when one is added.
/// A file says the lowest that describes it: 2 is for compact results, which lack some datasets.
inline constexpr std::int64_t results_format_version = 2;
inline constexpr std::int64_t full_results_format_version = 1;

}  // namespace permsea::io
