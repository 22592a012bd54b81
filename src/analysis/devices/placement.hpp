// Decides which device each rank drives, and with how many threads. Calls neither MPI nor OpenCL,
// so any cluster layout can be tested on a laptop. The choice affects speed only.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/notices.hpp"

namespace permsea::analysis {

/// One item of --device.
struct DeviceRequest {
  enum class Kind { automatic, gpu, cpu, opencl, none };
  Kind kind = Kind::automatic;
  std::optional<std::uint32_t> index;  ///< Of `opencl:I`.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, index);
  }
};

/// A comma-separated list: a node's first rank takes the first item, and so on; the last serves
/// the rest. Throws InputError.
[[nodiscard]] std::vector<DeviceRequest> parse_device_requests(const std::string& text);

/// What one rank asks for and sees.
struct RankView {
  std::string host;
  std::vector<DeviceRequest> requests;
  std::uint32_t threads = 0;         ///< 0 for its share of `cores`.
  std::vector<std::uint32_t> cores;  ///< Those that it may run on, ascending.
  std::uint32_t host_cores = 0;
  std::string simd;                       ///< The instruction set in use,
  std::vector<std::string> simd_targets;  ///< and all that it could use.
  std::vector<DeviceInfo> devices;
  std::vector<std::uint32_t> integrated;  ///< The index of each that uses the host's memory.
  std::string driver_problem;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(host, requests, threads, cores, host_cores, simd, simd_targets, devices, integrated,
            driver_problem);
  }
};

struct Placement {
  enum class Kind { cpu, opencl, none };
  Kind kind = Kind::cpu;
  DeviceInfo device;
  std::uint32_t threads = 1;
  bool may_fall_back = false;  ///< To the CPU, should the device fail.
  std::string description;

  /// Whether it is a GPU that `auto` took, and may yet give up.
  [[nodiscard]] bool is_on_trial() const { return kind == Kind::opencl && may_fall_back; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, device, threads, may_fall_back, description);
  }
};

/// How long a job would take the CPU, beside the time that a GPU takes to start.
enum class JobSize {
  small,   ///< Less. `auto` means the CPU.
  modest,  ///< A GPU that proved slow would have cost much of it. `auto` takes only a strong one.
  large
};
[[nodiscard]] JobSize job_size(double core_seconds, unsigned threads);

/// One placement for each of `views`, which are in rank order. No card gets a second rank until
/// each that the rank sees has one, and integrated GPUs are taken last. If every rank asks for
/// `none`, that holds for rank 0, and the others take `auto`.
///
/// Tells `notices` of fallbacks and of idle GPUs and cores. Throws InputError if a rank cannot have
/// what it asks for.
[[nodiscard]] std::vector<Placement> place_ranks(std::span<const RankView> views, JobSize size,
                                                 Notices& notices);

/// Moves a rank whose device has failed to the CPU, or else to no work. Returns what happened.
[[nodiscard]] std::string give_up_device(Placement& placement, const std::string& host,
                                         const std::string& cause);

/// Records that a rank's GPU does the work of only so many `cores`, and that the CPU works `beside`
/// it or else in its place. Returns a note of that.
[[nodiscard]] std::string bring_in_cores(Placement& placement, const std::string& host,
                                         double cores, bool beside);

/// One line for each run of neighbouring ranks that are placed alike.
[[nodiscard]] std::vector<std::string> describe_map(std::span<const RankView> views,
                                                    std::span<const Placement> placements);

}  // namespace permsea::analysis
