#include "cluster/world.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <set>
#include <thread>

namespace permsea::cluster {
namespace {

using namespace std::chrono_literals;

/// A large message goes in pieces, so that each can be held to the timeout.
constexpr std::size_t piece_bytes = 16 << 20;

long number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? 0 : std::strtol(value, nullptr, 10);
}

/// Starting MPI takes longer than a small run, so a lone process does not.
bool has_company() {
  const long by_mpirun = number_in("OMPI_COMM_WORLD_SIZE");
  if (by_mpirun > 0) return by_mpirun > 1;
  const long by_srun = number_in("SLURM_STEP_NUM_TASKS");
  if (by_srun == 1) return false;
  if (std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr) return true;
  if (by_srun > 1) {
    throw InputError(fmt::format("srun started {} tasks with no means for them to meet", by_srun),
                     "Use srun --mpi=pmix, or mpirun.");
  }
  return false;
}

/// Ends the job without the other ranks' help; MPI_Abort would wait for them. So would Open MPI's
/// launcher, for as long as TCP keeps trying, unless it is told twice to end.
[[noreturn]] void give_up(double timeout) {
  fmt::print(
      stderr,
      "error: no word from the other ranks for {:g} s: a link is down or a rank has stopped\n"
      "  Run the same command again to resume from the last checkpoint.\n",
      timeout);
  const pid_t parent = getppid();
  std::string name;
  std::ifstream(fmt::format("/proc/{}/comm", parent)) >> name;
  const std::set<std::string> launchers = {"mpirun", "mpiexec", "orterun", "prterun"};
  if (launchers.contains(name.substr(0, name.find('.')))) {
    for (int request = 0; request < 2; ++request) {
      std::this_thread::sleep_for(300ms);  // the launcher must first pass the message on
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
  const double began = now();
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    const double waited = now() - began;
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

struct Failure {
  ExitStatus status = ExitStatus::done;
  std::string text;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(status, text);
  }
};

Failure attempt(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const Error& error) {
    return {error.status(), error.what()};
  } catch (const std::bad_alloc&) {
    return {ExitStatus::failed,
            "out of memory\n  Ask for more, or use fewer ranks or threads on each node."};
  } catch (const std::exception& error) {
    return {ExitStatus::failed, error.what()};
  }
}

std::vector<int> offsets_of(const std::vector<int>& sizes) {
  std::vector<int> offsets(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), offsets.begin() + 1);
  return offsets;
}

}  // namespace

World::World() : uses_mpi_(has_company()) {
  if (!uses_mpi_) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

World::~World() {
  if (uses_mpi_) MPI_Finalize();
}

void World::abort(ExitStatus status) const {
  if (uses_mpi_) MPI_Abort(MPI_COMM_WORLD, int(status));
  std::_Exit(int(status));
}

int World::await_all(std::future<bool> failed) {
  int own[2] = {0, size_};  // whether finished; the lowest rank that failed
  int all[2] = {0, size_};
  while (all[0] == 0) {
    if (failed.valid() && failed.wait_for(1s) == std::future_status::ready) {
      own[0] = 1;
      own[1] = failed.get() ? rank_ : size_;
    }
    const Stage stage = clock_.enter(Stage::wait);
    if (failed.valid()) clock_.enter(stage);
    complete(timeout_, true, [&](MPI_Request* request) {
      MPI_Iallreduce(own, all, 2, MPI_INT, MPI_MIN, MPI_COMM_WORLD, request);
    });
    clock_.enter(stage);
  }
  return all[1];
}

void World::together(const std::function<void()>& work) {
  Failure failure;
  if (size_ == 1) {
    failure = attempt(work);
  } else {
    // The work stays on this thread, because libraries such as HDF5 keep settings for each.
    std::promise<bool> failed;
    auto waiting = std::async(std::launch::async, &World::await_all, this, failed.get_future());
    failure = attempt(work);
    failed.set_value(failure.status != ExitStatus::done);
    const int culprit = waiting.get();
    if (culprit == size_) return;
    if (rank_ != 0) failure.text = fmt::format("rank {}: {}", rank_, failure.text);
    Bytes bytes = pack(failure);
    broadcast(bytes, culprit);
    failure = unpack<Failure>(bytes);
  }
  if (failure.status != ExitStatus::done) throw AgreedError(failure.status, failure.text);
}

void World::on_root(Stage stage, const std::function<void()>& work) {
  const During during(clock_, is_root() ? stage : Stage::wait);
  together([&] {
    if (is_root()) work();
  });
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

std::vector<Bytes> World::gather_bytes(const Bytes& bytes) {
  if (size_ == 1) return {bytes};
  const During during(clock_, Stage::transfer);
  const int size = bytes.size();
  std::vector<int> sizes(is_root() ? size_ : 0);
  complete(timeout_, true, [&](MPI_Request* request) {
    MPI_Igather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, MPI_COMM_WORLD, request);
  });
  const std::vector<int> offsets = offsets_of(sizes);
  Bytes all(offsets.back());
  complete(timeout_, true, [&](MPI_Request* request) {
    MPI_Igatherv(bytes.data(), size, MPI_BYTE, all.data(), sizes.data(), offsets.data(), MPI_BYTE,
                 0, MPI_COMM_WORLD, request);
  });
  std::vector<Bytes> parts(sizes.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts[i].assign(all.begin() + offsets[i], all.begin() + offsets[i + 1]);
  }
  return parts;
}

Bytes World::scatter_bytes(const std::vector<Bytes>& parts) {
  if (size_ == 1) return parts.front();
  const During during(clock_, Stage::transfer);
  std::vector<int> sizes;
  Bytes all;
  for (const Bytes& part : parts) {
    sizes.push_back(part.size());
    all.insert(all.end(), part.begin(), part.end());
  }
  int size = 0;
  complete(timeout_, true, [&](MPI_Request* request) {
    MPI_Iscatter(sizes.data(), 1, MPI_INT, &size, 1, MPI_INT, 0, MPI_COMM_WORLD, request);
  });
  const std::vector<int> offsets = offsets_of(sizes);
  Bytes own(size);
  complete(timeout_, true, [&](MPI_Request* request) {
    MPI_Iscatterv(all.data(), sizes.data(), offsets.data(), MPI_BYTE, own.data(), size, MPI_BYTE, 0,
                  MPI_COMM_WORLD, request);
  });
  return own;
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
