#include "input/limits.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/notices.hpp"

namespace permsea::input {

void Limit::refuse(const std::string& where) const {
  throw InputError(fmt::format("{}: more than the limit of {} {}", where, with_commas(most), what),
                   "Check that this is the right file and is not damaged, or use a part of it.");
}

}  // namespace permsea::input
