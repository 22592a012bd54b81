// CLS files: categorical, or numeric with one or more profiles.
#pragma once

#include <cstddef>

#include "io/text/sheet.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

[[nodiscard]] bool is_cls(TextFile& file);

/// Requires is_cls(file). Throws InputError unless it describes `samples` samples.
[[nodiscard]] Sheet read_cls(TextFile& file, std::size_t samples);

}  // namespace permsea::io
