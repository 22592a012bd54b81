// Finds OpenCL devices and checks that they can give the right bits.
#pragma once

#include <string>
#include <vector>

#include "core/device.hpp"

namespace permsea::engine {

/// Empty, without error, if no platform is installed.
[[nodiscard]] std::vector<DeviceInfo> list_devices();

/// The index of each device that has no memory of its own, such as a GPU inside the processor.
[[nodiscard]] std::vector<std::uint32_t> integrated_devices();

/// What a driver reports, as far as it decides whether a device is usable.
struct Capabilities {
  bool available = true;
  bool has_compiler = true;
  bool little_endian = true;
  std::string c_version;
  std::string extensions;
  bool ieee_doubles = true;  ///< Rounding to nearest, subnormals, NaN and fused multiply-add.
  bool floats_round_to_nearest = true;
};

/// Empty if the device is usable.
[[nodiscard]] std::string refusal_of(const DeviceInfo& device, const Capabilities& capabilities);

/// Says how to register an NVIDIA driver that is installed but missing from `devices`; else empty.
[[nodiscard]] std::string diagnose_driver(const std::vector<DeviceInfo>& devices);

}  // namespace permsea::engine
