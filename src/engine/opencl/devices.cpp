#include "engine/opencl/devices.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <mutex>

#include "engine/opencl/bindings.hpp"

namespace permsea::engine {
namespace {

// Queries of extensions, which older headers lack.
constexpr cl_device_info uuid_query = 0x106A;
constexpr cl_device_info pci_address_query = 0x410F;
constexpr cl_device_info nvidia_generation_query = 0x4000;

template <class Value>
bool query(const cl::Device& device, cl_device_info name, Value& value) {
  return clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS;
}

bool has(const std::string& extensions, const std::string& name) {
  return (" " + extensions + " ").find(" " + name + " ") != std::string::npos;
}

void identify(const cl::Device& device, const std::string& extensions, DeviceInfo& info) {
  std::array<unsigned char, 16> uuid = {};
  std::array<cl_uint, 4> pci = {};
  if (has(extensions, "cl_khr_device_uuid") && query(device, uuid_query, uuid)) {
    info.uuid = fmt::format("{:02x}", fmt::join(uuid, ""));
  }
  if (has(extensions, "cl_khr_pci_bus_info") && query(device, pci_address_query, pci)) {
    info.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci[0], pci[1], pci[2], pci[3]);
  }
}

void describe(const cl::Device& device, DeviceInfo& info) {
  info.name = device.getInfo<CL_DEVICE_NAME>();
  info.platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  info.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0;
  info.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  info.largest_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  info.memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.largest_buffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  info.local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();

  constexpr cl_device_fp_config ieee =
      CL_FP_ROUND_TO_NEAREST | CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_FMA;
  cl_device_fp_config doubles = 0;
  query(device, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
  const Capabilities capabilities = {
      .available = device.getInfo<CL_DEVICE_AVAILABLE>() != 0,
      .has_compiler = device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0,
      .little_endian = device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != 0,
      .c_version = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>(),
      .extensions = device.getInfo<CL_DEVICE_EXTENSIONS>(),
      .ieee_doubles = (doubles & ieee) == ieee,
      .floats_round_to_nearest =
          (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_ROUND_TO_NEAREST) != 0};
  identify(device, capabilities.extensions, info);
  if (has(capabilities.extensions, "cl_nv_device_attribute_query")) {
    query(device, nvidia_generation_query, info.nvidia_generation);
  }
  info.refusal = refusal_of(info, capabilities);
}

}  // namespace

std::vector<cl::Device> all_devices() {
  // Loaders and drivers set themselves up in their first call, and not all do so safely.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    return {};  // how the loader says that there is no platform
  }
  std::vector<cl::Device> all;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    try {
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    } catch (const cl::Error&) {
      continue;  // a driver without its hardware
    }
    all.insert(all.end(), devices.begin(), devices.end());
  }
  return all;
}

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> list;
  for (const cl::Device& device : all_devices()) {
    DeviceInfo& info = list.emplace_back();
    info.index = list.size() - 1;
    try {
      describe(device, info);
    } catch (const cl::Error& error) {
      info.refusal = fmt::format("its driver does not answer ({}: {})", error.what(), error.err());
    }
  }
  return list;
}

std::vector<std::uint32_t> integrated_devices() {
  const std::vector<cl::Device> all = all_devices();
  std::vector<std::uint32_t> integrated;
  for (std::uint32_t index = 0; index < all.size(); ++index) {
    cl_bool unified = CL_FALSE;
    query(all[index], CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    if (unified != CL_FALSE) integrated.push_back(index);
  }
  return integrated;
}

std::string refusal_of(const DeviceInfo& device, const Capabilities& capabilities) {
  if (!capabilities.available) return "its driver says that it is not available";
  if (!capabilities.has_compiler) return "its driver has no compiler";
  if (!capabilities.little_endian) return "it is big-endian";
  std::pair version = {0, 0};
  std::sscanf(capabilities.c_version.c_str(), "OpenCL C %d.%d", &version.first, &version.second);
  if (version < std::pair{1, 2}) return "it has " + capabilities.c_version + ", and 1.2 is needed";
  for (const std::string extension : {"cl_khr_fp64", "cl_khr_int64_base_atomics"}) {
    if (!has(capabilities.extensions, extension)) return "it lacks " + extension;
  }
  if (!capabilities.ieee_doubles || !capabilities.floats_round_to_nearest) {
    return "it does not round as IEEE 754 does";
  }
  if (device.memory < 128 << 20) return "it has less than 128 MiB of memory";
  if (device.local_memory < 32 << 10) return "it has less than 32 KiB of local memory";
  if (device.is_gpu && device.largest_group < 256)
    return "its work-groups hold fewer than 256 items";
  return {};
}

std::string diagnose_driver(const std::vector<DeviceInfo>& devices) {
  const auto is_nvidia = [](const DeviceInfo& device) { return device.nvidia_generation > 0; };
  if (std::any_of(devices.begin(), devices.end(), is_nvidia)) return {};
  const char* const library = "libnvidia-opencl.so.1";
  if (void* loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD)) {
    dlclose(loaded);
    return "NVIDIA's OpenCL driver is loaded but shows no GPU. Check nvidia-smi and "
           "CUDA_VISIBLE_DEVICES, and that the job asked for a GPU.";
  }
  void* installed = dlopen(library, RTLD_LAZY);
  if (installed == nullptr) return {};
  dlclose(installed);
  return fmt::format(
      "NVIDIA's OpenCL driver is installed but not registered with the ICD loader. Write {} into "
      "/etc/OpenCL/vendors/nvidia.icd, or into a file nvidia.icd in a folder that OCL_ICD_VENDORS "
      "names.",
      library);
}

}  // namespace permsea::engine
