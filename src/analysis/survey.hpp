// What this process sees of its machine.
#pragma once

#include <future>
#include <string>
#include <vector>

#include "analysis/placement.hpp"

namespace permsea::analysis {

/// The flags that each rank takes from its own command line.
struct RankOptions {
  std::string device = "auto";
  std::uint32_t threads = 0;
  std::string simd;
  std::string kernel_shape;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(device, threads, simd, kernel_shape);
  }
};

/// The cores in this process's affinity mask, which a launcher may have narrowed.
[[nodiscard]] std::vector<std::uint32_t> allowed_cores();

/// For reading, preparing and writing.
[[nodiscard]] unsigned host_threads(const RankOptions& options);

/// Loads the OpenCL drivers in the background, if `options` is sure to need them. Wait for it
/// before a survey.
[[nodiscard]] std::future<void> load_drivers(const RankOptions& options);

enum class Listing { always, if_asked_for, unless_auto };

/// Loading OpenCL drivers takes time and memory, so `listing` says when to.
[[nodiscard]] RankView survey(const RankOptions& options, Listing listing);

}  // namespace permsea::analysis
