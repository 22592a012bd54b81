// What this process sees of its machine.
#pragma once

#include <future>
#include <string>
#include <vector>

#include "analysis/devices/placement.hpp"
#include "options/request.hpp"

namespace permsea::analysis {

/// For reading, preparing and writing.
[[nodiscard]] unsigned host_threads(const RankOptions& options);

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<std::uint32_t> integrated;
  std::string driver_problem;
};

/// Lists the OpenCL devices in the background if `options` is sure to need them, and otherwise
/// once they are asked for. There are none if a driver hangs.
[[nodiscard]] std::shared_future<DeviceList> load_drivers(const RankOptions& options);

enum class Listing { always, if_asked_for, unless_auto };

/// Loading OpenCL drivers takes time and memory, so `listing` says when to.
[[nodiscard]] RankView survey(const RankOptions& options, Listing listing,
                              const std::shared_future<DeviceList>& drivers);

}  // namespace permsea::analysis
