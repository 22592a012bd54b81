// An OpenCL device as plain data, so that choosing one needs no driver.
#pragma once

#include <cstdint>
#include <string>

namespace permsea {

struct DeviceInfo {
  std::uint32_t index = 0;  ///< Among all that this process sees, as in `--device opencl:I`.
  std::string name;
  std::string platform;
  // These two are empty if the driver does not say.
  std::string uuid;
  std::string pci_address;
  std::string refusal;  ///< Why it cannot be used; empty if it can.
  bool is_gpu = false;
  std::uint32_t compute_units = 0;
  std::uint32_t largest_group = 0;
  std::uint32_t nvidia_generation = 0;  ///< Major compute capability; 0 for other makers.
  std::uint64_t memory = 0;
  std::uint64_t largest_buffer = 0;
  std::uint64_t local_memory = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(index, name, platform, uuid, pci_address, refusal, is_gpu, compute_units, largest_group,
            nvidia_generation, memory, largest_buffer, local_memory);
  }
};

}  // namespace permsea
