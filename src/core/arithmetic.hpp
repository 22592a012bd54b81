// The definitions of the random streams, the score and the metrics, which the kernels share.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/options.hpp"

namespace permsea {

#include "kernels/shared/portable.h"

#include "kernels/shared/elementary.h"
#include "kernels/shared/random.h"
#include "kernels/shared/score.h"

#include "kernels/shared/counting.h"
#include "kernels/shared/labels.h"
#include "kernels/shared/metric.h"
#include "kernels/shared/rotation.h"
#include "kernels/shared/tilted.h"

static_assert(u32(Alternative::greater) == GREATER && u32(Alternative::less) == LESS);
static_assert(u32(Metric::ttest) == T_TEST && u32(Metric::diff) == DIFFERENCE &&
              u32(Metric::ratio) == RATIO && u32(Metric::log2ratio) == LOG2_RATIO &&
              u32(Metric::pearson) == PEARSON && u32(Metric::spearman) == SPEARMAN);

template <class Integer>
[[nodiscard]] constexpr Integer ceil_div(Integer value, std::type_identity_t<Integer> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
[[nodiscard]] constexpr Integer round_up(Integer value, std::type_identity_t<Integer> multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace permsea
