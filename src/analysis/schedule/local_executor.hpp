// One rank: this process, with its threads or its one device. Each rank of an MPI job has one too.
#pragma once

#include <atomic>
#include <future>
#include <memory>

#include "analysis/devices/auto_engine.hpp"
#include "analysis/schedule/executor.hpp"
#include "analysis/schedule/worker_pool.hpp"
#include "nulls/null.hpp"

namespace permsea::analysis {

class LocalExecutor final : public Executor {
 public:
  /// Starts to load the OpenCL drivers, if they are sure to be needed. `clock` and `stop` must
  /// outlive this. Throws InputError if `options` cannot be understood.
  LocalExecutor(RankOptions options, StageClock& clock, const std::atomic<bool>& stop);
  ~LocalExecutor() override;

  [[nodiscard]] StageClock& clock() override { return clock_; }
  [[nodiscard]] std::vector<RankView> survey(Listing listing) override;
  void place(const std::vector<Placement>& placements, bool small_job) override;
  void load(Problems problems) override;
  void begin(Pass pass) override;
  [[nodiscard]] std::vector<RangeReport> run_ranges(
      const std::vector<Assignment>& assignments) override;
  [[nodiscard]] Outcome collect() override;
  void start_workers(const WorkerKind& kind, const Bytes& setup) override;
  [[nodiscard]] std::vector<BlockReport> exchange(
      std::vector<std::vector<NumberedBlock>> assignments, double pause) override;
  void stop_workers() override;
  [[nodiscard]] std::vector<RankRecord> records() override;

 private:
  /// Calls `work`, under the watch if it may use a device.
  void watched(const std::function<void()>& work);
  void open_engine();
  void close_engine();
  /// Says, only once, that the GPU has proved slow.
  [[nodiscard]] std::string news_of_choice();
  void work_through(const Assignment& assignment, Deadline deadline, u64& done);
  /// These do things from the start of a piece until the deadline, and return how many.
  [[nodiscard]] u64 count(const WorkRange& piece, Deadline deadline);
  [[nodiscard]] u64 refine(const WorkRange& piece, Deadline deadline);
  [[nodiscard]] engine::DeviceTimes device_times() const;

  RankOptions options_;
  StageClock& clock_;
  const std::atomic<bool>& stop_;
  std::shared_future<DeviceList> drivers_;
  std::string host_;
  Placement placement_;
  bool small_job_ = false;
  std::unique_ptr<engine::Engine> engine_;  ///< Opened when there is first work for it.
  /// Points to `engine_` while that is still to report what it made of the GPU.
  const AutoEngine* choosing_ = nullptr;
  std::shared_ptr<engine::DriverWatch> watch_;

  const nulls::Null* null_ = nullptr;
  std::vector<Problem> loaded_;
  Pass pass_;
  std::vector<Problem> problems_;  ///< Those loaded, as the pass changes them.
  Outcome outcome_;
  u64 permutations_ = 0;

  std::unique_ptr<WorkerPool> pool_;
  double pool_seconds_ = 0;
  engine::DeviceTimes pool_times_;
};

}  // namespace permsea::analysis
