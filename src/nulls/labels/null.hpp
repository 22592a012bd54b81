// The null of shuffled labels: the sets stay, and the genes are ranked anew for each labeling.
#pragma once

#include "nulls/null.hpp"

namespace permsea::nulls {

[[nodiscard]] const Null& label_null();

}  // namespace permsea::nulls
