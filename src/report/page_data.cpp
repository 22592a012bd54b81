// The report of `model`, `preranked` and `phenotype`: the data that page/data.js reads. It is
// bounded in size, so that the page opens promptly whatever the run. The counts that it carries let
// the page say what was left out.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <utility>

#include "core/collect.hpp"
#include "core/parallel.hpp"
#include "core/sort_distinct.hpp"
#include "core/verdict.hpp"
#include "report/figures/figure_files.hpp"
#include "report/heat_maps.hpp"
#include "report/model_data.hpp"
#include "report/page.hpp"
#include "report/rounded.hpp"
#include "report/screen_survey.hpp"

namespace permsea::report {
namespace {

using nlohmann::json;

// clang-format off
constexpr PageParts enrichment_parts = {
    "Gene set enrichment analysis",
#include "embedded/enrichment.html.inc"
    ,
#include "embedded/enrichment.js.inc"
#include "embedded/course.js.inc"
#include "embedded/data.js.inc"
#include "embedded/charts.js.inc"
#include "embedded/heatmap_views.js.inc"
#include "embedded/samples.js.inc"
#include "embedded/prose.js.inc"
#include "embedded/methods.js.inc"
#include "embedded/significance.js.inc"
#include "embedded/enrichment_table.js.inc"
#include "embedded/themes.js.inc"
#include "embedded/screen.js.inc"
#include "embedded/enrichment_main.js.inc"
};
// clang-format on

// Budgets for the whole page. Each is worth a few megabytes.
constexpr std::size_t most_rows = 60'000;
constexpr std::size_t most_ranked_genes = 450'000;  // Over the contrasts that have plots,
constexpr std::size_t most_plotted_contrasts = 50;  // which are at most this many.
constexpr std::size_t most_members = 1'200'000;
constexpr std::size_t most_null_rows = 8'000;
constexpr std::size_t most_expression_cells = 2'000'000;
constexpr std::size_t least_rows_of_a_contrast = 5;

/// Contrasts without plots are read in groups of about this many rows, which is several chunks.
constexpr std::size_t rows_read_together = 24'000;

constexpr std::size_t null_bins = 128;
constexpr std::size_t heat_map_genes = 50;

template <class Value, class Owner>
json column(std::span<const io::StoredRow> rows, Value Owner::*member) {
  if constexpr (std::is_floating_point_v<Value>) return rounded(collect(rows, member));
  return collect(rows, member);
}

/// The distinct collections in byte order, and each set's place among them.
struct Collections {
  explicit Collections(const GeneSets& sets) : names(sets.collections) {
    sort_distinct(names);
    for (const std::string& name : sets.collections)
      of_set.push_back(std::ranges::lower_bound(names, name) - names.begin());
  }

  std::vector<std::string> names;
  std::vector<std::uint32_t> of_set;
};

struct Counts {
  std::size_t tested = 0;
  std::size_t up = 0;  ///< Significant, like `down`.
  std::size_t down = 0;

