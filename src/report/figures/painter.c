#include "painter.h"

#include <cairo-pdf.h>
#include <librsvg/rsvg.h>
#include <pango/pangocairo.h>

enum { PIXELS_PER_INCH = 96, POINTS_PER_INCH = 72 };
// Text is measured this many times as large, so that no rounding to whole pixels shows.
enum { ENLARGEMENT = 50 };

static PangoLayout* layout_of(const char* text) {
  static PangoLayout* layout;
  if (layout == NULL) {
    layout = pango_layout_new(pango_font_map_create_context(pango_cairo_font_map_get_default()));
    PangoFontDescription* font = pango_font_description_new();
    pango_font_description_set_family(font, "Helvetica, Arial, sans-serif");
    pango_font_description_set_absolute_size(font, 12 * ENLARGEMENT * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);
  }
  pango_layout_set_text(layout, text, -1);
  return layout;
}

static double text_width(const char* text) {
  int width = 0;
  pango_layout_get_pixel_size(layout_of(text), &width, NULL);
  return (double)width / ENLARGEMENT;
}

static int missing_glyphs(const char* text) {
  return pango_layout_get_unknown_glyphs_count(layout_of(text));
}

struct Output {
  void (*append)(void* file, const unsigned char* bytes, size_t size);
  void* file;
};

static cairo_status_t write_bytes(void* closure, const unsigned char* bytes, unsigned size) {
  const struct Output* output = closure;
  output->append(output->file, bytes, size);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t* pdf_surface(struct Output* output, const RsvgRectangle* page) {
  cairo_surface_t* surface =
      cairo_pdf_surface_create_for_stream(write_bytes, output, page->width, page->height);
  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "permsea");
  // Today's date would make each copy differ.
  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "2000-01-01T00:00:00Z");
  return surface;
}

static cairo_status_t render(RsvgHandle* picture, double dpi, struct Output* output,
                             GError** error) {
  RsvgRectangle page = {0, 0, 0, 0};
  rsvg_handle_set_dpi(picture, PIXELS_PER_INCH);
  rsvg_handle_get_intrinsic_size_in_pixels(picture, &page.width, &page.height);
  page.width *= (dpi == 0 ? POINTS_PER_INCH : dpi) / PIXELS_PER_INCH;
  page.height *= (dpi == 0 ? POINTS_PER_INCH : dpi) / PIXELS_PER_INCH;
  cairo_surface_t* surface =
      dpi == 0 ? pdf_surface(output, &page)
               : cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)MIN(page.width + 0.5, 1e6),
                                            (int)MIN(page.height + 0.5, 1e6));
  cairo_t* canvas = cairo_create(surface);
  cairo_set_source_rgb(canvas, 1, 1, 1);
  cairo_paint(canvas);
  cairo_status_t status = cairo_status(canvas);
  if (status == CAIRO_STATUS_SUCCESS &&
      rsvg_handle_render_document(picture, canvas, &page, error)) {
    if (dpi != 0) status = cairo_surface_write_to_png_stream(surface, write_bytes, output);
    cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS) status = cairo_surface_status(surface);
  }
  cairo_destroy(canvas);
  cairo_surface_destroy(surface);
  return status;
}

static const char* paint(const char* svg, size_t size, double dpi,
                         void (*append)(void* file, const unsigned char* bytes, size_t size),
                         void* file) {
  static GError* error;  // Its message must outlive the call.
  g_clear_error(&error);
  RsvgHandle* picture = rsvg_handle_new_from_data((const guint8*)svg, size, &error);
  if (picture == NULL) return error->message;
  struct Output output = {append, file};
  const cairo_status_t status = render(picture, dpi, &output, &error);
  g_object_unref(picture);
  if (error != NULL) return error->message;
  return status == CAIRO_STATUS_SUCCESS ? NULL : cairo_status_to_string(status);
}

const struct PermseaPainter permsea_painter = {text_width, missing_glyphs, paint};
