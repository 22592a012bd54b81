// permsea::score: a view in, one process at work, matrices out.
#include "permsea/score.hpp"

#include <fmt/format.h>

#include "analysis/cell_run.hpp"
#include "analysis/local_executor.hpp"
#include "analysis/option_checks.hpp"
#include "api/score_sink.hpp"
#include "api/views.hpp"
#include "core/viewed_cells.hpp"

namespace permsea {

Scores score(const GeneTable& expression, std::span<const GeneSet> sets,
             const ScoreOptions& options, const Control& control) {
  const std::atomic<bool> not_cancelled = false;
  const std::atomic<bool>& cancel = control.cancel != nullptr ? *control.cancel : not_cancelled;
  if (cancel) throw Cancelled();
  nulls::require_valid(options);
  if (control.hardware.threads > analysis::most_threads) {
    throw InputError(fmt::format("`threads={}` is not allowed", control.hardware.threads),
                     fmt::format("Give at most {}.", analysis::most_threads));
  }
  const analysis::RankOptions rank = {control.hardware.device, control.hardware.threads, {}, {}};
  analysis::StageClock clock;
  analysis::LocalExecutor executor(rank, clock, cancel);

  Notices notices;
  const study::CellStudy study =
      study::assemble_cells(api::tables_of_names(expression, sets), {}, options, notices);
  const auto cells = viewed_cells(expression.matrix, expression.ids.size(),
                                  expression.columns.size(), study.origin);
  Scores scores;
  double last_told = 0;
  const auto tell = [&](const Progress& progress) {
    if (!control.on_progress || now() < last_told + 1) return;
    control.on_progress(progress);
    last_told = now();
  };
  api::ScoreSink sink(scores, study, expression.columns.size(), options);
  analysis::score_cells({study, *cells, analysis::host_threads(rank), options.values.has_value(),
                         "AnnData keeps them in raw or a layer."},
                        nulls::plan_cells(study, options, notices), executor, sink,
                        {.stop = cancel, .on_progress = tell}, notices);
  scores.notices = notices.all();
  return scores;
}

}  // namespace permsea
