#include "analysis/devices/survey.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>

#include "core/platform.hpp"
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

DeviceList list_within(double timeout) {
  using engine::DriverWatch;
  const auto list = std::make_shared<DeviceList>();
  const auto watch = std::make_shared<DriverWatch>(timeout);
  try {
    watch->run([list, watch] {
      const DriverWatch::Call call(watch.get(), DriverWatch::Pace::slow);
      list->devices = list_devices();
      list->integrated = engine::integrated_devices();
      list->driver_problem = engine::diagnose_driver(list->devices);
    });
  } catch (const engine::DriverHung& error) {
    return {{}, {}, std::string("OpenCL could not list them, as ") + error.what() + "."};
  }
  return *list;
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

unsigned host_threads(const RankOptions& options) {
  return options.threads > 0 ? options.threads : platform::allowed_cores().size();
}

std::shared_future<DeviceList> load_drivers(const RankOptions& options) {
  const bool sure = needs_devices(parse_device_requests(options.device), Listing::unless_auto);
  return std::async(sure ? std::launch::async : std::launch::deferred, list_within,
                    options.device_timeout);
}

RankView survey(const RankOptions& options, Listing listing,
                const std::shared_future<DeviceList>& drivers) {
  RankView view;
  std::array<char, 256> host = {};
  gethostname(host.data(), host.size() - 1);
  view.host = host.data();
  view.requests = parse_device_requests(options.device);
  view.threads = options.threads;
  view.cores = platform::allowed_cores();
  view.host_cores = sysconf(_SC_NPROCESSORS_ONLN);
  if (!options.simd.empty()) engine::use_simd_target(options.simd);
  view.simd = engine::simd_target();
  view.simd_targets = engine::simd_targets();

  if (needs_devices(view.requests, listing)) {
    const DeviceList& list = drivers.get();
    view.devices = list.devices;
    view.integrated = list.integrated;
    view.driver_problem = list.driver_problem;
  }
  return view;
}

}  // namespace permsea::analysis
