#include "io/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/number.hpp"
#include "core/text.hpp"
#include "io/text/sample_names.hpp"
#include "io/text/sheet.hpp"

namespace permsea::io {
namespace {

void pick_rows(Sheet& sheet, const Indices& rows) {
  for (SheetColumn& column : sheet.columns) column.cells = picked(column.cells, rows);
}

void mark_missing(const Origin& file, std::vector<double>& values) {
  for (const std::string& word : file.options().missing) {
    const Number mark = parse_number(word);
    if (!is_number(mark.kind)) continue;
    if (values.empty())
      file.warn("no-effect",
                "`missing=" + word + "` has no effect on a matrix that is read cell by cell");
    std::ranges::replace(values, mark.value, NAN);
  }
}

/// Read as decimals, counts such as 998 and 1.204 stop just short of 1,000.
void doubt_thousands(const Origin& file, const std::vector<double>& values) {
  double highest = 0;
  double whole = 0;
  double fractions = 0;
  for (const double value : values) {
    if (value < 0 || value >= 1000 || (value > 0 && value < 1)) return;
    if (!(value > 0)) continue;
    highest = std::max(highest, value);
    ++(value == std::floor(value) ? whole : fractions);
  }
  if (highest <= 900 || fractions == 0 || 3 * whole < fractions) return;
  file.doubt("thousands-points",
             "the values look like counts with points as thousands marks, as none reaches 1,000",
             "Save them with no thousands marks.");
}

}  // namespace

bool is_constant(std::size_t rows, const std::function<double(std::size_t)>& value_at) {
  if (rows < 20 || value_at(0) == 0) return false;
  std::size_t row = 1;
  while (row < rows && value_at(row) == value_at(0)) ++row;
  return row == rows;
}

void Samples::drop_constant_columns() {
  const Matrix& matrix = columns_.matrix;
  const std::size_t width = matrix.samples.size();
  Indices kept;
  Names constant;
  for (std::size_t column = 0; column < width && !matrix.values.empty(); ++column) {
    const auto value_at = [&](std::size_t row) { return matrix.values[row * width + column]; };
    is_constant(matrix.ids.size(), value_at) ? constant.push_back(matrix.samples[column])
                                             : kept.push_back(column);
  }
  if (constant.empty() || kept.empty()) return;
  file_.note("unused-columns", fmt::format("{} with one value for every gene not used: {}",
                                           counted(constant.size(), "column"), examples(constant)));
  keep(kept);
}

Samples::Samples(TextMatrix columns, const Origin& file)
    : file_(file), columns_(std::move(columns)) {
  columns_.matrix.origin = file.name();
  const Names& patterns = file.options().sample_columns;
  mark_missing(file, columns_.matrix.values);
  if (patterns.empty()) {
    drop_constant_columns();
    return;
  }
  const Names& names = columns_.matrix.samples;
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(names,
                             [&](const std::string& name) { return fits_any({pattern}, name); })) {
      throw file.error(fmt::format("`sample_columns={}` fits none of its columns", quote(pattern)),
                       fmt::format("Choose from: {}.", examples(names)));
    }
  }
  Indices kept = first_indices(names.size());
  std::erase_if(kept, [&](std::size_t column) { return !fits_any(patterns, names[column]); });
  file.note("sample-columns",
            fmt::format("`sample_columns` keeps {} of {}: {}", with_commas(kept.size()),
                        counted(names.size(), "column"), examples(picked(names, kept))));
  keep(kept);
}

void Samples::keep(const Indices& kept) {
  columns_.keep(kept);
  pick_rows(design_, kept);
}

Sheet Samples::read_rows(TextFile& file) {
  const std::string& pseudobulk = file_.options().pseudobulk;
  const std::vector<SheetColumn>& described = columns_.matrix.annotations.columns;
  auto key = std::ranges::find(described, pseudobulk, &SheetColumn::name);
  if (key == described.end()) {  // Of "donor,condition", a sheet lists the donors.
    key = std::ranges::find(described, pseudobulk.substr(0, pseudobulk.find(',')),
                            &SheetColumn::name);
  }
  if (pseudobulk.empty() || key == described.end()) {
    MatchedSheet matched = read_sheet(file, columns_.matrix.samples);
    keep(matched.samples);
    return std::move(matched.sheet);
  }
  // With --split, several columns are of one sample.
  NameIndex samples = distinct_names(key->cells);
  MatchedSheet matched = read_sheet(file, samples.names());
  Indices kept;
  Indices rows;
  for (std::size_t column = 0; column < key->cells.size(); ++column) {
    const std::size_t sample = samples.add(key->cells[column]);
    const auto found = std::ranges::lower_bound(matched.samples, sample);
    if (found == matched.samples.end() || *found != sample) continue;
    kept.push_back(column);
    rows.push_back(found - matched.samples.begin());
  }
  keep(kept);
  pick_rows(matched.sheet, rows);
  return std::move(matched.sheet);
}

void Samples::join_sheet(TextFile& file) {
  Sheet sheet = read_rows(file);
  if (file_.options().pseudobulk.empty()) columns_.matrix.annotations.columns.clear();
  for (SheetColumn& own : columns_.matrix.annotations.columns) {
    const auto listed = std::ranges::find(sheet.columns, own.name, &SheetColumn::name);
    if (listed == sheet.columns.end()) {
      sheet.columns.push_back(std::move(own));
    } else if (own.name == file_.options().pseudobulk) {
      *listed = std::move(own);
    } else if (listed->cells != own.cells) {
      file.warn("column-replaced", fmt::format("its column {} is used, and differs from that of {}",
                                               own.name, file_.name()));
    }
  }
  columns_.matrix.annotations = std::move(sheet);
}

void Samples::join_in_order(Sheet sheet) {
  const Names& samples = columns_.matrix.samples;
  const std::size_t rows = sheet.columns.front().cells.size();
  if (rows != samples.size()) {
    throw InputError(
        fmt::format("{}: it describes {}, but {} has {}: {}", sheet.origin, counted(rows, "sample"),
                    file_.name(), with_commas(samples.size()), examples(samples)),
        "Describe each sample in the order of the matrix, or name the samples.");
  }
  columns_.matrix.annotations = std::move(sheet);
}

void Samples::join_design(TextFile& file) {
  design_ = read_rows(file);
  for (SheetColumn& column : design_.columns) {
    column.holds = SheetColumn::Holds::numbers;
    for (std::size_t sample = 0; sample < column.cells.size(); ++sample) {
      if (parse_number(column.cells[sample]).kind != Number::Kind::text) continue;
      throw file.error(
          fmt::format("{} for {} in column {} is not a number", quote(column.cells[sample]),
                      columns_.matrix.samples[sample], column.name),
          "A design matrix holds numbers. Give a sheet of words as `samples`, with `design`.");
    }
  }
}

void Samples::finish(Tables& tables) && {
  for (const auto& flaw : columns_.flaws) {
    if (flaw) throw InputError(*flaw);
  }
  if (!columns_.matrix.is_summed) doubt_thousands(file_, columns_.matrix.values);
  tables.expression = std::move(columns_.matrix);
  tables.design_matrix = std::move(design_);
}

}  // namespace permsea::io
