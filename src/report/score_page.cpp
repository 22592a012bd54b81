// The report of `score`: the data that page/score.html shows.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "report/figures/figure_files.hpp"
#include "report/page.hpp"
#include "report/rounded.hpp"
#include "report/score_outputs.hpp"

namespace permsea::report {
namespace {

using nlohmann::json;

// clang-format off
constexpr PageParts score_parts = {
    "Gene set scores",
#include "embedded/score.html.inc"
    ,
#include "embedded/embedding.js.inc"
#include "embedded/score_figures.js.inc"
#include "embedded/score_main.js.inc"
};
// clang-format on

// The page has figures for at most this many sets, and values by group for at most this many pairs.
constexpr std::size_t most_drawn_sets = 150;
constexpr std::size_t most_group_values = 50'000;
/// Up to this many cells or samples are named.
constexpr std::size_t most_named_cells = 200;

json number(double value) { return std::isfinite(value) ? json(rounded(value, 5)) : json(); }

/// One column of `values`, in 4,096 steps from `low` to `high`: two letters each, or spaces for
/// NaN.
json coded(const std::vector<float>& values, std::size_t column, std::size_t width) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  float low = INFINITY;
  float high = -INFINITY;
  for (std::size_t i = column; i < values.size(); i += width) {
    if (!std::isfinite(values[i])) continue;
    low = std::min(low, values[i]);
    high = std::max(high, values[i]);
  }
  std::string text;
  for (std::size_t i = column; i < values.size(); i += width) {
    const bool is_known = std::isfinite(values[i]);
    const double share =
        is_known && high > low ? (values[i] - double(low)) / (double(high) - low) : 0;
    const auto step = static_cast<unsigned>(std::lround(share * 4095));
    for (const unsigned digit : {step / 64, step % 64}) text += is_known ? digits[digit] : ' ';
  }
  return {{"low", number(low)}, {"high", number(high)}, {"steps", text}};
}

json means_of(const ScoreSummary::Means& means, std::size_t set) {
  json all = json::array();
  for (const auto& layer : means) all.push_back(layer.empty() ? json() : number(layer[set]));
  return all;
}

/// The first have figures.
json sets_of(const io::ScoreFile& file, const ScoreSummary& summary) {
  const std::size_t sets = file.sets().size();
  const std::size_t layers = std::min(file.layers(), summary.sample.size());
  const auto titles = file.titles();
  const auto sizes = file.sizes("size");
  const auto sizes_down = file.sizes("size_down");
  json all = json::array();
  for (const std::size_t set : telling_order(summary)) {
    json own = {{"set", set},
                {"name", titles[set]},
                {"size", sizes[set]},
                {"down", sizes_down[set]},
                {"spread", number(summary.spreads[set])},
                {"means", means_of(summary.of_all, set)}};
    if (all.size() * summary.of_group.size() < most_group_values) {
      own["groups"] = json::array();
      for (const auto& means : summary.of_group) own["groups"].push_back(means_of(means, set));
    }
    for (std::size_t layer = 0; layer < layers && all.size() < most_drawn_sets; ++layer)
      own["cells"].push_back(coded(summary.sample[layer], set, sets));
    all.push_back(std::move(own));
  }
  return all;
}

}  // namespace

std::string score_page(const io::ScoreFile& file, const ScoreSummary& summary) {
  const io::ScoreRecord& record = file.record();
  const io::CellGroups& groups = summary.groups;
  json data = {{"cells", file.cells()},
               {"sampled", summary.sampled.size()},
               {"ranks", record.ranks},
               {"leftOut", record.left_out.size()},
               {"column", groups.column},
               {"groups", groups.names},
               {"groupSizes", summary.group_sizes},
               {"sets", sets_of(file, summary)}};
  for (const auto& [name, value] : record.settings)
    data["settings"].push_back(json::array({name, value}));
  if (file.cells() <= most_named_cells && summary.sampled.size() == file.cells())
    data["names"] = file.names({0, file.cells()});
  if (!groups.names.empty()) data["best"] = summary.best;
  if (!summary.places.empty()) {
    data["embedding"] = {{"name", summary.embedding},
                         {"labels", group_labels(summary)},
                         {"xs", coded(summary.places, 0, 2)},
                         {"ys", coded(summary.places, 1, 2)}};
  }
  add_notices(data, io::notices_in(record.notices));
  return page_of(score_parts, json_text(data));
}

}  // namespace permsea::report
