// Everything that is made from a finished results.h5, and from nothing else: report.html, figures
// and exports. Each function throws InputError if that file cannot be read or lacks what is asked
// for, and RunError if a write fails.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "options/option_table.hpp"

namespace permsea::report {

struct FigureStyle {
  double width = 0;      ///< In millimetres, or 0 for what suits the figure.
  double height = 0;     ///< Likewise.
  double font_size = 9;  ///< In points.
  unsigned dpi = 300;    ///< Of a PNG.
  std::string positive;  ///< The name of that direction, if not the run's own.
  std::string negative;
  bool tidy_names = false;
};

struct ReportRequest {
  std::string folder;
  std::string out;                       ///< Where to write, if not in `folder`.
  std::vector<std::string> contrasts;    ///< All of them, if empty.
  std::vector<std::string> sets;         ///< To draw.
  std::size_t top = 0;                   ///< Draw also this many of each contrast's best sets,
  std::vector<std::string> collections;  ///< of these collections, or of all if empty.
  std::vector<std::string> figures;      ///< "dot", "bar" and so on. If empty, "enrichment".
  std::vector<std::string> formats;      ///< "svg", "pdf" or "png". If empty, "svg".
  FigureStyle style;
  std::vector<std::string> exports;  ///< "broad", "fgsea" or "xlsx".
  bool overwrite = false;            ///< Replace even files that permsea did not write.
  unsigned threads = 1;
  /// Is told whatever could not be done quite as asked.
  std::function<void(const std::string&)> tell = [](const std::string&) {};

  [[nodiscard]] bool draws() const { return !figures.empty() || !sets.empty() || top > 0; }
  [[nodiscard]] bool asks_for_page() const { return !draws() && exports.empty(); }
};

/// The flags of `permsea report`, bound to `request`.
[[nodiscard]] OptionTable options_of(ReportRequest& request);

/// Throws InputError if it styles figures, but asks for none.
void require_valid(ReportRequest request);

/// Returns the files that it wrote. A name that is not in the results, or a file of the user's in
/// the way, stops it before the first.
std::vector<std::filesystem::path> fulfil(const ReportRequest& request);

}  // namespace permsea::report
