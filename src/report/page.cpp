#include "report/page.hpp"

#include <fmt/format.h>

#include "report/page_data.hpp"

namespace permsea::report {
namespace {

constexpr const char* html =
#include "embedded/report.html.inc"
    ;
constexpr const char* style =
#include "embedded/report.css.inc"
    ;
// One module, in which each file may use those above it.
// clang-format off
constexpr const char* script =
#include "embedded/basics.js.inc"
#include "embedded/enrichment.js.inc"
#include "embedded/draw.js.inc"
#include "embedded/data.js.inc"
#include "embedded/charts.js.inc"
#include "embedded/heatmaps.js.inc"
#include "embedded/heatmap_views.js.inc"
#include "embedded/samples.js.inc"
#include "embedded/prose.js.inc"
#include "embedded/methods.js.inc"
#include "embedded/significance.js.inc"
#include "embedded/table.js.inc"
#include "embedded/themes.js.inc"
#include "embedded/screen.js.inc"
#include "embedded/main.js.inc"
    ;
// clang-format on

}  // namespace

std::string without_tags(std::string_view json) {
  std::string text;
  for (std::size_t at = 0; (at = json.find('<')) != std::string_view::npos;) {
    text.append(json.substr(0, at)).append("\\u003c");
    json.remove_prefix(at + 1);
  }
  return text.append(json);
}

std::string report_page(const io::ResultsFile& file, std::span<const io::StoredContrast> contrasts,
                        unsigned threads) {
  return fmt::format(fmt::runtime(html), fmt::arg("style", style), fmt::arg("script", script),
                     fmt::arg("data", without_tags(page_data(file, contrasts, threads))));
}

}  // namespace permsea::report
