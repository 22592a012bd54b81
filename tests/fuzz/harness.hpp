// What the fuzz targets share.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

namespace permsea::fuzz {

inline void require(bool promise) {
  if (!promise) std::abort();
}

/// Loads a study in which the flag `role` names a file of `content`, and the other files are sound.
/// The bits of `variant` choose options. Aborts unless the outcome is an InputError, or a Study
/// that keeps the promises of core/study.hpp.
void load_with(std::string_view role, std::string_view content, unsigned variant);

}  // namespace permsea::fuzz
