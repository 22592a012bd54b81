// A checksum that keeps up with memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace permsea::engine {

/// The 64-bit XXH3 hash of `bytes`.
[[nodiscard]] std::uint64_t checksum_of(std::span<const std::byte> bytes);

}  // namespace permsea::engine