  void add(const io::StoredRow& row) {
    ++tested;
    if (is_significant(row)) ++(row.at_bottom() ? down : up);
  }
};

void to_json(json& object, const Counts& counts) {
  object = {{"tested", counts.tested}, {"up", counts.up}, {"down", counts.down}};
}

json summary_of(const io::StoredContrast& contrast, std::span<const io::StoredRow> rows,
                const Collections& collections) {
  Counts all;
  std::set<std::int32_t> themes;
  std::vector<Counts> by_collection(collections.names.size());
  for (const io::StoredRow& row : rows) {
    all.add(row);
    if (is_significant(row)) themes.insert(row.theme);
    by_collection[collections.of_set[row.set]].add(row);
  }
  const auto count = [&](auto test) { return std::ranges::count_if(rows, test); };
  const double log10_usual_p = std::log10(0.05);
  return {{"name", contrast.name},
          {"positive", contrast.positive},
          {"negative", contrast.negative},
          {"weight", contrast.weight},
          {"permutations", contrast.permutations},
          {"further", contrast.further},
          {"rankedBy", contrast.ranked_by},
          {"scaleIsKnown", contrast.scale == Scale::t},
          {"joint", contrast.is_joint},
          {"exhaustive", contrast.exhaustive},
          {"genes", contrast.ranking.count},
          {"tested", all.tested},
          {"significant", all.up + all.down},
          {"up", all.up},
          {"down", all.down},
          {"collections", by_collection},
          {"themes", themes.size()},
          {"ifIndependent",
           count([](const auto& row) { return verdict_of(row) == Verdict::if_independent; })},
          {"lowFdr", count([](const auto& row) { return row.fdr <= 0.25; })},
          {"lowFdrHighP", count([&](const auto& row) {
             return row.fdr <= 0.25 && row.log10_pval > log10_usual_p;
           })},
          {"lowFwer", count([](const auto& row) { return row.fwer <= 0.05; })}};
}

json run_of(const io::ResultsFile& file) {
  const io::H5Reader& h5 = file.h5();
  json seconds = json::array();
  for (const auto stage : stage_names) {
    seconds.push_back(
        {{"stage", stage}, {"byRank", h5.numbers<double>("/run/seconds/" + std::string(stage))}});
  }
  json run = {{"version", h5.text_attribute("program_version")},
              {"command", h5.text_attribute("command_line")},
              {"settings", file.settings()},
              {"inputRoles", h5.text_attribute("input_roles")},
              {"inputNames", h5.text_attribute("input_names")},
              {"inputChecksums", h5.text_attribute("input_checksums")},
              {"skipped", h5.text("/contrasts/skipped/name")},
              {"skippedReasons", h5.text("/contrasts/skipped/reason")},
              {"hosts", h5.text("/run/host")},
              {"devices", h5.text("/run/device")},
              {"threads", h5.numbers<std::uint32_t>("/run/threads")},
              {"permutations", h5.numbers<std::uint64_t>("/run/permutations")},
              {"seconds", seconds}};
  add_notices(run, io::notices_in(h5));
  return run;
}

// The first occupied bin of `null_bins` over [-1, 1], then the counts up to the last occupied one.
json null_of(std::span<const std::uint64_t> histogram) {
  std::vector<std::uint64_t> counts(null_bins);
  for (std::size_t bin = 0; bin < histogram.size(); ++bin) {
    counts[bin * null_bins / histogram.size()] += histogram[bin];
  }
  while (!counts.empty() && counts.back() == 0) counts.pop_back();
  const auto first = std::ranges::find_if(counts, [](auto count) { return count > 0; });
  return {{"first", first - counts.begin()}, {"counts", std::vector(first, counts.end())}};
}

class PageBuilder {
 public:
  PageBuilder(const io::ResultsFile& file, std::span<const io::StoredContrast> contrasts)
      : file_(file),
        contrasts_(contrasts),
        named_(file.sets().names.size()),
        drawn_(file.sets().names.size()),
        collections_(file.sets()),
        nes_map_(file) {
    if (file.is_compact()) plotted_ = 0;
    std::size_t ranked = contrasts.front().ranking.count;
    while (plotted_ > 0 && plotted_ < std::min(contrasts.size(), most_plotted_contrasts) &&
           (ranked += contrasts[plotted_].ranking.count) <= most_ranked_genes) {
      ++plotted_;
    }
  }

  /// `page` has any members that the caller adds.
  std::string build(json page, unsigned threads) {
    page.update({{"run", run_of(file_)},
                 {"allContrasts", file_.contrasts().size()},
                 {"allSets", file_.sets().names.size()},
                 {"robust", file_.is_robust()},
                 {"signs", !file_.sets().down.empty()},
                 {"compact", file_.is_compact()},
                 {"collections", collections_.names},
                 {"genes", file_.shown_genes()},
                 {"nullBins", null_bins},
                 {"heatMapGenes", heat_map_genes},
                 {"pvalMethods", pval_method_names}});
    if (!file_.symbols().empty()) page["ids"] = file_.genes();
    if (file_.has_model()) page["model"] = model_of(file_);
    std::string text = R"({"contrasts":[)";
    const auto append = [&](const std::vector<Entry>& entries) {
      for (const Entry& entry : entries) {
        nes_map_.add(*entry.contrast, entry.vote);
        for (const std::uint32_t set : listed(std::span(entry.vote.sets))) named_[set] = true;
        text.append(entry.text).push_back(',');
      }
    };
    const std::size_t tasks = 4 * std::size_t{threads};
    const std::size_t group = rows_read_together / named_.size() + 1;
    const auto in_batches = [&](Contrasts all, std::size_t batch, const auto& entries_of) {
      for (std::size_t first = 0; first < all.size(); first += batch)
        append(entries_of(all.subspan(first, std::min(batch, all.size() - first))));
    };
    in_batches(contrasts_.first(plotted_), tasks,
               [&](Contrasts some) { return with_plots(some, threads); });
    in_batches(contrasts_.subspan(plotted_), tasks * group,
               [&](Contrasts some) { return without_plots(some, group, threads); });
    text.back() = ']';
    if (contrasts_.size() > 1) {
      page["nesMap"] = nes_map_.build(threads);
      for (const std::size_t set : page["nesMap"]["sets"]) named_[set] = true;
    }
    page["sets"] = sets();
    return page_of(enrichment_parts, text.append(",").append(json_text(page), 1));
  }

