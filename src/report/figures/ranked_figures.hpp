// The figures that need a ranked list: enrichment plots, curves, ridges and leading edges.
#pragma once

#include <map>
#include <optional>

#include "io/record/results_file.hpp"
#include "report/figures/set_charts.hpp"

namespace permsea::report {

/// Must outlive the writing of the files.
class RankedFigures {
 public:
  /// Throws InputError if the results lack what a figure needs.
  RankedFigures(const ReportRequest& request, const io::ResultsFile& file, SetCharts& charts);

  /// A SetCharts::MoreFigures.
  void plan(std::size_t contrast, const std::filesystem::path& folder, const Findings& all);

 private:
  struct Loaded {
    const io::StoredContrast* contrast;
    io::Ranking ranking;
    std::map<std::uint32_t, io::StoredRow> rows;  ///< By set.
  };
  /// Valid until it is called for another contrast.
  const Loaded& load(std::size_t contrast);

  [[nodiscard]] nlohmann::json with_hits(const Loaded& loaded, const Findings& drawn) const;
  [[nodiscard]] FigureData enrichment(const Loaded& loaded, const Findings& drawn) const;
  [[nodiscard]] FigureData curves(const Loaded& loaded, const Findings& drawn) const;
  [[nodiscard]] FigureData ridge(const Loaded& loaded, const Findings& drawn) const;
  [[nodiscard]] FigureData leading_edge(const Loaded& loaded, const Findings& drawn) const;
  [[nodiscard]] FigureData course(const Loaded& loaded, const Findings& drawn) const;

  const ReportRequest& request_;
  const io::ResultsFile& file_;
  SetCharts& charts_;
  std::vector<std::string> stems_;  // Of the sets' files.
  std::optional<Loaded> loaded_;
};

}  // namespace permsea::report
