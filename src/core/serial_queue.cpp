#include "core/serial_queue.hpp"

#include <utility>

namespace permsea {

SerialQueue::~SerialQueue() {
  {
    const std::lock_guard lock(mutex_);
    ending_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void SerialQueue::push(std::function<void()> task) {
  if (depth_ == 0) return task();
  if (!thread_.joinable()) thread_ = std::thread([this] { work(); });
  std::unique_lock lock(mutex_);
  await_fewer_than(depth_, lock);
  unfinished_.push_back(std::move(task));
  changed_.notify_all();
}

void SerialQueue::finish() {
  std::unique_lock lock(mutex_);
  await_fewer_than(1, lock);
}

void SerialQueue::await_fewer_than(std::size_t tasks, std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [&] { return failure_ || unfinished_.size() < tasks; });
  if (failure_) std::rethrow_exception(failure_);
}

void SerialQueue::work() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return ending_ || !unfinished_.empty(); });
    if (ending_) return;
    std::function<void()> task = std::move(unfinished_.front());
    lock.unlock();
    std::exception_ptr failure;
    try {
      std::exchange(task, nullptr)();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    unfinished_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace permsea
