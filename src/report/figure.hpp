// The classic enrichment plot, as SVG. It is drawn by the page's own script, page/enrichment.js,
// which runs here in MuJS, a small JavaScript interpreter.
#pragma once

#include <memory>
#include <string>

#include "io/record/results_file.hpp"

struct js_State;

namespace permsea::report {

/// For the contrasts of one run. Throws RunError if the interpreter fails, as it can for want of
/// memory.
class FigureDrawer {
 public:
  FigureDrawer();

  /// A whole SVG document.
  [[nodiscard]] std::string draw(const io::StoredContrast& contrast, const io::Ranking& ranking,
                                 const GeneSets& sets, const io::StoredRow& row);

 private:
  std::unique_ptr<js_State, void (*)(js_State*)> interpreter_;
};

}  // namespace permsea::report
