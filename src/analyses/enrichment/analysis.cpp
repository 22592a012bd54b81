// `model`, `preranked`, `phenotype` and `perturb`: each set's enrichment score against a null.
#include "analyses/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyses/enrichment/screen.hpp"
#include "analyses/enrichment/screen_worker.hpp"
#include "analyses/enrichment/stored.hpp"
#include "analyses/held/inputs.hpp"
#include "analysis/cautions.hpp"
#include "analysis/list_tester.hpp"
#include "analysis/run.hpp"
#include "core/screen_adjustment.hpp"
#include "core/verdict.hpp"
#include "io/record/layout.hpp"
#include "study/describe.hpp"

namespace permsea::analyses {
namespace {

std::shared_ptr<analysis::Source> read_inputs(Task& task, const Path& scratch = {}) {
  auto [tables, files] = load_tables(task, scratch);
  auto source = std::make_shared<analysis::Source>(
      std::move(tables), task.request.mode(), task.request.options, task.threads(), task.notices);
  for (InputFile& file : files) {
    if (const auto sums = source->study().cells_checksum; sums != 0 && file.role == "expression")
      file.checksum += fmt::format(", sums {:016x}", sums);
  }
  source->set_inputs(std::move(files));
  return source;
}

/// With the defaults that depend on the analysis or the data spelled out.
Request in_force(Request request, const analysis::Source& source) {
  Options& options = request.options;
  const Mode mode = request.mode();
  if (mode == Mode::phenotype && source.study().model.values == Values::counts) {
    options.values = Values::counts;
    options.collapse = options.collapse.value_or(Merge::sum);
  }
  if (mode == Mode::perturb) {
    constexpr std::size_t most_full_rows = 5'000'000;
    options.values = source.study().model.values;
    request.run.compact |=
        !request.run.full && options.keep_null == 0 && !request.run.out.empty() &&
        source.study().contrasts.size() * source.study().tested_sets.size() > most_full_rows;
  } else if (mode != Mode::model) {
    options.collapse = collapse_rule(options, mode);
  }
  if (mode == Mode::phenotype) options.metric = source.study().contrasts.front().metric;
  options.null = source.null().name();
  return request;
}

void judge_together(const Study& study, std::vector<ContrastResult>& results, Notices& notices) {
  std::vector<double> pvals;
  std::vector<std::uint32_t> significant;
  for (const ContrastResult& result : results) {
    std::ranges::transform(result.rows, std::back_inserter(pvals), &SetResult::pval);
    significant.push_back(std::ranges::count_if(result.rows, is_significant));
  }
  analysis::check_control_guides(study, significant, notices);
  const ScreenAdjustment adjust(std::move(pvals));
  for (ContrastResult& result : results) {
    for (SetResult& row : result.rows) row.padj_screen = adjust(row.pval);
  }
}

class KeptResults final : public KeptRun, public analysis::Sink {
 public:
  KeptResults(std::shared_ptr<const analysis::Source> source, unsigned threads)
      : source_(std::move(source)), threads_(threads) {}

  void add(std::vector<ContrastResult> more) override {
    std::ranges::move(more, std::back_inserter(results));
  }

  void save(const Destination& to) const override {
    const Study& study = source_->study();
    RunFolder folder(to);
    folder.claim(std::string(mode_names[std::size_t(study.mode)]), io::result_files(study.mode),
                 to.report, study.inputs);
    io::ResultWriter writer(to.folder, study, source_->options(), threads_);
    add_in_blocks(writer, results);
    folder.clear();
    writer.finish([&] { return record; });
    folder.write_report(threads_);
  }

  [[nodiscard]] Value expression() const override {
    const Study& study = source_->study();
    return {Value::Record{{"values", {study.expression}},
                          {"samples", {study.samples}},
                          {"members", {study.contrasts.front().samples}},
                          {"labels", {study.contrasts.front().labels}}}};
  }

  std::vector<ContrastResult> results;
  RunRecord record;

 private:
  using Sink::save;

