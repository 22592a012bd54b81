// Expression matrices in text: GCT 1.2 and 1.3, RES, and plain tables of genes by samples.
#pragma once

#include <string>
#include <vector>

#include "input/layout.hpp"
#include "input/sheet.hpp"
#include "input/text_file.hpp"

namespace permsea::input {

struct Matrix {
  std::vector<std::string> ids;  ///< One a row, as written: some may be missing or repeated.
  std::vector<std::string> samples;
  std::vector<double> values;  ///< [row][sample]; NaN if missing.
  Sheet annotations;           ///< What GCT 1.3 and AnnData files say of their samples.
};

[[nodiscard]] Matrix read_matrix(TextFile& file, const GeneColumn& genes, unsigned threads);

}  // namespace permsea::input
