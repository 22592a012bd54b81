#include "analysis/devices/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <sstream>

#include "core/text.hpp"
#include "permsea/error.hpp"

namespace permsea::analysis {
namespace {

using Asked = DeviceRequest::Kind;

DeviceRequest parse_request(const std::string& item) {
  static const std::map<std::string, Asked> kinds = {{"auto", Asked::automatic},
                                                     {"gpu", Asked::gpu},
                                                     {"cpu", Asked::cpu},
                                                     {"opencl", Asked::opencl},
                                                     {"none", Asked::none}};
  if (kinds.contains(item)) return {kinds.at(item), {}};
  const std::string prefix = "opencl:";
  std::uint32_t index = 0;
  if (item.starts_with(prefix) && read_number(item.substr(prefix.size()), index))
    return {Asked::opencl, index};
  throw InputError(
      fmt::format("`device`: \"{}\" is not a device", item),
      "Use auto, gpu, cpu, opencl, opencl:I or none, or a list of these such as gpu,cpu.");
}

/// Two platforms may give one card different UUIDs, while the partitions of a card, on one
/// platform, share its address.
bool same_card(const DeviceInfo& a, const DeviceInfo& b) {
  const bool both_named = !a.uuid.empty() && !b.uuid.empty();
  if (both_named && (a.uuid == b.uuid || a.platform == b.platform)) return a.uuid == b.uuid;
  if (!a.pci_address.empty() && !b.pci_address.empty()) return a.pci_address == b.pci_address;
  return a.platform == b.platform && a.index == b.index;
}

/// Whether `device` is integrated, while the rank also sees a GPU with memory of its own.
bool is_lesser(const RankView& view, const DeviceInfo& device) {
  const auto is_discrete = [&](const DeviceInfo& any) {
    return any.is_gpu && any.refusal.empty() && std::ranges::count(view.integrated, any.index) == 0;
  };
  return !is_discrete(device) && std::ranges::any_of(view.devices, is_discrete);
}

/// Whether `device` is all but sure to beat the rank's cores, by what its driver says of it.
bool looks_strong(const RankView& view, const DeviceInfo& device) {
  constexpr std::size_t least_compute_units = 8;
  const std::size_t cores = view.threads > 0 ? view.threads : view.cores.size();
  return std::ranges::count(view.integrated, device.index) == 0 &&
         device.compute_units >= std::max(cores, least_compute_units);
}

std::string why_none(const RankView& view) {
  std::string reasons;
  for (const DeviceInfo& device : view.devices) {
    reasons += fmt::format("opencl:{} ({}): {}. ", device.index, device.name,
                           device.refusal.empty() ? "not a GPU" : device.refusal);
  }
  if (view.devices.empty()) reasons = "No OpenCL device was found. ";
  return reasons + view.driver_problem + (view.driver_problem.empty() ? "" : " ");
}

/// Places the ranks of one host.
class Node {
 public:
  Node(std::span<const RankView> views, std::span<const DeviceRequest> requests,
       std::vector<std::size_t> ranks)
      : views_(views), requests_(requests), ranks_(std::move(ranks)) {}

  void choose_devices(JobSize size, std::span<Placement> placements) {
    std::vector<std::pair<std::size_t, std::vector<DeviceInfo>>> choices;
    for (const std::size_t rank : ranks_) {
      const Asked asked = requests_[rank].kind;
      if (asked == Asked::none) placements[rank].kind = Placement::Kind::none;
      const bool is_auto = asked == Asked::automatic;
      if (asked == Asked::none || asked == Asked::cpu || (is_auto && size == JobSize::small))
        continue;
      std::vector<DeviceInfo> devices = candidates(rank);
      if (is_auto && size == JobSize::modest && !devices.empty()) {
        std::erase_if(devices, [&](const auto& gpu) { return !looks_strong(views_[rank], gpu); });
        passed_over_ |= devices.empty();
        if (devices.empty()) continue;
      }
      choices.emplace_back(rank, std::move(devices));
    }
    // Ranks with little choice go first, so that others do not take their only card.
    std::stable_sort(choices.begin(), choices.end(), [](const auto& a, const auto& b) {
      return a.second.size() < b.second.size();
    });
    for (const auto& [rank, devices] : choices) {
      if (devices.empty()) {
        fallback_ = &views_[rank];
        continue;
      }
      Placement& placement = placements[rank];
      placement.kind = Placement::Kind::opencl;
      placement.may_fall_back = requests_[rank].kind == Asked::automatic;
      placement.device =
          *std::min_element(devices.begin(), devices.end(),
                            [&](const auto& a, const auto& b) { return load(a) < load(b); });
      bound_.push_back(placement.device);
    }
  }

