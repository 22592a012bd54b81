#include "analysis/cells/cell_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/devices/gpu_trial.hpp"
#include "analysis/schedule/block_scheduler.hpp"
#include "nulls/controls/scorer.hpp"

namespace permsea::analysis {
namespace {

/// Over all cells. Trying a GPU scores every set in a tile of cells, which with many sets is a
/// large part of a smaller job, however long that takes.
constexpr double least_controls_for_a_trial = 1e7;

/// Without controls no means are needed, and these first cells show whether the data is scaled.
constexpr u64 sampled_cells = 1024;

// A block is large enough to fill a GPU, and has at most about this many values and scores.
constexpr u64 most_block_cells = 2048;
constexpr u64 block_values = 2'000'000;
constexpr u64 block_scores = 1'000'000;
/// Scores alone never need a GPU, and smaller blocks stay in the cache.
constexpr u64 most_cells_alone = 512;
constexpr u64 widest_tile = 64;

struct UnseenCells : std::exception {};

u64 cells_in_a_block(const RowSource::Extent& extent, u64 sets, u64 most) {
  const u64 cells =
      std::min({most, block_values / (extent.stored / extent.rows + 1), block_scores / sets});
  const u64 unit = std::max<u64>(extent.stride, widest_tile);
  return std::max<u64>(cells / unit, 1) * unit;
}

nulls::Survey survey_here(const CellJob& job, u64 end) {
  const RowSource::Extent extent = job.cells.extent();
  nulls::Survey survey(extent.columns);
  study::CellCleaner cleaner(job.study.rules);
  RowBlock block;
  const u64 step = cells_in_a_block(extent, 1, widest_tile);
  for (u64 first = 0; first < end; first += step) {
    job.cells.read(first, std::min(step, end - first), block);
    survey.add(nulls::view_of(first, block), cleaner, job.study.origin);
  }
  return survey;
}

void warn_of(const nulls::Seen& seen, const std::string& origin, Notices& notices) {
  if (seen.missing_values > 0) {
    notices.warn("missing-as-zero", origin,
                 fmt::format("{} ranked last, like a gene that was not detected",
                             counted(seen.missing_values, "missing value")));
  }
  if (seen.empty_cells > 0) {
    notices.warn("empty-cells", origin,
                 fmt::format("every value is 0 in {} of {}, whose scores mean nothing",
                             with_commas(seen.empty_cells), counted(seen.cells, "cell")));
  }
}

class CellRun {
 public:
  CellRun(const CellJob& job, nulls::CellPlan plan, Executor& executor,
          const Supervision& supervision, Notices& notices)
      : job_(job),
        extent_(job.cells.extent()),
        plan_(std::move(plan)),
        executor_(executor),
        supervision_(supervision),
        notices_(notices),
        address_(job.address) {}

  u64 into(CellSink& sink) {
    // A survey is a part of reading the input, which no time limit ends.
    const double time_limit = std::exchange(supervision_.time_limit, never);
    nulls::Seen seen = plan_.controls > 0 ? prepare_controls() : prepare_alone(sink.done());
    sink.begin(seen.checksum);
    if (plan_.controls == 0 && sink.done() == 0) seen = {};
    const u64 values_in_a_cell = nulls::layers_of(plan_) * plan_.sets();
    const auto take = [&](const Bytes& answer) {
      const ScoredCells scored = scores_in(answer);
      sink.add(scored.results);
      seen.add(scored.seen);
      return scored.results.size() / values_in_a_cell;
    };
    supervision_.time_limit = time_limit;
    deal(&plan_, sink.done(), extent_.rows, take, [&] { sink.save(seen.checksum); });
    warn_of(seen, job_.study.origin, notices_);
    return seen.checksum;
  }

 private:
  nulls::Seen prepare_controls() {
    const nulls::Survey all = survey(extent_.rows);
    if (!job_.may_be_scaled) all.refuse_scaled(job_.study, job_.advice);
    nulls::set_bins(job_.study, all.bins(job_.study, plan_.bins), plan_);
    return all.seen();
  }

