// What passes between rank 0 and the workers of a screen, and the worker itself.
#pragma once

#include <string>
#include <vector>

#include "analyses/enrichment/top_sets.hpp"
#include "analysis/schedule/block_worker.hpp"
#include "core/study.hpp"
#include "io/record/encoded.hpp"
#include "options/request.hpp"

namespace permsea::analyses {

/// All that rank 0 needs of a finished block. It is also an entry of the io::Journal, whose format
/// number must rise when it changes.
struct ScreenedBlock {
  io::RecordExtent reached;  ///< By the whole screen, at this block's end.
  io::EncodedResults results;
  std::vector<TopSets::Entry> best;
  std::vector<std::pair<std::string, Notice>> notices;  ///< Each with the name of its list.
  std::uint64_t signless = 0;                           ///< Results whose NES is undefined.
  std::vector<ContrastResult> whole;  ///< In place of `results`, for a run in memory.
};

extern const analysis::WorkerKind screen_worker;

/// Sends what contrasts share, their designs and control cells, only once.
class ScreenPacker {
 public:
  explicit ScreenPacker(const Study& study);

  /// Without a `layout`, the workers return whole results.
  [[nodiscard]] analysis::Bytes setup(Request request,
                                      const std::optional<io::RecordLayout>& layout) const;
  /// `before` is the extent of all earlier lists.
  [[nodiscard]] analysis::Bytes block(const std::vector<Contrast>& lists,
                                      const io::RecordExtent& before) const;

 private:
  const Study& study_;
  std::vector<std::shared_ptr<const Design>> designs_;
  std::vector<std::shared_ptr<const ControlCells>> controls_;
};

[[nodiscard]] ScreenedBlock unpack_block(std::span<const std::uint8_t> result);

/// Only ScreenedBlock::reached, which is much quicker.
[[nodiscard]] io::RecordExtent unpack_reached(std::span<const std::uint8_t> result);

}  // namespace permsea::analyses
