// What each public function makes of its Control: one process, and a flag that ends its work.
#pragma once

#include <atomic>

#include "analysis/schedule/local_executor.hpp"
#include "permsea/control.hpp"
#include "permsea/error.hpp"

namespace permsea::api {

class Call {
 public:
  /// Throws Cancelled if the flag is set already, and InputError for too many threads.
  explicit Call(const Control& control)
      : cancel_(control.cancel != nullptr ? *control.cancel : never_set_),
        rank_{control.hardware.device, control.hardware.threads, {}, {}},
        executor_(rank_, clock_, cancel_) {
    if (cancel_) throw Cancelled();
    OptionTable table;
    add_rank_options(table, rank_);
    table.check();
  }

  [[nodiscard]] const std::atomic<bool>& cancel() const { return cancel_; }
  [[nodiscard]] unsigned threads() const { return analysis::host_threads(rank_); }
  [[nodiscard]] analysis::Executor& executor() { return executor_; }

 private:
  const std::atomic<bool> never_set_ = false;
  const std::atomic<bool>& cancel_;
  RankOptions rank_;
  analysis::StageClock clock_;
  analysis::LocalExecutor executor_;
};

}  // namespace permsea::api
