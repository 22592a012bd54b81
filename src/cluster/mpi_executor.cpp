// Each call is written once, for all ranks. Rank 0 announces it, and the others then make the same
// call with no arguments of their own. Between calls, a thread of rank 0 keeps announcing that it
// is alive, so that it may take as long as it likes to read and write.

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "analysis/schedule/local_executor.hpp"
#include "cluster/ranks.hpp"
#include "cluster/world.hpp"
#include "core/require.hpp"

namespace permsea::cluster {
namespace {

using namespace analysis;

enum class Call {
  heartbeat,
  open,
  survey,
  place,
  load,
  begin,
  run_ranges,
  collect,
  start_workers,
  exchange,
  stop_workers,
  records,
  dismiss
};

class MpiExecutor final : public Ranks {
 public:
  MpiExecutor(StageClock& clock, const std::atomic<bool>& stop) : clock_(clock), stop_(stop) {
    if (is_root()) heart_ = std::jthread([this](const std::stop_token& token) { beat(token); });
  }

  [[nodiscard]] bool is_root() const override { return world_.is_root(); }
  [[nodiscard]] StageClock& clock() override { return clock_; }

  void open(const RankOptions& own, const RankOptions& inherited, double link_timeout) override {
    collectively(Call::open, [&] {
      RankOptions options = inherited;
      world_.share(options);
      world_.share(link_timeout);
      world_.set_timeout(link_timeout);
      together([&] {
        if (!is_root()) adjust_(options);
        local_ = std::make_unique<LocalExecutor>(is_root() ? own : options, clock_, stop_);
      });
    });
  }

  std::vector<RankView> survey(Listing listing) override {
    return collectively(Call::survey, [&] {
      world_.share(listing);
      RankView view;
      together([&] { view = local_->survey(listing).front(); });
      return world_.gather(view);
    });
  }

  void place(const std::vector<Placement>& placements, bool small_job) override {
    collectively(Call::place, [&] {
      world_.share(small_job);
      local_->place({world_.scatter(placements)}, small_job);
    });
  }

  void load(Problems problems) override {
    collectively(Call::load, [&] {
      std::size_t count = problems.each.size();
      world_.share(problems.mode);
      world_.share(problems.null);
      world_.share(count);
      const nulls::Null& null = nulls::null_named(problems.null, problems.mode);
      for (std::size_t i = 0; i < count; ++i) {
        Bytes bytes = is_root() ? null.pack(problems.each[i]) : Bytes();
        world_.broadcast(bytes, 0);
        if (!is_root()) problems.each.push_back(null.unpack(bytes));
      }
      local_->load(std::move(problems));
    });
  }

  void begin(Pass pass) override {
    collectively(Call::begin, [&] {
      world_.share(pass);
      local_->begin(std::move(pass));
    });
  }

  std::vector<RangeReport> run_ranges(const std::vector<Assignment>& assignments) override {
    return collectively(Call::run_ranges, [&] {
      const Assignment assignment = world_.scatter(assignments);
      RangeReport report;
      together([&] { report = local_->run_ranges({assignment}).front(); });
      return world_.gather(report);
    });
  }

  Outcome collect() override {
    return collectively(Call::collect, [&] {
      Outcome outcome = local_->collect();
      for (Tally& tally : outcome.tallies) world_.reduce(tally);
      for (const std::vector<Tail>& tails : world_.gather(std::exchange(outcome.tails, {})))
        outcome.tails.insert(outcome.tails.end(), tails.begin(), tails.end());
      return outcome;
    });
  }

  void start_workers(const WorkerKind& kind, const Bytes& setup) override {
    collectively(Call::start_workers, [&] {
      std::string name(kind.name);
      Bytes shared = setup;
      world_.share(name);
      world_.broadcast(shared, 0);
      together([&] { local_->start_workers(is_root() ? kind : kind_named(name), shared); });
    });
  }

