// What is known of the samples: a CLS file or a sample sheet.
#pragma once

#include "core/tables.hpp"
#include "io/text/choice.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

/// Hardly a row of a sheet has the name of a column of the matrix.
class NoSampleNamed : public InputError {
 public:
  explicit NoSampleNamed(const InputError& error) : InputError(error) {}
};

struct MatchedSheet {
  Indices samples;  ///< The columns of the matrix that the file describes, ascending.
  Sheet sheet;      ///< With a cell for each of those.
};

/// Reads a CLS file, whose labels follow the order of the samples, or a table that names them.
/// `columns` are those of the matrix; the ones that prove not to be samples are noted.
/// Throws InputError if the two do not fit together.
[[nodiscard]] MatchedSheet read_sheet(TextFile& file, const Names& columns);

}  // namespace permsea::io
