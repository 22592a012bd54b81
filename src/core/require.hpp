// Preconditions, which are checked in every build.
#pragma once

#include <stdexcept>
#include <string>

/// Throws std::logic_error unless `condition` holds. For mistakes in the program, not in its input.
#define PERMSEA_REQUIRE(condition) \
  ((condition) ? void() : ::permsea::fail_requirement(#condition, __func__))

namespace permsea {

[[noreturn]] inline void fail_requirement(const char* condition, const char* function) {
  throw std::logic_error(std::string("a fault in permsea: ") + function + " requires " + condition);
}

}  // namespace permsea
