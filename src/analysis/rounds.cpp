#include "analysis/rounds.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace permsea::analysis {

std::vector<Placement> place_all(Executor& executor, JobSize size, const Supervision& supervision,
                                 Notices& notices) {
  const During during(executor.clock(), Stage::startup);
  const bool small_job = size == JobSize::small;
  const std::vector<RankView> views =
      executor.survey(small_job ? Listing::unless_auto : Listing::if_asked_for);
  std::vector<Placement> placements = place_ranks(views, size, notices);
  if (supervision.on_placement)
    std::ranges::for_each(describe_map(views, placements), supervision.on_placement);
  executor.place(placements, small_job);
  return placements;
}

std::string device_loss(std::size_t rank, const std::string& failure) {
  return fmt::format("rank {} lost its device, {}", rank, failure);
}

void warn_of_device_loss(const std::string& loss, bool dropped, Notices& notices) {
  notices.warn(
      "device-lost", {},
      loss + (dropped ? ". The other ranks take over its work." : ". It falls back to the CPU."));
}

Rounds::Rounds(Executor& executor, JobSize size, const Supervision& supervision, Notices& notices)
    : executor_(executor), supervision_(supervision), notices_(notices) {
  for (const Placement& placement : place_all(executor, size, supervision, notices))
    working_.push_back(placement.kind != Placement::Kind::none);
  speeds_.fill(Speeds(working_.size(), unknown_speed));
}

bool Rounds::any_rank_works() const { return std::ranges::find(working_, true) != working_.end(); }

double Rounds::time_left() const {
  if (stop_requested()) return 0;
  return larger(executor_.clock().started() + supervision_.time_limit - now(), 0);
}

std::vector<Piece> Rounds::complete(Pass pass, std::vector<Piece> work, const Hooks& hooks) {
  Speeds& speeds = speeds_[std::size_t(pass.kind)];
  Dealer dealer(std::move(work), speeds);
  if (pass.kind == Pass::Kind::pilot) {
    dealer.record_below(UINT64_MAX);
    // The count starts on scores that the pilot left, at a speed that says nothing of the rest.
    std::ranges::fill(speeds_[std::size_t(Pass::Kind::count)], unknown_speed);
  }
  executor_.begin(std::move(pass));

  for (hooks.progress(double(dealer.remaining())); dealer.remaining() > 0;
       hooks.progress(double(dealer.remaining()))) {
    const bool played = round_seconds_ > 0;
    const bool stopping = !any_rank_works() || (played && time_left() == 0);
    if (stopping || (played && now() - last_saved_ >= supervision_.checkpoint_every)) {
      hooks.collect(executor_.collect(), dealer.left());
      const During during(executor_.clock(), Stage::write);
      hooks.save();
      last_saved_ = now();
    }
    if (!any_rank_works()) throw NoDeviceLeft(last_failure_);
    if (stopping && stop_requested()) throw Cancelled();
    if (stopping) throw OutOfTime();
    play_round(dealer, speeds);
  }
  hooks.collect(executor_.collect(), {});
  return dealer.done();
}

void Rounds::play_round(Dealer& dealer, Speeds& speeds) {
  for (std::size_t rank = 0; rank < working_.size(); ++rank) {
    if (!working_[rank]) speeds[rank] = out_of_work;
  }
  round_seconds_ = dealer.round_after(round_seconds_);
  const double until_save = larger(last_saved_ + supervision_.checkpoint_every - now(), 0.02);
  const std::vector<Hand> hands = dealer.deal(std::min({round_seconds_, time_left(), until_save}));
  const std::vector<Report> reports = executor_.play(hands);
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    const Report& report = reports[rank];
    dealer.settle(rank, hands[rank], report.done, report.seconds);
    stop_heard_ |= report.stop;
    if (!report.choice.empty()) notices_.note("slow-gpu", {}, report.choice);
    if (report.failure.empty()) continue;
    last_failure_ = device_loss(rank, report.failure);
    working_[rank] = !report.dropped;
    for (Speeds& of_pass : speeds_) of_pass[rank] = unknown_speed;
    if (any_rank_works()) warn_of_device_loss(last_failure_, report.dropped, notices_);
  }
}

}  // namespace permsea::analysis
