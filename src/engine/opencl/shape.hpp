// How kernels are shaped for a device. A shape changes speed, never a result.
#pragma once

#include <string>

#include "core/arithmetic.hpp"
#include "core/device.hpp"

namespace permsea::engine {

/// Local memory that a kernel leaves for a few words, and for alignment.
inline constexpr u32 spare_local_bytes = 128;
/// What a group can have on NVIDIA's compute capability 9, though its driver reports 48 KiB.
inline constexpr u32 more_local_memory = 224 << 10;

struct Shape {
  /// Left for the engine to settle, by trying the device.
  static constexpr u32 unprobed = 2;

  u32 solo = 0;    ///< 1: every group is one item, which uses vectors. For CPU devices.
  u32 unroll = 8;  ///< Of the walk in score_gene_sets.
  u32 count_group = 256;
  u32 rank_group = 256;  ///< The most items; local memory may allow fewer.
  u32 buckets = 8192;    ///< The most genes that a group ranks at once, each with a bucket.
  u32 set_group = 256;
  u32 keys = 16;            ///< Members that an item of score_sets sorts in its registers.
  u32 pack = 2;             ///< Sets that share each of those registers, where positions fit.
  u32 shuffles = 0;         ///< 1: NVIDIA's warp shuffles in place of local memory.
  u32 matrix_units = 0;     ///< 1: NVIDIA's tensor cores add up the classes.
  u32 integers = unprobed;  ///< 1: walks use 64-bit integers in place of doubles.
  u32 local_memory = 0;     ///< Bytes that a group may use.
  u32 more_local = 0;       ///< 1: score_sets may use more_local_memory instead.
  u32 batch_memory = 64;    ///< MiB that a batch of permutations may use.
};

/// The shape for `device`, changed by `overrides` such as "solo=0,keys=32". Throws InputError if
/// those are not valid. A `brief` run gets kernels that are quicker to build, and less memory.
[[nodiscard]] Shape shape_for(const DeviceInfo& device, const std::string& overrides,
                              bool brief = false);

}  // namespace permsea::engine
