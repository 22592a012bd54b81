// Compares a device with the CPU engine before trusting it.
#pragma once

#include <memory>

#include "engine/engine.hpp"

namespace permsea::engine {

/// An engine that does the work of `device`, but first gives it and the CPU engine the same few
/// permutations or samples of each new kind of work. Throws RunError if they differ in any bit.
[[nodiscard]] std::unique_ptr<Engine> self_checking(std::unique_ptr<Engine> device);

}  // namespace permsea::engine