  nulls::Seen prepare_alone(u64 done) {
    if (job_.may_be_scaled) return survey(done).seen();
    const nulls::Survey sample = survey(std::min<std::uint64_t>(sampled_cells, extent_.rows));
    (sample.hints_at_unit_variance(job_.study) ? survey(extent_.rows) : sample)
        .refuse_scaled(job_.study, job_.advice);
    return survey(done).seen();
  }

  /// Of the cells before `end`.
  nulls::Survey survey(u64 end) {
    if (end <= sampled_cells) return survey_here(job_, end);
    nulls::Survey all(extent_.columns);
    const auto take = [&](const Bytes& answer) {
      const nulls::Survey part = survey_in(answer);
      all.add(part);
      return part.seen().cells;
    };
    deal(nullptr, 0, end, take, {});
    return all;
  }

  [[nodiscard]] JobSize size() const {
    const double controls = double(extent_.rows) * double(plan_.controls);
    const JobSize size = job_size(controls * core_seconds_per_control(plan_.problem), job_.threads);
    return controls < least_controls_for_a_trial ? std::min(size, JobSize::modest) : size;
  }

  /// Deals cells [first, end). `take` returns the number of cells in an answer.
  void deal(const nulls::CellPlan* plan, u64 first, u64 end,
            const std::function<u64(const Bytes&)>& take, const std::function<void()>& save) {
    if (first == end) return;
    const bool is_slow = plan != nullptr && plan->controls > 0;
    const u64 most = cells_in_a_block(extent_, plan != nullptr ? plan->problem.sets() : 1,
                                      is_slow ? most_block_cells : most_cells_alone);
    u64 next = first;
    std::atomic<u64> taken = first;
    RowBlock cells;
    BlockJob blocks = {job_.worker, cell_setup(job_.study, plan, address_)};
    blocks.next = [&](std::size_t lanes) -> std::optional<Bytes> {
      if (next == end) return std::nullopt;
      // Blocks shrink towards the end, so that the lanes finish together.
      const u64 share = is_slow ? round_up((end - next) / (2 * lanes) + 1, widest_tile) : most;
      const u64 count = std::min({most, share, end - next});
      if (address_.empty()) job_.cells.read(next, count, cells);
      next += count;
      return cell_request(next - count, count, address_.empty() ? &cells : nullptr);
    };
    blocks.take = [&](const Bytes& answer) {
      if (answer.empty()) throw UnseenCells();
      taken += take(answer);
    };
    blocks.save = save;
    blocks.progress = [&] {
      return Progress{Progress::Stage::permutations, plan != nullptr ? double(taken) : 0,
                      double(extent_.rows)};
    };
    if (!scheduler_) scheduler_.emplace(executor_, size(), supervision_, notices_);
    try {
      scheduler_->deal(blocks);
    } catch (const UnseenCells&) {
      notices_.note("cells-sent", job_.study.origin,
                    "not every rank can read this file, so rank 0 sends them its cells. On a "
                    "shared disk, each would read its own, which is quicker");
      address_.clear();
      deal(plan, taken, end, take, save);
    }
  }

  const CellJob& job_;
  RowSource::Extent extent_;
  nulls::CellPlan plan_;
  Executor& executor_;
  Supervision supervision_;
  Notices& notices_;
  Bytes address_;
  std::optional<BlockScheduler> scheduler_;
};

}  // namespace

u64 score_cells(const CellJob& job, nulls::CellPlan plan, Executor& executor, CellSink& sink,
                const Supervision& supervision, Notices& notices) {
  return CellRun(job, std::move(plan), executor, supervision, notices).into(sink);
}

void check_cells(const CellJob& job, Notices& notices) {
  const nulls::Survey all = survey_here(job, job.cells.extent().rows);
  if (!job.may_be_scaled) all.refuse_scaled(job.study, job.advice);
  warn_of(all.seen(), job.study.origin, notices);
}

}  // namespace permsea::analysis
