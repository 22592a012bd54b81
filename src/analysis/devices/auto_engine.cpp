#include "analysis/devices/auto_engine.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "engine/cpu/cpu_engine.hpp"

namespace permsea::analysis {
namespace {

/// The GPU must finish its share, so this bounds how late a request to stop is met.
constexpr double longest_share = 1;

/// A short call is mostly overhead, so it can only raise a speed.
void update(double& speed, double work, double seconds) {
  const double measured = work / larger(seconds, 1e-6);
  if (measured > speed || seconds > 0.02) speed = measured;
}

}  // namespace

AutoEngine::AutoEngine(std::unique_ptr<Engine> gpu, unsigned threads)
    : gpu_(std::move(gpu)), threads_(threads) {}

u64 AutoEngine::run(const Problem& problem, Range range, Deadline deadline, Tally& tally) {
  if (choice_ == Choice::gpu) return gpu_->run(problem, range, deadline, tally);
  if (choice_ == Choice::cores) return cores_->run(problem, range, deadline, tally);
  // Kept apart, as the GPU may fail in a later step.
  Tally added;
  u64 done = 0;
  do {
    done += step(problem, {range.begin + done, range.end}, deadline, added);
  } while (done < range.size() && !deadline.passed());
  tally.add(added);
  return done;
}

// Sampling is all double precision, at which a slow GPU is slower still.
std::vector<double> AutoEngine::sample(const engine::SamplingBatch& batch) {
  if (choice_ == Choice::cores) return cores_->sample(batch);
  if (cores_ && choice_ != Choice::gpu) return engine::make_cpu_engine(threads_)->sample(batch);
  return gpu_->sample(batch);
}

u64 AutoEngine::step(const Problem& problem, Range range, Deadline deadline, Tally& tally) {
  switch (choice_) {
    case Choice::gpu:
      return gpu_->run(problem, range, deadline, tally);
    case Choice::cores:
      return cores_->run(problem, range, deadline, tally);
    case Choice::both:
      return share(problem, range, deadline, tally);
    default:
      return cores_ ? time_cores(problem, range, deadline, tally) : time_gpu(problem, range, tally);
  }
}

u64 AutoEngine::time_gpu(const Problem& problem, Range range, Tally& tally) {
  const bool is_first = kernel_speed_ == 0;
  const double seconds = 1.2 * trial_seconds - gpu_trial_.seconds;  // to be sure of ending it
  const Range part =
      first_part(problem, range, is_first ? first_trial_work : kernel_speed_ * seconds);
  const Timing timing = on_gpu(problem, part, tally);
  kernel_speed_ = timing.speed();
  if (is_first) return part.size();  // it includes waking the GPU, and the self-check
  gpu_trial_.work += timing.work;
  gpu_trial_.seconds += timing.seconds;
  if (gpu_trial_.seconds >= trial_seconds && choice_ != Choice::gpu)
    cores_ = engine::make_cpu_engine(std::max(threads_ - 1, 1U));
  return part.size();
}

u64 AutoEngine::time_cores(const Problem& problem, Range range, Deadline deadline, Tally& tally) {
  const double began = now();
  deadline.time = smaller(deadline.time, began + trial_seconds);
  const u64 done = on_cores(problem, range, deadline, tally);
  cores_trial_.work += work_of(problem, done);
  cores_trial_.seconds += now() - began;
  if (cores_trial_.seconds < trial_seconds) return done;

  gpu_in_cores_ = gpu_trial_.speed() / cores_trial_.speed() * std::max(threads_ - 1, 1U);
  if (gpu_in_cores_ >= least_cores_worth_feeding) {
    choice_ = threads_ > 1 ? Choice::both : Choice::gpu;
  } else {
    choice_ = Choice::cores;
    if (threads_ > 1) cores_ = engine::make_cpu_engine(threads_);
  }
  return done;
}

// The GPU does all of a first part, and the cores go on from there until their time is up. What is
// done then has no gap, and each side is called only once.
u64 AutoEngine::share(const Problem& problem, Range range, Deadline deadline, Tally& tally) {
  const double began = now();
  deadline.time = smaller(deadline.time, began + longest_share);
  const double seconds =
      smaller(deadline.time - began, work_of(problem, range.size()) / (gpu_speed_ + cores_speed_));
  const Range part = first_part(problem, range, gpu_speed_ * seconds);
  Tally of_cores;
  std::future<u64> beside = std::async(std::launch::async, [&] {
    return part.end < range.end ? on_cores(problem, {part.end, range.end}, deadline, of_cores) : 0;
  });
  on_gpu(problem, part, tally);
  const u64 done = part.size() + beside.get();
  tally.add(of_cores);
  return done;
}

u64 AutoEngine::on_cores(const Problem& problem, Range range, Deadline deadline, Tally& tally) {
  const double began = now();
  const u64 done = cores_->run(problem, range, deadline, tally);
  update(cores_speed_, work_of(problem, done), now() - began);
  return done;
}

Timing AutoEngine::on_gpu(const Problem& problem, Range range, Tally& tally) {
  const double began = now();
  const engine::DeviceTimes before = gpu_->times();
  const double work = work_of(problem, gpu_->run(problem, range, {}, tally));
  const engine::DeviceTimes after = gpu_->times();
  update(gpu_speed_, work, now() - began - (after.building - before.building));
  const Timing timing = {work, kernel_seconds(after) - kernel_seconds(before)};
  if (timing.speed() >= far_faster * threads_) choice_ = Choice::gpu;
  return timing;
}

}  // namespace permsea::analysis