  std::shared_ptr<const analysis::Source> source_;
  unsigned threads_;
};

class Enrichment final : public Analysis {
 public:
  [[nodiscard]] std::vector<Subcommand> subcommands() const override {
    return {{"model", "Test gene sets in counts or log values with a design, against rotations"},
            {"preranked", "Test gene sets in ranked lists, against random gene sets"},
            {"phenotype", "Test gene sets in an expression matrix, against shuffled labels"},
            {"perturb", "Test gene sets for each perturbation of a screen, against control cells"}};
  }

  [[nodiscard]] std::vector<analysis::WorkerKind> workers() const override {
    return {screen_worker};
  }

  [[nodiscard]] std::string check(Task& task) const override {
    const auto source = read_inputs(task);
    Options options = task.request.options;
    if (!source->null().shuffles_labels()) options.blocks.clear();
    return list_inputs(source->study().inputs) +
           with_flags(study::describe(source->study(), options));
  }

  [[nodiscard]] Summary write(Task& task, RunFolder& folder) const override {
    const auto source = read_inputs(task, folder.path());
    task.on_inputs_read();
    const Request request = in_force(task.request, *source);
    const bool compact = request.run.compact;
    if (compact && !task.request.run.compact)
      task.notices.note("large-output", {},
                        "with so many tests, results.tsv has only the significant ones, as with "
                        "`compact`; `full` keeps all");
    folder.claim(task.request.analysis, io::result_files(source->study().mode, compact),
                 task.request.run.report, source->study().inputs);
    EnrichmentSink sink(request, *source, folder, task.notices);
    sink.is_screen() ? run_screen(*source, task.executor, sink, task.supervision, task.notices)
                     : analysis::run(*source, task.executor, sink, task.supervision, task.notices);
    return sink.finish(task.command_line, task.executor.records());
  }

  [[nodiscard]] Finished keep(Task& task) const override {
    const auto source = read_inputs(task);
    task.on_inputs_read();
    const auto kept = std::make_shared<KeptResults>(source, task.threads());
    const Request request = in_force(task.request, *source);
    if (request.mode() == Mode::perturb && analysis::is_screen(*source)) {
      kept->add(screen_in_memory(*source, request, task.executor, task.supervision, task.notices));
    } else {
      analysis::run(*source, task.executor, *kept, task.supervision, task.notices);
    }
    const io::Columns columns = io::columns_of(source->study(), request.options);
    if (columns.screen) judge_together(source->study(), kept->results, task.notices);
    kept->record = {task.command_line,
                    all_settings(request, identity_of(request, source->study().inputs)),
                    task.executor.records(), task.notices.all()};
    return {value_of(source->study(), kept->results, kept->record, columns), kept};
  }

  [[nodiscard]] Contents contents_of(const Path& folder) const override {
    Contents found;
    found.checkpoints = io::Checkpoints::files_in(folder);
    const std::optional<Settings> stored = io::settings_if_readable(folder);
    if (stored && setting(*stored, "mode") == "overlap") return found;
    if (stored) {
      found.analysis = setting(*stored, "mode");
      found.outputs = {found.results = folder / io::results_name};
    }
    const auto own = [&](const char* name, std::string_view headings) {
      if (starts_with(folder / name, headings)) found.outputs.push_back(folder / name);
    };
    own(io::table_name, "contrast\tset\tsize\tes\tnes\tpval\tpval_log2err\t");
    // The headings of the matrices say little, so they need the run's other files beside them.
    if (stored ? setting(*stored, "compact") != "true" : !found.outputs.empty()) {
      own(io::nes_name, "set\t");
      own(io::padj_name, "set\t");
    }
    if (!stored || found.analysis == "model")
      own(io::genes_name, "contrast\tgene\tlogFC\tt\tpval\t");
    return found;
  }

  [[nodiscard]] Value load(const Path& folder,
                           const std::vector<std::string>& contrasts) const override {
    return read_run(folder, contrasts);
  }

  std::vector<Path> report(const report::ReportRequest& request) const override {
    return report::fulfil(request);
  }
};

}  // namespace

const Analysis& enrichment() {
  static const Enrichment analysis;
  return analysis;
}

}  // namespace permsea::analyses
