// Draws figures as SVG. The scripts that do it, of which the page shares some, run here in MuJS, a
// small JavaScript interpreter.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "report/figures/painting.hpp"
#include "report/report.hpp"

struct js_State;

namespace permsea::report {

/// What a script needs to draw one figure.
struct FigureData {
  const char* kind;  ///< A name in PICTURES, of sizing.js.
  std::string json;
  std::span<const double> scores = {};  ///< The ranked list, if the figure shows it.
};

/// For the contrasts of one run. Throws RunError if the interpreter fails, as it can for want of
/// memory.
class FigureDrawer {
 public:
  explicit FigureDrawer(TextWidth text_width);
  FigureDrawer(const FigureDrawer&) = delete;
  FigureDrawer& operator=(const FigureDrawer&) = delete;

  struct Drawn {
    std::string svg;
    double font_size;  ///< Smaller than the style's, if that was the only way to fit its size.
  };
  [[nodiscard]] Drawn draw(const FigureData& data, const FigureStyle& style);

 private:
  TextWidth text_width_;
  std::unique_ptr<js_State, void (*)(js_State*)> interpreter_;
};

}  // namespace permsea::report
