// permsea::score: a view in, one process at work, matrices out.
#include "permsea/score.hpp"

#include "analysis/cells/cell_run.hpp"
#include "analysis/cells/score_sink.hpp"
#include "api/call.hpp"
#include "api/views.hpp"
#include "core/viewed_cells.hpp"

namespace permsea {

Scores score(const GeneTable& expression, std::span<const GeneSet> sets,
             const ScoreOptions& options, const Control& control) {
  api::Call call(control);
  require_valid({.analysis = "score", .score = options});

  Notices notices;
  notices.allow(options.allow);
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
  analysis::ScoreSink sink(scores, study, expression.columns.size(), options);
  analysis::score_cells({study, *cells, call.threads(), options.values.has_value(),
                         "AnnData keeps them in raw or a layer."},
                        nulls::plan_cells(study, *cells, options, notices), call.executor(), sink,
                        {.stop = call.cancel(), .on_progress = tell}, notices);
  scores.notices = notices.all();
  return scores;
}

}  // namespace permsea
