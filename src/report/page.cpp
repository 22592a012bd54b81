#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace permsea::report {
namespace {

// clang-format off
constexpr const char* html =
#include "embedded/report.html.inc"
    ;
constexpr const char* style =
#include "embedded/report.css.inc"
    ;
// A page's script is one module, in which each file may use those above it.
constexpr const char* shared_script =
#include "embedded/basics.js.inc"
#include "embedded/heatmaps.js.inc"
#include "embedded/keys.js.inc"
#include "embedded/row_charts.js.inc"
#include "embedded/draw.js.inc"
#include "embedded/panels.js.inc"
#include "embedded/table.js.inc"
    ;
// clang-format on

/// JSON has "<" only inside strings, and without it no name can end the element that holds the
/// data.
std::string without_tags(std::string_view data) {
  std::string text;
  for (std::size_t at = 0; (at = data.find('<')) != std::string_view::npos;) {
    text.append(data.substr(0, at)).append("\\u003c");
    data.remove_prefix(at + 1);
  }
  return text.append(data);
}

}  // namespace

std::string page_of(const PageParts& parts, std::string_view data) {
  return fmt::format(fmt::runtime(html), fmt::arg("title", parts.title), fmt::arg("style", style),
                     fmt::arg("sections", parts.sections), fmt::arg("data", without_tags(data)),
                     fmt::arg("script", std::string(shared_script) + parts.script));
}

void add_notices(nlohmann::json& data, const io::StoredNotices& stored) {
  constexpr std::array of_machines = {"small-job",  "no-gpu",     "slow-gpu",
                                      "idle-gpus",  "idle-cores", "device-lost",
                                      "cells-sent", "resuming",   "large-output"};
  data["notices"] = data["machineNotices"] = nlohmann::json::array();
  for (std::size_t i = 0; i < stored.lines.size(); ++i) {
    const bool is_of_machines = std::ranges::count(of_machines, stored.notices[i].code) > 0;
    data[is_of_machines ? "machineNotices" : "notices"].push_back(stored.lines[i]);
  }
}

}  // namespace permsea::report
