#include "nulls/controls/scorer.hpp"

#include <algorithm>
#include <limits>

namespace permsea::nulls {
namespace {

/// Batches of controls beyond this are drawn again for each block, so that memory does not grow.
constexpr std::size_t most_kept_bytes = std::size_t{256} << 20;

/// The tallies of the batches so far. They are added in order, so rounding is the same everywhere.
struct Total {
  double gaps = 0;
  double squares = 0;
  u32 above = 0;
  u32 below = 0;

  [[nodiscard]] Total plus(const engine::ControlTally& tally) const {
    return {gaps + double(tally.gaps), squares + double(tally.squares), above + tally.above,
            below + tally.below};
  }

  [[nodiscard]] bool is_high() const { return gaps < 0; }

  [[nodiscard]] float z(double controls) const {
    if (above + below == 0) return 0;
    const double spread = squares - gaps * gaps / controls;
    // All that rounding leaves of controls that equal each other.
    if (spread <= squares * 1e-13) return std::numeric_limits<float>::quiet_NaN();
    return static_cast<float>((0 - gaps) / controls / std::sqrt(spread / (controls - 1)));
  }

  [[nodiscard]] float pval(double controls, Alternative alternative) const {
    const auto beyond = [&](u32 others) { return (controls - others + 1) / (controls + 1); };
    if (alternative == Alternative::two_sided)
      return static_cast<float>(smaller(2 * beyond(std::max(above, below)), 1));
    return static_cast<float>(beyond(alternative == Alternative::greater ? below : above));
  }
};

void write_scores(const CellPlan& plan, const i32* levels, std::span<float> scores) {
  const float unit = (plan.method == ScoreMethod::ssgsea ? float(plan.problem.genes) : 1.0F) /
                     float(1 << LEVEL_BITS);
  const i32 least = plan.method == ScoreMethod::ucell ? 0 : INT32_MIN;
  for (std::size_t i = 0; i < scores.size(); ++i)
    scores[i] = float(std::max(levels[i], least)) * unit;
}

}  // namespace

struct CellScorer::Lane {
  Lane(const CellPlan& plan, const study::FeatureRules& rules, const RankWeights& weights)
      : cleaner(rules), weigher(plan, weights) {}

  study::CellCleaner cleaner;
  Weigher weigher;
  engine::WeighedCells cells;
  engine::CellCounts counts;
  std::vector<Total> totals;
};

CellScorer::CellScorer(const CellPlan& plan, const study::FeatureRules& rules,
                       const std::string& origin, engine::CellEngine& engine, unsigned lanes,
                       const std::atomic<bool>& abandon)
    : plan_(plan),
      rules_(rules),
      origin_(origin),
      engine_(engine),
      abandon_(abandon),
      weights_(plan),
      lanes_(lanes) {}

CellScorer::~CellScorer() = default;

std::shared_ptr<const engine::ControlBatch> CellScorer::batch_from(u64 first) {
  const auto draw = [&](unsigned threads) {
    return std::make_shared<const engine::ControlBatch>(draw_controls(plan_, first, threads));
  };
  if (first * plan_.member_places * sizeof(u32) > most_kept_bytes) return draw(1);
  const std::lock_guard lock(mutex_);
  auto& batch = kept_batches_[first];
  if (!batch) batch = draw(lanes_.size());
  return batch;
}

void CellScorer::weigh(const CellsView& block, std::size_t first, std::size_t end, Lane& lane,
                       Seen& seen) const {
  lane.cells.offsets.assign(1, 0);
  lane.cells.zero_weights.clear();
  for (std::size_t cell = first; cell < end; ++cell) {
    if (plan_.controls == 0) seen.add_cell(block, cell);
    block.visit(cell, [&](auto given_features, auto given_values) {
      lane.cleaner.clean(given_features, given_values, [&](auto features, auto values) {
        const Weigher::Findings found = lane.weigher.weigh(features, values, lane.cells);
        if (found.has_infinity) throw infinite_value(origin_, block.first + cell);
        seen.add_missing(found.missing_values, found.has_negative);
        seen.empty_cells += found.is_empty ? 1 : 0;
      });
    });
  }
}

Seen CellScorer::score(const CellsView& block, unsigned lane_number, std::span<float> results) {
  auto& own = lanes_.at(lane_number);
  if (!own) own = std::make_unique<Lane>(plan_, rules_, weights_);
  Lane& lane = *own;
  const std::size_t sets = plan_.sets();
  const std::size_t counted = plan_.problem.sets();
  const std::size_t layer = block.cells() * sets;
  const auto controls = double(plan_.controls);
  const bool has_batches = plan_.controls > engine::ControlBatch::most;
  lane.totals.assign(has_batches ? block.cells() * counted : 0, {});

  Seen seen;
  u64 done = 0;
  do {
    // Ranking takes a thirtieth of the time of a batch, so it is done again for each.
    const auto batch = batch_from(done);
    done += batch->count;
    for (std::size_t first = 0; first < block.cells(); first += engine_.capacity()) {
      if (abandon_) throw Cancelled();
      const std::size_t end = std::min<std::size_t>(first + engine_.capacity(), block.cells());
      weigh(block, first, end, lane, seen);
      engine_.count(lane.cells, *batch, lane_number, lane.counts);
      for (std::size_t cell = first; cell < end; ++cell) {
        const std::size_t start = (cell - first) * counted;
        write_scores(plan_, &lane.counts.levels[start], results.subspan(cell * sets, sets));
        if (batch->count == 0) continue;
        const auto total_of = [&](std::size_t set) {
          return (has_batches ? lane.totals[cell * counted + set] : Total())
              .plus(lane.counts.tallies[start + set]);
        };
        for (std::size_t set = 0; set < counted && done < plan_.controls; ++set)
          lane.totals[cell * counted + set] = total_of(set);
        for (std::size_t set = 0; set < sets && done == plan_.controls; ++set) {
          Total total = total_of(set);
          // Lacking the down members is no sign of a set whose up members are not raised.
          if (plan_.up_alone[set] != set && total.is_high() &&
              !total_of(plan_.up_alone[set]).is_high())
            total = {};
          results[layer + cell * sets + set] = total.z(controls);
          results[2 * layer + cell * sets + set] = total.pval(controls, plan_.alternative);
        }
      }
    }
  } while (done < plan_.controls);
  return plan_.controls == 0 ? seen : Seen();
}

}  // namespace permsea::nulls
