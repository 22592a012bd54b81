// A contrast that is written as arithmetic on a design's coefficients.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace permsea::study {

/// The weight of each of `coefficients` in `text`, such as "(groupA + groupB) / 2 - groupC". A name
/// may hold any signs: the longest that fits is taken, unless quotes mark its ends.
/// Throws InputError if `text` is not a linear combination, or all its weights are 0.
[[nodiscard]] std::vector<double> parse_combination(std::string_view text,
                                                    const std::vector<std::string>& coefficients);

}  // namespace permsea::study
