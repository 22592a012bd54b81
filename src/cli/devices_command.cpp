// `permsea devices`: what each rank sees, what it would bind, and why it would not bind the rest.

#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"

namespace permsea::cli {
namespace {

std::string describe(const DeviceInfo& device) {
  std::string text =
      fmt::format("  opencl:{}  {} ({}): {}, {} MiB", device.index, device.name, device.platform,
                  counted(device.compute_units, "compute unit"), device.memory >> 20);
  if (!device.pci_address.empty()) text += ", PCI " + device.pci_address;
  if (!device.uuid.empty()) text += ", UUID " + device.uuid;
  const std::string verdict =
      !device.refusal.empty() ? "refused: " + device.refusal
      : device.is_gpu         ? "a usable GPU"
                              : "usable with --device opencl; not a GPU, so auto passes it over";
  return fmt::format("{}\n            {}\n", text, verdict);
}

std::string describe(std::size_t rank, const analysis::RankView& view) {
  std::string text = fmt::format("rank {} on {} sees\n  cpu       {} of {}, with {}\n", rank,
                                 view.host, view.cores.size(), counted(view.host_cores, "core"),
                                 fmt::join(view.simd_targets, ", "));
  for (const DeviceInfo& device : view.devices) text += describe(device);
  if (view.devices.empty()) text += "  no OpenCL device; the CPU engine needs none\n";
  if (!view.driver_problem.empty()) text += "  " + view.driver_problem + "\n";
  return text;
}

}  // namespace

void run_devices(const RankOptions& options, analysis::Executor& executor) {
  const std::vector<analysis::RankView> views = executor.survey(analysis::Listing::always);
  for (std::size_t rank = 0; rank < views.size(); ++rank) print(describe(rank, views[rank]));
  Notices notices;
  const auto map = analysis::describe_map(
      views, analysis::place_ranks(views, analysis::JobSize::large, notices));
  print(fmt::format("\nWith --device {}, a long run would use\n  {}\n", options.device,
                    fmt::join(map, "\n  ")));
  for (const std::string& line : notices.lines()) print(line + "\n");
}

}  // namespace permsea::cli
