#include "report/figures/set_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/collect.hpp"
#include "core/text.hpp"
#include "report/names.hpp"

namespace permsea::report {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// How many sets a figure has unless told.
constexpr std::size_t usual_rows = 20;
constexpr std::size_t usual_nodes = 30;
constexpr std::size_t usual_heat_map_rows = 40;

constexpr std::size_t most_nodes = 200;
constexpr double least_jaccard = 0.2;

json links_of(std::vector<FoundSet> sets) {
  for (FoundSet& set : sets) std::ranges::sort(set.genes);
  json links = json::array();
  for (std::size_t to = 0; to < sets.size(); ++to) {
    for (std::size_t from = 0; from < to; ++from) {
      std::vector<std::uint32_t> shared;
      std::ranges::set_intersection(sets[from].genes, sets[to].genes, std::back_inserter(shared));
      if (shared.empty()) continue;
      const double jaccard = double(shared.size()) / double(sets[from].genes.size() +
                                                            sets[to].genes.size() - shared.size());
      if (jaccard >= least_jaccard)
        links.push_back({{"from", from}, {"to", to}, {"strength", jaccard}});
    }
  }
  return links;
}

// Puts the contrasts' sets in one order: each one's best, then each one's second best, and so on.
class Turns {
 public:
  void add(const std::vector<FoundSet>& sets) {
    for (std::size_t place = 0; place < sets.size(); ++place) {
      const FoundSet& set = sets[place];
      const Turn turn = {verdict_of(set), place, set.padj, set.set};
      Turn& earliest = turns_.try_emplace(set.set, turn).first->second;
      earliest = std::min(earliest, turn);
    }
  }

  [[nodiscard]] std::vector<FoundSet> in_order() const {
    std::set<Turn> sorted;
    for (const auto& entry : turns_) sorted.insert(entry.second);
    std::vector<FoundSet> sets;
    sets.reserve(sorted.size());
    for (const auto& [verdict, place, padj, set] : sorted) sets.push_back({set, 0, padj, {}});
    return sets;
  }

 private:
  using Turn = std::tuple<Verdict, std::size_t, double, std::uint32_t>;
  std::map<std::uint32_t, Turn> turns_;
};

}  // namespace

SetCharts::SetCharts(const ReportRequest& request, const RunView& run, PlannedFiles& files)
    : request_(request), run_(run), choice_(request, run), figures_(request, files) {}

void SetCharts::plan(const std::function<InputError(std::uint32_t)>& untested,
                     const MoreFigures& more) {
  const auto folders = contrast_folders(run_.contrasts);
  std::set<std::uint32_t> unseen = choice_.named_sets();
  std::vector<std::size_t> empty;
  Turns turns;
  for (const std::size_t contrast : choice_.contrasts()) {
    const Findings all = choice_.findings(contrast);
    const auto sets = choice_.among(all.sets, usual_heat_map_rows);
    for (const FoundSet& set : sets) unseen.erase(set.set);
    turns.add(sets);
    if (sets.empty()) {
      empty.push_back(contrast);
      continue;
    }
    plan_contrast(folders[contrast], all);
    more(contrast, folders[contrast], all);
  }
  if (!unseen.empty()) throw untested(*unseen.begin());
  if (empty.size() == choice_.contrasts().size()) {
    throw InputError("none of the chosen sets was tested, so there is nothing to draw",
                     "Choose another `collection` or `contrast`.");
  }
  for (const std::size_t contrast : empty) {
    request_.tell(
        fmt::format("contrast {} has no figures: none of the chosen sets was tested in it",
                    quote(run_.contrasts[contrast])));
  }
  const std::vector<FoundSet> sets = choice_.among(turns.in_order(), usual_heat_map_rows);
  for (const char* const kind : {"heatmap", "dots"}) {
    if (asks_for(request_, kind))
      figures_.add(kind, [this, kind, sets] { return heat_map(sets, kind); });
  }
  if (!asks_for(request_, "versus")) return;
  const std::span contrasts = choice_.contrasts();
  if (contrasts.size() < 2)
    throw InputError("`figure=versus` needs two contrasts",
                     "Choose another figure, or name two with `contrast`.");
  for (const std::size_t other : contrasts.subspan(1))
    figures_.add(std::filesystem::path(folders[other]) / "versus",
                 [this, first = contrasts.front(), other] { return versus(first, other); });
}

FigureData SetCharts::versus(std::size_t first, std::size_t second) {
  constexpr std::size_t usual_labels = 8;
  const std::array both = {choice_.findings(first), choice_.findings(second)};
  Turns turns;
  std::map<std::uint32_t, const FoundSet*> in_second;
  for (const Findings& findings : both) turns.add(choice_.among(findings.sets, usual_labels));
  for (const FoundSet& set : both[1].sets) in_second[set.set] = &set;
  const std::vector<FoundSet> labelled = choice_.among(turns.in_order(), usual_labels);
  json points = json::array();
  for (const FoundSet& set : both[0].sets) {
    const FoundSet* const other = in_second[set.set];
    if (other == nullptr || !choice_.is_eligible(set) || !std::isfinite(set.effect + other->effect))
      continue;
    const bool is_labelled = std::ranges::count(labelled, set.set, &FoundSet::set) > 0;
    points.push_back({{"x", set.effect},
                      {"y", other->effect},
                      {"kind", int(is_significant(set)) + 2 * int(is_significant(*other))},
                      {"name", is_labelled ? choice_.label_of(set.set) : ""}});
  }
  return {"versus", json_text({{"points", points},
                               {"names", {run_.contrasts[first], run_.contrasts[second]}},
                               {"effectName", run_.effect_name}})};
}

