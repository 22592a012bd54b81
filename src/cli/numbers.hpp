// The values of flags. Each function throws InputError, naming `flag`, for text that it cannot
// take.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace permsea::cli {

/// A whole number, as digits or in the form 2.5e9.
[[nodiscard]] std::uint64_t parse_count(const std::string& flag, const std::string& text,
                                        std::uint64_t least, std::uint64_t most);

[[nodiscard]] double parse_number(const std::string& flag, const std::string& text, double least,
                                  double most);

/// The index of `text` in `names`.
[[nodiscard]] std::size_t parse_choice(const std::string& flag, const std::string& text,
                                       std::span<const std::string_view> names);

}  // namespace permsea::cli
