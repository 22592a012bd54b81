#include "analysis/schedule/rounds.hpp"

#include <algorithm>

namespace permsea::analysis {

Rounds::Rounds(Executor& executor, JobSize size, const Supervision& supervision, Notices& notices)
    : supervisor_(executor, size, supervision, notices) {
  speeds_.fill(Speeds(supervisor_.ranks(), unknown_speed));
}

double Rounds::time_left() {
  return supervisor_.stop_asked_at() == never ? supervisor_.seconds_to_limit() : 0;
}

std::vector<WorkRange> Rounds::complete(Pass pass, std::vector<WorkRange> work,
                                        const Hooks& hooks) {
  Speeds& speeds = speeds_[std::size_t(pass.kind)];
  RangeScheduler scheduler(std::move(work), speeds);
  if (pass.kind == Pass::Kind::pilot) {
    scheduler.record_below(UINT64_MAX);
    // The count starts on scores that the pilot left, at a speed that says nothing of the rest.
    std::ranges::fill(speeds_[std::size_t(Pass::Kind::count)], unknown_speed);
  }
  supervisor_.executor.begin(std::move(pass));

  for (hooks.progress(double(scheduler.remaining())); scheduler.remaining() > 0;
       hooks.progress(double(scheduler.remaining()))) {
    const bool has_begun = round_seconds_ > 0;
    const bool stopping = !supervisor_.any_rank_works() || (has_begun && time_left() == 0);
    if (stopping ||
        (has_begun && now() - last_saved_ >= supervisor_.supervision.checkpoint_every)) {
      hooks.collect(supervisor_.executor.collect(), scheduler.left());
      const During during(supervisor_.executor.clock(), Stage::write);
      hooks.save();
      last_saved_ = now();
    }
    if (stopping) supervisor_.give_up();
    run_round(scheduler, speeds);
  }
  hooks.collect(supervisor_.executor.collect(), {});
  return scheduler.done();
}

void Rounds::run_round(RangeScheduler& scheduler, Speeds& speeds) {
  for (std::size_t rank = 0; rank < supervisor_.ranks(); ++rank) {
    if (!supervisor_.works(rank)) speeds[rank] = out_of_work;
  }
  round_seconds_ = scheduler.round_after(round_seconds_);
  const double until_save =
      larger(last_saved_ + supervisor_.supervision.checkpoint_every - now(), 0.02);
  const std::vector<Assignment> assignments =
      scheduler.deal(std::min({round_seconds_, time_left(), until_save}));
  const std::vector<RangeReport> reports = supervisor_.executor.run_ranges(assignments);
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    const RangeReport& report = reports[rank];
    scheduler.settle(rank, assignments[rank], report.done, report.seconds);
    supervisor_.hear(rank, report.status);
    if (report.status.failure.empty()) continue;
    for (Speeds& of_pass : speeds_) of_pass[rank] = unknown_speed;
  }
}

}  // namespace permsea::analysis
