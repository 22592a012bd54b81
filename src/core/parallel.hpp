// Loops over threads.
#pragma once

#include <cstddef>
#include <functional>

namespace permsea {

/// Calls body(index, thread) once for each index below `count`, on up to `threads` threads, of
/// which the caller is thread 0. Indices are started in ascending order. If calls throw, the
/// exception of the lowest index is rethrown once all threads have ended.
void parallel_for(std::size_t count, unsigned threads,
                  const std::function<void(std::size_t index, unsigned thread)>& body);

}  // namespace permsea
