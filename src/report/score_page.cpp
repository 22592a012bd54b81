// The report of `score`: page/score.html, and the data that it shows, as one document.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/machine_notices.hpp"
#include "report/score_outputs.hpp"

namespace permsea::report {
namespace {

/// Each line ends with its code, in brackets.
std::vector<std::string> notices_of(std::vector<std::string> lines, bool of_machines) {
  std::erase_if(lines, [&](std::string_view line) {
    const std::string_view code = line.substr(line.rfind('[') + 1);
    return is_about_machines(code.substr(0, code.size() - 1)) != of_machines;
  });
  return lines;
}

using Names = std::vector<std::string>;

constexpr const char* score_html =
#include "embedded/score.html.inc"
    ;
constexpr const char* score_style =
#include "embedded/report.css.inc"
    ;
// clang-format off
constexpr const char* score_script =
#include "embedded/basics.js.inc"
#include "embedded/draw.js.inc"
#include "embedded/heatmaps.js.inc"
#include "embedded/panels.js.inc"
#include "embedded/score_figures.js.inc"
#include "embedded/score_main.js.inc"
    ;
// clang-format on

// The page has figures for at most this many sets, and values by group for at most this many pairs.
constexpr std::size_t most_drawn_sets = 150;
constexpr std::size_t most_group_values = 50'000;
/// Up to this many cells or samples are named.
constexpr std::size_t most_named_cells = 200;

/// As JSON with no "<", so that no name can end the element that holds the data.
std::string json_text(std::string_view text) {
  std::string json = "\"";
  for (const unsigned char letter : text) {
    const bool is_plain = letter >= ' ' && letter != '"' && letter != '\\' && letter != '<';
    is_plain ? json.push_back(char(letter)) : void(json += fmt::format("\\u{:04x}", letter));
  }
  return json + '"';
}

std::string number(double value) {
  return std::isfinite(value) ? fmt::format("{:.5g}", value) : "null";
}

template <class Items, class Write>
std::string list(const Items& items, Write write) {
  Names texts;
  for (const auto& item : items) texts.push_back(write(item));
  return fmt::format("[{}]", fmt::join(texts, ","));
}

std::string texts(const Names& items) { return list(items, json_text); }

/// One column of `values`, in 4,096 steps from `low` to `high`: two letters each, or spaces for
/// NaN.
std::string coded(const std::vector<float>& values, std::size_t column, std::size_t width) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  float low = INFINITY;
  float high = -INFINITY;
  for (std::size_t i = column; i < values.size(); i += width) {
    if (!std::isfinite(values[i])) continue;
    low = std::min(low, values[i]);
    high = std::max(high, values[i]);
  }
  std::string text;
  for (std::size_t i = column; i < values.size(); i += width) {
    const bool is_known = std::isfinite(values[i]);
    const double share =
        is_known && high > low ? (values[i] - double(low)) / (double(high) - low) : 0;
    const auto step = static_cast<unsigned>(std::lround(share * 4095));
    for (const unsigned digit : {step / 64, step % 64}) text += is_known ? digits[digit] : ' ';
  }
  return fmt::format(R"({{"low":{},"high":{},"steps":"{}"}})", number(low), number(high), text);
}

struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value) {
    if (!std::isfinite(value)) return;
    count += 1;
    sum += value;
    squares += value * value;
  }
  [[nodiscard]] double deviation() const {
    return count == 0 ? 0 : std::sqrt(std::max(squares - sum * sum / count, 0.0) / count);
  }
};

/// How much each set varies: between groups if there are several, and otherwise between cells.
std::vector<double> spreads(const ScoreSummary& summary, std::size_t sets, std::size_t layer) {
  std::vector<Moments> moments(sets);
  const auto add = [&](const auto* values) {
    for (std::size_t set = 0; set < sets; ++set) moments[set].add(values[set]);
  };
  if (summary.of_group.size() > 1) {
    for (const ScoreSummary::Means& means : summary.of_group) add(means[layer].data());
  } else {
    for (std::size_t i = 0; i < summary.sampled.size(); ++i) add(&summary.sample[layer][i * sets]);
  }
  std::vector<double> all(sets);
  std::ranges::transform(moments, all.begin(), &Moments::deviation);
  return all;
}

std::string means_of(const ScoreSummary::Means& means, std::size_t set) {
  return list(means,
              [&](const auto& layer) { return layer.empty() ? "null" : number(layer[set]); });
}

/// Those that vary most come first, and have figures.
std::string sets_of(const io::ScoreFile& file, const ScoreSummary& summary) {
  const std::size_t sets = file.sets().size();
  const std::size_t layers = std::min(file.layers(), summary.sample.size());
  const std::vector<double> spread = spreads(summary, sets, layers - 1);
  std::vector<std::size_t> order(sets);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::ranges::greater(), [&](auto set) { return spread[set]; });
  const auto sizes = file.sizes("size");
  const auto sizes_down = file.sizes("size_down");
  std::size_t place = 0;
  return list(order, [&](std::size_t set) {
    std::string text = fmt::format(R"({{"name":{},"size":{},"down":{},"spread":{},"means":{})",
                                   json_text(file.sets()[set]), sizes[set], sizes_down[set],
                                   number(spread[set]), means_of(summary.of_all, set));
    if (place * summary.of_group.size() < most_group_values) {
      text += ",\"groups\":";
      text += list(summary.of_group, [&](const auto& means) { return means_of(means, set); });
    }
    if (place++ < most_drawn_sets) {
      text += ",\"cells\":";
      text += list(std::span(summary.sample).first(layers),
                   [&](const auto& values) { return coded(values, set, sets); });
    }
    return text + "}";
  });
}

std::string data_of(const io::ScoreFile& file, const ScoreSummary& summary) {
  const io::ScoreRecord& record = file.record();
  const io::CellGroups& groups = summary.groups;
  const auto whole = [](auto value) { return std::to_string(value); };
  const bool is_named = file.cells() <= most_named_cells && summary.sampled.size() == file.cells();
  const std::vector<std::pair<const char*, std::string>> members = {
      {"cells", whole(file.cells())},
      {"sampled", whole(summary.sampled.size())},
      {"names", is_named ? texts(file.names({0, file.cells()})) : "null"},
      {"settings", list(record.settings,
                        [](const auto& s) {
                          return texts({s.first, s.second});
                        })},
      {"notices", texts(notices_of(record.notices, false))},
      {"machineNotices", texts(notices_of(record.notices, true))},
      {"ranks", texts(record.ranks)},
      {"leftOut", whole(record.left_out.size())},
      {"column", json_text(groups.column)},
      {"groups", texts(groups.names)},
      {"groupSizes", list(summary.group_sizes, whole)},
      {"groupOfCell",
       groups.names.empty()
           ? "null"
           : list(summary.sampled, [&](std::size_t cell) { return whole(groups.of_cell[cell]); })},
      {"umap", summary.umap.empty() ? "null"
                                    : list(std::array{0, 1},
                                           [&](int axis) { return coded(summary.umap, axis, 2); })},
      {"sets", sets_of(file, summary)}};
  std::string json;
  for (const auto& [name, value] : members)
    json += fmt::format("{}\"{}\":{}", json.empty() ? '{' : ',', name, value);
  return json + "}";
}

}  // namespace

std::string score_page(const io::ScoreFile& file, const ScoreSummary& summary) {
  return fmt::format(fmt::runtime(score_html), fmt::arg("style", score_style),
                     fmt::arg("script", score_script), fmt::arg("data", data_of(file, summary)));
}

}  // namespace permsea::report
