#include "analysis/survey.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <limits>
#include <mutex>

#include "engine/cpu/cpu_engine.hpp"
#include "engine/opencl/devices.hpp"

namespace permsea::analysis {
namespace {

/// A driver may install signal handlers as it loads, as PoCL does. The caller's are put back.
std::vector<DeviceInfo> list_devices() {
  static std::once_flag loaded;
  std::call_once(loaded, [] {
    constexpr int standard_signals = 32;
    std::array<struct sigaction, standard_signals> callers = {};
    for (int signal = 1; signal < standard_signals; ++signal)
      sigaction(signal, nullptr, &callers[signal]);
    static_cast<void>(engine::list_devices());
    for (int signal = 1; signal < standard_signals; ++signal)
      sigaction(signal, &callers[signal], nullptr);
  });
  return engine::list_devices();
}

/// How many cores' time a control group may use, rounded up, by either version of the interface.
std::size_t quota_of(const std::filesystem::path& group) {
  long quota = 0;  // stays 0 for "max"
  long period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period
                                 : std::numeric_limits<std::size_t>::max();
}

/// A container's CPU limit. Inside one, its own group is the root.
std::size_t cpu_quota() {
  return std::min(quota_of("/sys/fs/cgroup"), quota_of("/sys/fs/cgroup/cpu"));
}

bool needs_devices(const std::vector<DeviceRequest>& requests, Listing listing) {
  const auto needs = [&](const DeviceRequest& request) {
    using Kind = DeviceRequest::Kind;
    return request.kind == Kind::gpu || request.kind == Kind::opencl ||
           (request.kind != Kind::cpu && listing == Listing::if_asked_for);
  };
  return listing == Listing::always || std::any_of(requests.begin(), requests.end(), needs);
}

}  // namespace

std::vector<std::uint32_t> allowed_cores() {
  std::array<cpu_set_t, 8> mask = {};  // one holds 1,024 cores
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return {0};
  std::vector<std::uint32_t> cores;
  for (std::uint32_t core = 0; core < 8 * sizeof mask; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  cores.resize(std::min(cores.size(), cpu_quota()));
  return cores;
}

unsigned host_threads(const RankOptions& options) {
  return options.threads > 0 ? options.threads : allowed_cores().size();
}

std::future<void> load_drivers(const RankOptions& options) {
  if (!needs_devices(parse_device_requests(options.device), Listing::unless_auto))
    return std::async(std::launch::deferred, [] {});
  return std::async(std::launch::async, [] { static_cast<void>(list_devices()); });
}

RankView survey(const RankOptions& options, Listing listing) {
  RankView view;
  std::array<char, 256> host = {};
  gethostname(host.data(), host.size() - 1);
  view.host = host.data();
  view.requests = parse_device_requests(options.device);
  view.threads = options.threads;
  view.cores = allowed_cores();
  view.host_cores = sysconf(_SC_NPROCESSORS_ONLN);
  if (!options.simd.empty()) engine::use_simd_target(options.simd);
  view.simd = engine::simd_target();
  view.simd_targets = engine::simd_targets();

  if (needs_devices(view.requests, listing)) {
    view.devices = list_devices();
    view.driver_problem = engine::diagnose_driver(view.devices);
  }
  return view;
}

}  // namespace permsea::analysis
