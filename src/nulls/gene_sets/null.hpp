// The null of random gene sets: the ranking stays, and each set is replaced by one of its size.
#pragma once

#include "nulls/null.hpp"

namespace permsea::nulls {

[[nodiscard]] const Null& gene_set_null();

}  // namespace permsea::nulls
