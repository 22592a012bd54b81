// The figures that need only a RunView: dot plot, bar chart, network, and heat map of contrasts.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "report/figures/choice.hpp"
#include "report/figures/figure_files.hpp"

namespace permsea::report {

/// Plans what is asked of them for a run. Must outlive the writing of the files.
class SetCharts {
 public:
  SetCharts(const ReportRequest& request, const RunView& run, PlannedFiles& files);

  /// Is given a contrast, its folder among the figures, and all its findings.
  using MoreFigures =
      std::function<void(std::size_t, const std::filesystem::path&, const Findings&)>;
  /// Throws InputError if a set that was named was tested in none of the contrasts: `untested`
  /// words that error. `more` may plan other figures, with the members below.
  void plan(const std::function<InputError(std::uint32_t set)>& untested, const MoreFigures& more);

  /// `all`, with only the sets to draw. See Choice::among().
  [[nodiscard]] Findings chosen(const Findings& all, std::size_t usual) const;
  /// What row_charts.js takes.
  [[nodiscard]] nlohmann::json described(const Findings& chosen) const;
  [[nodiscard]] FigureFiles& figures() { return figures_; }

 private:
  void plan_contrast(const std::filesystem::path& folder, const Findings& all);
  [[nodiscard]] FigureData heat_map(const std::vector<FoundSet>& sets, const char* kind);
  [[nodiscard]] FigureData versus(std::size_t first, std::size_t second);

  const ReportRequest& request_;
  const RunView& run_;
  Choice choice_;
  FigureFiles figures_;
};

}  // namespace permsea::report
