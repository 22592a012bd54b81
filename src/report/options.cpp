#include <fmt/format.h>

#include "core/text.hpp"
#include "permsea/error.hpp"
#include "report/report.hpp"

namespace permsea::report {
namespace {

constexpr const char* figures_heading = "Figures";

}  // namespace

OptionTable options_of(ReportRequest& request) {
  OptionTable table;
  table.texts("figure", "KIND", request.figures, "Draw this figure; repeatable",
              {"dot", "bar", "ridge", "curves", "network", "heatmap", "dots", "versus",
               "leading-edge", "course", "enrichment", "embedding"});
  table.texts("plot", "SET", request.sets,
              "Draw this set; repeatable. Without --figure, its enrichment plot");
  table.count("top", request.top, 1, 1'000'000, "Draw the N best sets of each contrast");
  table.zero_is_unset();
  table.texts("export", "FORMAT", request.exports, "Write another program's tables; repeatable",
              {"broad", "fgsea", "xlsx"});
  table.texts("contrast", "NAME", request.contrasts, "Only this contrast; repeatable");
  table.text("out", "DIR", request.out, "Write here instead of in the run's folder");
  table.toggle("overwrite", request.overwrite, "Replace even files that permsea did not write");

  FigureStyle& style = request.style;
  table.heading(figures_heading, Option::Effect::none);
  table.texts("collection", "NAME", request.collections,
              "Choose the best sets from this collection only; repeatable");
  table.texts("format", "TYPE", request.formats, "The kind of file, svg unless told; repeatable",
              {"svg", "pdf", "png"});
  table.number("width", "MM", style.width, 30, 2000, "Width in millimetres");
  table.zero_is_unset();
  table.number("height", "MM", style.height, 30, 2000, "Height in millimetres");
  table.zero_is_unset();
  table.number("font-size", "PT", style.font_size, 4, 48, "Size of the text in points");
  table.count("dpi", style.dpi, 30, 2400, "Resolution of a PNG");
  table.text("positive", "TEXT", style.positive, "What to call the side of positive scores");
  table.text("negative", "TEXT", style.negative, "What to call the side of negative scores");
  table.toggle("tidy-names", style.tidy_names, "Write HALLMARK_DNA_REPAIR as DNA repair");
  return table;
}

void require_valid(ReportRequest request) {
  if (request.draws()) return;
  ReportRequest usual;
  const OptionTable given = options_of(request);
  const OptionTable initial = options_of(usual);
  for (std::size_t i = 0; i < given.rows().size(); ++i) {
    const Option& row = given.rows()[i];
    if (row.heading != figures_heading || row.get() == initial.rows()[i].get()) continue;
    throw InputError(fmt::format("`{}` applies to figures, but none was asked for",
                                 replaced(row.name, "-", "_")),
                     "Add `figure`, `plot` or `top`.");
  }
}

}  // namespace permsea::report
