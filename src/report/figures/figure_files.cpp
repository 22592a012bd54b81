#include "report/figures/figure_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "report/names.hpp"

namespace permsea::report {

namespace fs = std::filesystem;

bool asks_for(const ReportRequest& request, const std::string& kind) {
  if (request.figures.empty()) return request.draws() && kind == "enrichment";
  return std::ranges::count(request.figures, kind) > 0;
}

std::string json_text(const nlohmann::json& value) {
  std::string text = value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  // ES5 takes these two for the end of a line.
  for (const char* separator : {"\u2028", "\u2029"})
    text = replaced(std::move(text), separator, " ");
  return text;
}

FigureFiles::FigureFiles(const ReportRequest& request, PlannedFiles& files)
    : request_(request), files_(files) {
  for (const auto& format : request.formats) drawers_.try_emplace(format, text_width_in(format));
  if (drawers_.empty()) drawers_.try_emplace("svg", text_width_in("svg"));
}

void FigureFiles::add(const fs::path& stem, const std::function<FigureData()>& data) {
  for (const auto& entry : drawers_) {
    const std::string& format = entry.first;
    files_.add(figures_folder, stem.string() + "." + format,
               [this, format, data](const fs::path& path) { return make(path, format, data()); });
  }
}

std::string FigureFiles::make(const fs::path& path, const std::string& format,
                              const FigureData& data) {
  const FigureStyle& style = request_.style;
  const auto drawn = drawers_.at(format).draw(data, style);
  if (drawn.font_size < style.font_size) {
    request_.tell(fmt::format("{}: the text was made {:.1f} points, to fit the size", path.string(),
                              drawn.font_size));
  }
  if (format == "svg") return drawn.svg;
  if (lacks_glyphs(drawn.svg)) {
    request_.tell(path.string() +
                  ": no installed font has some of its letters, so they show as boxes. Install "
                  "one that does, such as Noto, or use `format=svg`");
  }
  return format == "pdf" ? as_pdf(drawn.svg) : as_png(drawn.svg, style.dpi);
}

}  // namespace permsea::report
