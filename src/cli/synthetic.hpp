// Invented inputs of any size, with planted signal.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace permsea::cli {

/// The initial values are the defaults that --help shows.
struct Recipe {
  std::uint64_t seed = 1;
  std::uint32_t genes = 10000;
  std::uint32_t sets = 500;
  std::uint32_t samples = 20;  ///< The first half is class A, the others class B.
  std::uint32_t min_size = 15;
  std::uint32_t max_size = 500;
  std::uint32_t planted = 10;  ///< Sets whose genes are shifted: up and down in turn.
  std::uint32_t lists = 0;
  std::uint32_t donors = 0;  ///< Each gives a control and a treated sample of counts.
  double effect = 1;         ///< The shift, in standard deviations.
  double correlation = 0;  ///< The share of a gene's variance that it has in common with its sets.
  double missing = 0;      ///< The share of values that are NA.
  double ties = 0;         ///< The share of values that are rounded to a half.
};

struct SyntheticFile {
  using Append = std::function<void(std::string_view)>;

  std::string name;
  std::function<void(const Append&)> write;  ///< Passes on the content, piece by piece.
};

/// The bytes depend on `recipe` alone: not on the machine, the compiler or `threads`.
/// Throws InputError if the recipe contradicts itself.
[[nodiscard]] std::vector<SyntheticFile> synthetic_files(const Recipe& recipe, unsigned threads);

}  // namespace permsea::cli
