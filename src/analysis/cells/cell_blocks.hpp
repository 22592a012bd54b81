// The blocks of cells that are dealt to ranks, and the worker that surveys or scores them.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "analysis/schedule/block_worker.hpp"
#include "nulls/controls/plan.hpp"
#include "nulls/controls/survey.hpp"

namespace permsea::analysis {

/// Opens the cells at an address that rank 0 gave. Returns null if this rank cannot see them there.
using OpenCells = std::unique_ptr<RowSource> (*)(const Bytes& address);

/// Without a plan, the workers survey. With an address, they read the cells themselves.
[[nodiscard]] Bytes cell_setup(const study::CellStudy& study, const nulls::CellPlan* plan,
                               const Bytes& address);

/// Asks for cells [first, first + count). They go with it, unless `cells` is null.
[[nodiscard]] Bytes cell_request(u64 first, u64 count, const RowBlock* cells);

// A worker's answer is empty if it could not open the cells.
[[nodiscard]] nulls::Survey survey_in(const Bytes& answer);

struct ScoredCells {
  nulls::Seen seen;
  std::span<const float> results;  ///< [layer][cell][set], within the answer.
};
[[nodiscard]] ScoredCells scores_in(const Bytes& answer);

[[nodiscard]] unsigned cell_lanes(const Placement& placement);

/// `open` may be null if no setup has an address.
[[nodiscard]] std::unique_ptr<BlockWorker> make_cell_worker(const Bytes& setup,
                                                            const WorkerContext& place,
                                                            OpenCells open);

template <OpenCells open = nullptr>
inline constexpr WorkerKind cell_worker = {"score", cell_lanes,
                                           [](const Bytes& setup, const WorkerContext& place) {
                                             return make_cell_worker(setup, place, open);
                                           }};

}  // namespace permsea::analysis
