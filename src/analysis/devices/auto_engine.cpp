#include "analysis/devices/auto_engine.hpp"

#include <algorithm>
#include <cmath>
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
  if (choice_ == Choice::undecided) choose(problem);
  if (choice_ == Choice::gpu) return gpu_->run(problem, range, deadline, tally);
  if (choice_ == Choice::cores) return cores_->run(problem, range, deadline, tally);
  // Kept apart, as the GPU may fail in a later step.
  Tally added;
  u64 done = 0;
  do {
    done += share(problem, {range.begin + done, range.end}, deadline, added);
  } while (done < range.size() && !deadline.passed());
  tally.add(added);
  return done;
}

// Sampling is all double precision, at which a slow GPU is slower still.
std::vector<double> AutoEngine::sample(const engine::SamplingBatch& batch) {
  if (choice_ == Choice::cores) return cores_->sample(batch);
  if (choice_ == Choice::both) return engine::make_cpu_engine(threads_)->sample(batch);
  return gpu_->sample(batch);
}

void AutoEngine::choose(const Problem& problem) {
  gpu_in_cores_ = GpuTrial(threads_).gpu_in_cores(*gpu_, problem);
  if (gpu_in_cores_ < least_cores_worth_feeding) {
    choice_ = Choice::cores;
    cores_ = engine::make_cpu_engine(threads_);
  } else if (std::isfinite(gpu_in_cores_) && threads_ > 1) {
    choice_ = Choice::both;
    cores_ = engine::make_cpu_engine(threads_ - 1);
    gpu_speed_ = gpu_in_cores_;
    cores_speed_ = threads_ - 1;
  } else {
    choice_ = Choice::gpu;
  }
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
  std::future<u64> beside = std::async(std::launch::async, [&]() -> u64 {
    if (part.end == range.end) return 0;
    const u64 done = cores_->run(problem, {part.end, range.end}, deadline, of_cores);
    update(cores_speed_, work_of(problem, done), now() - began);
    return done;
  });
  const double building = gpu_->times().building;
  const double work = work_of(problem, gpu_->run(problem, part, {}, tally));
  update(gpu_speed_, work, now() - began - (gpu_->times().building - building));
  const u64 done = part.size() + beside.get();
  tally.add(of_cores);
  return done;
}

}  // namespace permsea::analysis
