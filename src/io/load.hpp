// The input files to Tables.
#pragma once

#include <vector>

#include "core/notices.hpp"
#include "core/study.hpp"
#include "core/tables.hpp"
#include "io/input_options.hpp"

namespace permsea::io {

struct Loaded {
  Tables tables;
  std::vector<InputFile> files;
};

/// Reads every file once. Throws InputError if one is missing or unusable.
[[nodiscard]] Loaded load(const InputOptions& input, Mode mode, const Options& options,
                          unsigned threads, Notices& notices);

}  // namespace permsea::io
