// The null of a screen: lists made of control cells. docs/internals/method.md defines it.
#pragma once

#include "nulls/null.hpp"

namespace permsea::nulls {

[[nodiscard]] const Null& resampling_null();

}  // namespace permsea::nulls
