#include "io/text/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/limits.hpp"
#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "io/text/table.hpp"

namespace permsea::io {
namespace {

using Columns = std::vector<std::size_t>;

/// The counts that make up `line`, or nothing if it holds anything else.
std::vector<std::size_t> counts_in(const Line& line) {
  std::vector<std::size_t> counts;
  constexpr std::string_view gaps = "\t ,;\"";
  for (std::size_t at = line.text.find_first_not_of(gaps); at < line.text.size();) {
    const std::size_t end = line.text.find_first_of(gaps, at);
    const auto count = parse_count(line.text.substr(at, end - at));
    if (!count || counts.size() == 4) return {};
    counts.push_back(*count);
    at = line.text.find_first_not_of(gaps, end);
  }
  return counts;
}

Matrix read_values(TextFile& file, const Layout& layout, std::size_t genes, const Columns& samples,
                   unsigned threads) {
  Table table = read_table(file, layout, {genes}, samples, threads);
  table.require_flawless();
  Matrix matrix = {std::move(table.texts[0]), {}, std::move(table.values), {}};
  for (const std::size_t column : samples) matrix.samples.push_back(layout.name_of(column));
  return matrix;
}

void require_count(const TextFile& file, std::size_t line, std::size_t promised, std::size_t found,
                   const std::string& noun) {
  if (promised == found) return;
  throw file.error(line,
                   fmt::format("this line promises {}, but there are {}", counted(promised, noun),
                               with_commas(found)),
                   "The file may be cut short. If it is complete, correct the count.");
}

/// The `count` rows of GCT 1.3 that describe the samples, which start at column `first`.
Sheet read_sample_rows(TextFile& file, const Layout& layout, std::size_t count, std::size_t first) {
  Sheet sheet = {file.name(), {}};
  Cells cells(file, layout.delimiter);
  for (; sheet.columns.size() < count && !file.peek().empty(); file.skip(1)) {
    const Line& line = file.peek()[0];
    if (!has_content(line)) continue;
    split_row(file, layout, line, cells);
    limits::members.check((sheet.columns.size() + 1) * layout.columns.size(), file.name());
    SheetColumn& column = sheet.columns.emplace_back();
    column.name = cells[0];
    for (std::size_t i = first; i < layout.columns.size(); ++i)
      column.cells.push_back(printable(cells[i]));
  }
  return sheet;
}

/// `sizes` is the second line: rows and samples, then in version 1.3 the annotations of each.
Matrix read_gct(TextFile& file, const Line sizes, const GeneColumn& wanted, unsigned threads) {
  std::vector<std::size_t> counts = counts_in(sizes);
  if (counts.size() == 2) counts.insert(counts.end(), {1, 0});
  if (counts.size() != 4) {
    throw file.error(sizes.number,
                     fmt::format("{} is not the size of a GCT matrix", quote(sizes.text)),
                     "Give the number of rows, then the number of samples.");
  }
  const std::string where = file.where(sizes.number);
  limits::rows.check(counts[0], where);
  for (const std::size_t count : {counts[1], counts[2], counts[3]})
    limits::columns.check(count, where);
  limits::values.check(counts[0] * counts[1], where);
  skip_to(file, sizes.number + 1);

  Layout layout = read_layout(file, detect_delimiter(file), Header::first_line);
  const std::size_t width = layout.columns.size();
  const bool lacks_description = counts[2] == 1 && width == counts[1] + 1 && width > 1 &&
                                 layout.columns[1].holds == Column::Holds::numbers &&
                                 !heading_is(layout.columns[1].heading, {"description", "desc"});
  const std::size_t first = std::min(lacks_description ? 1 : 1 + counts[2], width);
  require_count(file, sizes.number, counts[1], width - first, "sample");
  layout.least_cells = width;
  Columns samples(counts[1]);
  std::iota(samples.begin(), samples.end(), first);

  Sheet annotations = read_sample_rows(file, layout, counts[3], first);
  const std::size_t genes = wanted.name.empty() ? 0 : gene_column(file, layout, wanted);
  Matrix matrix = read_values(file, layout, genes, samples, threads);
  require_count(file, sizes.number, counts[0], matrix.ids.size(), "row");
  matrix.annotations = std::move(annotations);
  return matrix;
}

/// A row of RES is a description, an identifier, then a value and a call for each sample.
Matrix read_res(TextFile& file, const Line header, const Line size, unsigned threads) {
  const std::size_t rows = counts_in(size)[0];
  limits::rows.check(rows, file.where(size.number));
  Layout layout = {detect_delimiter(file), true, {}, 0};
  Cells cells(file, layout.delimiter);
  cells.split(header);
  limits::columns.check(cells.used() / 2, file.where(header.number));
  Columns samples;
  layout.columns.resize(2);
  for (std::size_t i = 2; i < cells.used(); ++i) {
    if (cells[i].empty()) continue;
    samples.push_back(layout.columns.size());
    layout.columns.push_back({std::string(cells[i]), {}, Column::Holds::numbers});
    layout.columns.emplace_back();
  }
  layout.least_cells = layout.columns.size() - 1;
  skip_to(file, size.number + 1);
  Matrix matrix = read_values(file, layout, 1, samples, threads);
  require_count(file, size.number, rows, matrix.ids.size(), "row");
  return matrix;
}

Matrix read_plain(TextFile& file, const GeneColumn& wanted, unsigned threads) {
  const Layout layout = read_layout(file, detect_delimiter(file), Header::detect);
  const std::size_t genes = gene_column(file, layout, wanted);
  const Columns samples = value_columns(layout, genes);
  if (!layout.has_header)
    file.note("no-header", "there is no header, so samples are named by their column");
  if (genes != 0) file.note("id-column", "genes from " + layout.name_of(genes));
  note_unused(file, layout, genes, samples);
  Matrix matrix = read_values(file, layout, genes, samples, threads);
  refuse_row_numbers(file, matrix.ids, wanted);
  return matrix;
}

bool is_gct_version(const Line& line) {
  const std::string_view text = line.text.substr(line.text.starts_with('"') ? 1 : 0, 4);
  return text == "#1.2" || text == "#1.3" || text == "#1,2" || text == "#1,3";
}

bool mentions(const Line& line, std::string_view word) {
  return lower_case(line.text).find(word) != std::string::npos;
}

Matrix read_any(TextFile& file, const GeneColumn& genes, unsigned threads) {
  const std::vector<Line> lines = content_ahead(file, 24);
  for (const Line& line : file.peek()) {
    const auto next = std::ranges::upper_bound(lines, line.number, {}, &Line::number);
    if (next == lines.end()) break;
    if (!is_gct_version(line)) continue;
    if (next != lines.begin())
      file.note("skipped-lines", "skipped the lines above its GCT version line");
    return read_gct(file, *next, genes, threads);
  }
  // A GCT file whose version line was lost as a comment.
  if (lines.size() > 2 && counts_in(lines[0]).size() == 2 && mentions(lines[1], "description")) {
    return read_gct(file, lines[0], genes, threads);
  }
  // The line of sample descriptions between the header and the count is often blank.
  for (std::size_t i = 1; i <= 2 && i + 1 < lines.size(); ++i) {
    if ((mentions(lines[0], "accession") || mentions(lines[0], "\t\t")) &&
        counts_in(lines[i]).size() == 1) {
      return read_res(file, lines[0], lines[i], threads);
    }
  }
  return read_plain(file, genes, threads);
}

}  // namespace

Matrix read_matrix(TextFile& file, const GeneColumn& genes, unsigned threads) {
  Matrix matrix = read_any(file, genes, threads);
  if (matrix.samples.size() < 2) {
    throw file.error(fmt::format("found {} of numbers", counted(matrix.samples.size(), "column")),
                     "Give a row for each gene and a column for each sample. For one score a gene, "
                     "use permsea preranked.");
  }
  return matrix;
}

}  // namespace permsea::io