 private:
  using Contrasts = std::span<const io::StoredContrast>;

  /// What the page takes from one contrast.
  struct Entry {
    const io::StoredContrast* contrast = nullptr;
    NesMapBuilder::Vote vote;
    std::string text;
  };

  template <class Item>
  [[nodiscard]] std::span<Item> listed(std::span<Item> all) const {
    return all.first(
        std::min(all.size(), std::max(most_rows / contrasts_.size(), least_rows_of_a_contrast)));
  }

  /// Only the sharing out of the budgets must go in order.
  std::vector<Entry> with_plots(Contrasts some, unsigned threads) {
    std::vector<std::vector<io::StoredRow>> rows(some.size());
    parallel_for(some.size(), threads,
                 [&](std::size_t i, unsigned) { rows[i] = in_best_order(file_.rows(some[i])); });
    std::vector<std::size_t> plotted_rows(some.size());
    for (std::size_t i = 0; i < some.size(); ++i)
      plotted_rows[i] = plottable(listed(std::span(rows[i])));
    std::vector<Entry> entries(some.size());
    parallel_for(some.size(), threads, [&](std::size_t i, unsigned) {
      entries[i] = entry_of(some[i], std::exchange(rows[i], {}), plotted_rows[i]);
    });
    return entries;
  }

  [[nodiscard]] std::vector<Entry> without_plots(Contrasts some, std::size_t group,
                                                 unsigned threads) const {
    std::vector<Entry> entries(some.size());
    parallel_for((some.size() + group - 1) / group, threads, [&](std::size_t task, unsigned) {
      const std::size_t first = task * group;
      auto rows = file_.tested_rows(some.subspan(first, std::min(group, some.size() - first)));
      for (std::size_t i = 0; i < rows.size(); ++i)
        entries[first + i] =
            entry_of(some[first + i], in_best_order(std::move(rows[i])), std::nullopt);
    });
    return entries;
  }

  [[nodiscard]] Entry entry_of(const io::StoredContrast& contrast,
                               std::span<const io::StoredRow> all,
                               std::optional<std::size_t> plotted_rows) const {
    const auto rows = listed(all);
    json out = summary_of(contrast, all, collections_);
    out["rows"] = {{"set", column(rows, &io::StoredRow::set)},
                   {"size", column(rows, &io::StoredRow::size)},
                   {"es", column(rows, &io::StoredRow::es)},
                   {"nes", column(rows, &io::StoredRow::nes)},
                   {"log10p", column(rows, &io::StoredRow::log10_pval)},
                   {"padj", column(rows, &io::StoredRow::padj)},
                   {"fdr", column(rows, &io::StoredRow::fdr)},
                   {"fwer", column(rows, &io::StoredRow::fwer)},
                   {"theme", column(rows, &io::StoredRow::theme)}};
    for (const io::StoredRow& row : rows) out["rows"]["verdict"].push_back(verdict_of(row));
    if (file_.is_robust()) out["rows"]["robust"] = column(rows, &io::StoredRow::padj_robust);
    std::vector<double> labels;
    if (file_.has_samples()) {
      labels = file_.h5().numbers<double>("/contrasts/labels", io::RowRange{contrast.index, 1});
      out["phenotype"] = phenotype_of(contrast, labels);
    }
    if (file_.has_model()) out["model"] = fit_of(file_, contrast);
    if (plotted_rows) out["plots"] = plots_of(contrast, rows.first(*plotted_rows), labels);
    return {&contrast, NesMapBuilder::vote_of(all), json_text(out)};
  }

  [[nodiscard]] json phenotype_of(const io::StoredContrast& contrast,
                                  const std::vector<double>& labels) const {
    const io::H5Reader& h5 = file_.h5();
    const io::RowRange own = {contrast.index, 1};
    auto blocks = h5.numbers<std::int32_t>("/contrasts/blocks", own);
    std::erase(blocks, -1);
    std::ranges::sort(blocks);
    return {{"metric", h5.text("/contrasts/metric", own).front()},
            {"continuous", h5.numbers<std::uint8_t>("/contrasts/continuous", own).front() != 0},
            {"levels", levels_of(file_, contrast)},
            {"samples", blocks.size()},
            {"inPositive", std::ranges::count(labels, 1.0)},
            {"inNegative", std::ranges::count(labels, 0.0)},
            {"labelled", std::ranges::count_if(labels, [](double x) { return !std::isnan(x); })},
            {"blocks", std::unique(blocks.begin(), blocks.end()) - blocks.begin()}};
  }

