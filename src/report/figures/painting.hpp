// What differs between an SVG, a PDF and a PNG: how wide its text is, and its bytes.
#pragma once

#include <string>
#include <string_view>

namespace permsea::report {

/// The width of a line of UTF-8 at a size of 12.
using TextWidth = double (*)(const char* text);

/// For an SVG, Helvetica's widths, so that it is the same on every machine. For the other formats,
/// those of the installed font that they will be drawn in.
///
/// Like the functions below, it throws RunError if the painter cannot be loaded, or finds no font.
[[nodiscard]] TextWidth text_width_in(std::string_view format);

/// Whether a PDF or a PNG of `svg` would show boxes, for want of a font.
[[nodiscard]] bool lacks_glyphs(const std::string& svg);

[[nodiscard]] std::string as_pdf(const std::string& svg);
[[nodiscard]] std::string as_png(const std::string& svg, unsigned dpi);

}  // namespace permsea::report
