// `overlap`: each set's share of plain lists of genes, against their background.
#include "analyses/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyses/held/inputs.hpp"
#include "analyses/run_folder.hpp"
#include "analyses/values.hpp"
#include "analysis/overlap_run.hpp"
#include "core/collect.hpp"
#include "io/overlap/columns.hpp"
#include "io/overlap/writer.hpp"
#include "io/record/layout.hpp"
#include "io/record/stored_notices.hpp"
#include "options/identity.hpp"
#include "report/figures/choice.hpp"
#include "report/overlap_outputs.hpp"
#include "study/gene_lists.hpp"

namespace permsea::analyses {
namespace {

constexpr std::size_t rows_shown = 10;
const std::vector<std::string> output_names = {io::results_name, io::table_name};

ListStudy read_inputs(Task& task) {
  return study::assemble_lists(load_lists(task), task.request.options, task.notices);
}

RunRecord record_of(const Task& task, const ListStudy& study) {
  return {task.command_line,
          all_settings(task.request, identity_of(task.request, study.inputs)),
          {},
          task.notices.all()};
}

/// The best rows of a run, for standard output.
class BestRows {
 public:
  explicit BestRows(const ListStudy& study) : study_(study) {}

  /// Of the next list.
  void consider(const ListResult& result) {
    for (const OverlapRow& row :
         std::span(result.rows).first(std::min(rows_shown, result.rows.size())))
      best_.emplace_back(lists_, row);
    ++lists_;
    std::ranges::stable_sort(best_, {}, [](const auto& entry) { return entry.second.log10_pval; });
    best_.resize(std::min(rows_shown, best_.size()));
  }

  [[nodiscard]] std::string table() const {
    constexpr const char* layout = "{:>5} {:>7} {:>8} {:>9} {:>9}  {}\n";
    std::string text = fmt::format(layout, "size", "overlap", "expected", "pval", "padj",
                                   lists_ > 1 ? "set (list)" : "set");
    for (const auto& [list, row] : best_) {
      const std::string& set = study_.sets.titles[row.set];
      text += fmt::format(
          layout, row.counts.set, row.counts.both, fmt::format("{:.2f}", row.counts.expected()),
          fmt::format("{:.2g}", row.pval), fmt::format("{:.2g}", row.padj),
          lists_ > 1 ? fmt::format("{} ({})", set, study_.contrasts[list].name) : set);
    }
    return text;
  }

 private:
  const ListStudy& study_;
  std::vector<std::pair<std::size_t, OverlapRow>> best_;
  std::size_t lists_ = 0;
};

class KeptOverlaps final : public KeptRun {
 public:
  void save(const Destination& to) const override {
    RunFolder folder(to);
    folder.claim("overlap", output_names, to.report, study.inputs);
    io::OverlapWriter writer(to.folder, study, threads);
    add_in_blocks(writer, results);
    folder.clear();
    writer.finish(record);
    folder.write_report(threads);
  }

  [[nodiscard]] Value value() const {
    std::vector<io::SpelledOverlap> rows;
    Value::List lists;
    std::vector<std::uint32_t> shared;
    for (std::size_t list = 0; list < results.size(); ++list) {
      for (const OverlapRow& row : results[list].rows) {
        rows.push_back({study, list, results[list], row});
        std::ranges::copy(results[list].genes_of(row), std::back_inserter(shared));
      }
      lists.push_back({Value::Record{{"name", {study.contrasts[list].name}},
                                     {"genes", {study.contrasts[list].genes}},
                                     {"outside", {study.outside[list]}}}});
    }
    Value::Record table;
    io::for_each_overlap_column([&](std::string_view name, const char* /*meaning*/, auto get) {
      if (name != "theme") return void(table.emplace_back(name, column_of(rows, get)));
      const auto themes = collect(rows, [](const auto& one) { return one.row.theme; });
      table.emplace_back(name, Value{Value::Labels{study.sets.names, themes}});
    });
    Value::Record parts = {{"analysis", {std::string("overlap")}},
                           {"lists", {std::move(lists)}},
                           {"background", {study.genes}},
                           {"symbols", {study.symbols}},
                           {"sets", {study.sets.names}},
                           {"titles", {study.sets.titles}},
                           {"settings", value_of(record.settings)},
                           {"notices", value_of(record.notices)}};
    parts.emplace_back("shared_genes", Value{std::move(shared)});
    parts.emplace_back("table", Value{std::move(table)});
    return {std::move(parts)};
  }

