// What is known of the samples: a CLS file or a sample sheet.
#pragma once

#include <string>
#include <vector>

#include "core/tables.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

/// Reads a CLS file, whose labels follow the order of `samples`, or a table that names them.
/// Throws InputError unless every one of `samples` is described exactly once.
[[nodiscard]] Sheet read_sheet(TextFile& file, const std::vector<std::string>& samples);

}  // namespace permsea::io
