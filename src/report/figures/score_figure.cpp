#include "report/figures/score_figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "report/figures/choice.hpp"
#include "report/figures/figure_files.hpp"
#include "report/score_summary.hpp"

namespace permsea::report {
namespace {

constexpr std::size_t usual_sets = 40;
constexpr std::size_t most_samples = 200;

struct ScoreMap {
  std::vector<std::string> columns;
  std::vector<std::vector<double>> values;  ///< [set][column]
  bool is_by_group = false;
};

ScoreMap map_of(const io::ScoreFile& file, std::size_t layer) {
  ScoreMap map;
  map.values.resize(file.sets().size());
  map.columns = file.groups().names;
  map.is_by_group = !map.columns.empty();
  if (map.is_by_group) {
    for (const ScoreSummary::Means& means : summarise_scores(file).of_group) {
      for (std::size_t set = 0; set < map.values.size(); ++set)
        map.values[set].push_back(means[layer][set]);
    }
    return map;
  }
  if (file.cells() > most_samples) {
    throw InputError(fmt::format("a heat map of more than {} cells needs groups", most_samples),
                     "Run permsea score again with --group.");
  }
  map.columns = file.names({0, file.cells()});
  std::vector<float> values;
  file.read(layer, {0, file.cells()}, values);
  for (std::size_t i = 0; i < values.size(); ++i)
    map.values[i % map.values.size()].push_back(values[i]);
  return map;
}

double variance(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  double mean = 0;
  for (const double value : values) mean += value / double(values.size());
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean) / double(values.size());
  return sum;
}

FigureData heat_map(const io::ScoreFile& file, const Choice& choice) {
  const bool is_z = file.layers() > 1;
  const ScoreMap map = map_of(file, is_z ? 1 : 0);
  // The best sets are those that vary most.
  std::vector<FoundSet> sets;
  for (std::uint32_t set = 0; set < map.values.size(); ++set) {
    sets.push_back({set, variance(map.values[set]), 1, {}});
  }
  std::ranges::stable_sort(sets, std::ranges::greater(), &FoundSet::effect);
  auto rows = nlohmann::json::array();
  for (const FoundSet& set : choice.among(sets, usual_sets)) {
    rows.push_back({{"name", choice.label_of(set.set)}, {"values", map.values[set.set]}});
  }
  const char* const of_z = map.is_by_group ? "Mean z" : "z";
  const char* const of_scores =
      map.is_by_group ? "Mean score, scaled by row" : "Score, scaled by row";
  return {"scores", json_text({{"rows", rows},
                               {"columns", map.columns},
                               {"byRow", !is_z},
                               {"keyTitle", is_z ? of_z : of_scores}})};
}

}  // namespace

std::vector<std::filesystem::path> draw_scores(const ReportRequest& request) {
  const auto is_heat_map = [](const std::string& kind) { return kind == "heatmap"; };
  if (!std::ranges::all_of(request.figures, is_heat_map) || !request.exports.empty() ||
      !request.contrasts.empty() || !request.style.positive.empty() ||
      !request.style.negative.empty()) {
    throw InputError(
        request.folder + " holds scores of cells, whose one figure is the heat map",
        "Ask for --figure heatmap, with no --export, --contrast, --positive or --negative.");
  }
  const io::ScoreFile file(request.folder);
  RunView run;
  run.sets = file.sets();
  const Choice choice(request, run);
  const FigureData data = heat_map(file, choice);
  PlannedFiles files(request);
  FigureFiles figures(request, files);
  figures.add("heatmap", [&] { return FigureData(data); });
  return files.write();
}

}  // namespace permsea::report
