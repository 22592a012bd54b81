#include "cluster/crew.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/checked.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "engine/opencl/opencl_engine.hpp"

namespace permsea::cluster {

struct Crew::Report {
  u64 done = 0;
  double seconds = 0;
  bool stop = false;
  bool dropped = false;
  std::string failure;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(done, seconds, stop, dropped, failure);
  }
};

Crew::Crew(World& world, const RankOptions& options, bool small_job, const std::atomic<bool>& stop,
           Notices& notices, const std::function<void(const std::string&)>& announce)
    : world_(world), options_(options), small_job_(small_job), stop_(stop), notices_(notices) {
  const During during(world.clock(), Stage::startup);
  RankView own;
  world.together(
      [&] { own = survey(options, small_job ? Listing::unless_auto : Listing::if_asked_for); });
  host_ = own.host;
  const std::vector<RankView> views = world.gather(own);
  std::vector<Placement> placements;
  world.on_root(Stage::startup, [&] {
    placements = place_ranks(views, small_job, notices);
    for (const std::string& line : describe_map(views, placements)) announce(line);
    for (const Placement& placement : placements)
      working_.push_back(placement.kind != Placement::Kind::none);
  });
  placement_ = world.scatter(placements);
}

Speeds Crew::fresh_speeds() const {
  Speeds speeds;
  for (const bool works : working_) speeds.push_back(works ? unknown_speed : out_of_work);
  return speeds;
}

std::string Crew::breakdown() const {
  return std::find(working_.begin(), working_.end(), true) == working_.end() ? last_failure_ : "";
}

engine::DeviceTimes Crew::device_times() const {
  return engine_ ? engine_->times() : engine::DeviceTimes();
}

Crew::Report Crew::play(const Hand& hand, const Task& task) {
  Report report;
  const double began = now();
  const double building = device_times().building;
  try {
    if (!engine_ && !hand.pieces.empty()) {
      const DeviceInfo& device = placement_.device;
      engine_ = placement_.kind == Placement::Kind::cpu
                    ? engine::make_cpu_engine(placement_.threads)
                    : engine::self_checking(engine::make_opencl_engine(
                          device, engine::shape_for(device, options_.kernel_shape, small_job_)));
    }
    const Deadline deadline = {began + hand.seconds, &stop_};
    for (const Piece& piece : hand.pieces) {
      const u64 done = task(*engine_, piece, deadline);
      report.done += done;
      if (done < piece.range.size() || deadline.passed()) break;
    }
    report.seconds = now() - began - (device_times().building - building);
  } catch (const RunError& error) {
    if (placement_.kind != Placement::Kind::opencl) throw;
    report.failure = fmt::format("{} on {}: {}", placement_.description, host_, error.what());
    report.seconds = now() - began;
    report.dropped = !placement_.may_fall_back;
    engine_.reset();
    placement_.kind = report.dropped ? Placement::Kind::none : Placement::Kind::cpu;
    placement_.description += report.dropped ? " (failed)" : " (failed), then cpu";
  }
  report.stop = stop_;
  return report;
}

void Crew::round(Dealer& dealer, Speeds& speeds, double seconds, const Task& task) {
  const During during(world_.clock(), Stage::compute);
  for (std::size_t rank = 0; rank < working_.size(); ++rank) {
    if (!working_[rank]) speeds[rank] = out_of_work;
  }
  const std::vector<Hand> hands = world_.is_root() ? dealer.deal(seconds) : std::vector<Hand>();
  const Hand hand = world_.scatter(hands);
  Report own;
  world_.together([&] { own = play(hand, task); });
  const std::vector<Report> reports = world_.gather(own);
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    const Report& report = reports[rank];
    dealer.settle(rank, hands[rank], report.done, report.seconds);
    stop_heard_ |= report.stop;
    if (report.failure.empty()) continue;
    last_failure_ = fmt::format("rank {} lost its device, {}", rank, report.failure);
    working_[rank] = !report.dropped;
    speeds[rank] = unknown_speed;
    if (!breakdown().empty()) continue;
    notices_.warn("device-lost", {},
                  last_failure_ + (report.dropped ? ". The other ranks take over its work."
                                                  : ". It falls back to the CPU."));
  }
}

std::vector<RankRecord> Crew::records() {
  RankRecord own = {
      host_, placement_.description, placement_.threads, permutations_, world_.clock().seconds(), 0,
      {}};
  // The engine opens, builds and copies in the midst of computing.
  const engine::DeviceTimes times = device_times();
  own.seconds[std::size_t(Stage::compute)] -= times.building + times.transfers;
  own.seconds[std::size_t(Stage::startup)] += times.building;
  own.seconds[std::size_t(Stage::transfer)] += times.transfers;
  for (const auto& [name, seconds] : times.kernels) {
    own.kernel_seconds += seconds;
    own.kernel_profile +=
        fmt::format("{}{}={:.6f}", own.kernel_profile.empty() ? "" : " ", name, seconds);
  }
  return world_.gather(own);
}

}  // namespace permsea::cluster
