// OpenCL-CLHPP, set to the version that every driver has.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <vector>

namespace permsea::engine {

/// Every device of every platform, in the order of DeviceInfo::index.
[[nodiscard]] std::vector<cl::Device> all_devices();

}  // namespace permsea::engine
