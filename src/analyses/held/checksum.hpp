// What tells one caller's data from another's, as checksums do for files.
#pragma once

#include <optional>

#include "core/study.hpp"
#include "permsea/inputs.hpp"

namespace permsea::analyses {

/// Stands for all of `inputs` but its frames, which count as files. Nothing, if there is no more.
/// `score` checks the values of its matrix as it reads them, and so goes without `with_values`.
[[nodiscard]] std::optional<InputFile> checksum_of(const held::Inputs& inputs, bool with_values);

}  // namespace permsea::analyses
