// Excel workbooks (.xlsx), one sheet of which becomes the text that every reader takes.
#pragma once

#include <string>
#include <string_view>

#include "io/text/byte_stream.hpp"
#include "io/text/origin.hpp"

namespace permsea::io {

struct Worksheet {
  std::string name;
  std::string text;  ///< UTF-8 and tab-separated. Its lines have the numbers of the rows.
};

/// The sheet that --sheet names, as NAME or as `role`=NAME, or else the only one that is in use.
/// Formulas give their stored results, and dates are written as 2021-09-07.
///
/// Requires bytes.is_zip(). Throws InputError if that is no workbook, or the sheet is in doubt.
[[nodiscard]] Worksheet read_worksheet(ByteStream& bytes, const Origin& file,
                                       std::string_view role);

/// Whether `request`, a value of --sheet, names the sheet `name` of the file with that role.
[[nodiscard]] bool names_sheet(std::string_view request, std::string_view role,
                               std::string_view name);

}  // namespace permsea::io
