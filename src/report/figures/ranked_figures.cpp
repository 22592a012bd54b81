#include "report/figures/ranked_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "report/heat_maps.hpp"
#include "report/model_data.hpp"
#include "report/names.hpp"

namespace permsea::report {
namespace {

using nlohmann::json;
using Scores = std::vector<double>;

// How many sets a figure has, or how many get figures of their own, unless told.
constexpr std::size_t usual_curves = 5;
constexpr std::size_t usual_ridges = 15;
constexpr std::size_t usual_plots = 10;

constexpr std::size_t density_points = 160;

/// Of scores that fall, the one that `share` of them lie above. No difference of two overflows.
double from_top(std::span<const double> scores, double share) {
  return std::clamp(scores[std::lround(share * double(scores.size() - 1))], -1e300, 1e300);
}

/// In proportion to a Gaussian kernel estimate, at even steps from `low` to `high`. Its bandwidth
/// is Silverman's, from the quartiles, but at least a step. `scores` fall.
Scores density(std::span<const double> scores, double low, double high) {
  const double step = (high - low) / (density_points - 1);
  const double spread = (from_top(scores, 0.25) - from_top(scores, 0.75)) / 1.34;
  const double bandwidth = std::max(0.9 * spread * std::pow(scores.size(), -0.2), step);
  Scores heights(density_points);
  for (std::size_t i = 0; i < heights.size(); ++i) {
    for (const double score : scores) {
      const double distance = (low + double(i) * step - score) / bandwidth;
      if (std::abs(distance) < 5) heights[i] += std::exp(-distance * distance / 2);
    }
  }
  return heights;
}

}  // namespace

RankedFigures::RankedFigures(const ReportRequest& request, const io::ResultsFile& file,
                             SetCharts& charts)
    : request_(request), file_(file), charts_(charts), stems_(file_names(file.sets().names)) {
  if (asks_for(request, "leading-edge") && !file.has_samples()) {
    throw InputError("a ranked list has no samples, so there is no expression to draw",
                     "`figure=leading-edge` is for the results of permsea model and phenotype.");
  }
  if (asks_for(request, "course") &&
      std::ranges::none_of(file.contrasts(), &io::StoredContrast::is_joint)) {
    throw InputError("no contrast has several levels to draw a course through",
                     "`figure=course` is for a model with a `contrast` such as 'any(time)'.");
  }
}

void RankedFigures::plan(std::size_t contrast, const std::filesystem::path& folder,
                         const Findings& all) {
  const auto add = [&](const std::string& stem, auto figure, const Findings& drawn) {
    charts_.figures().add(folder / stem, [this, figure, contrast, drawn] {
      return (this->*figure)(load(contrast), drawn);
    });
  };
  if (asks_for(request_, "ridge"))
    add("ridge", &RankedFigures::ridge, charts_.chosen(all, usual_ridges));
  if (asks_for(request_, "curves"))
    add("curves", &RankedFigures::curves, charts_.chosen(all, usual_curves));
  for (const FoundSet& set : charts_.chosen(all, usual_plots).sets) {
    const Findings alone = {all.positive, all.negative, {set}};
    if (asks_for(request_, "enrichment")) add(stems_[set.set], &RankedFigures::enrichment, alone);
    const bool has_course =
        asks_for(request_, "course") && !levels_of(file_, file_.contrasts()[contrast]).empty();
    if (!has_course && !asks_for(request_, "leading-edge")) continue;
    if (set.genes.empty()) {
      request_.tell(fmt::format("{} has no leading edge to draw", file_.sets().names[set.set]));
      continue;
    }
    // No stem has two underscores before a letter.
    if (has_course) add(stems_[set.set] + "__course", &RankedFigures::course, alone);
    if (asks_for(request_, "leading-edge"))
      add(stems_[set.set] + "__leading-edge", &RankedFigures::leading_edge, alone);
  }
}

const RankedFigures::Loaded& RankedFigures::load(std::size_t contrast) {
  const io::StoredContrast& stored = file_.contrasts()[contrast];
  if (loaded_ && loaded_->contrast == &stored) return *loaded_;
  Loaded& loaded = loaded_.emplace(Loaded{&stored, file_.ranking(stored), {}});
  for (const io::StoredRow& row : file_.rows(stored)) loaded.rows.emplace(row.set, row);
  return loaded;
}

json RankedFigures::with_hits(const Loaded& loaded, const Findings& drawn) const {
  json given = charts_.described(drawn);
  given["weight"] = loaded.contrast->weight;
  given["index"] = loaded.contrast->index;
  for (std::size_t i = 0; i < drawn.sets.size(); ++i) {
    const io::StoredRow& row = loaded.rows.at(drawn.sets[i].set);
    given["sets"][i].update({{"hits", loaded.ranking.place(file_.sets(), row).positions},
                             {"edgeSize", row.leading_edge_size},
                             {"es", row.es},
                             {"nes", row.nes},
                             {"log10p", row.log10_pval}});
  }
  return given;
}

FigureData RankedFigures::enrichment(const Loaded& loaded, const Findings& drawn) const {
  json given = with_hits(loaded, drawn);
  // --plot and --top alone draw just what the page does.
  if (!request_.figures.empty() && !is_significant(drawn.sets.front())) {
    given["sets"][0]["remark"] = " (not significant)";
  }
  return {"enrichment", json_text(given), loaded.ranking.scores()};
}

FigureData RankedFigures::curves(const Loaded& loaded, const Findings& drawn) const {
  return {"curves", json_text(with_hits(loaded, drawn)), loaded.ranking.scores()};
}

FigureData RankedFigures::ridge(const Loaded& loaded, const Findings& drawn) const {
  const Scores& all = loaded.ranking.scores();
  // A few extreme genes would squeeze every ridge into the middle, so the axis may leave them out.
  double low = std::min(from_top(all, 0.995), 0.0);
  double high = std::max(from_top(all, 0.005), 0.0);
  std::vector<Scores> of_set;
  for (const FoundSet& set : drawn.sets) {
    Scores& scores = of_set.emplace_back();
    for (const auto rank : loaded.ranking.place(file_.sets(), loaded.rows.at(set.set)).positions) {
      scores.push_back(all[rank]);
    }
    file_.h5().require(scores.size() >= std::max<std::size_t>(set.genes.size(), 1),
                       "/sets/members");
    low = std::min(low, from_top(scores, 0.9));
    high = std::max(high, from_top(scores, 0.1));
  }
  const double margin = high - low > 1e-300 ? (high - low) / 8 : std::max(std::abs(low), 1.0);
  low -= margin;
  high += margin;

  json given = charts_.described(drawn);
  std::set<std::uint32_t> outside;
  for (std::size_t i = 0; i < of_set.size(); ++i) {
    const Scores& scores = of_set[i];
    const io::StoredRow& row = loaded.rows.at(drawn.sets[i].set);
    const std::size_t leading = drawn.sets[i].genes.size();
    const json edge = leading == 0
                          ? json()
                          : json(scores[row.at_bottom() ? scores.size() - leading : leading - 1]);
    given["sets"][i].update(
        {{"density", density(scores, low, high)}, {"atBottom", row.at_bottom()}, {"edge", edge}});
    for (const auto rank : loaded.ranking.place(file_.sets(), row).positions) {
      if (all[rank] < low || all[rank] > high) outside.insert(rank);
    }
  }
  given.update(
      {{"range", {low, high}}, {"all", density(all, low, high)}, {"outside", outside.size()}});
  return {"ridge", json_text(given)};
}

FigureData RankedFigures::leading_edge(const Loaded& loaded, const Findings& drawn) const {
  const io::H5Reader& h5 = file_.h5();
  const io::RowRange own = {loaded.contrast->index, 1};
  const auto labels = h5.numbers<double>("/contrasts/labels", own);
  const FoundSet& set = drawn.sets.front();
  const ExpressionMap map = expression_map(file_, labels, set.genes, SIZE_MAX);
  json given = charts_.described(drawn);
  for (const std::uint32_t gene : set.genes) {
    const auto found = std::ranges::find(map.genes, gene);
    h5.require(found != map.genes.end(), "/expression/gene");
    given["genes"].push_back(file_.shown_genes()[gene]);
    given["rows"].push_back(map.rows[found - map.genes.begin()]);
  }
  given["samples"] = map.samples;
  given["labelled"] = std::ranges::count_if(labels, [](double x) { return !std::isnan(x); });
  given["phenotype"] = {
      {"labels", map.labels},
      {"levels", levels_of(file_, *loaded.contrast)},
      {"continuous", h5.numbers<std::uint8_t>("/contrasts/continuous", own).front() != 0},
      {"positive", drawn.positive},
      {"negative", drawn.negative}};
  return {"leading-edge", json_text(given)};
}

FigureData RankedFigures::course(const Loaded& loaded, const Findings& drawn) const {
  return {"course", leading_edge(loaded, drawn).json};
}

}  // namespace permsea::report
