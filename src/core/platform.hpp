// What permsea asks of the system beyond POSIX. Outside Linux, each has a plain form that costs
// speed or convenience, and never changes a result.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace permsea::platform {

/// The cores that this process may run on, ascending. A launcher may have narrowed them, and there
/// are no more than a container's CPU quota pays for. Elsewhere: all cores.
[[nodiscard]] std::vector<std::uint32_t> allowed_cores();

/// The name of a process's program. Elsewhere: empty.
[[nodiscard]] std::string name_of_process(int process);

// The rest are hints, which do nothing elsewhere.

/// Has free() keep large blocks for the next malloc().
void keep_freed_memory();

/// Asks for huge pages within memory that has not been touched yet.
void prefer_huge_pages(void* start, std::size_t bytes);

/// Starts to write part of a file to its disk. 0 bytes mean the rest of it.
void start_writing(int descriptor, std::uint64_t offset, std::uint64_t bytes);

/// Writes part of a file and drops it from the cache. Returns the errno of a failed write, which
/// fsync() would not report again, or else 0.
[[nodiscard]] int write_and_uncache(int descriptor, std::uint64_t offset, std::uint64_t bytes);

/// Gives back the disk space of a part of a file that will not be read again.
void discard(int descriptor, std::uint64_t offset, std::uint64_t bytes);

}  // namespace permsea::platform