  // How many of `rows` fit this contrast's share of what is left of the budgets.
  std::size_t plottable(std::span<const io::StoredRow> rows) {
    const std::size_t member_limit = members_ + (most_members - members_) / (plotted_ - done_++);
    std::set<std::uint32_t> null_rows;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      null_rows.insert(rows[i].null_row);
      const std::size_t members =
          drawn_[rows[i].set] ? 0 : file_.sets().members_of(rows[i].set).size();
      if (members_ + members > member_limit || null_rows.size() > most_null_rows / plotted_) {
        return i;
      }
      members_ += members;
      drawn_[rows[i].set] = true;
    }
    return rows.size();
  }

  [[nodiscard]] json plots_of(const io::StoredContrast& contrast,
                              std::span<const io::StoredRow> rows,
                              const std::vector<double>& labels) const {
    const io::Ranking ranking = file_.ranking(contrast);
    json plots = {{"genes", ranking.genes()},
                  {"scores", rounded(ranking.scores())},
                  {"nulls", nulls_of(rows)},
                  {"rows",
                   {{"log2err", column(rows, &io::StoredRow::pval_log2err)},
                    {"method", column(rows, &io::StoredRow::pval_method)},
                    {"extreme", column(rows, &io::StoredRow::n_extreme)},
                    {"sameSign", column(rows, &io::StoredRow::n_same_sign)},
                    {"edgeSize", column(rows, &io::StoredRow::leading_edge_size)},
                    {"nullRow", column(rows, &io::StoredRow::null_row)}}}};
    if (file_.has_model()) {
      plots["pca"] = pca_of(file_, contrast);
      plots["trend"] = trend_of(file_, contrast);
    }
    if (labels.empty()) return plots;
    std::vector<std::uint32_t> wanted;
    for (const io::StoredRow& row : rows) {
      const auto edge = ranking.leading_edge(file_.sets(), row);
      std::copy_n(edge.begin(), std::min(edge.size(), heat_map_genes), std::back_inserter(wanted));
    }
    const auto map = expression_map(file_, labels, wanted, most_expression_cells / plotted_);
    plots["expression"] = {
        {"samples", map.samples}, {"labels", map.labels}, {"genes", map.genes}, {"rows", map.rows}};
    return plots;
  }

  // In ascending order, so that no chunk of the file is unpacked twice.
  [[nodiscard]] json nulls_of(std::span<const io::StoredRow> rows) const {
    auto null_rows = collect(rows, &io::StoredRow::null_row);
    sort_distinct(null_rows);
    json nulls = json::object();
    for (const auto row : null_rows) {
      nulls[std::to_string(row)] =
          null_of(file_.h5().numbers<std::uint64_t>("/null/histogram", io::RowRange{row, 1}));
    }
    return nulls;
  }

  // Null for a set that the page never mentions.
  [[nodiscard]] json sets() const {
    const GeneSets& sets = file_.sets();
    json array = json::array();
    for (std::size_t set = 0; set < named_.size(); ++set) {
      json entry;
      if (named_[set])
        entry = {{"name", sets.titles[set]}, {"collection", collections_.of_set[set]}};
      if (drawn_[set]) {
        if (sets.titles[set] == sets.names[set]) entry["description"] = sets.descriptions[set];
        entry["members"] = std::vector(sets.members_of(set).begin(), sets.members_of(set).end());
        if (std::ranges::count(sets.down_of(set), 1) > 0)
          entry["down"] = std::vector(sets.down_of(set).begin(), sets.down_of(set).end());
      }
      array.push_back(std::move(entry));
    }
    return array;
  }

  const io::ResultsFile& file_;
  std::span<const io::StoredContrast> contrasts_;
  std::vector<bool> named_;
  std::vector<bool> drawn_;
  Collections collections_;
  NesMapBuilder nes_map_;
  std::size_t plotted_ = 1;  // The first contrasts have plots: this many,
  std::size_t done_ = 0;     // of which this many have taken their share.
  std::size_t members_ = 0;
};

}  // namespace

std::string report_page(const io::ResultsFile& file, std::span<const io::StoredContrast> contrasts,
                        unsigned threads) {
  const bool is_whole_screen =
      contrasts.size() == file.contrasts().size() &&
      (contrasts.size() > most_contrasts_apart ||
       (contrasts.size() > 1 && (file.is_compact() || file.h5().has("/contrasts/cells"))));
  if (!is_whole_screen) return PageBuilder(file, contrasts).build(json::object(), threads);
  const ScreenSurvey survey(file);
  const auto strongest = survey.strongest_lists();
  return PageBuilder(file, contrasts.size() > most_contrasts_in_full ? strongest : contrasts)
      .build({{"screen", survey.summary()}}, threads);
}

}  // namespace permsea::report
