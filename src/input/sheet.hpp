// What is known of the samples: a CLS file or a sample sheet.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "input/text_file.hpp"

namespace permsea::input {

struct SheetColumn {
  enum class Holds : std::uint8_t { unknown, classes, numbers };

  std::string name;
  std::vector<std::string> cells;    ///< One for each sample, in the order of the matrix.
  Holds holds = Holds::unknown;      ///< Known only where the format states it.
  std::vector<std::string> classes;  ///< Their order, where the format states one.
};

struct Sheet {
  std::string file;
  std::vector<SheetColumn> columns;  ///< Without the sample names.
};

/// Reads a CLS file, whose labels follow the order of `samples`, or a table that names them.
/// Throws InputError unless every one of `samples` is described exactly once.
[[nodiscard]] Sheet read_sheet(TextFile& file, const std::vector<std::string>& samples);

}  // namespace permsea::input
