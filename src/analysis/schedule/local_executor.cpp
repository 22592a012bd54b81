#include "analysis/schedule/local_executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/require.hpp"
#include "engine/checked.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "engine/opencl/opencl_engine.hpp"
#include "permsea/error.hpp"

namespace permsea::analysis {
namespace {

/// The thread that waits for a hung driver may wake at any time and use `value`, so it is never
/// freed. The pointer keeps leak checkers quiet.
template <class Value>
void leak_after_hang(Value value) {
  [[maybe_unused]] static std::atomic<const Value*> latest;
  latest = new Value(std::move(value));
}

}  // namespace

LocalExecutor::LocalExecutor(RankOptions options, StageClock& clock, const std::atomic<bool>& stop)
    : options_(std::move(options)),
      clock_(clock),
      stop_(stop),
      watch_(std::make_shared<engine::DriverWatch>(options_.device_timeout)) {
  static_cast<void>(engine::shape_for({}, options_.kernel_shape));
  drivers_ = load_drivers(options_);
}

LocalExecutor::~LocalExecutor() { close_engine(); }

std::vector<RankView> LocalExecutor::survey(Listing listing) {
  const During during(clock_, Stage::startup);
  const RankView view = analysis::survey(options_, listing, drivers_);
  host_ = view.host;
  return {view};
}

void LocalExecutor::place(const std::vector<Placement>& placements, bool small_job) {
  PERMSEA_REQUIRE(placements.size() == 1);
  placement_ = placements.front();
  small_job_ = small_job;
}

void LocalExecutor::load(Problems problems) {
  null_ = &nulls::null_named(problems.null, problems.mode);
  loaded_ = std::move(problems.each);
}

void LocalExecutor::begin(Pass pass) {
  pass_ = std::move(pass);
  problems_ = loaded_;
  for (std::size_t i = 0; i < pass_.repeated.size(); ++i) {
    Problem& problem = problems_.at(i);
    problem.repeated = pass_.repeated[i];
    if (pass_.kind == Pass::Kind::pilot) {
      problem.kept = 0;
      problem.exhaustive = problem.exhaustive && problem.repeated > 0;
    } else {
      problem.joint = std::move(pass_.joint.at(i));
    }
  }
  outcome_ = {std::vector<Tally>(problems_.size()), {}};
}

void LocalExecutor::watched(const std::function<void()>& work) {
  if (placement_.kind != Placement::Kind::opencl) return work();
  try {
    watch_->run(work);
  } catch (const engine::DriverHung&) {
    leak_after_hang(std::move(engine_));
    leak_after_hang(std::exchange(problems_, std::vector(problems_)));
    throw;
  }
}

// Nothing is lost if the device hangs as it closes.
void LocalExecutor::close_engine() {
  choosing_ = nullptr;
  if (engine_) static_cast<void>(attempt([&] { watched([&] { engine_.reset(); }); }));
}

void LocalExecutor::open_engine() {
  if (placement_.kind == Placement::Kind::cpu) {
    engine_ = engine::make_cpu_engine(placement_.threads);
    return;
  }
  const DeviceInfo& device = placement_.device;
  engine_ = engine::self_checking(engine::make_opencl_engine(
      device, engine::shape_for(device, options_.kernel_shape, small_job_)));
  if (!placement_.is_on_trial()) return;
  auto choosing = std::make_unique<AutoEngine>(std::move(engine_), placement_.threads);
  choosing_ = choosing.get();
  engine_ = std::move(choosing);
}

std::string LocalExecutor::news_of_choice() {
  using Choice = AutoEngine::Choice;
  const Choice choice = choosing_ != nullptr ? choosing_->choice() : Choice::undecided;
  if (choice != Choice::both && choice != Choice::cores) return {};
  return bring_in_cores(placement_, host_, std::exchange(choosing_, nullptr)->gpu_in_cores(),
                        choice == Choice::both);
}

u64 LocalExecutor::count(const WorkRange& piece, Deadline deadline) {
  const u64 done =
      engine_->run(problems_.at(piece.job), piece.range, deadline, outcome_.tallies.at(piece.job));
  if (pass_.kind == Pass::Kind::count) permutations_ += done;
  return done;
}

u64 LocalExecutor::refine(const WorkRange& piece, Deadline deadline) {
  const double precision = pass_.precision;
  const u64 at_once = nulls::tails_at_once(precision, placement_.threads);
  std::vector<Tail> done;
  do {
    const u64 first = piece.range.begin + done.size();
    const auto tails =
        std::span(pass_.tails).subspan(first, std::min(at_once, piece.range.end - first));
    std::vector<nulls::TailTask> tasks;
    for (const Tail& tail : tails)
      tasks.push_back({&problems_[tail.contrast], tail.estimate.query});
    const auto estimates = null_->estimate_tails(*engine_, tasks, precision, placement_.threads);
    for (std::size_t i = 0; i < tails.size(); ++i)
      done.push_back({tails[i].contrast, estimates[i]});
  } while (done.size() < piece.range.size() && !deadline.passed());
  outcome_.tails.insert(outcome_.tails.end(), done.begin(), done.end());
  return done.size();
}

void LocalExecutor::work_through(const Assignment& assignment, Deadline deadline, u64& done) {
  if (!engine_) open_engine();
  for (const WorkRange& piece : assignment.pieces) {
    const u64 of_piece =
        pass_.kind == Pass::Kind::refine ? refine(piece, deadline) : count(piece, deadline);
    done += of_piece;
    if (of_piece < piece.range.size() || deadline.passed()) break;
  }
}

std::vector<RangeReport> LocalExecutor::run_ranges(const std::vector<Assignment>& assignments) {
  PERMSEA_REQUIRE(assignments.size() == 1);
  const During during(clock_, Stage::compute);
  const Assignment& assignment = assignments.front();
  RangeReport report;
  const double began = now();
  const double building = device_times().building;
  try {
    if (!assignment.pieces.empty())
      watched([&] { work_through(assignment, {began + assignment.seconds, &stop_}, report.done); });
    report.seconds = now() - began - (device_times().building - building);
    report.status.choice = news_of_choice();
  } catch (const RunError& error) {
    if (placement_.kind != Placement::Kind::opencl) throw;
    close_engine();
    report.status.failure = give_up_device(placement_, host_, error.what());
    report.seconds = now() - began;
    report.status.dropped = placement_.kind == Placement::Kind::none;
  }
  report.status.stop = stop_;
  return {report};
}

Outcome LocalExecutor::collect() {
  return std::exchange(outcome_, {std::vector<Tally>(problems_.size()), {}});
}

void LocalExecutor::start_workers(const WorkerKind& kind, const Bytes& setup) {
  pool_ = std::make_unique<WorkerPool>(kind, setup,
                                       WorkerContext{placement_, options_.kernel_shape, small_job_},
                                       host_, options_.device_timeout);
}

std::vector<BlockReport> LocalExecutor::exchange(
    std::vector<std::vector<NumberedBlock>> assignments, double /*pause*/) {
  PERMSEA_REQUIRE(pool_ && assignments.size() == 1);
  std::vector<BlockReport> reports;
  reports.push_back(pool_->exchange(std::move(assignments.front())));
  reports.front().status.stop = stop_;
  reports.front().status.dropped = reports.front().lanes == 0;
  return reports;
}

void LocalExecutor::stop_workers() {
  if (!pool_) return;
  const WorkerPool::Account account = std::exchange(pool_, nullptr)->stop_workers();
  placement_ = account.placement;
  permutations_ += account.permutations;
  pool_seconds_ += account.busy_seconds;
  pool_times_.add(account.times);
}

engine::DeviceTimes LocalExecutor::device_times() const {
  return engine_ ? engine_->times() : pool_times_;
}

std::vector<RankRecord> LocalExecutor::records() {
  RankRecord own = {
      host_, placement_.description, placement_.threads, permutations_, clock_.seconds(), 0, {}};
  // This thread waited while the pool worked.
  const double busy = std::min(pool_seconds_, own.seconds[std::size_t(Stage::wait)]);
  own.seconds[std::size_t(Stage::wait)] -= busy;
  own.seconds[std::size_t(Stage::compute)] += busy;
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
  return {own};
}

}  // namespace permsea::analysis
