// CLS files: categorical, or numeric with one or more profiles.
#pragma once

#include <cstddef>

#include "core/tables.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

[[nodiscard]] bool is_cls(TextFile& file);

/// How many samples the file says that it describes. Requires is_cls(file), and reads nothing.
[[nodiscard]] std::size_t count_labelled(TextFile& file);

/// Requires is_cls(file). Throws InputError unless it describes `samples` samples.
[[nodiscard]] Sheet read_cls(TextFile& file, std::size_t samples);

}  // namespace permsea::io
