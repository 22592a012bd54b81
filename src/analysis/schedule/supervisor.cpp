#include "analysis/schedule/supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace permsea::analysis {

Supervisor::Supervisor(Executor& of_ranks, JobSize size, const Supervision& of_caller,
                       Notices& notices)
    : executor(of_ranks), supervision(of_caller), notices_(notices) {
  const During during(executor.clock(), Stage::startup);
  const bool small_job = size == JobSize::small;
  const std::vector<RankView> views =
      executor.survey(small_job ? Listing::unless_auto : Listing::if_asked_for);
  const std::vector<Placement> placements = place_ranks(views, size, notices);
  if (supervision.on_placement)
    std::ranges::for_each(describe_map(views, placements), supervision.on_placement);
  executor.place(placements, small_job);
  for (const Placement& placement : placements)
    working_.push_back(placement.kind != Placement::Kind::none);
}

bool Supervisor::any_rank_works() const {
  return std::ranges::find(working_, true) != working_.end();
}

void Supervisor::hear(std::size_t rank, const RankStatus& status) {
  if (status.stop) stop_asked_at_ = std::min(stop_asked_at_, now());
  if (status.dropped) working_[rank] = false;
  if (!status.choice.empty()) notices_.note("slow-gpu", {}, status.choice);
  if (status.failure.empty()) return;
  last_failure_ = fmt::format("rank {} lost its device, {}", rank, status.failure);
  if (!any_rank_works()) return;
  notices_.warn("device-lost", {},
                last_failure_ + (status.dropped ? ". The other ranks take over its work."
                                                : ". It falls back to the CPU."));
}

double Supervisor::stop_asked_at() {
  if (supervision.stop) stop_asked_at_ = std::min(stop_asked_at_, now());
  return stop_asked_at_;
}

double Supervisor::seconds_to_limit() const {
  return larger(executor.clock().started() + supervision.time_limit - now(), 0);
}

void Supervisor::give_up() {
  if (!any_rank_works()) throw NoDeviceLeft(last_failure_);
  if (stop_asked_at() != never) throw Cancelled();
  throw OutOfTime();
}

}  // namespace permsea::analysis
