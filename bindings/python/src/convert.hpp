// Python's values to C++'s, and back. Every function needs the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string>
#include <string_view>

#include "permsea/job.hpp"

namespace permsea::python {

namespace nb = nanobind;

/// Of a str or of bytes.
[[nodiscard]] std::string text_of(nb::handle text);
[[nodiscard]] held::Names texts_of(nb::handle texts);

/// Of a dict from each option to the list of its values.
[[nodiscard]] Arguments arguments_of(nb::handle options);

/// Of permsea/_held.py's Inputs, which must outlive the result.
[[nodiscard]] held::Inputs inputs_of(nb::handle inputs);

[[nodiscard]] nb::str to_str(std::string_view text);

/// Numbers become NumPy's arrays, which own them, and records become dicts.
[[nodiscard]] nb::object to_python(Value value);

}  // namespace permsea::python
