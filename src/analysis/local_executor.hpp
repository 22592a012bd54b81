// One rank: this process, with its threads or its one device. Each rank of an MPI job has one too.
#pragma once

#include <atomic>
#include <future>
#include <memory>

#include "analysis/auto_engine.hpp"
#include "analysis/crew.hpp"
#include "analysis/executor.hpp"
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
  [[nodiscard]] std::vector<Report> play(const std::vector<Hand>& hands) override;
  [[nodiscard]] Outcome collect() override;
  void hire(const WorkerKind& kind, const Parcel& setup) override;
  [[nodiscard]] std::vector<Receipt> exchange(std::vector<std::vector<NumberedParcel>> hands,
                                              double pause) override;
  void disband() override;
  [[nodiscard]] std::vector<RankRecord> records() override;

 private:
  /// Calls `work`, under the watch if it may use a device.
  void watched(const std::function<void()>& work);
  void open_engine();
  void close_engine();
  /// Says, only once, that the GPU has proved slow.
  [[nodiscard]] std::string news_of_choice();
  void work_through(const Hand& hand, Deadline deadline, u64& done);
  /// These do things from the start of a piece until the deadline, and return how many.
  [[nodiscard]] u64 count(const Piece& piece, Deadline deadline);
  [[nodiscard]] u64 refine(const Piece& piece, Deadline deadline);
  [[nodiscard]] engine::DeviceTimes device_times() const;

  RankOptions options_;
  StageClock& clock_;
  const std::atomic<bool>& stop_;
  std::shared_future<DeviceList> drivers_;
  std::string host_;
  Placement placement_;
  bool small_job_ = false;
  std::unique_ptr<engine::Engine> engine_;  ///< Opened when there is first work for it.
  const AutoEngine* choosing_ = nullptr;    ///< `engine_`, until its choice has been told.
  std::shared_ptr<engine::DriverWatch> watch_;

  const nulls::Null* null_ = nullptr;
  std::vector<Problem> loaded_;
  Pass pass_;
  std::vector<Problem> problems_;  ///< Those loaded, as the pass changes them.
  Outcome outcome_;
  u64 permutations_ = 0;

  std::unique_ptr<Crew> crew_;
  double crew_seconds_ = 0;
  engine::DeviceTimes crew_times_;
};

}  // namespace permsea::analysis