Findings SetCharts::chosen(const Findings& all, std::size_t usual) const {
  return {all.positive, all.negative, choice_.among(all.sets, usual)};
}

json SetCharts::described(const Findings& chosen) const {
  json sets = json::array();
  for (const FoundSet& set : chosen.sets) {
    sets.push_back({{"name", choice_.label_of(set.set)},
                    {"effect", set.effect},
                    {"padj", set.padj},
                    {"robust", set.padj_robust},
                    {"significant", is_significant(set)},
                    {"ifIndependent", verdict_of(set) == Verdict::if_independent},
                    {"genes", set.genes.size()}});
  }
  return {{"sets", sets},
          {"effectName", run_.effect_name},
          {"effectTitle", run_.effect_title},
          {"genesTitle", run_.genes_title},
          {"positive", chosen.positive},
          {"negative", chosen.negative}};
}

void SetCharts::plan_contrast(const fs::path& folder, const Findings& all) {
  for (const char* const kind : {"dot", "bar"}) {
    if (!asks_for(request_, kind)) continue;
    figures_.add(folder / kind, [this, kind, drawn = chosen(all, usual_rows)] {
      return FigureData{kind, json_text(described(drawn))};
    });
  }
  if (!asks_for(request_, "network")) return;
  const Findings drawn = chosen(all, usual_nodes);
  if (drawn.sets.size() > most_nodes) {
    throw InputError(
        fmt::format("a network has room for {} sets, not {}", most_nodes, drawn.sets.size()),
        "Lower `top`, or take `export=broad` to Cytoscape's EnrichmentMap.");
  }
  figures_.add(folder / "network", [this, drawn] {
    json given = described(drawn);
    given["links"] = links_of(drawn.sets);
    return FigureData{"network", json_text(given)};
  });
}

FigureData SetCharts::heat_map(const std::vector<FoundSet>& sets, const char* kind) {
  const bool as_dots = kind == std::string_view("dots");
  json rows = json::array();
  for (const FoundSet& set : sets) rows.push_back({{"name", choice_.label_of(set.set)}});
  json columns = json::array();
  std::set<std::pair<std::string, std::string>> directions;
  const FoundSet untested = {0, NAN, 1, {}};
  bool has_dots = false;
  bool has_rings = false;
  bool is_robust = false;
  for (const std::size_t contrast : choice_.contrasts()) {
    const Findings all = choice_.findings(contrast);
    columns.push_back(run_.contrasts[contrast]);
    directions.emplace(all.positive, all.negative);
    for (std::size_t i = 0; i < sets.size(); ++i) {
      const auto found = std::ranges::find(all.sets, sets[i].set, &FoundSet::set);
      const FoundSet& set = found == all.sets.end() ? untested : *found;
      const bool has_ring = verdict_of(set) == Verdict::if_independent;
      rows[i]["values"].push_back(set.effect);
      rows[i]["padjs"].push_back(set.deciding_padj());
      rows[i]["significant"].push_back(is_significant(set));
      rows[i]["ifIndependent"].push_back(has_ring);
      has_dots |= is_significant(set);
      has_rings |= has_ring;
      is_robust |= set.is_robust();
    }
  }
  const char* const p = is_robust ? "robust adjusted p" : "adjusted p";
  std::vector<std::string> notes = {
      has_dots ? fmt::format("{} marks {} ≤ 0.05.", as_dots ? "An outline" : "A dot", p)
               : fmt::format("None of these sets is significant ({} > 0.05).", p)};
  if (as_dots) notes.push_back(fmt::format("A larger dot has a smaller {}, down to 0.0001.", p));
  if (has_rings && !as_dots)
    notes.emplace_back("A ring marks adjusted p ≤ 0.05 only if genes are independent.");
  const auto& [positive, negative] = *directions.begin();
  if (directions.size() == 1 && !positive.empty()) {
    notes.push_back(fmt::format("Red: {}. Blue: {}.", positive, negative));
  } else if (directions.size() > 1 && directions.size() <= 4) {
    const auto meanings = collect(directions, [](const auto& ends) { return ends.first; });
    notes.push_back(fmt::format("Red, by contrast: {}.", fmt::join(meanings, "; ")));
  }
  return {kind, json_text({{"rows", rows},
                           {"asDots", as_dots},
                           {"columns", columns},
                           {"keyTitle", run_.effect_name},
                           {"notes", notes},
                           {"signed", !positive.empty()}})};
}

}  // namespace permsea::report
