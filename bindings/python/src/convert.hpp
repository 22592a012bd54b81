// Python's values to C++'s, and back. Every function needs the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <span>
#include <string>
#include <string_view>

#include "inputs.hpp"
#include "overlap.hpp"
#include "run.hpp"
#include "score.hpp"

namespace permsea::python {

namespace nb = nanobind;

/// Of a str or of bytes.
[[nodiscard]] std::string text_of(nb::handle text);
[[nodiscard]] Names texts_of(nb::handle texts);
/// Trimmed and without control characters, as names in files are.
[[nodiscard]] Names names_of(nb::handle texts);

/// Each takes the class of its name in permsea/_held.py.
[[nodiscard]] HeldTable table_of(nb::handle table);
[[nodiscard]] Inputs inputs_of(nb::handle inputs, const nb::dict& options);

/// `options` has the flags' names with underscores. Those that it lacks keep their defaults.
[[nodiscard]] Options options_of(const nb::dict& options);
[[nodiscard]] ScoreOptions score_options_of(const nb::dict& options);
[[nodiscard]] io::ListInputs list_inputs_of(nb::handle inputs, const nb::dict& options);

[[nodiscard]] nb::str to_str(std::string_view text);
[[nodiscard]] nb::list to_list(std::span<const std::string> texts);

/// An array that owns `values`.
template <class Number>
[[nodiscard]] nb::object to_array(std::vector<Number> values) {
  auto* const kept = new std::vector<Number>(std::move(values));
  const nb::capsule owner(
      kept, [](void* gone) noexcept { delete static_cast<std::vector<Number>*>(gone); });
  return nb::ndarray<nb::numpy, Number>(kept->data(), {kept->size()}, owner).cast();
}

/// Tuples of level, code, subject and text.
[[nodiscard]] nb::list to_tuples(std::span<const Notice> notices);
/// What permsea/_result.py makes a Result of.
[[nodiscard]] nb::dict to_dict(const Run& run);
/// What permsea/_overlaps.py makes Overlaps of.
[[nodiscard]] nb::dict overlaps_to_dict(const OverlapRun& run);
/// What permsea/_scores.py makes Scores of. The matrices are moved, and not copied.
[[nodiscard]] nb::dict scores_to_dict(NamedScores named);

}  // namespace permsea::python