  ListStudy study;
  std::vector<ListResult> results;
  RunRecord record;
  unsigned threads = 1;
};

class Overlapping final : public Analysis {
 public:
  [[nodiscard]] std::vector<Subcommand> subcommands() const override {
    return {{"overlap", "Test gene sets in plain lists of genes, against their background"}};
  }

  [[nodiscard]] std::string check(Task& task) const override {
    const ListStudy study = read_inputs(task);
    std::string text = list_inputs(study.inputs);
    text +=
        fmt::format("{} in the background\n{} to test; {} left out\n{}\n",
                    counted(study.genes.size(), "gene"), counted(study.tested_sets.size(), "set"),
                    with_commas(study.sets.names.size() - study.tested_sets.size()),
                    counted(study.contrasts.size(), "list"));
    for (std::size_t list = 0; list < study.contrasts.size(); ++list) {
      const std::size_t outside = study.outside[list].size();
      text += fmt::format(
          "  {}: {}{}\n", study.contrasts[list].name,
          counted(study.contrasts[list].genes.size(), "gene"),
          outside == 0 ? "" : fmt::format(", and {} outside the background", with_commas(outside)));
    }
    return text;
  }

  [[nodiscard]] Summary write(Task& task, RunFolder& folder) const override {
    const Request& request = task.request;
    if (!task.is_alone) {
      task.notices.note("idle-cores", {},
                        "there is nothing to permute, so the first rank does all the work");
    }
    const ListStudy study = read_inputs(task);
    task.on_inputs_read();
    folder.claim(request.analysis, output_names, request.run.report, study.inputs);
    if (const auto stored = io::settings_if_readable(folder.path()); stored && !folder.overwrites())
      require_same(identity_of(request, study.inputs), *stored, folder.path() / io::results_name);

    io::OverlapWriter writer(folder.path(), study, task.threads());
    BestRows best(study);
    analysis::test_lists(study, request.options.adjust, task.threads(), task.supervision.stop,
                         [&](const std::vector<ListResult>& results) {
                           writer.add(results);
                           for (const ListResult& result : results) best.consider(result);
                         });
    folder.clear();
    writer.finish(record_of(task, study));
    folder.write_report(task.threads());
    return {counted(study.contrasts.size() * study.tested_sets.size(), "result"), {}, best.table()};
  }

  [[nodiscard]] Finished keep(Task& task) const override {
    const auto kept = std::make_shared<KeptOverlaps>();
    kept->threads = task.threads();
    kept->study = read_inputs(task);
    analysis::test_lists(kept->study, task.request.options.adjust, kept->threads,
                         task.supervision.stop, [&](std::vector<ListResult> results) {
                           std::ranges::move(results, std::back_inserter(kept->results));
                         });
    kept->record = record_of(task, kept->study);
    return {kept->value(), kept};
  }

  [[nodiscard]] Contents contents_of(const Path& folder) const override {
    Contents found = {"overlap"};
    if (setting(io::settings_if_readable(folder).value_or(Settings()), "mode") == found.analysis)
      found.outputs = {found.results = folder / io::results_name};
    if (starts_with(folder / io::table_name,
                    "contrast\tset\tsize\toverlap\texpected\todds_ratio\t"))
      found.outputs.push_back(folder / io::table_name);
    return found;
  }

  [[nodiscard]] Value load(const Path& folder,
                           const std::vector<std::string>& lists) const override {
    const io::OverlapFile file(folder);
    const ListStudy& stored = file.study();
    KeptOverlaps run;
    run.study = stored;
    run.study.contrasts.clear();
    run.study.outside.clear();
    run.record = {{}, file.settings(), {}, io::notices_in(file.h5()).notices};
    const auto names = collect(stored.contrasts, &Contrast::name);
    for (const std::size_t list : report::indices_of(lists, names, "contrast")) {
      run.study.contrasts.push_back(stored.contrasts[list]);
      run.study.outside.push_back(stored.outside[list]);
      run.results.push_back(file.result(list));
    }
    return run.value();
  }

  std::vector<Path> report(const report::ReportRequest& request) const override {
    return report::fulfil_overlap(request);
  }
};

}  // namespace

const Analysis& overlapping() {
  static const Overlapping analysis;
  return analysis;
}

}  // namespace permsea::analyses
