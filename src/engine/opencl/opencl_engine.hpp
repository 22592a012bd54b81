// The engine for GPUs and other OpenCL devices.
#pragma once

#include <memory>

#include "core/device.hpp"
#include "engine/engine.hpp"
#include "engine/opencl/shape.hpp"

namespace permsea::engine {

/// Opens the device. This and the engine's calls throw RunError if it fails.
[[nodiscard]] std::unique_ptr<Engine> make_opencl_engine(const DeviceInfo& device,
                                                         const Shape& shape);

/// The same, as `count` engines that may be used at once. Each has a queue and buffers of its own,
/// and they share their programs.
[[nodiscard]] std::vector<std::unique_ptr<Engine>> make_opencl_engines(const DeviceInfo& device,
                                                                       const Shape& shape,
                                                                       unsigned count);

}  // namespace permsea::engine
