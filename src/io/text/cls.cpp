#include "io/text/cls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/limits.hpp"
#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "io/text/cells.hpp"
#include "io/text/choice.hpp"

namespace permsea::io {
namespace {

/// The filled cells of `line` by each delimiter in turn, until there are `expected` of them;
/// failing that, by the delimiter that gives the most. Spreadsheets mix them within a file.
Names words_of(const TextFile& file, const Line& line, std::size_t expected) {
  Line bare = line;
  bare.text = line.text.substr(0, line.text.find_last_not_of("\t ,;") + 1);
  Names most;
  for (const char delimiter : {'\t', blanks, ';', ','}) {
    Cells cells(file, delimiter);
    cells.split(bare);
    Names words = cells.strings();
    if (!words.empty() && words[0].starts_with('#') && !is_spreadsheet_error(words[0])) {
      words[0].erase(0, words[0].find_first_not_of("# "));
    }
    std::erase(words, "");
    if (words.size() == expected) return words;
    if (words.size() > most.size()) most = std::move(words);
  }
  // A spreadsheet takes a line of spaced words for one cell, and may quote it.
  if (most.size() == 1 && most[0].size() < bare.text.size() && bare.text.starts_with('"')) {
    return words_of(file, {most[0], line.number}, expected);
  }
  return most;
}

bool is_comment(const Line& line) {
  return !has_content(line) && line.text.find('#') != std::string_view::npos;
}

bool starts_numeric(const TextFile& file, const Line& line) {
  if (!is_comment(line)) return false;
  const Names words = words_of(file, line, 1);
  return words.size() == 1 && lower_case(words[0]) == "numeric";
}

struct Sizes {
  std::size_t samples;
  std::size_t classes;
};

std::optional<Sizes> sizes_in(const TextFile& file, const Line& line) {
  const Names words = words_of(file, line, 3);
  if (!has_content(line) || words.size() < 2 || words.size() > 3 ||
      !std::ranges::all_of(words, is_digits)) {
    return std::nullopt;
  }
  return Sizes{parse_count(words[0]).value_or(0), parse_count(words[1]).value_or(0)};
}

/// The line that opens the CLS file, if it is one. Only comments and titles may come before it.
std::optional<Line> opening_line(TextFile& file) {
  const auto lines = file.peek();
  bool first = true;
  for (std::size_t i = 0; i < std::min<std::size_t>(lines.size(), 12); ++i) {
    const bool names_follow = i + 1 < lines.size() && is_comment(lines[i + 1]);
    if (starts_numeric(file, lines[i]) || ((first || names_follow) && sizes_in(file, lines[i]))) {
      return lines[i];
    }
    first = first && !has_content(lines[i]);
  }
  return std::nullopt;
}

void append_words(const TextFile& file, const Line& line, std::size_t expected, Names& words) {
  const Names more = words_of(file, line, expected - std::min(expected, words.size()));
  words.insert(words.end(), more.begin(), more.end());
  limits::columns.check(words.size(), file.where(line.number));
}

void require_samples(const TextFile& file, std::size_t found, const std::string& noun,
                     std::size_t samples) {
  if (found == samples) return;
  throw file.error(fmt::format("it has {}, but the expression matrix has {}", counted(found, noun),
                               counted(samples, "sample")),
                   "Give one for each column of the matrix, in the same order. If only some "
                   "columns are samples, choose them with `sample_columns`.");
}

Sheet read_profiles(TextFile& file, std::size_t samples) {
  Sheet sheet = {file.name(), {}};
  file.for_each_line([&](const Line& line) {
    if (is_comment(line)) {
      if (!sheet.columns.empty() && sheet.columns.back().cells.empty()) sheet.columns.pop_back();
      const Names name = words_of(file, line, 1);
      sheet.columns.push_back(
          {name.empty() ? "profile" : name[0], {}, SheetColumn::Holds::numbers, {}});
      limits::columns.check(sheet.columns.size(), file.name());
    } else if (has_content(line)) {
      if (sheet.columns.empty())
        sheet.columns.push_back({"profile", {}, SheetColumn::Holds::numbers, {}});
      append_words(file, line, samples, sheet.columns.back().cells);
    }
  });
  if (sheet.columns.size() > 1 && sheet.columns.back().cells.empty()) sheet.columns.pop_back();
  if (sheet.columns.empty()) require_samples(file, 0, "value", samples);
  for (const SheetColumn& column : sheet.columns) {
    require_samples(file, column.cells.size(), "value", samples);
  }
  return sheet;
}

/// The class of each distinct label: its own name if all labels are names, and otherwise, as in
/// Broad GSEA, the names in the order in which the labels are first met.
Names classes_of(const TextFile& file, const Names& labels, const Names& names) {
  const NameIndex by_name = distinct_names(names);
  NameIndex by_lower_case;
  for (const std::string& name : names) by_lower_case.add(lower_case(name));
  if (by_name.size() != names.size()) {
    throw file.error("two classes have the same name: " + examples(names), "Rename one of them.");
  }
  Names own;
  Names readings;
  bool disputed = false;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    auto name = by_name.find(labels[i]);
    if (!name && by_lower_case.size() == names.size())
      name = by_lower_case.find(lower_case(labels[i]));
    if (name) own.push_back(names[*name]);
    disputed |= name ? *name != i : is_digits(labels[i]) && parse_count(labels[i]) != i;
    if (i < names.size()) readings.push_back(fmt::format("{} as {}", labels[i], names[i]));
  }
  if (own.size() == labels.size()) {
    if (disputed && own.size() > 1) {
      file.warn("class-names-disputed", fmt::format("labels are matched by name, so the first "
                                                    "class is {}; Broad GSEA would refuse or swap "
                                                    "them, as the labels begin with {}",
                                                    names[0], labels[0]));
    }
    return own;
  }
  if (labels.size() != names.size() || (disputed && !own.empty())) {
    throw file.error(fmt::format("the labels ({}) do not fit the classes ({})", examples(labels),
                                 examples(names)),
                     "Label each sample with the name of its class, and check the spelling.");
  }
  const std::string reading = "labels are read in order of appearance: " + examples(readings);
  disputed ? file.warn("class-order", reading + ". Use the class names as labels to be sure")
           : file.note("class-order", reading);
  return names;
}

Sheet read_classes(TextFile& file, std::size_t line_of_sizes, Sizes sizes, std::size_t samples) {
  Names names;
  Names labels;
  file.for_each_line([&](const Line& line) {
    if (has_content(line)) {
      append_words(file, line, sizes.samples, labels);
    } else if (is_comment(line) && labels.empty() && names.size() != sizes.classes) {
      names = words_of(file, line, sizes.classes);
    }
  });
  if (names.empty() && labels.size() > sizes.samples &&
      labels.size() - sizes.samples == sizes.classes) {
    names.assign(labels.begin(), labels.begin() + sizes.classes);  // Their line lacks its #.
    labels.erase(labels.begin(), labels.begin() + sizes.classes);
  }
  NameIndex distinct = distinct_names(labels);
  if (names.empty()) names = distinct.names();
  if (labels.size() != sizes.samples || names.size() != sizes.classes) {
    throw file.error(
        line_of_sizes,
        fmt::format("this line promises {} in {} classes, but there are {} and {}",
                    counted(sizes.samples, "sample"), sizes.classes,
                    counted(labels.size(), "label"), counted(names.size(), "class name")),
        "Correct the counts, and keep spaces out of names and labels.");
  }
  require_samples(file, labels.size(), "label", samples);
  const Names classes = classes_of(file, distinct.names(), names);
  for (std::string& label : labels) label = classes[distinct.add(label)];
  return {file.name(), {{"class", std::move(labels), SheetColumn::Holds::classes, names}}};
}

}  // namespace

bool is_cls(TextFile& file) { return opening_line(file).has_value(); }

std::size_t count_labelled(TextFile& file) {
  const Line opening = opening_line(file).value_or(Line());
  if (const auto sizes = sizes_in(file, opening)) return sizes->samples;
  for (const Line& line : file.peek()) {
    if (line.number > opening.number && has_content(line)) return words_of(file, line, 0).size();
  }
  return 0;
}

Sheet read_cls(TextFile& file, std::size_t samples) {
  const Line opening = opening_line(file).value_or(Line());
  const std::optional<Sizes> sizes = sizes_in(file, opening);
  skip_to(file, opening.number + 1);
  return sizes ? read_classes(file, opening.number, *sizes, samples) : read_profiles(file, samples);
}

}  // namespace permsea::io