  void share_cores(std::span<Placement> placements) const {
    const auto works = [&](std::size_t rank) {
      return placements[rank].kind != Placement::Kind::none;
    };
    for (const std::size_t rank : ranks_) {
      const std::vector<std::uint32_t>& own = views_[rank].cores;
      std::size_t sharing = 1;
      std::size_t earlier = 0;
      std::size_t cores = own.size();
      for (const std::size_t other : ranks_) {
        const std::vector<std::uint32_t>& theirs = views_[other].cores;
        if (other == rank || !works(other) ||
            std::find_first_of(own.begin(), own.end(), theirs.begin(), theirs.end()) == own.end())
          continue;
        // A rank that feeds a GPU keeps about one core busy, so CPU ranks may have the rest.
        if (placements[rank].kind == Placement::Kind::cpu && placements[other].device.is_gpu) {
          cores -= cores > 1 ? 1 : 0;
          continue;
        }
        ++sharing;
        earlier += other < rank ? 1 : 0;
      }
      const std::size_t share = cores / sharing + (earlier < cores % sharing ? 1 : 0);
      placements[rank].threads =
          views_[rank].threads > 0 ? views_[rank].threads : std::max<std::size_t>(share, 1);
    }
  }

  [[nodiscard]] const RankView* fallback() const { return fallback_; }

  /// Whether a rank has left its GPUs untried.
  [[nodiscard]] bool has_passed_over() const { return passed_over_; }

  [[nodiscard]] std::size_t idle_gpus() const {
    std::vector<DeviceInfo> idle;
    for (const std::size_t rank : ranks_) {
      for (const DeviceInfo& device : views_[rank].devices) {
        if (device.is_gpu && device.refusal.empty() && !is_lesser(views_[rank], device) &&
            load(device) == 0 && count_in(idle, device) == 0) {
          idle.push_back(device);
        }
      }
    }
    return bound_.empty() ? 0 : idle.size();
  }

  /// Whether the launcher pinned each rank to one core and left most of the host unused.
  [[nodiscard]] bool is_cramped() const {
    const auto pinned = [&](std::size_t rank) {
      return views_[rank].cores.size() == 1 && views_[rank].threads == 0;
    };
    return bound_.empty() && std::all_of(ranks_.begin(), ranks_.end(), pinned) &&
           views_[ranks_.front()].host_cores > 2 * ranks_.size();
  }

 private:
  static std::size_t count_in(const std::vector<DeviceInfo>& list, const DeviceInfo& device) {
    return std::count_if(list.begin(), list.end(),
                         [&](const auto& other) { return same_card(device, other); });
  }
  [[nodiscard]] std::size_t load(const DeviceInfo& device) const {
    return count_in(bound_, device);
  }

  [[nodiscard]] std::vector<DeviceInfo> candidates(std::size_t rank) const {
    const RankView& view = views_[rank];
    const DeviceRequest& request = requests_[rank];
    std::vector<DeviceInfo> usable;
    for (const DeviceInfo& device : view.devices) {
      if (device.refusal.empty() && request.index.value_or(device.index) == device.index &&
          count_in(usable, device) == 0) {
        usable.push_back(device);
      }
    }
    const auto is_gpu = [](const DeviceInfo& device) { return device.is_gpu; };
    if (request.kind != Asked::opencl || std::any_of(usable.begin(), usable.end(), is_gpu)) {
      std::erase_if(usable, std::not_fn(is_gpu));
    }
    std::stable_partition(usable.begin(), usable.end(),
                          [&](const DeviceInfo& device) { return !is_lesser(view, device); });
    if (!usable.empty() || request.kind == Asked::automatic) return usable;
    const std::string wanted = request.index ? fmt::format("device opencl:{}", *request.index)
                               : request.kind == Asked::gpu ? "GPU"
                                                            : "OpenCL device";
    throw InputError(fmt::format("rank {} on {} has no usable {}", rank, view.host, wanted),
                     why_none(view) + "See `permsea devices`, or use `device=auto` or cpu.");
  }

