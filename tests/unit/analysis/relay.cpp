#include "core/relay.hpp"

#include <atomic>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "catch.hpp"

using permsea::Relay;

TEST_CASE("a relay does its tasks in order, and holds no more than its depth", "[relay]") {
  for (const int depth : {0, 1, 3}) {
    std::vector<int> order;
    std::atomic<int> done = 0;
    Relay relay(depth);
    for (int task = 0; task < 200; ++task) {
      relay.hand([&, task] {
        order.push_back(task);
        ++done;
      });
      REQUIRE(task + 1 - done <= depth);
    }
    relay.finish();
    std::vector<int> expected(200);
    std::iota(expected.begin(), expected.end(), 0);
    CHECK(order == expected);
  }
}

TEST_CASE("after a task has failed, a relay does no other, and says why", "[relay]") {
  std::atomic<bool> both_are_handed = false;
  bool went_on = false;
  Relay relay(2);
  relay.hand([&] {
    both_are_handed.wait(false);
    throw std::runtime_error("the disk is full");
  });
  relay.hand([&] { went_on = true; });
  both_are_handed = true;
  both_are_handed.notify_one();
  CHECK_THROWS_WITH(relay.finish(), "the disk is full");
  CHECK_THROWS_WITH(relay.hand([] {}), "the disk is full");
  CHECK_FALSE(went_on);
}
