// One rank's part in a screen: takes whole lists from their scores to their results.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "analysis/devices/engine_pool.hpp"
#include "analysis/devices/gpu_trial.hpp"
#include "analysis/schedule/block_worker.hpp"
#include "analysis/source.hpp"
#include "analysis/whole_contrasts.hpp"

namespace permsea::analysis {

/// Whether the lists of `source` are many, and each so quick that it is better dealt whole. It
/// depends on no hardware, so a resumed run decides alike.
[[nodiscard]] bool is_screen(const Source& source);

/// What a screen's first list says of them all.
struct ListCost {
  double core_seconds = 0;
  std::size_t bytes = 0;  ///< Of memory, while it is worked on.
};
[[nodiscard]] ListCost cost_of_a_list(const Source& source);

/// How many of the lists that are `left` the next block should have. `lists_dealt` are those of
/// this run.
[[nodiscard]] std::size_t lists_in_block(ListCost cost, std::size_t lists_dealt,
                                         std::span<const Contrast> left, std::size_t lanes);

/// Each lane is one thread that does all of a block, so that a list's data stays in its cache. On
/// a device, the lanes prepare and summarise while others have their permutations counted.
class ListTester {
 public:
  [[nodiscard]] static unsigned lanes(const Placement& placement);

  /// `study` has all but the contrasts. For `significant_only`, see nulls::Prepared.
  ListTester(Study study, Options options, bool significant_only, const WorkerContext& place);

  /// Gives `lists` the lane's places among the contrasts of a study, and returns that.
  const Study& load(unsigned lane, std::vector<Contrast> lists);

  /// Calls take(result, notices) for each of the lane's lists in turn. Throws Cancelled if the work
  /// is abandoned, SlowGpu, and RunError if the device fails.
  void test(unsigned lane, const std::function<void(ContrastResult, const Notices&)>& take);

  [[nodiscard]] u64 permutations() const { return permutations_; }
  [[nodiscard]] engine::DeviceTimes times() const { return engines_.times(); }

 private:
  [[nodiscard]] SharedCounts count(std::span<nulls::Prepared> lists);
  void refine(Block& block);
  void throw_if_abandoned() const;

  Options options_;
  const nulls::Null& null_;
  bool significant_only_;
  const std::atomic<bool>& abandon_;
  unsigned threads_;
  Study study_;
  std::vector<Range> loaded_;  ///< By lane: its contrasts.
  EnginePool engines_;
  std::optional<GpuTrial> trial_;
  std::atomic<u64> permutations_ = 0;
};

}  // namespace permsea::analysis
