// Plans a figure's file in each format that was asked for.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "report/figures/drawer.hpp"
#include "report/planned_files.hpp"

namespace permsea::report {

/// Whether `request` asks for this kind of figure.
[[nodiscard]] bool asks_for(const ReportRequest& request, const std::string& kind);

/// For FigureData::json.
[[nodiscard]] std::string json_text(const nlohmann::json& value);

/// Must outlive the writing of the files.
class FigureFiles {
 public:
  /// Throws RunError if a format cannot be drawn on this machine.
  FigureFiles(const ReportRequest& request, PlannedFiles& files);

  /// `stem` is inside the folder of figures. data() is called when the file is due.
  void add(const std::filesystem::path& stem, const std::function<FigureData()>& data);

 private:
  [[nodiscard]] std::string make(const std::filesystem::path& path, const std::string& format,
                                 const FigureData& data);

  const ReportRequest& request_;
  PlannedFiles& files_;
  std::map<std::string, FigureDrawer> drawers_;  // By format.
};

}  // namespace permsea::report
