// Finds the samples that a sheet lists among the columns of a matrix.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/text/choice.hpp"

namespace permsea::io {

/// For each listed name, its place among the samples.
using Places = std::vector<std::optional<std::size_t>>;

/// Matches names that are the same, or differ only as letter case and R's make.names() make them.
[[nodiscard]] Places match_whole_names(const Names& listed, const Names& samples);

/// A way to match names of which one holds the other, as aligned/T1.bam holds T1.
struct Framing {
  std::string pattern;  ///< What surrounds the shorter names: "aligned/*.bam".
  Places places;
};

/// One framing if each name fits a single other; otherwise one for each pattern, as a table may
/// have both "Intensity T1" and "iBAQ T1".
[[nodiscard]] std::vector<Framing> match_framed_names(const Names& listed, const Names& samples);

/// How many different samples `places` has.
[[nodiscard]] std::size_t count_matched(const Places& places);

/// Whether `name` is one of `patterns`, in which * stands for any text.
[[nodiscard]] bool fits_any(const Names& patterns, const std::string& name);

}  // namespace permsea::io
