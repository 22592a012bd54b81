#include "report/figures/painting.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "io/hdf5/h5_integrity.hpp"
#include "permsea/error.hpp"
#include "report/figures/painter.h"

namespace permsea::report {
namespace {

// From the space to the tilde, in thousandths of the size. Arial's are the same.
constexpr std::array<std::uint16_t, 95> helvetica_widths = {
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584};

// Beyond ASCII the first byte says enough: Greek, Cyrillic and accented letters have two bytes,
// Chinese three, and emoji four.
double helvetica_width(const char* text) {
  double thousandths = 0;
  for (const unsigned char byte : std::string_view(text)) {
    if (byte >= ' ' && byte <= '~') thousandths += helvetica_widths[byte - ' '];
    if (byte >= 0xC0) thousandths += byte < 0xE0 ? 700 : byte < 0xF0 ? 1000 : 1300;
  }
  return 12 * thousandths / 1000;
}

const PermseaPainter* load_painter() {
  void* const library = dlopen("libpermsea_painter.so", RTLD_NOW);
  const auto* const loaded = static_cast<const PermseaPainter*>(
      library == nullptr ? nullptr : dlsym(library, "permsea_painter"));
  if (loaded == nullptr) {
    throw RunError(std::string("cannot load what draws PDF and PNG: ") + dlerror(),
                   "Install that library, or use `format=svg`, which needs none.");
  }
  if (loaded->missing_glyphs("a") > 0) {
    throw RunError("no font is installed, so a PDF or a PNG would have no text",
                   "Install one, such as Debian's fonts-liberation2, or use `format=svg`.");
  }
  return loaded;
}

const PermseaPainter& painter() {
  static const PermseaPainter* const loaded = load_painter();
  return *loaded;
}

std::string painted(const std::string& svg, double dpi, const char* remedy) {
  std::string file;
  const auto append = [](void* target, const unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(target)->append(bytes, bytes + size);
  };
  if (const char* const cause = painter().paint(svg.data(), svg.size(), dpi, append, &file)) {
    throw RunError(std::string("cannot draw a figure: ") + cause, remedy);
  }
  return file;
}

std::string big_endian(std::uint32_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

}  // namespace

TextWidth text_width_in(std::string_view format) {
  return format == "svg" ? helvetica_width : painter().text_width;
}

bool lacks_glyphs(const std::string& svg) {
  std::string beyond_ascii;
  std::ranges::copy_if(svg, std::back_inserter(beyond_ascii),
                       [](unsigned char byte) { return byte >= 0x80; });
  return painter().missing_glyphs(beyond_ascii.c_str()) > 0;
}

std::string as_pdf(const std::string& svg) { return painted(svg, 0, ""); }

// Journals read the resolution from the chunk pHYs, which cairo does not write.
std::string as_png(const std::string& svg, unsigned dpi) {
  constexpr std::size_t end_of_header = 33;
  const std::string per_metre = big_endian(std::lround(dpi / 0.0254));
  const std::string chunk = "pHYs" + per_metre + per_metre + '\1';
  return painted(svg, dpi,
                 "A PNG has at most 32,767 pixels a side. Lower `dpi`, or draw fewer sets.")
      .insert(end_of_header,
              big_endian(chunk.size() - 4) + chunk + big_endian(io::crc32_of(chunk)));
}

}  // namespace permsea::report
