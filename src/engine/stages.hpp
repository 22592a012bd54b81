// How a null turns the number of a permutation into scores, on either kind of engine.
#pragma once

#include <array>
#include <memory>

#include "core/problem.hpp"
#include "core/require.hpp"

namespace permsea::engine {

class CpuScorer;
class DeviceScorer;
class Session;
struct Shape;

using Fingerprint = std::array<u64, 2>;

/// Never changes once made, so problems and threads share it. The scorers that it makes refer to
/// its data, and must not outlive it.
class Stages {
 public:
  virtual ~Stages() = default;

  /// One thread's scorer. It depends on the genes and sizes of `problem`, and on nothing else in
  /// it.
  [[nodiscard]] virtual std::unique_ptr<CpuScorer> cpu_scorer(const Problem& problem) const = 0;

  /// The same for a device: uploads the data and builds the kernels.
  [[nodiscard]] virtual std::unique_ptr<DeviceScorer> device_scorer(
      Session& session, const Shape& shape, const Problem& problem) const = 0;

  /// The rough time of a permutation on one core. No result depends on it.
  [[nodiscard]] virtual double core_seconds(const Problem& problem) const = 0;

  /// Equal for stages of one kind with the same data, and for no others.
  [[nodiscard]] virtual Fingerprint fingerprint() const = 0;
};

/// What an engine asks of a problem before it runs one.
inline void require_complete(const Problem& problem) {
  PERMSEA_REQUIRE(problem.stages != nullptr && problem.rows() > 0 && problem.bins > 0);
  PERMSEA_REQUIRE(problem.cut_offsets.size() == problem.rows() + 1);
  PERMSEA_REQUIRE(problem.cut_offsets.back() == problem.cuts.size());
  PERMSEA_REQUIRE(problem.joint.empty() || problem.joint.scales.size() == 2 * problem.sizes.size());
}

/// Whether a scorer that was made for one problem serves the other.
[[nodiscard]] inline bool share_scorers(const Problem& a, const Problem& b) {
  return a.stages && b.stages && a.stages->fingerprint() == b.stages->fingerprint() &&
         a.genes == b.genes && a.sizes == b.sizes;
}

}  // namespace permsea::engine
