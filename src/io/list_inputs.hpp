// The files that only `overlap` reads, and which rows of a table of results it takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace permsea::io {

struct ListInputs {
  std::vector<std::string> genes;
  std::string background;
  std::string background_column;  ///< Empty: detect it.
  bool drop_untested = false;

  std::optional<double> max_padj;
  std::optional<double> min_logfc;
  std::string direction;  ///< "up", "down", or empty for both.

  [[nodiscard]] bool chooses_rows() const { return max_padj || min_logfc || !direction.empty(); }
};

}  // namespace permsea::io
