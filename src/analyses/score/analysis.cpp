// `score`: each set's score in each cell or sample, against control sets.
#include "analyses/analysis.hpp"

#include <fmt/format.h>

#include "analyses/held/inputs.hpp"
#include "analyses/score/folder_sink.hpp"
#include "analyses/values.hpp"
#include "analysis/cells/score_sink.hpp"
#include "core/text.hpp"
#include "io/record/stored_notices.hpp"
#include "report/figures/score_figure.hpp"
#include "report/score_outputs.hpp"

namespace permsea::analyses {
namespace {

using Names = std::vector<std::string>;

struct Inputs {
  Inputs(Task& task, const Path& scratch)
      : files(load_cells(task, {{"group", task.request.run.group, 2000}}, scratch)),
        study(study::assemble_cells(std::move(files.loaded.tables), files.passed_over,
                                    task.request.score, task.notices)),
        plan(nulls::plan_cells(study, *files.cells, task.request.score, task.notices)),
        job{study,          *files.cells,
            task.threads(), task.request.score.values.has_value(),
            files.advice,   analysis::cell_worker<io::open_cells_at>,
            files.address} {}

  [[nodiscard]] std::size_t cells() const { return files.cells->extent().rows; }

  io::CellInput files;
  study::CellStudy study;
  nulls::CellPlan plan;
  analysis::CellJob job;
};

/// The matrices are moved, and not copied.
Value value_of(Scores scores, Names cells, const Settings& settings) {
  Value::Record parts = {{"analysis", {std::string("score")}},
                         {"sets", {std::move(scores.sets)}},
                         {"sizes", {std::move(scores.sizes)}},
                         {"settings", analyses::value_of(settings)},
                         {"notices", analyses::value_of(scores.notices)}};
  parts.emplace_back("cells", Value{std::move(cells)});
  parts.emplace_back("score", Value{std::move(scores.score)});
  parts.emplace_back("z", Value{std::move(scores.z)});
  parts.emplace_back("pval", Value{std::move(scores.pval)});
  return {std::move(parts)};
}

Value value_of(const std::vector<report::BestRow>& rows) {
  using Row = const report::BestRow&;
  const auto sets = [&](std::string report::BestRow::*name) {
    Value::Labels labels = labels_of(rows, [&](Row row) { return std::string_view(row.*name); });
    for (std::int32_t& code : labels.codes) code = labels.levels[code] == "NA" ? -1 : code;
    return Value{labels};
  };
  return {
      Value::Record{{"group", column_of(rows, [](Row row) { return row.group; })},
                    {"cells", column_of(rows, [](Row row) { return row.cells; })},
                    {"set", sets(&report::BestRow::set)},
                    {"mean_score", column_of(rows, [](Row row) { return row.means[0]; })},
                    {"mean_z", column_of(rows, [](Row row) { return row.means[1]; })},
                    {"share_significant", column_of(rows, [](Row row) { return row.means[2]; })},
                    {"next_set", sets(&report::BestRow::next_set)},
                    {"next_mean_z", column_of(rows, [](Row row) { return row.next_z; })}}};
}

/// For the terminal.
std::string as_table(std::span<const report::BestRow> rows) {
  constexpr std::size_t most_rows = 20;
  if (rows.empty() || rows.size() > most_rows) return {};
  const auto has_z = [](const report::BestRow& row) { return !std::isnan(row.means[1]); };
  const std::size_t layer = std::ranges::any_of(rows, has_z) ? 1 : 0;
  std::string text =
      fmt::format("{:>8} {:>10}  group: best set\n", "cells", layer == 1 ? "mean_z" : "mean_score");
  for (const report::BestRow& row : rows) {
    const bool has_set = !std::isnan(row.means[layer]);
    text += fmt::format("{:>8} {:>10}  {}: {}\n", row.cells,
                        has_set ? fmt::format("{:.2f}", row.means[layer]) : "", row.group,
                        has_set ? row.set : "none");
  }
  return text;
}

class Scoring final : public Analysis {
 public:
  [[nodiscard]] std::vector<Subcommand> subcommands() const override {
    return {{"score", "Score gene sets in each cell or sample, against control sets"}};
  }
  [[nodiscard]] const char* unit_of_work() const override { return "cells"; }
  [[nodiscard]] std::vector<analysis::WorkerKind> workers() const override {
    return {analysis::cell_worker<io::open_cells_at>};
  }

