// permsea::score: a view in, one process at work, matrices out.
#include "permsea/score.hpp"

#include <fmt/format.h>

#include <array>

#include "analysis/cell_run.hpp"
#include "analysis/local_executor.hpp"
#include "analysis/option_checks.hpp"
#include "api/views.hpp"
#include "core/viewed_cells.hpp"

namespace permsea {
namespace {

class ScoresSink final : public analysis::CellSink {
 public:
  ScoresSink(Scores& scores, std::size_t values, bool has_controls)
      : layers_({&scores.score}), values_(values) {
    if (has_controls) layers_.insert(layers_.end(), {&scores.z, &scores.pval});
  }

  void begin(u64 /*checksum*/) override {
    for (std::vector<float>* layer : layers_) layer->reserve(values_);
  }

  void add(std::span<const float> results) override {
    const std::size_t count = results.size() / layers_.size();
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const auto own = results.subspan(i * count, count);
      layers_[i]->insert(layers_[i]->end(), own.begin(), own.end());
    }
  }

 private:
  std::vector<std::vector<float>*> layers_;
  std::size_t values_;
};

}  // namespace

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
  for (const study::SignedSet& set : study.sets) {
    scores.sets.push_back(set.name);
    scores.sizes.push_back(set.size());
  }
  double last_told = 0;
  const auto tell = [&](const Progress& progress) {
    if (!control.on_progress || now() < last_told + 1) return;
    control.on_progress(progress);
    last_told = now();
  };
  ScoresSink sink(scores, expression.columns.size() * study.sets.size(), options.permutations > 0);
  analysis::score_cells({study, *cells, analysis::host_threads(rank), options.values.has_value(),
                         "AnnData keeps them in raw or a layer."},
                        nulls::plan_cells(study, options, notices), executor, sink,
                        {.stop = cancel, .on_progress = tell}, notices);
  scores.notices = notices.all();
  return scores;
}

}  // namespace permsea
