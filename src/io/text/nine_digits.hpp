// Numbers as the tables spell them. A screen has millions, and std::to_chars takes five times as
// long.
#pragma once

#include <array>
#include <string_view>

namespace permsea::io {

using Digits = std::array<char, 32>;

/// What printf's %.9g gives in the C locale. The text lies in `digits`.
[[nodiscard]] std::string_view nine_digits(double number, Digits& digits);

}  // namespace permsea::io
