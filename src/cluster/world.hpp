// Messages between the ranks of an MPI job.
//
// Every call that is marked collective must be made by all ranks in the same order. Anything slow
// or fallible belongs inside together(), so that no rank ever waits long for a living one: a wait
// past the timeout then means a cut link or a frozen process, and ends this one with an error.
#pragma once

#include <functional>
#include <future>
#include <vector>

#include "cluster/ranks.hpp"
#include "core/bytes.hpp"
#include "permsea/error.hpp"

namespace permsea::cluster {

/// An error that every rank has thrown at the same point, with the same status and text.
class AgreedError : public Error {
 public:
  using Error::Error;
};

class World {
 public:
  /// Starts MPI.
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  [[nodiscard]] int rank() const { return rank_; }

  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// The other ranks wait a little longer, so that rank 0 alone reports a silence if it can.
  void set_timeout(double seconds) { timeout_ = seconds + (is_root() ? 0 : 3); }

  /// Collective. Runs `work` on every rank, however long it takes; `work` must not use this World.
  /// If it throws on any, all throw an AgreedError for the lowest such rank.
  void together(const std::function<void()>& work);

  /// Collective. Gives every rank the bytes of rank `from`.
  void broadcast(Bytes& bytes, int from);

  /// Collective. Gives every rank rank 0's value.
  template <class Value>
  void share(Value& value) {
    Bytes bytes = is_root() ? pack(value) : Bytes();
    broadcast(bytes, 0);
    if (!is_root()) value = unpack<Value>(bytes);
  }

  /// Collective. Each rank gets its own of rank 0's values.
  template <class Value>
  [[nodiscard]] Value scatter(std::vector<Value> values) {
    if (!is_root()) return unpack<Value>(receive(0));
    for (int rank = 1; rank < size_; ++rank) send(pack(values[rank]), rank);
    return std::move(values.front());
  }

  /// Collective. Rank 0 gets every rank's value; the others get none.
  template <class Value>
  [[nodiscard]] std::vector<Value> gather(Value value) {
    std::vector<Value> values;
    if (!is_root()) {
      send(pack(value), 0);
      return values;
    }
    values.push_back(std::move(value));
    for (int rank = 1; rank < size_; ++rank) values.push_back(unpack<Value>(receive(rank)));
    return values;
  }

  /// Collective. Adds all ranks' values into rank 0's, up a binary tree, and resets the others.
  template <class Value>
  void reduce(Value& value) {
    for (int reach = 1; reach < size_; reach *= 2) {
      if ((rank_ & reach) != 0) return send(pack(std::exchange(value, {})), rank_ - reach);
      if (rank_ + reach < size_) value.add(unpack<Value>(receive(rank_ + reach)));
    }
  }

  /// Ends the whole job, for an error that only this rank knows of.
  [[noreturn]] static void abort(const std::string& cause);

 private:
  /// Tells the others each second that this rank is still busy, until all have finished. Returns
  /// the lowest rank that failed, or the number of ranks if none did.
  [[nodiscard]] int await_all(std::future<bool> failed);
  void send(const Bytes& bytes, int to);
  [[nodiscard]] Bytes receive(int from);

  int rank_ = 0;
  int size_ = 1;

  double timeout_ = default_link_timeout;
};

}  // namespace permsea::cluster
