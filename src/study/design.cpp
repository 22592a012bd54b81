#include "study/design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "permsea/error.hpp"
#include "study/sheet_columns.hpp"

namespace permsea::study {
namespace {

using Holds = SheetColumn::Holds;

const std::string rest = "rest";

/// One column, or every profile of a numeric CLS file.
std::vector<const SheetColumn*> class_columns(const Sheet& sheet, const Options& options,
                                              Notices& notices) {
  if (!options.class_column.empty())
    return {&find_column(sheet, options.class_column, "`class_column`")};
  std::vector<const SheetColumn*> columns;
  for (const SheetColumn& column : sheet.columns) {
    if (column.name != options.blocks) columns.push_back(&column);
  }
  const auto is_profile = [](const SheetColumn* column) { return column->holds == Holds::numbers; };
  if (!columns.empty() && std::ranges::all_of(columns, is_profile)) return columns;
  if (columns.size() == 1 && !columns[0]->classes.empty()) return columns;
  if (columns.size() > 1) {
    std::erase_if(columns, [](const SheetColumn* column) {
      return !heading_is(column->name, {"class", "condition", "group", "phenotype"});
    });
  }
  if (columns.size() != 1) {
    throw InputError(
        fmt::format("{}: cannot tell which column holds the classes", sheet.origin),
        fmt::format("Name it with `class_column`. There are: {}.", list_columns(sheet)));
  }
  notices.note("class-column", sheet.origin,
               fmt::format("classes from column {}", columns[0]->name));
  return columns;
}

/// Those that have samples: in the sheet's order if it states one, or else in the matrix's.
Names classes_of(const SheetColumn& column) {
  NameIndex met;
  for (const std::string& cell : column.cells) {
    if (!is_unlabelled(cell)) met.add(cell);
  }
  if (column.classes.empty()) return met.names();
  Names stated = column.classes;
  std::erase_if(stated, [&](const std::string& name) { return !met.find(name); });
  return stated;
}

bool is_continuous(const SheetColumn& column, const Options& options) {
  if (column.holds != Holds::unknown) return column.holds == Holds::numbers;
  const Names values = classes_of(column);
  const std::size_t words = std::ranges::count_if(values, [](const std::string& value) {
    return parse_number(value).kind == Number::Kind::text;
  });
  return options.contrasts.empty() && values.size() > 2 && 2 * words < values.size() - 1;
}

Contrast profile_of(const Sheet& sheet, const SheetColumn& column, const Names& samples,
                    const Options& options) {
  Contrast contrast;
  contrast.name = column.name;
  contrast.positive = "higher " + column.name;
  contrast.negative = "lower " + column.name;
  contrast.continuous = true;
  contrast.metric = options.metric.value_or(Metric::pearson);
  if (!is_correlation(contrast.metric)) {
    throw InputError(
        fmt::format("{}: {} is continuous, but `metric={}` compares two classes", sheet.origin,
                    column.name, metric_names[static_cast<std::size_t>(contrast.metric)]),
        "Use `metric=pearson` or spearman. If a sample sheet numbers its classes, choose two with "
        "`contrast`.");
  }
  if (!options.contrasts.empty()) {
    throw InputError(fmt::format("{}: {} is continuous, so it has no classes to contrast",
                                 sheet.origin, column.name),
                     "Leave `contrast` out. To choose a profile, use `class_column`.");
  }
  const std::vector<double> numbers = numbers_of(column, samples, sheet.origin, "");
  for (std::uint32_t sample = 0; sample < samples.size(); ++sample) {
    if (std::isnan(numbers[sample])) continue;
    contrast.samples.push_back(sample);
    contrast.labels.push_back(numbers[sample]);
  }
  return contrast;
}

/// A class, and the class that it is compared with; all the others if there is no second.
struct Sides {
  std::string positive;
  std::optional<std::string> negative;
};

/// Class names may hold colons, so every colon of `text` is tried.
Sides parse_contrast(const std::string& text, const Names& classes, const Sheet& sheet) {
  const auto is_class = [&](const std::string& name) {
    return std::ranges::count(classes, name) > 0;
  };
  std::string unknown;
  for (std::size_t colon = text.find(':'); colon != std::string::npos;
       colon = text.find(':', colon + 1)) {
    const std::string first = text.substr(0, colon);
    const std::string second = text.substr(colon + 1);
    if (is_class(first) && is_class(second) && first != second) return {first, second};
    if (is_class(first) && lower_case(second) == rest) return {first, std::nullopt};
    if (!is_class(first) || !is_class(second)) unknown = is_class(first) ? second : first;
  }
  throw InputError(unknown.empty()
                       ? fmt::format("`contrast={}` does not name two classes", text)
                       : fmt::format("{}: there is no class {}, which `contrast={}` names",
                                     sheet.origin, quote(unknown), text),
                   fmt::format("Write A:B or A:rest. The classes are: {}.", examples(classes)));
}

Contrast comparison_of(const SheetColumn& column, const Sides& sides, const Options& options) {
  Contrast contrast;
  contrast.positive = sides.positive;
  contrast.negative = sides.negative.value_or(rest);
  contrast.name = contrast.positive + "_vs_" + contrast.negative;
  contrast.metric = options.metric.value_or(Metric::signal2noise);
  for (std::uint32_t sample = 0; sample < column.cells.size(); ++sample) {
    const std::string& cell = column.cells[sample];
    if (cell == sides.positive ||
        (sides.negative ? cell == *sides.negative : !is_unlabelled(cell))) {
      contrast.samples.push_back(sample);
      contrast.labels.push_back(cell == sides.positive ? 1 : 0);
    }
  }
  return contrast;
}

std::vector<Sides> sides_of(const Sheet& sheet, const SheetColumn& column, const Options& options) {
  const Names classes = classes_of(column);
  if (classes.size() < 2) {
    throw InputError(fmt::format("{}: there are no two classes to compare in {} ({})", sheet.origin,
                                 column.name, examples(classes)),
                     "Check the labels, or choose another column with `class_column`.");
  }
  std::vector<Sides> all;
  for (const std::string& text : options.contrasts)
    all.push_back(parse_contrast(composed(text), classes, sheet));
  if (!all.empty()) return all;
  if (classes.size() == 2) return {{classes[0], classes[1]}};
  constexpr std::size_t most_classes = 1000;
  if (classes.size() > most_classes) {
    throw InputError(fmt::format("{}: {} has {} classes", sheet.origin, column.name,
                                 with_commas(classes.size())),
                     "Choose another column with `class_column`, or some classes with `contrast`.");
  }
  for (const std::string& name : classes) all.push_back({name, std::nullopt});
  return all;
}

void assign_blocks(Contrast& contrast, const Sheet& sheet, const Names& samples,
                   const std::string& name) {
  contrast.blocks.assign(contrast.samples.size(), 0);
  if (name.empty()) return;
  const SheetColumn& column = find_column(sheet, name, "`blocks`");
  NameIndex blocks;
  for (std::size_t i = 0; i < contrast.samples.size(); ++i) {
    const std::string& cell = column.cells[contrast.samples[i]];
    if (is_unlabelled(cell)) {
      throw InputError(
          fmt::format("{}: sample {} has no {}", sheet.origin, samples[contrast.samples[i]], name),
          "Give it a block, or a class of NA to leave it out.");
    }
    contrast.blocks[i] = blocks.add(cell);
  }
}

void warn_of_unlabelled(const Sheet& sheet, const SheetColumn& column, bool continuous,
                        const Names& samples, Notices& notices) {
  Names left_out;
  for (std::size_t sample = 0; sample < samples.size(); ++sample) {
    const std::string& cell = column.cells[sample];
    if (continuous ? std::isnan(parse_number(cell).value) : is_unlabelled(cell))
      left_out.push_back(samples[sample]);
  }
  if (left_out.empty()) return;
  notices.warn("unlabelled-samples", sheet.origin,
               fmt::format("{} with no {} left out: {}", counted(left_out.size(), "sample"),
                           column.name, examples(left_out)));
}

}  // namespace

std::vector<Contrast> design_contrasts(const Sheet& sheet, const Names& samples,
                                       const Options& options, Notices& notices) {
  std::vector<Contrast> contrasts;
  for (const SheetColumn* column : class_columns(sheet, options, notices)) {
    if (const auto& flaw = column->flaw) throw InputError(*flaw);
    const bool continuous = is_continuous(*column, options);
    if (continuous) {
      contrasts.push_back(profile_of(sheet, *column, samples, options));
      if (column->holds == Holds::unknown) {
        notices.note(
            "continuous-phenotype", sheet.origin,
            fmt::format(
                "{} is read as a continuous phenotype; if its numbers are classes, use `contrast`",
                column->name));
      }
    } else {
      check_spelling(classes_of(*column), column->name, sheet.origin, notices);
      for (const Sides& sides : sides_of(sheet, *column, options)) {
        contrasts.push_back(comparison_of(*column, sides, options));
      }
    }
    warn_of_unlabelled(sheet, *column, continuous, samples, notices);
  }
  NameIndex names;
  for (Contrast& contrast : contrasts) {
    if (names.find(contrast.name)) {
      throw InputError(
          fmt::format("{}: two contrasts would be named {}", sheet.origin, contrast.name),
          "Give each `contrast` once, and each profile its own name.");
    }
    names.add(contrast.name);
    contrast.weight = options.weight;
    assign_blocks(contrast, sheet, samples, options.blocks);
  }
  return contrasts;
}

}  // namespace permsea::study
