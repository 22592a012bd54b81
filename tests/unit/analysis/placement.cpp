// Device choice, on layouts that no test machine has.

#include "analysis/devices/placement.hpp"

#include <map>
#include <numeric>

#include "catch.hpp"
#include "core/problem.hpp"
#include "permsea/error.hpp"

using namespace permsea;
using namespace permsea::analysis;

namespace {

DeviceInfo card(u32 number, const std::string& platform = "CUDA") {
  DeviceInfo device;
  device.name = "GPU";
  device.platform = platform;
  device.uuid = platform + std::to_string(number);
  device.pci_address = "bus" + std::to_string(number);
  device.is_gpu = true;
  return device;
}

RankView rank_on(const std::string& host, std::vector<DeviceInfo> devices,
                 const std::string& request = "auto") {
  RankView view;
  view.host = host;
  view.requests = parse_device_requests(request);
  view.host_cores = 16;
  view.cores.resize(16);
  std::iota(view.cores.begin(), view.cores.end(), 0);
  for (u32 i = 0; i < devices.size(); ++i) devices[i].index = i;
  view.devices = std::move(devices);
  return view;
}

std::vector<DeviceInfo> cards(u32 count) {
  std::vector<DeviceInfo> all;
  for (u32 i = 0; i < count; ++i) all.push_back(card(i));
  return all;
}

struct Placed {
  explicit Placed(const std::vector<RankView>& views, JobSize size = JobSize::large) {
    Notices notices;
    placements = place_ranks(views, size, notices);
    for (const std::string& line : notices.lines()) said += line + "\n";
    std::map<std::string, int> by_card;
    for (std::size_t rank = 0; rank < views.size(); ++rank) {
      if (placements[rank].kind == Placement::Kind::opencl)
        ++by_card[views[rank].host + placements[rank].device.pci_address];
    }
    for (const auto& entry : by_card) loads.push_back(entry.second);
  }
  [[nodiscard]] bool says(const std::string& text) const {
    return said.find(text) != std::string::npos;
  }

  std::vector<Placement> placements;
  std::vector<int> loads;  ///< Ranks on each card that has any.
  std::string said;
};

}  // namespace

TEST_CASE("ranks take distinct GPUs, and share only once each has a rank", "[placement]") {
  CHECK(Placed(std::vector(8, rank_on("a", cards(8)))).loads == std::vector(8, 1));
  CHECK(Placed(std::vector(8, rank_on("a", cards(8)))).said.empty());
  CHECK(Placed(std::vector(16, rank_on("a", cards(8)))).loads == std::vector(8, 2));
  const Placed few(std::vector(3, rank_on("a", cards(8))));
  CHECK(few.loads == std::vector(3, 1));
  CHECK(few.says("warning: GPUs are left idle: 5 on a"));
}

TEST_CASE("unequal nodes are placed each by itself, whatever the order of their ranks",
          "[placement]") {
  const RankView big = rank_on("big", cards(4));
  const RankView small = rank_on("small", cards(1));
  const Placed outcome({big, small, rank_on("plain", {}), big, small, big, big});
  CHECK(outcome.loads == std::vector{1, 1, 1, 1, 2});
  CHECK(outcome.placements[2].kind == Placement::Kind::cpu);
  CHECK(outcome.says("no usable GPU on plain, so --device auto falls back to the CPU"));
}

TEST_CASE("ranks that each see their own GPUs do not collide", "[placement]") {
  CHECK(Placed({rank_on("a", {card(2)}), rank_on("a", {card(0)}), rank_on("a", {card(1)})}).loads ==
        std::vector(3, 1));
  CHECK(Placed({rank_on("a", cards(2)), rank_on("a", {card(0)})}).loads == std::vector(2, 1));
}

TEST_CASE("a card that two platforms list is one card, and its partitions are several",
          "[placement]") {
  const Placed twice(
      std::vector(2, rank_on("a", {card(0), card(0, "Mesa"), card(1), card(1, "Mesa")})));
  CHECK(twice.loads == std::vector(2, 1));
  CHECK(twice.said.empty());
  std::vector<DeviceInfo> partitions = cards(2);
  partitions[1].pci_address = partitions[0].pci_address;
  const Placed split(std::vector(2, rank_on("a", partitions)));
  CHECK(split.placements[0].device.uuid != split.placements[1].device.uuid);
}

TEST_CASE("--device gpu never falls back, and gives the reason", "[placement]") {
  DeviceInfo old = card(0);
  old.refusal = "it lacks cl_khr_fp64";
  RankView view = rank_on("a", {old}, "gpu");
  view.driver_problem = "The driver is not registered.";
  CHECK_THROWS_WITH(
      Placed({view}, JobSize::small),
      "rank 0 on a has no usable GPU\n  opencl:0 (GPU): it lacks cl_khr_fp64. The driver is not "
      "registered. See `permsea devices`, or use `device=auto` or cpu.");
  view.requests = parse_device_requests("auto");
  CHECK(Placed({view}).says("The driver is not registered."));
}

TEST_CASE("a list of devices mixes GPU and CPU ranks, which share the cores", "[placement]") {
  const Placed outcome(std::vector(4, rank_on("a", cards(1), "none,gpu,cpu")));
  CHECK(outcome.placements[0].kind == Placement::Kind::none);
  CHECK(outcome.placements[1].kind == Placement::Kind::opencl);
  CHECK(outcome.placements[3].kind == Placement::Kind::cpu);
  CHECK(outcome.placements[2].threads == 8);  // of the 15 cores that the GPU's rank leaves
  CHECK(outcome.placements[3].threads == 7);
  CHECK(Placed(std::vector(3, rank_on("a", cards(2), "none"))).loads == std::vector(2, 1));
  CHECK_THROWS_AS(Placed({rank_on("a", {}, "none")}), InputError);
}

TEST_CASE("a GPU inside the processor is taken last, and not missed when idle", "[placement]") {
  RankView laptop = rank_on("a", cards(2));
  laptop.integrated = {0};
  const Placed one({laptop});
  CHECK(one.placements[0].device.index == 1);
  CHECK(one.said.empty());
  CHECK(Placed({laptop, laptop}).placements[1].device.index == 0);
}

TEST_CASE("auto tries a GPU that may be slow only for a job that can afford it", "[placement]") {
  const auto kind_for = [](const RankView& view, double core_seconds) {
    return Placed({view}, job_size(core_seconds, 16)).placements[0].kind;
  };
  RankView strong = rank_on("a", cards(1));
  strong.devices[0].compute_units = 40;
  CHECK(kind_for(strong, 16) == Placement::Kind::cpu);
  CHECK(kind_for(strong, 32) == Placement::Kind::opencl);

  RankView integrated = strong;
  integrated.integrated = {0};
  RankView little = strong;
  little.devices[0].compute_units = 10;
  for (RankView view : {integrated, little}) {
    CHECK(kind_for(view, 200) == Placement::Kind::cpu);
    CHECK(Placed({view}, JobSize::modest).says("too short to find out whether the GPU on a"));
    CHECK(kind_for(view, 300) == Placement::Kind::opencl);
    view.requests = parse_device_requests("gpu");
    CHECK(kind_for(view, 200) == Placement::Kind::opencl);
  }
}
