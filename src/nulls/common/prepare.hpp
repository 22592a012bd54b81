// One contrast of a Study to what the engines score and what the null is compared with.
#pragma once

#include "core/notices.hpp"
#include "core/observed.hpp"
#include "core/problem.hpp"
#include "core/study.hpp"

namespace permsea::nulls {

struct Prepared {
  Problem problem;
  Observed observed;  ///< Its result says how many permutations there are to do.
};

/// The problem has no joint cuts yet. Depends on no other contrast of the study.
[[nodiscard]] Prepared prepare(const Study& study, u32 contrast, const Options& options,
                               unsigned threads, Notices& notices);

}  // namespace permsea::nulls
