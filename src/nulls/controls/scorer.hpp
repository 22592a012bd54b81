// A block of cells to its scores, z and p-values.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "nulls/controls/survey.hpp"
#include "nulls/controls/weigher.hpp"

namespace permsea::nulls {

/// The matrices of a result: the score and, with controls, z and p.
[[nodiscard]] inline std::size_t layers_of(const CellPlan& plan) {
  return plan.controls > 0 ? 3 : 1;
}

class CellScorer {
 public:
  /// The arguments must outlive this. It stops early, throwing Cancelled, once `abandon` is set.
  CellScorer(const CellPlan& plan, const study::FeatureRules& rules, const std::string& origin,
             engine::CellEngine& engine, unsigned lanes, const std::atomic<bool>& abandon);
  ~CellScorer();

  /// Fills `results`, which is [layer][cell][set]. Calls with different lanes may run at once.
  /// With controls a survey has seen the cells, so the checksum is left out of what it returns.
  /// Throws InputError if a value is infinite.
  Seen score(const CellsView& block, unsigned lane, std::span<float> results);

 private:
  struct Lane;

  [[nodiscard]] std::shared_ptr<const engine::ControlBatch> batch_from(u64 first);
  void weigh(const CellsView& block, std::size_t first, std::size_t end, Lane& lane,
             Seen& seen) const;

  const CellPlan& plan_;
  const study::FeatureRules& rules_;
  const std::string& origin_;
  engine::CellEngine& engine_;
  const std::atomic<bool>& abandon_;
  RankWeights weights_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::mutex mutex_;
  std::map<u64, std::shared_ptr<const engine::ControlBatch>> kept_batches_;
};

}  // namespace permsea::nulls
