// Recognises data by its content.
#pragma once

#include "core/bytes.hpp"
#include "engine/stages.hpp"

namespace permsea::engine {

/// The 128-bit XXH3 hash of what `write` puts in the archive.
[[nodiscard]] Fingerprint fingerprint_of(
    const std::function<void(cereal::BinaryOutputArchive&)>& write);

}  // namespace permsea::engine
