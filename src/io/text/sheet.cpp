#include "io/text/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "io/text/cls.hpp"
#include "io/text/layout.hpp"
#include "io/text/table.hpp"

namespace permsea::io {
namespace {

using Names = std::vector<std::string>;

/// `name` without what R's make.names() and letter case may have changed: "1-a" and "X1.A" agree.
std::string relaxed(std::string_view name) {
  std::string key = lower_case(name);
  if (key.starts_with('x') && is_digits(key.substr(1, 1))) key.erase(0, 1);
  for (char& c : key) {
    if (std::string_view("- /+():,").find(c) != std::string_view::npos) c = '.';
  }
  return key;
}

/// Finds the samples of the matrix by name.
class Samples {
 public:
  explicit Samples(const Names& names) {
    for (const std::string& name : names) {
      exact_.add(name);
      relaxed_.add(relaxed(name));
    }
  }

  [[nodiscard]] std::size_t distinct() const { return exact_.size(); }

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const {
    const auto exact = exact_.find(name);
    return exact || relaxed_.size() != exact_.size() ? exact : relaxed_.find(relaxed(name));
  }

  [[nodiscard]] std::size_t count_in(const Names& cells) const {
    NameIndex found;
    for (const std::string& cell : cells) {
      if (find(cell)) found.add(cell);
    }
    return found.size();
  }

 private:
  NameIndex exact_;
  NameIndex relaxed_;
};

/// For each sample, the index of its name in `listed`.
std::vector<std::size_t> rows_of(const TextFile& file, const Names& samples, const Samples& index,
                                 const Names& listed) {
  std::vector<std::size_t> rows(samples.size(), listed.size());
  Names extra;
  Names respelled;
  for (std::size_t row = 0; row < listed.size(); ++row) {
    const auto sample = index.find(listed[row]);
    if (!sample) {
      extra.push_back(listed[row]);
      continue;
    }
    if (rows[*sample] != listed.size()) {
      throw file.error(fmt::format("sample {} has two rows", listed[row]), "Remove one of them.");
    }
    rows[*sample] = row;
    if (listed[row] != samples[*sample])
      respelled.push_back(listed[row] + " as " + samples[*sample]);
  }
  Names absent;
  for (std::size_t sample = 0; sample < samples.size(); ++sample) {
    if (rows[sample] == listed.size()) absent.push_back(samples[sample]);
  }
  if (!absent.empty()) {
    throw file.error(
        fmt::format("no row for {} of the expression matrix: {}{}",
                    counted(absent.size(), "sample"), examples(absent),
                    extra.empty() ? "" : "; its unmatched rows are " + examples(extra)),
        "Give each column of the matrix a row. A class of NA leaves a sample out.");
  }
  if (!respelled.empty()) {
    file.note("sample-spelling",
              fmt::format("{} matched in spite of case or punctuation: {}",
                          counted(respelled.size(), "sample"), examples(respelled)));
  }
  if (!extra.empty()) {
    file.warn("extra-samples", fmt::format("{} not in the expression matrix: {}",
                                           counted(extra.size(), "sample"), examples(extra)));
  }
  return rows;
}

Sheet read_named_rows(TextFile& file, const Names& samples) {
  const Samples index(samples);
  if (index.distinct() != samples.size()) {
    throw file.error("the expression matrix repeats a sample name, so rows cannot be matched to it",
                     "Give its columns distinct names, or use a CLS file.");
  }
  const Layout layout = read_layout(file, detect_delimiter(file), Header::always);
  std::vector<std::size_t> all(layout.columns.size());
  std::iota(all.begin(), all.end(), 0);
  if (all.size() < 2) {
    throw file.error("this is neither a CLS file nor a sample sheet",
                     "Give a row for each sample, with its name and its class.");
  }
  Table table = read_table(file, layout, all, {}, 1);
  const std::size_t names = *std::ranges::max_element(
      all, {}, [&](std::size_t column) { return index.count_in(table.texts[column]); });
  const bool has_header = !index.find(layout.columns[names].heading);
  if (!has_header) {
    for (const std::size_t column : all)
      table.texts[column].push_back(layout.columns[column].heading);
  }
  const std::vector<std::size_t> rows = rows_of(file, samples, index, table.texts[names]);

  Sheet sheet = {file.name(), {}};
  for (const std::size_t column : all) {
    const bool row_names = column < names && layout.columns[column].heading.empty();
    if (column == names || row_names || layout.columns[column].holds == Column::Holds::nothing)
      continue;
    SheetColumn& kept = sheet.columns.emplace_back();
    kept.name = has_header ? layout.name_of(column) : fmt::format("column{}", column + 1);
    for (const std::size_t row : rows) kept.cells.push_back(table.texts[column][row]);
  }
  return sheet;
}

}  // namespace

Sheet read_sheet(TextFile& file, const std::vector<std::string>& samples) {
  return is_cls(file) ? read_cls(file, samples.size()) : read_named_rows(file, samples);
}

}  // namespace permsea::io
