// One stage of a pipeline: a thread that does the tasks that it is given, in order.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace permsea {

/// For one caller at a time. Once a task has thrown, no other is begun, and every call throws that.
class SerialQueue {
 public:
  /// At most `depth` tasks are unfinished at once. With 0, push() does each itself.
  explicit SerialQueue(std::size_t depth) : depth_(depth) {}
  /// Drops the tasks that have not begun, and waits for the one that has.
  ~SerialQueue();
  SerialQueue(const SerialQueue&) = delete;
  SerialQueue& operator=(const SerialQueue&) = delete;

  /// Waits for room.
  void push(std::function<void()> task);
  /// Waits until every task is done.
  void finish();

 private:
  void work();
  void await_fewer_than(std::size_t tasks, std::unique_lock<std::mutex>& lock);

  std::size_t depth_;
  std::mutex mutex_;  ///< Guards the next three.
  std::deque<std::function<void()>> unfinished_;
  std::exception_ptr failure_;
  bool ending_ = false;
  std::condition_variable changed_;
  std::thread thread_;  ///< Started by the first task.
};

}  // namespace permsea
