#include "core/serial_queue.hpp"

#include <atomic>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "catch.hpp"

using permsea::SerialQueue;

TEST_CASE("a queue does its tasks in order, and holds no more than its depth", "[queue]") {
  for (const int depth : {0, 1, 3}) {
    std::vector<int> order;
    std::atomic<int> done = 0;
    SerialQueue queue(depth);
    for (int task = 0; task < 200; ++task) {
      queue.push([&, task] {
        order.push_back(task);
        ++done;
      });
      REQUIRE(task + 1 - done <= depth);
    }
    queue.finish();
    std::vector<int> expected(200);
    std::iota(expected.begin(), expected.end(), 0);
    CHECK(order == expected);
  }
}

TEST_CASE("after a task has failed, a queue does no other, and says why", "[queue]") {
  std::atomic<bool> both_are_handed = false;
  bool went_on = false;
  SerialQueue queue(2);
  queue.push([&] {
    both_are_handed.wait(false);
    throw std::runtime_error("the disk is full");
  });
  queue.push([&] { went_on = true; });
  both_are_handed = true;
  both_are_handed.notify_one();
  CHECK_THROWS_WITH(queue.finish(), "the disk is full");
  CHECK_THROWS_WITH(queue.push([] {}), "the disk is full");
  CHECK_FALSE(went_on);
}
