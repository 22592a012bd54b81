#include "report/figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "core/notices.hpp"
#include "report/names.hpp"

namespace permsea::report {
namespace {

constexpr const char* frame_svg =
#include "embedded/frame.svg.inc"
    ;

// These match the axes in page/frame.svg.
constexpr double band_bottom = 302;
constexpr double scores_top = 326;
constexpr double scores_bottom = 416;

constexpr const char* top_colour = "#b2182b";
constexpr const char* bottom_colour = "#2166ac";

// Maps values to pixels.
struct Scale {
  double low, high, from, to;
  double operator()(double value) const {
    return from + (value - low) / (high - low) * (to - from);
  }
};

Scale rank_scale(const io::Ranking& ranking) {
  return {0, static_cast<double>(ranking.genes().size()), frame_area.left, frame_area.right};
}

// The multiples of 1, 2 or 5 times a power of ten that cut [low, high] into at most `most` parts.
std::vector<double> ticks(double low, double high, int most) {
  const double least = (high - low) / most;
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  const double ratio = least / power;
  const double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  std::vector<double> values;
  for (int i = std::ceil(low / step); i * step <= high; ++i) values.push_back(i * step);
  return values;
}

std::string with_minus(std::string number) {
  return number.starts_with('-') ? number.replace(0, 1, "−") : number;
}

std::string y_label(double y, double value) {
  return fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", frame_area.left - 8,
                     y + 4, with_minus(fmt::format("{:.5g}", value)));
}

// A strip that is redder where scores are higher and bluer where they are lower.
std::string colour_band(const std::vector<double>& scores) {
  constexpr int pieces = 67;
  const double width = (frame_area.right - frame_area.left) / pieces;
  const auto score_of = [&](int piece) {
    return scores[(2 * piece + 1) * scores.size() / (2 * pieces)];
  };
  const double strongest =
      std::max({std::abs(score_of(0)), std::abs(score_of(pieces - 1)), DBL_MIN});
  std::string band;
  for (int piece = 0; piece < pieces; ++piece) {
    const double score = score_of(piece);
    band +=
        fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}" opacity="{:.2f}"/>)",
                    frame_area.left + piece * width, frame_area.hits_bottom, width,
                    band_bottom - frame_area.hits_bottom, score < 0 ? bottom_colour : top_colour,
                    std::abs(score) / strongest);
  }
  return band;
}

struct Step {
  double before;
  double after;
};

// The running sum on either side of each hit.
std::vector<Step> running_sum(const io::Ranking& ranking, const std::vector<std::uint32_t>& hits,
                              double exponent) {
  double largest = 0;
  for (const auto rank : hits) largest = std::max(largest, std::abs(ranking.scores()[rank]));
  std::vector<double> weights;
  double total = 0;
  for (const auto rank : hits) {
    total += weights.emplace_back(
        largest == 0 ? 1 : std::pow(std::abs(ranking.scores()[rank]) / largest, exponent));
  }
  const double misses = ranking.genes().size() - hits.size();
  std::vector<Step> steps;
  double gained = 0;
  for (std::size_t i = 0; i < hits.size(); ++i) {
    const double lost = (hits[i] - i) / misses;
    steps.push_back({gained / total - lost, (gained + weights[i]) / total - lost});
    gained += weights[i];
  }
  return steps;
}

// "0.042" or "3.1×10⁻¹²", from the logarithm, which goes on where a double would underflow.
std::string probability(double log10_value) {
  if (log10_value >= -3) return fmt::format("{:#.2g}", std::pow(10.0, log10_value));
  const int exponent = std::floor(log10_value - std::log10(0.995));
  return fmt::format(R"({:.1f}×10<tspan dy="-5" font-size="9">−{}</tspan><tspan dy="5">{}</tspan>)",
                     std::pow(10.0, log10_value - exponent), -exponent, "\u200B");
}

// The name on one line, or on two if it is long and has a gap near or after its middle.
std::string heading(const std::string& name) {
  const std::size_t gap =
      name.size() > 56 ? name.find_first_of(" _", name.size() * 9 / 20) : std::string::npos;
  std::vector<std::string> lines = {name};
  if (gap != std::string::npos) lines = {name.substr(0, gap + 1), name.substr(gap + 1)};
  const double size = std::min(15.0, 840.0 / std::max(lines.front().size(), lines.back().size()));
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    text += fmt::format(
        R"(<text x="310" y="{}" text-anchor="middle" font-size="{:.1f}" font-weight="bold">{}</text>)",
        38 - 18 * (lines.size() - 1 - i), size, xml_text(lines[i]));
  }
  return text;
}

std::string caption(const io::StoredRow& row) {
  return fmt::format(R"(<text x="310" y="58" text-anchor="middle" font-size="13" fill="#4a535d">)"
                     "NES = {}, p = {}, adjusted p = {}, {}</text>",
                     std::isnan(row.nes) ? "NA" : with_minus(fmt::format("{:.2f}", row.nes)),
                     probability(row.log10_pval), probability(std::log10(row.padj)),
                     counted(row.size, "gene"));
}

