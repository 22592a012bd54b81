// The notices of a finished run, read back from its file.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/hdf5/h5_reader.hpp"
#include "permsea/notice.hpp"

namespace permsea::io {

struct StoredNotices {
  std::vector<std::string> lines;  ///< As the file words them, without their codes.
  /// One for each line. A line does not tell its subject from its text, so both are in the text.
  std::vector<Notice> notices;
};

/// Those of a results.h5.
[[nodiscard]] StoredNotices notices_in(const H5Reader& h5);
/// Those of a scores.h5ad, whose lines end in " [code]".
[[nodiscard]] StoredNotices notices_in(std::span<const std::string> lines);

}  // namespace permsea::io
