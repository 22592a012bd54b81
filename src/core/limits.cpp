#include "core/limits.hpp"

#include <fmt/format.h>

#include "core/notices.hpp"
#include "permsea/error.hpp"

namespace permsea {

void Limit::refuse(const std::string& where) const {
  throw InputError(fmt::format("{}: more than the limit of {} {}", where, with_commas(most), what),
                   "Check that this is the right file and is not damaged, or use a part of it.");
}

}  // namespace permsea
