// The module that turns SVG into PDF and PNG, with librsvg.
//
// It is a library of its own, loaded when such a file is asked for, because librsvg brings 40
// others. Linked into the program, they cost every rank of every run 10 ms and 9 MB at its start.
#pragma once

#include <stddef.h>

struct PermseaPainter {
  /// In pixels, at a size of 12, in the font that paint() would use. `text` is UTF-8.
  double (*text_width)(const char* text);
  /// How many of the characters no installed font has.
  int (*missing_glyphs)(const char* text);
  /// Gives append() the bytes of a PDF if `dpi` is 0, and otherwise of a PNG. Returns null, or why
  /// it failed.
  const char* (*paint)(const char* svg, size_t size, double dpi,
                       void (*append)(void* file, const unsigned char* bytes, size_t size),
                       void* file);
};
