#include "core/platform.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#ifdef __linux__

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>

namespace permsea::platform {
namespace {

/// How many cores' time a control group may use, rounded up, by either version of the interface.
std::size_t quota_of(const std::filesystem::path& group) {
  long quota = 0;  // stays 0 for "max"
  long period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period
                                 : std::numeric_limits<std::size_t>::max();
}

/// A container's CPU limit. Inside one, its own group is the root.
std::size_t cpu_quota() {
  return std::min(quota_of("/sys/fs/cgroup"), quota_of("/sys/fs/cgroup/cpu"));
}

}  // namespace

std::vector<std::uint32_t> allowed_cores() {
  std::array<cpu_set_t, 8> mask = {};  // one holds 1,024 cores
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return {0};
  std::vector<std::uint32_t> cores;
  for (std::uint32_t core = 0; core < 8 * sizeof mask; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  cores.resize(std::min(cores.size(), cpu_quota()));
  return cores;
}

std::string name_of_process(int process) {
  std::string name;
  std::ifstream("/proc/" + std::to_string(process) + "/comm") >> name;
  return name;
}

void keep_freed_memory() {
  ::malloc_trim(0);
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

void prefer_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    ::madvise(start, bytes, MADV_HUGEPAGE);
}

void start_writing(int descriptor, std::uint64_t offset, std::uint64_t bytes) {
  ::sync_file_range(descriptor, offset, bytes, SYNC_FILE_RANGE_WRITE);
}

int write_and_uncache(int descriptor, std::uint64_t offset, std::uint64_t bytes) {
  if (::sync_file_range(descriptor, offset, bytes, SYNC_FILE_RANGE_WRITE_AND_WAIT) != 0 &&
      (errno == EIO || errno == ENOSPC)) {
    return errno;
  }
  ::posix_fadvise(descriptor, offset, bytes, POSIX_FADV_DONTNEED);
  return 0;
}

void discard(int descriptor, std::uint64_t offset, std::uint64_t bytes) {
  ::fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, bytes);
}

}  // namespace permsea::platform

#else

namespace permsea::platform {

std::vector<std::uint32_t> allowed_cores() {
  std::vector<std::uint32_t> cores(std::max(std::thread::hardware_concurrency(), 1U));
  std::iota(cores.begin(), cores.end(), 0);
  return cores;
}

std::string name_of_process(int) { return {}; }
void keep_freed_memory() {}
void prefer_huge_pages(void*, std::size_t) {}
void start_writing(int, std::uint64_t, std::uint64_t) {}
int write_and_uncache(int, std::uint64_t, std::uint64_t) { return 0; }
void discard(int, std::uint64_t, std::uint64_t) {}

}  // namespace permsea::platform

#endif