  std::vector<BlockReport> exchange(std::vector<std::vector<NumberedBlock>> assignments,
                                    double pause) override {
    return collectively(Call::exchange, [&] {
      // The workers go on meanwhile, so this is not a stage of its own.
      const During during(clock_, Stage::wait);
      world_.share(pause);
      std::vector<std::vector<NumberedBlock>> own(1);
      own.front() = world_.scatter(std::move(assignments));
      auto reports = world_.gather(std::move(local_->exchange(std::move(own), pause).front()));
      // Listening for the next call would take the core from the workers thousands of times a
      // second.
      if (!is_root()) std::this_thread::sleep_for(std::chrono::duration<double>(pause));
      return reports;
    });
  }

  void stop_workers() override {
    collectively(Call::stop_workers, [&] { together([&] { local_->stop_workers(); }); });
  }

  std::vector<RankRecord> records() override {
    return collectively(Call::records, [&] { return world_.gather(local_->records().front()); });
  }

  void dismiss(ExitStatus status) override {
    heart_ = {};
    collectively(Call::dismiss, [&] { world_.share(status); });
  }

  ExitStatus serve(const std::function<void(RankOptions&)>& adjust,
                   const std::function<void()>& on_survey, std::vector<WorkerKind> kinds) override {
    kinds_ = std::move(kinds);
    adjust_ = adjust;
    clock_.enter(Stage::wait);
    Call call = Call::heartbeat;
    for (world_.share(call); call != Call::dismiss; world_.share(call)) {
      if (call == Call::survey) on_survey();
      try {
        follow(call);
      } catch (const AgreedError&) {
        continue;  // rank 0 reports it
      }
    }
    ExitStatus status = ExitStatus::failed;
    world_.share(status);
    return status;
  }

 private:
  [[nodiscard]] const WorkerKind& kind_named(const std::string& name) const {
    const auto known = std::ranges::find(kinds_, name, &WorkerKind::name);
    PERMSEA_REQUIRE(known != kinds_.end());
    return *known;
  }

  void follow(Call call) {
    switch (call) {
      case Call::open:
        return open({}, {}, 0);
      case Call::survey:
        return void(survey({}));
      case Call::place:
        return place({}, false);
      case Call::load:
        return load({});
      case Call::begin:
        return begin({});
      case Call::run_ranges:
        return void(run_ranges({}));
      case Call::collect:
        return void(collect());
      case Call::start_workers:
        return start_workers({}, {});
      case Call::exchange:
        return void(exchange({}, 0));
      case Call::stop_workers:
        return stop_workers();
      case Call::records:
        return void(records());
      default:
        return world_.together([] {});
    }
  }

  /// An error that only this rank knows of leaves the others in mid-call, so it ends the job.
  template <class Work>
  std::invoke_result_t<Work> collectively(Call call, Work work) {
    const During during(clock_, Stage::transfer);
    const std::lock_guard lock(speaking_);
    try {
      if (is_root()) world_.share(call);
      return work();
    } catch (const AgreedError&) {
      throw;
    } catch (const std::exception& error) {
      world_.abort(fmt::format("rank {}: {}", world_.rank(), error.what()));
    }
  }

  void together(const std::function<void()>& work) {
    const During during(clock_, Stage::wait);
    world_.together(work);
  }

  void beat(const std::stop_token& token) {
    std::condition_variable_any pause;
    std::unique_lock lock(speaking_);
    const auto ended = [&] { return token.stop_requested(); };
    while (!pause.wait_for(lock, token, std::chrono::seconds(1), ended)) {
      Call call = Call::heartbeat;
      world_.share(call);
      world_.together([] {});
    }
  }

  World world_;
  StageClock& clock_;
  const std::atomic<bool>& stop_;
  std::function<void(RankOptions&)> adjust_;
  std::vector<WorkerKind> kinds_;
  std::unique_ptr<LocalExecutor> local_;
  std::mutex speaking_;  ///< Held by the thread that is using MPI.
  std::jthread heart_;
};

}  // namespace

std::unique_ptr<Ranks> join_ranks(StageClock& clock, const std::atomic<bool>& stop) {
  return std::make_unique<MpiExecutor>(clock, stop);
}

}  // namespace permsea::cluster