  std::span<const RankView> views_;
  std::span<const DeviceRequest> requests_;
  std::vector<std::size_t> ranks_;
  std::vector<DeviceInfo> bound_;  ///< Once for each rank on it.
  const RankView* fallback_ = nullptr;
  bool passed_over_ = false;
};

std::string describe(const RankView& view, const Placement& placement) {
  if (placement.kind == Placement::Kind::none) return "none (coordinates only)";
  if (placement.kind == Placement::Kind::cpu) {
    return fmt::format("cpu ({}, {})", view.simd, counted(placement.threads, "thread"));
  }
  const DeviceInfo& device = placement.device;
  return fmt::format("opencl:{} {}{}", device.index, device.name,
                     device.pci_address.empty() ? "" : " at " + device.pci_address);
}

}  // namespace

std::vector<DeviceRequest> parse_device_requests(const std::string& text) {
  std::vector<DeviceRequest> requests;
  std::istringstream items(text + ",");
  for (std::string item; std::getline(items, item, ',');) requests.push_back(parse_request(item));
  return requests;
}

JobSize job_size(double core_seconds, unsigned threads) {
  constexpr double seconds_to_open_a_gpu = 1.5;  // and to build its kernels
  const double starts = core_seconds / threads / seconds_to_open_a_gpu;
  return starts < 1 ? JobSize::small : starts < 10 ? JobSize::modest : JobSize::large;
}

std::vector<Placement> place_ranks(std::span<const RankView> views, JobSize size,
                                   Notices& notices) {
  std::map<std::string, std::vector<std::size_t>> hosts;
  std::vector<DeviceRequest> requests;
  for (const RankView& view : views) {
    std::vector<std::size_t>& neighbours = hosts[view.host];
    requests.push_back(view.requests[std::min(neighbours.size(), view.requests.size() - 1)]);
    neighbours.push_back(requests.size() - 1);
  }
  const auto asks = [](Asked kind) {
    return [kind](const DeviceRequest& request) { return request.kind == kind; };
  };
  if (std::all_of(requests.begin(), requests.end(), asks(Asked::none))) {
    if (views.size() == 1) {
      throw InputError("`device=none` leaves no rank to do the work",
                       "Start at least two ranks, or choose a device.");
    }
    std::fill(requests.begin() + 1, requests.end(), DeviceRequest());
  }
  const bool small_job = size == JobSize::small;
  if (small_job && std::any_of(requests.begin(), requests.end(), asks(Asked::automatic))) {
    notices.note(
        "small-job", {},
        "this job is small, so `device=auto` uses the CPU, which is done before a GPU would be "
        "ready");
  }

  std::vector<Placement> placements(views.size());
  std::map<std::string, std::vector<std::string>> fallbacks;
  std::vector<std::string> untried;
  std::vector<std::string> idle;
  std::vector<std::string> cramped;
  for (const auto& [host, ranks] : hosts) {
    Node node(views, requests, ranks);
    node.choose_devices(size, placements);
    node.share_cores(placements);
    if (node.fallback() != nullptr) fallbacks[why_none(*node.fallback())].push_back(host);
    if (node.has_passed_over()) untried.push_back(host);
    if (node.idle_gpus() > 0) idle.push_back(fmt::format("{} on {}", node.idle_gpus(), host));
    if (node.is_cramped() && !small_job) cramped.push_back(host);
  }
  for (const auto& [reason, names] : fallbacks) {
    notices.note("no-gpu", {},
                 fmt::format("no usable GPU on {}, so `device=auto` falls back to the CPU. {}",
                             examples(names), reason.substr(0, reason.size() - 1)));
  }
  if (!untried.empty()) {
    notices.note("small-job", {},
                 fmt::format("this job is too short to find out whether the GPU on {} is quicker "
                             "than the cores, so `device=auto` uses the CPU",
                             examples(untried)));
  }
  if (!idle.empty())
    notices.warn(
        "idle-gpus", {},
        fmt::format("GPUs are left idle: {}. Start one rank for each GPU.", examples(idle)));
  if (!cramped.empty()) {
    notices.note(
        "idle-cores", {},
        fmt::format("each rank on {} is bound to one core, and most cores are unused. If they are "
                    "yours, pass --bind-to none to mpirun, or --cpus-per-task to srun.",
                    examples(cramped)));
  }
  for (std::size_t rank = 0; rank < views.size(); ++rank)
    placements[rank].description = describe(views[rank], placements[rank]);
  return placements;
}

std::string give_up_device(Placement& placement, const std::string& host,
                           const std::string& cause) {
  std::string failure = fmt::format("{} on {}: {}", placement.description, host, cause);
  placement.kind = placement.may_fall_back ? Placement::Kind::cpu : Placement::Kind::none;
  placement.description += placement.may_fall_back ? " (failed), then cpu" : " (failed)";
  return failure;
}

std::string bring_in_cores(Placement& placement, const std::string& host, double cores,
                           bool beside) {
  std::string note =
      fmt::format("{} on {} does the work of {:.2f} cores, so `device=auto` uses the CPU {}",
                  placement.description, host, cores, beside ? "beside it" : "instead");
  placement.description += beside ? ", with cpu" : " (slow), then cpu";
  return note;
}

std::vector<std::string> describe_map(std::span<const RankView> views,
                                      std::span<const Placement> placements) {
  std::vector<std::string> lines;
  for (std::size_t first = 0, end = 0; first < views.size(); first = end) {
    while (end < views.size() && views[end].host == views[first].host &&
           placements[end].description == placements[first].description)
      ++end;
    const std::string ranks = end == first + 1 ? fmt::format("rank {}", first)
                                               : fmt::format("ranks {}-{}", first, end - 1);
    lines.push_back(
        fmt::format("{} on {}: {}", ranks, views[first].host, placements[first].description));
  }
  return lines;
}

}  // namespace permsea::analysis
