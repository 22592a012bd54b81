#include "cluster/world.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <set>
#include <thread>
#include <utility>

#include "cluster/ranks.hpp"
#include "core/clock.hpp"
#include "core/failure.hpp"
#include "core/platform.hpp"

namespace permsea::cluster {
namespace {

using namespace std::chrono_literals;

/// A large message goes in pieces, so that each can be held to the timeout.
constexpr std::size_t piece_bytes = 16 << 20;

/// Ends the job without the other ranks' help; MPI_Abort would wait for them. So would Open MPI's
/// launcher, for as long as TCP keeps trying, unless it is told to end: twice in version 4,
/// and three times in version 5.
[[noreturn]] void give_up(double timeout) {
  std::fputs(
      fmt::format(
          "error: no word from the other ranks for {:g} s: a link is down or a rank has stopped\n"
          "  Run the same command again to resume from the last checkpoint.\n",
          timeout)
          .c_str(),
      stderr);
  const pid_t parent = getppid();
  const std::string name = platform::name_of_process(parent);
  const std::set<std::string> launchers = {"mpirun", "mpiexec", "orterun", "prterun"};
  if (launchers.contains(name.substr(0, name.find('.')))) {
    // The launcher must first pass the message on.
    for (const auto pause : {300ms, 200ms, 200ms}) {
      std::this_thread::sleep_for(pause);
      if (getppid() == parent) kill(parent, SIGTERM);
    }
  }
  std::_Exit(int(ExitStatus::failed));
}

/// Starts one MPI operation and waits for it. With `idle`, it leaves the core to others meanwhile.
template <class Start>
void complete(double timeout, bool idle, Start start) {
  MPI_Request request = MPI_REQUEST_NULL;
  start(&request);
  double waited = 0;
  double last = now();
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    // A longer gap means that this process was suspended, as the others probably were too.
    constexpr double longest_gap = 0.25;
    const double before = std::exchange(last, now());
    waited += std::min(last - before, longest_gap);
    if (waited > timeout) give_up(timeout);
    if (waited > (idle ? 2e-4 : 0.2)) {
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(waited / 64, 5e-4)));
    } else {
      std::this_thread::yield();
    }
  }
}

template <class Move>
void in_pieces(std::size_t size, double timeout, Move move) {
  for (std::size_t first = 0; first < size; first += piece_bytes) {
    const int count = std::min(piece_bytes, size - first);
    complete(timeout, false, [&](MPI_Request* request) { move(first, count, request); });
  }
}

}  // namespace

World::World() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (size_ > 1 || launched_ranks() <= 1) return;
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text = {};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  MPI_Finalize();
  const std::string library = text.data();
  throw InputError(
      fmt::format("the launcher started {} ranks, but MPI sees each as alone", launched_ranks()),
      fmt::format("permsea was built with {}. Use its mpirun, or an srun --mpi that it supports.",
                  library.substr(0, library.find_first_of(",\n"))));
}

World::~World() { MPI_Finalize(); }

void World::abort(const std::string& cause) {
  std::fputs(("error: " + cause + "\n").c_str(), stderr);
  MPI_Abort(MPI_COMM_WORLD, int(ExitStatus::failed));
  std::_Exit(int(ExitStatus::failed));
}

int World::await_all(std::future<bool> failed) {
  int own[2] = {0, size_};  // whether finished; the lowest rank that failed
  int all[2] = {0, size_};
  while (all[0] == 0) {
    if (failed.valid() && failed.wait_for(1s) == std::future_status::ready) {
      own[0] = 1;
      own[1] = failed.get() ? rank_ : size_;
    }

    complete(timeout_, true, [&](MPI_Request* request) {
      MPI_Iallreduce(own, all, 2, MPI_INT, MPI_MIN, MPI_COMM_WORLD, request);
    });
  }
  return all[1];
}

void World::together(const std::function<void()>& work) {
  // The work stays on this thread, because libraries such as HDF5 keep settings for each.
  std::promise<bool> failed;
  auto waiting = std::async(std::launch::async, &World::await_all, this, failed.get_future());
  Failure failure = attempt(work);
  failed.set_value(failure.status != ExitStatus::done);
  const int culprit = waiting.get();
  if (culprit == size_) return;
  if (rank_ != 0) failure.text = fmt::format("rank {}: {}", rank_, failure.text);
  Bytes bytes = pack(failure);
  broadcast(bytes, culprit);
  failure = unpack<Failure>(bytes);
  throw AgreedError(failure.status, failure.text);
}

void World::broadcast(Bytes& bytes, int from) {
  std::uint64_t size = bytes.size();
  complete(timeout_, true, [&](MPI_Request* request) {
    MPI_Ibcast(&size, 1, MPI_UINT64_T, from, MPI_COMM_WORLD, request);
  });
  bytes.resize(size);
  in_pieces(size, timeout_, [&](std::size_t first, int count, MPI_Request* request) {
    MPI_Ibcast(&bytes[first], count, MPI_BYTE, from, MPI_COMM_WORLD, request);
  });
}

void World::send(const Bytes& bytes, int to) {
  const std::uint64_t size = bytes.size();
  complete(timeout_, true, [&](MPI_Request* request) {
    MPI_Isend(&size, 1, MPI_UINT64_T, to, 0, MPI_COMM_WORLD, request);
  });
  in_pieces(size, timeout_, [&](std::size_t first, int count, MPI_Request* request) {
    MPI_Isend(&bytes[first], count, MPI_BYTE, to, 0, MPI_COMM_WORLD, request);
  });
}

Bytes World::receive(int from) {
  std::uint64_t size = 0;
  complete(timeout_, true, [&](MPI_Request* request) {
    MPI_Irecv(&size, 1, MPI_UINT64_T, from, 0, MPI_COMM_WORLD, request);
  });
  Bytes bytes(size);
  in_pieces(size, timeout_, [&](std::size_t first, int count, MPI_Request* request) {
    MPI_Irecv(&bytes[first], count, MPI_BYTE, from, 0, MPI_COMM_WORLD, request);
  });
  return bytes;
}

}  // namespace permsea::cluster
