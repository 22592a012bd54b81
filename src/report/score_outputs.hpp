// Everything that is made from a finished scores.h5ad, and from nothing else. Each function throws
// InputError if that file cannot be read, and RunError if a write fails.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"
#include "report/score_summary.hpp"

namespace permsea::report {

inline constexpr std::size_t most_values_as_text = 1'000'000;

/// The names of the files to write beside a scores.h5ad with this many scores.
[[nodiscard]] std::vector<std::string> score_outputs(std::size_t scores, bool has_controls,
                                                     bool has_groups, bool with_report);

/// A row of best_sets.tsv.
struct BestRow {
  std::string group;
  std::size_t cells = 0;
  std::string set;                   ///< "NA" if none stands out.
  std::array<double, 3> means = {};  ///< As ScoreSummary::Means.
  std::string next_set;
  double next_z = 0;
};

[[nodiscard]] std::vector<BestRow> best_rows(const io::ScoreFile& file,
                                             const ScoreSummary& summary);

/// Writes the files that the scores.h5ad in `folder` lists, in place of whatever has their names.
/// `seen`, if there is one, has been given all its results. Returns the best_rows().
std::vector<BestRow> write_score_outputs(const std::filesystem::path& folder,
                                         std::optional<ScoreSummariser> seen);

/// The tables beside the scores.h5ad in `folder` that are still just what it gives. None if it is
/// damaged.
[[nodiscard]] std::vector<std::filesystem::path> unchanged_score_tables(
    const std::filesystem::path& folder);

/// `permsea report` on a folder of scores. Returns the page that it wrote.
std::filesystem::path rebuild_score_report(const ReportRequest& request);

[[nodiscard]] std::string score_page(const io::ScoreFile& file, const ScoreSummary& summary);

}  // namespace permsea::report
