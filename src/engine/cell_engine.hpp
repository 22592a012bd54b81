// Sums the weights of gene sets, and of their control sets, in many cells at once. Everything here
// is an integer, so both engines give the same bits.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/device.hpp"
#include "engine/engine.hpp"

namespace permsea::engine {

#include "kernels/shared/cell_level.h"

/// What is the same for every cell. Genes are known by their places in a cell's array of weights,
/// and the members of sets have the first places.
struct CellProblem {
  u32 genes = 0;   ///< That are ranked.
  u32 places = 0;  ///< Genes that no set or control can hold have none.
  u32 planes = 1;  ///< The weights of each gene: 1, or ssGSEA's 3.
  u32 largest_weight = 1;
  std::vector<u32> members;
  /// Set s has its up members from bounds[2s], and its down members from bounds[2s + 1].
  std::vector<u32> bounds = {0};
  std::vector<u64> scales;  ///< For each of those parts; see cell_level.h.

  [[nodiscard]] u32 sets() const { return bounds.size() / 2; }
  /// Whether two weights share a word, which doubles the speed.
  [[nodiscard]] bool is_narrow() const { return planes == 1 && largest_weight <= UINT16_MAX; }
  /// How many weights can be added before the sum must be widened.
  [[nodiscard]] u32 run() const {
    return std::min((is_narrow() ? UINT16_MAX : UINT32_MAX) / largest_weight, 1U << 16);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(genes, places, planes, largest_weight, members, bounds, scales);
  }
};

/// The weights of some cells' genes. Those that are not listed have the weight of a zero.
struct WeighedCells {
  std::vector<u32> offsets = {0};
  std::vector<u32> places;        ///< None twice in a cell. It may go on past the last offset.
  std::vector<u32> weights;       ///< [entry][plane]
  std::vector<u32> zero_weights;  ///< [cell][plane]

  [[nodiscard]] u32 cells() const { return offsets.size() - 1; }
};

/// Some of the controls. Each puts one gene in the place of each member, whatever its set.
struct ControlBatch {
  static constexpr u32 most = 1024;  ///< So that the squares of a tally fit in 64 bits.
  u64 first = 0;
  u32 count = 0;
  u32 stride = 0;                 ///< A multiple of 16. What lies past `count` is a valid place.
  std::vector<u32> replacements;  ///< [member's place * stride + control]
};

/// How a batch of controls compares with a set in one cell. A gap is a control's level less the
/// set's own.
struct ControlTally {
  std::int64_t gaps = 0;
  u64 squares = 0;
  u32 above = 0;
  u32 below = 0;

  bool operator==(const ControlTally&) const = default;
};

/// Both are [cell][set], and may go on past the last cell.
struct CellCounts {
  std::vector<i32> levels;
  std::vector<ControlTally> tallies;  ///< Undefined for a batch of no controls.
};

class CellEngine {
 public:
  virtual ~CellEngine() = default;

  /// The most cells that count() takes.
  [[nodiscard]] virtual u32 capacity() const = 0;
  /// May be called from several threads at once, each with a `lane` of its own.
  virtual void count(const WeighedCells& cells, const ControlBatch& controls, unsigned lane,
                     CellCounts& counts) = 0;
  [[nodiscard]] virtual DeviceTimes times() const { return {}; }
};

/// `problem` must outlive either engine.
[[nodiscard]] std::unique_ptr<CellEngine> make_cpu_cell_engine(const CellProblem& problem,
                                                               unsigned lanes);

/// It compares its first cells with the CPU engine. This and its calls throw RunError if the device
/// fails or differs.
[[nodiscard]] std::unique_ptr<CellEngine> make_opencl_cell_engine(const CellProblem& problem,
                                                                  const DeviceInfo& device,
                                                                  const std::string& kernel_shape);

}  // namespace permsea::engine
