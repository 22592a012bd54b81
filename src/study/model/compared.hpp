// Which samples a contrast of a model compares, and in words what it means.
#pragma once

#include "core/notices.hpp"
#include "study/model/hypotheses.hpp"

namespace permsea::study {

/// Each sample's cell of the factors that the hypothesis is about, numbered from 0.
[[nodiscard]] Numbers groups_compared(const ModelMatrix& matrix, const Hypothesis& hypothesis);

/// Fills the labels and levels of `contrast`, whose design must be final.
void label_samples(const ModelMatrix& matrix, const Hypothesis& hypothesis, Contrast& contrast);

/// Says what a positive score means. Doubts a test of the level of expression, unless the values
/// `are_ratios`.
void announce(const ModelMatrix& matrix, const Hypothesis& hypothesis, const Contrast& contrast,
              bool is_mixed, bool are_ratios, Notices& notices);

}  // namespace permsea::study
