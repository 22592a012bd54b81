#include "report/screen_survey.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/verdict.hpp"
#include "io/record/stored_notices.hpp"
#include "report/rounded.hpp"

namespace permsea::report {
namespace {

using nlohmann::json;

constexpr std::size_t lists_shown = 300;
constexpr std::size_t sets_shown = 10'000;
constexpr std::size_t lists_named_each_way = 3;
constexpr std::size_t themes_of_a_list = 3;
constexpr std::size_t lists_named = 20'000;
/// Reading a few more rows than are needed is quicker than asking for them list by list.
constexpr std::size_t rows_at_once = 2048;

/// The first `count` indices below `size`, by falling merit(index).
std::vector<std::size_t> best_indices(std::size_t size, std::size_t count, const auto& merit) {
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), merit);
  order.resize(std::min(size, count));
  return order;
}

}  // namespace

ScreenSurvey::ScreenSurvey(const io::ResultsFile& file)
    : file_(file),
      significant_(file.contrasts().size()),
      themes_(significant_.size()),
      up_(file.sets().names.size()),
      down_(up_.size()) {
  const io::H5Reader& h5 = file.h5();
  const std::size_t all_rows = h5.rows("/results/es");
  io::RowRange held;
  std::vector<std::int32_t> groups;
  std::vector<std::uint32_t> sets;
  std::vector<double> es;
  std::vector<double> nes;
  std::vector<double> robust_padjs;
  std::vector<double> screen_padjs;
  std::vector<std::int32_t> themes;
  const bool has_screen_padjs = file.columns().screen;
  const char* const theme_path =
      h5.has("/results/theme_index") ? "/results/theme_index" : "/results/group_index";
  for (const io::StoredContrast& list : file.contrasts()) {
    for (std::size_t row = list.rows.first; row < list.rows.first + list.rows.count; ++row) {
      if (row >= held.first + held.count) {
        held = {row, std::min(rows_at_once, all_rows - row)};
        h5.read_into("/results/group_index", held, groups);
        h5.read_into("/results/set_index", held, sets);
        h5.read_into("/results/es", held, es);
        h5.read_into("/results/nes", held, nes);
        h5.read_into(theme_path, held, themes);
        if (has_screen_padjs) h5.read_into("/results/padj_screen", held, screen_padjs);
        if (file.is_robust()) h5.read_into("/results/padj_robust", held, robust_padjs);
      }
      const std::size_t i = row - held.first;
      if (groups[i] < 0) break;  // A list's rows with padj <= 0.05 come first.
      if (file.is_robust() && robust_padjs[i] > significant_padj) continue;
      h5.require(sets[i] < up_.size(), "/results/set_index");
      add(list.index, sets[i], es[i], nes[i]);
      over_screen_ += has_screen_padjs && screen_padjs[i] <= significant_padj ? 1 : 0;
      std::vector<Theme>& own = themes_[list.index];
      // P-values often tie at their floor, so a theme is shown by its strongest set.
      const Theme found = {sets[i], nes[i], themes[i]};
      const auto same = std::ranges::find(own, found.theme, &Theme::theme);
      if (same == own.end() && own.size() < themes_of_a_list)
        own.push_back(found);
      else if (same != own.end() && std::abs(found.nes) > std::abs(same->nes))
        *same = found;
    }
  }
}

void ScreenSurvey::add(std::uint32_t list, std::uint32_t set, double es, double nes) {
  ++significant_[list];
  Side& side = (es < 0 ? down_ : up_)[set];
  ++side.lists;
  if (std::isnan(nes)) return;
  const auto is_weaker = [&](const Finding& other) { return std::abs(other.nes) < std::abs(nes); };
  side.strongest.insert(std::ranges::find_if(side.strongest, is_weaker), {nes, list});
  if (side.strongest.size() > lists_named_each_way) side.strongest.pop_back();
}

std::vector<io::StoredContrast> ScreenSurvey::strongest_lists() const {
  std::vector<io::StoredContrast> lists;
  const auto merit = [&](std::size_t list) { return significant_[list]; };
  for (const std::size_t list : best_indices(significant_.size(), lists_shown, merit))
    lists.push_back(file_.contrasts()[list]);
  return lists;
}

json ScreenSurvey::lists() const {
  const io::H5Reader& h5 = file_.h5();
  const io::RowRange all = {0, significant_.size()};
  const bool has_cells = h5.has("/contrasts/cells");
  const auto cells = has_cells ? h5.numbers<std::uint32_t>("/contrasts/cells", all)
                               : std::vector<std::uint32_t>(all.count);
  const auto are_controls =
      has_cells ? h5.numbers<std::uint32_t>("/contrasts/is_control", all) : cells;
  json lists = json::array();
  for (const std::size_t list :
       best_indices(all.count, lists_named, [&](std::size_t i) { return significant_[i]; })) {
    json themes = json::array();
    for (const Theme& one : themes_[list])
      themes.push_back({file_.sets().titles[one.set], rounded(one.nes)});
    lists.push_back({file_.contrasts()[list].name, significant_[list], cells[list], themes});
  }
  std::size_t failed = 0;
  for (std::size_t list = 0; list < all.count; ++list)
    failed += are_controls[list] != 0 && significant_[list] > 0 ? 1 : 0;
  const auto notices = io::notices_in(h5).notices;
  return {{"lists", lists},
          {"guides", std::ranges::count(are_controls, 1U)},
          {"guidesWithFindings", failed},
          {"isUnsound", std::ranges::count(notices, "failed-controls", &Notice::code) > 0}};
}

json ScreenSurvey::summary() const {
  const auto side_of = [&](const Side& side) {
    json strongest = json::array();
    for (const auto& [nes, list] : side.strongest)
      strongest.push_back({{"name", file_.contrasts()[list].name}, {"nes", rounded(nes)}});
    return json{{"lists", side.lists}, {"strongest", strongest}};
  };
  const auto merit = [&](std::size_t set) { return up_[set].lists + down_[set].lists; };
  json sets = json::array();
  std::size_t found = 0;
  for (const std::size_t set : best_indices(up_.size(), up_.size(), merit)) {
    if (merit(set) == 0 || ++found > sets_shown) continue;
    sets.push_back({{"name", file_.sets().titles[set]},
                    {"up", side_of(up_[set])},
                    {"down", side_of(down_[set])}});
  }
  json all = lists();
  all.update(
      {{"overScreen", file_.columns().screen ? json(over_screen_) : json()},
       {"findings", std::accumulate(significant_.begin(), significant_.end(), std::uint64_t{0})},
       {"listsWithFindings", significant_.size() - std::ranges::count(significant_, 0U)},
       {"setsWithFindings", found},
       {"sets", sets}});
  return all;
}

}  // namespace permsea::report