std::string set_drawing(const io::Ranking& ranking, const std::vector<std::uint32_t>& hits,
                        const std::vector<Step>& steps, const io::StoredRow& row) {
  double low = 0;
  double high = 0;
  for (const Step& step : steps) {
    low = std::min(low, step.before);
    high = std::max(high, step.after);
  }
  const double margin = std::max(high - low, 0.01) / 20;
  const Scale x = rank_scale(ranking);
  const Scale y = {low - margin, high + margin, frame_area.sum_bottom, frame_area.sum_top};

  std::string drawing;
  for (const double tick : ticks(y.low, y.high, 7)) {
    drawing += fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="{}"/>)", x.from, y(tick), x.to,
                           tick == 0 ? "#6b747e" : "#e6e9ec");
    drawing += y_label(y(tick), tick);
  }
  std::string curve = fmt::format("M{:.1f} {:.1f}", x.from, y(0));
  std::array<std::string, 2> marks;  // Of the leading edge, and of the other genes.
  for (std::size_t i = 0; i < hits.size(); ++i) {
    curve += fmt::format("L{:.1f} {:.1f}L{:.1f} {:.1f}", x(hits[i]), y(steps[i].before),
                         x(hits[i] + 1), y(steps[i].after));
    const bool leading = (row.at_bottom() ? hits.size() - 1 - i : i) < row.leading_edge_size;
    marks[leading ? 0 : 1] +=
        fmt::format("M{:.1f} {}V{}", x(hits[i] + 0.5), frame_area.hits_top, frame_area.hits_bottom);
  }
  const char* const colour = row.at_bottom() ? bottom_colour : top_colour;
  if (row.leading_edge_size > 0 && row.leading_edge_size <= hits.size()) {
    const double peak = row.at_bottom() ? hits[hits.size() - row.leading_edge_size]
                                        : hits[row.leading_edge_size - 1] + 1;
    drawing += fmt::format(R"(<path d="M{:.1f} {:.1f}V{}" stroke="{}" stroke-dasharray="4 3"/>)",
                           x(peak), y(row.es), frame_area.hits_top, colour);
  }
  return drawing + fmt::format(R"(<path d="M{} {}V{}" stroke="#1c2128"/>)"
                               R"(<path class="hits" d="{}" stroke="#6b747e"/>)"
                               R"(<path class="leading" d="{}" stroke="{}"/>)"
                               R"(<path class="sum" d="{}L{:.1f} {:.1f}" fill="none" stroke="{}")"
                               R"( stroke-width="2" stroke-linejoin="round"/>)",
                               x.from, y.to, y.from, marks[1], marks[0], colour, curve, x.to, y(0),
                               colour);
}

}  // namespace

std::string enrichment_frame(const io::StoredContrast& contrast, const io::Ranking& ranking) {
  const auto& scores = ranking.scores();
  // In units of the largest score, so that no difference of two can overflow.
  const double largest = std::max(std::abs(scores.front()), std::abs(scores.back()));
  const double unit = largest == 0 ? 1 : std::clamp(largest, 1e-300, 1e307);
  const auto scaled = [&](double score) { return std::clamp(score / unit, -1.0, 1.0); };
  const double low = std::min(scaled(scores.back()), 0.0);
  const double high = std::max(scaled(scores.front()), low == 0 ? 1.0 : 0.0);
  const Scale x = rank_scale(ranking);
  const Scale y = {low, high, scores_bottom, scores_top};

  std::string outline = fmt::format("M{} {:.1f}", x.from, y(0));
  const std::size_t points = std::min<std::size_t>(scores.size(), x.to - x.from);
  for (std::size_t point = 0; point < points; ++point) {
    const std::size_t rank = point * (scores.size() - 1) / (points - 1);
    outline += fmt::format("L{:.1f} {:.1f}", x(rank + 0.5), y(scaled(scores[rank])));
  }
  outline += fmt::format("H{}V{:.1f}Z", x.to, y(0));

  std::string marks;
  std::string labels;
  for (const double rank : ticks(0, x.high, std::min(7.0, x.high))) {
    marks += fmt::format("M{:.1f} {}v4", x(rank), scores_bottom);
    // A label at the very end is nudged inwards, to stay on the figure.
    labels += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)",
                          std::min(x(rank), x.to - 6), scores_bottom + 18,
                          with_commas(std::llround(rank)));
  }
  for (const double score : ticks(low * unit, high * unit, 5)) {
    marks += fmt::format("M{} {:.1f}h-4", x.from, y(score / unit));
    labels += y_label(y(score / unit), score);
  }
  return fmt::format(fmt::runtime(frame_svg), fmt::arg("band", colour_band(scores)),
                     fmt::arg("scores", outline), fmt::arg("ticks", marks),
                     fmt::arg("labels", labels), fmt::arg("positive", xml_text(contrast.positive)),
                     fmt::arg("negative", xml_text(contrast.negative)));
}

std::string enrichment_figure(const io::StoredContrast& contrast, const io::Ranking& ranking,
                              const GeneSets& sets, const io::StoredRow& row) {
  const auto hits = ranking.hits(sets.members_of(row.set));
  std::string figure = enrichment_frame(contrast, ranking);
  return figure.insert(
      figure.rfind("</svg>"),
      heading(sets.names[row.set]) + caption(row) +
          set_drawing(ranking, hits, running_sum(ranking, hits, contrast.weight), row));
}

}  // namespace permsea::report
