#include "report/figures/score_figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/collect.hpp"
#include "report/figures/choice.hpp"
#include "report/figures/figure_files.hpp"
#include "report/names.hpp"
#include "report/score_summary.hpp"

namespace permsea::report {
namespace {

using nlohmann::json;

constexpr std::size_t usual_sets = 40;
constexpr std::size_t most_samples = 200;
constexpr std::size_t usual_embeddings = 10;

FigureData heat_map(const io::ScoreFile& file, const ScoreSummary& summary, const Choice& choice,
                    const std::vector<FoundSet>& sets) {
  const bool is_z = summary.layer() == 1;
  const bool is_by_group = !summary.of_group.empty();
  if (!is_by_group && (file.cells() > most_samples || summary.sampled.size() < file.cells())) {
    throw InputError(fmt::format("a heat map of more than {} cells needs groups",
                                 std::min(most_samples, summary.sampled.size())),
                     "Run permsea score again with `group`.");
  }
  auto rows = json::array();
  for (const FoundSet& set : sets) {
    const auto mean = [&](const auto& means) { return means[summary.layer()][set.set]; };
    const json values = is_by_group ? json(collect(summary.of_group, mean))
                                    : json(sampled_values(summary, summary.layer(), set.set));
    rows.push_back({{"name", choice.label_of(set.set)}, {"values", values}});
  }
  const char* const of_z = is_by_group ? "Mean z" : "z";
  const char* const of_scores = is_by_group ? "Mean score, scaled by row" : "Score, scaled by row";
  return {
      "scores",
      json_text({{"rows", rows},
                 {"columns", is_by_group ? summary.groups.names : file.names({0, file.cells()})},
                 {"byRow", !is_z},
                 {"keyTitle", is_z ? of_z : of_scores}})};
}

FigureData on_embedding(const ScoreSummary& summary, std::uint32_t set, const std::string& title) {
  const std::vector<float> values = sampled_values(summary, summary.layer(), set);
  json given = {{"name", summary.embedding},
                {"title", title},
                {"values", values},
                {"ends", {quantile(values, 0.01), quantile(values, 0.99)}},
                {"isZ", summary.layer() == 1},
                {"labels", group_labels(summary)}};
  for (std::size_t i = 0; i < summary.places.size(); ++i)
    given[i % 2 == 0 ? "xs" : "ys"].push_back(summary.places[i]);
  return {"embedding", json_text(given)};
}

}  // namespace

std::vector<std::filesystem::path> draw_scores(const ReportRequest& request) {
  const auto is_known = [](const std::string& kind) {
    return kind == "heatmap" || kind == "embedding";
  };
  if (!std::ranges::all_of(request.figures, is_known) || !request.exports.empty() ||
      !request.contrasts.empty() || !request.style.positive.empty() ||
      !request.style.negative.empty()) {
    throw InputError(
        request.folder + " holds scores of cells, whose figures are the heat map and the embedding",
        "Ask for `figure=heatmap` or embedding, with no `export`, `contrast`, `positive` or "
        "`negative`.");
  }
  const io::ScoreFile file(request.folder);
  const std::vector<std::string> titles = file.titles();
  RunView run;
  run.sets = file.sets();
  run.titles = titles;
  const Choice choice(request, run);
  const ScoreSummary summary = summarise_scores(file);
  std::vector<FoundSet> sets;
  for (const std::size_t set : telling_order(summary))
    sets.push_back({std::uint32_t(set), 0, 1, {}});

  PlannedFiles files(request);
  FigureFiles figures(request, files);
  if (asks_for(request, "heatmap"))
    figures.add("heatmap", [data = heat_map(file, summary, choice,
                                            choice.among(sets, usual_sets))] { return data; });
  if (!asks_for(request, "embedding")) return files.write();
  if (summary.places.empty()) {
    throw InputError(request.folder + " has no embedding of its cells",
                     "Run permsea score again with `embedding`. The scores are kept.");
  }
  const std::vector<std::string> stems = file_names(file.sets());
  for (const FoundSet& found : choice.among(sets, usual_embeddings)) {
    figures.add(stems[found.set] + "__embedding",
                [&, set = found.set] { return on_embedding(summary, set, choice.label_of(set)); });
  }
  return files.write();
}

}  // namespace permsea::report
