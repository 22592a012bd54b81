// The report of `overlap`: the data that page/overlap.html shows.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_map>
#include <utility>

#include "core/text.hpp"
#include "report/figures/figure_files.hpp"
#include "report/overlap_outputs.hpp"
#include "report/page.hpp"
#include "report/rounded.hpp"

namespace permsea::report {
namespace {

using nlohmann::json;

// clang-format off
constexpr PageParts overlap_parts = {
    "Over-represented gene sets",
#include "embedded/overlap.html.inc"
    ,
#include "embedded/overlap_figures.js.inc"
#include "embedded/overlap_main.js.inc"
};
// clang-format on

// The budget for the whole page is worth a few megabytes.
constexpr std::size_t most_overlap_rows = 30'000;
constexpr std::size_t least_rows_of_a_list = 5;
constexpr std::size_t most_names_outside = 200;
constexpr std::size_t overview_lists = 40;
constexpr std::size_t overview_rows = 40;
constexpr std::size_t overview_rows_of_a_list = 5;

/// The sets or genes that the page names, numbered as they are met.
class Mentioned {
 public:
  std::uint32_t operator()(std::uint32_t item) {
    const auto [entry, is_new] = numbers_.try_emplace(item, items_.size());
    if (is_new) items_.push_back(item);
    return entry->second;
  }
  [[nodiscard]] const std::vector<std::uint32_t>& items() const { return items_; }

 private:
  std::unordered_map<std::uint32_t, std::uint32_t> numbers_;
  std::vector<std::uint32_t> items_;
};

class OverlapData {
 public:
  OverlapData(const io::OverlapFile& file, std::span<const std::size_t> lists)
      : file_(file), study_(file.study()), lists_(lists) {}

  json all() && {
    const auto attribute = [&](const char* name) {
      const auto texts = file_.h5().text_attribute(name);
      return texts.empty() ? "" : texts.front();
    };
    json data = {{"version", attribute("program_version")},
                 {"command", attribute("command_line")},
                 {"background", study_.genes.size()},
                 {"allLists", study_.contrasts.size()},
                 {"allSets", study_.sets.names.size()},
                 {"tested", study_.tested_sets.size()},
                 {"overview", overview()}};
    for (const char* name : {"settings", "inputs", "lists", "sets", "genes"})
      data[name] = json::array();
    for (const auto& [name, value] : file_.settings())
      data["settings"].push_back(json::array({name, value}));
    add_notices(data, io::notices_in(file_.h5()));
    for (const InputFile& input : study_.inputs)
      data["inputs"].push_back({input.role, input.name, input.checksum});
    for (const std::size_t list : lists_) data["lists"].push_back(list_data(list));

    const GeneSets& sets = study_.sets;
    std::set<std::string> collections;
    for (const std::uint32_t set : study_.tested_sets) collections.insert(sets.collections[set]);
    data["collections"] = collections;
    for (const std::uint32_t set : sets_.items()) {
      const bool says_nothing =
          lower_case(sets.descriptions[set]) == "na" || sets.titles[set] != sets.names[set];
      data["sets"].push_back({sets.titles[set], sets.members_of(set).size(), sets.collections[set],
                              says_nothing ? "" : sets.descriptions[set]});
    }
    for (const std::uint32_t gene : genes_.items())
      data["genes"].push_back(study_.shown_genes()[gene]);
    return data;
  }

 private:
  json list_data(std::size_t list) {
    const std::size_t most = std::max(most_overlap_rows / lists_.size(), least_rows_of_a_list);
    const ListResult result = file_.result(list, most);
    json rows = json::array();
    for (const OverlapRow& row : result.rows) {
      if (row.counts.both == 0) continue;
      json genes = json::array();
      for (const std::uint32_t gene : result.genes_of(row)) genes.push_back(genes_(gene));
      rows.push_back({sets_(row.set), rounded(row.log10_pval, 8), rounded(row.padj),
                      row.theme < 0 ? json() : json(sets_(row.theme)), std::move(genes)});
    }
    const std::vector<std::string>& outside = study_.outside[list];
    const std::size_t named = std::min({outside.size(), most_names_outside, most});
    const bool is_cut = rows.size() == most && most < study_.tested_sets.size();
    return {{"name", study_.contrasts[list].name},
            {"size", study_.contrasts[list].genes.size()},
            {"significant", file_.significant()[list]},
            {"outside", outside.size()},
            {"outsideNames", std::vector(outside.begin(), outside.begin() + named)},
            {"isCut", is_cut},
            {"rows", std::move(rows)}};
  }

  /// For each of the first lists' best themes, its overlap and padj wherever it is significant.
  json overview() {
    json rows = json::array();
    if (lists_.size() < 2) return rows;
    const auto lists = lists_.first(std::min(lists_.size(), overview_lists));
    const std::size_t each = std::min(overview_rows / lists.size(), overview_rows_of_a_list);
    std::vector<std::unordered_map<std::uint32_t, OverlapRow>> significant(lists.size());
    Mentioned shown;
    for (std::size_t i = 0; i < lists.size(); ++i) {
      std::size_t taken = 0;
      const ListResult result = file_.significant_rows(lists[i]);
      for (const OverlapRow& row : result.rows) {
        significant[i].emplace(row.set, row);
        if (std::cmp_equal(row.theme, row.set) && taken++ < each) shown(row.set);
      }
    }
    for (const std::uint32_t set : shown.items()) {
      json cells = json::array();
      for (const auto& of_list : significant) {
        const auto found = of_list.find(set);
        cells.push_back(found == of_list.end()
                            ? json()
                            : json{found->second.counts.both, rounded(found->second.padj)});
      }
      rows.push_back({sets_(set), std::move(cells)});
    }
    return rows;
  }

  const io::OverlapFile& file_;
  const ListStudy& study_;
  std::span<const std::size_t> lists_;
  Mentioned sets_;
  Mentioned genes_;
};

}  // namespace

std::string overlap_page(const io::OverlapFile& file, std::span<const std::size_t> lists) {
  return page_of(overlap_parts, json_text(OverlapData(file, lists).all()));
}

}  // namespace permsea::report