  [[nodiscard]] std::string check(Task& task) const override {
    const Inputs inputs(task, std::filesystem::temp_directory_path());
    analysis::check_cells(inputs.job, task.notices);
    std::string text = list_inputs(inputs.files.loaded.files);
    text += fmt::format(
        "{} by {}\n{} to score with {}, against {} each; {} left out\n",
        counted(inputs.cells(), "cell"), counted(inputs.study.features.size(), "gene"),
        counted(inputs.study.sets.size(), "set"),
        nulls::score_method_names[std::size_t(inputs.plan.method)],
        counted(inputs.plan.controls, "control"), with_commas(inputs.study.left_out.size()));
    const io::CellGroups& groups = inputs.files.columns.front();
    if (!groups.column.empty()) {
      text += fmt::format("{} by {}: {}\n", counted(groups.names.size(), "group"),
                          printable(groups.column), examples(groups.names));
    }
    return text;
  }

  [[nodiscard]] Summary write(Task& task, RunFolder& folder) const override {
    const Inputs inputs(task, folder.path());
    task.on_inputs_read();
    ScoreFolderSink sink(task, folder, inputs.files, inputs.study, inputs.plan);
    const u64 checksum = analysis::score_cells(inputs.job, inputs.plan, task.executor, sink,
                                               task.supervision, task.notices);
    const auto best =
        sink.finish(checksum, sink.done() < inputs.cells() ? task.executor.records()
                                                           : std::vector<RankRecord>());
    return {fmt::format("the scores of {} in {}", counted(inputs.study.sets.size(), "set"),
                        counted(inputs.cells(), "cell")),
            {},
            as_table(best)};
  }

  [[nodiscard]] Finished keep(Task& task) const override {
    const Inputs inputs(task, std::filesystem::temp_directory_path());
    task.on_inputs_read();
    Scores scores;
    analysis::ScoreSink sink(scores, inputs.study, inputs.cells(), task.request.score);
    analysis::score_cells(inputs.job, inputs.plan, task.executor, sink, task.supervision,
                          task.notices);
    scores.notices = task.notices.all();
    const io::CellTexts& names = inputs.files.names;
    Request in_force = task.request;
    in_force.score.method = inputs.plan.method;
    return {value_of(std::move(scores), names ? names({0, inputs.cells()}) : Names(),
                     all_settings(in_force, identity_of(in_force, {})))};
  }

  [[nodiscard]] Contents contents_of(const Path& folder) const override {
    Contents found = {"score"};
    for (const char* name : {io::score_checkpoint_name, io::partial_scores_name}) {
      std::error_code unknown;
      if (exists(folder / io::score_checkpoint_name, unknown))
        found.checkpoints.push_back(folder / name);
    }
    if (!io::has_own_scores(folder)) return found;
    found.outputs = {found.results = folder / io::scores_name};
    std::ranges::copy(report::unchanged_score_tables(folder), std::back_inserter(found.outputs));
    return found;
  }

  [[nodiscard]] Value load(const Path& folder, const Names& contrasts) const override {
    if (!contrasts.empty()) {
      throw InputError(folder.string() + " holds scores, which have no contrasts",
                       "Leave `contrast` out.");
    }
    const io::ScoreFile file(folder);
    const io::RowRange all = {0, file.cells()};
    Scores scores;
    scores.sets = file.sets();
    for (const std::int32_t size : file.sizes("size")) scores.sizes.push_back(size);
    const std::array layers = {&scores.score, &scores.z, &scores.pval};
    for (std::size_t layer = 0; layer < file.layers(); ++layer)
      file.read(layer, all, *layers.at(layer));
    scores.notices = io::notices_in(file.record().notices).notices;
    Value parts = value_of(std::move(scores), file.names(all), file.record().settings);
    if (!file.groups().names.empty())
      std::get<Value::Record>(parts.content)
          .emplace_back("best", value_of(report::best_rows(file, report::summarise_scores(file))));
    return parts;
  }

  std::vector<Path> report(const report::ReportRequest& request) const override {
    if (request.figures.empty()) return {report::rebuild_score_report(request)};
    return report::draw_scores(request);
  }
};

}  // namespace

const Analysis& scoring() {
  static const Scoring analysis;
  return analysis;
}

}  // namespace permsea::analyses
