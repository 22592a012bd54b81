#include "engine/fingerprint.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace permsea::engine {

Fingerprint fingerprint_of(const std::function<void(cereal::BinaryOutputArchive&)>& write) {
  XXH3_state_t state = {};
  XXH3_128bits_reset(&state);
  write_archive(write, [&](std::span<const std::uint8_t> piece) {
    XXH3_128bits_update(&state, piece.data(), piece.size());
  });
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return {hash.low64, hash.high64};
}

}  // namespace permsea::engine
