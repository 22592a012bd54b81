// The classic enrichment plot, as SVG.
//
// A figure is a frame, which shows the ranked list, with one set drawn on it. The report embeds the
// frame and draws the chosen set in the browser (page/enrichment.js); a test holds the two equal.
#pragma once

#include <string>

#include "io/record/results_file.hpp"

namespace permsea::report {

/// Where on the frame a set is drawn.
struct FrameArea {
  double left = 68;
  double right = 604;
  double sum_top = 72;
  double sum_bottom = 262;
  double hits_top = 268;
  double hits_bottom = 294;
};
inline constexpr FrameArea frame_area;

/// A whole SVG document.
[[nodiscard]] std::string enrichment_frame(const io::StoredContrast& contrast,
                                           const io::Ranking& ranking);

[[nodiscard]] std::string enrichment_figure(const io::StoredContrast& contrast,
                                            const io::Ranking& ranking, const GeneSets& sets,
                                            const io::StoredRow& row);

}  // namespace permsea::report
