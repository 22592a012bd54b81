#include "io/text/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "core/limits.hpp"
#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "io/text/column_choice.hpp"
#include "io/text/geo.hpp"
#include "io/text/sample_names.hpp"

namespace permsea::io {
namespace {

/// The counts that make up `line`, or nothing if it holds anything else.
std::vector<std::size_t> counts_in(const Line& line) {
  std::vector<std::size_t> counts;
  for (const std::string_view word : parts_of(line.text, "\t ,;\"")) {
    const auto count = parse_count(word);
    if (!count || counts.size() == 4) return {};
    counts.push_back(*count);
  }
  return counts;
}

/// Reads the rest of `file`, and takes its genes from the best of `candidates`.
TextMatrix read_values(TextFile& file, const Layout& layout, const Indices& candidates,
                       const Indices& samples, const Vocabulary& known, unsigned threads,
                       bool must_close = false) {
  Table table = read_table(file, layout, candidates, samples, threads);
  if (must_close && !table.is_closed) {
    throw file.error("the line that ends its table is missing",
                     "The file is cut short. Download it again.");
  }
  const std::size_t chosen = choose_genes(file, layout, candidates, table, known);
  TextMatrix read = {{std::move(table.texts[chosen]), {}, std::move(table.values), {}},
                     std::move(table.flaws),
                     candidates[chosen]};
  for (const std::size_t column : samples) read.matrix.samples.push_back(layout.name_of(column));
  return read;
}

/// GCT 1.3 writes this for an annotation that is missing.
std::string without_placeholder(std::string_view cell) {
  return cell == "-666" || cell == "-666.0" ? "" : printable(cell);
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
      column.cells.push_back(without_placeholder(cells[i]));
  }
  return sheet;
}

/// `sizes` is the second line: rows and samples, then in version 1.3 the annotations of each.
TextMatrix read_gct(TextFile& file, const Line sizes, const Vocabulary& known, unsigned threads) {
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
  Indices samples(counts[1]);
  std::iota(samples.begin(), samples.end(), first);

  Sheet annotations = read_sample_rows(file, layout, counts[3], first);
  Indices candidates = indices_where(first, [&](std::size_t index) {
    const Column& column = layout.columns[index];
    return index == 0 || column.holds == Column::Holds::text || is_gene_heading(column.heading);
  });
  if (!file.options().id_column.empty()) candidates = gene_candidates(file, layout, known);
  layout.known = &known;
  TextMatrix read = read_values(file, layout, candidates, samples, known, threads);
  require_count(file, sizes.number, counts[0], read.matrix.ids.size(), "row");
  if (read.gene_column != 0)
    file.note("id-column", "genes from " + layout.name_of(read.gene_column));
  for (std::string& id : read.matrix.ids) id = without_placeholder(id);
  read.matrix.annotations = std::move(annotations);
  return read;
}

/// A row of RES is a description, an identifier, then a value and a call for each sample.
TextMatrix read_res(TextFile& file, const Line header, const Line size, const Vocabulary& known,
                    unsigned threads) {
  const std::size_t rows = counts_in(size)[0];
  limits::rows.check(rows, file.where(size.number));
  Layout layout = {detect_delimiter(file), true, {}, 0};
  Cells cells(file, layout.delimiter);
  cells.split(header);
  limits::columns.check(cells.used() / 2, file.where(header.number));
  Indices samples;
  layout.columns.resize(2);
  for (std::size_t i = 2; i < cells.used(); ++i) {
    if (cells[i].empty()) continue;
    samples.push_back(layout.columns.size());
    layout.columns.push_back({std::string(cells[i]), {}, Column::Holds::numbers});
    layout.columns.emplace_back();
  }
  layout.least_cells = layout.columns.size() - 1;
  skip_to(file, size.number + 1);
  TextMatrix read = read_values(file, layout, {1}, samples, known, threads);
  require_count(file, size.number, rows, read.matrix.ids.size(), "row");
  return read;
}

/// A row for each sample. Columns of text beside its name describe it.
TextMatrix read_turned(TextFile& file, const Layout& layout, const Vocabulary& known,
                       unsigned threads) {
  Indices texts;
  Indices genes;
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    const Column& column = layout.columns[index];
    if (column.holds == Column::Holds::nothing) continue;
    const bool is_gene = column.holds == Column::Holds::numbers && !column.heading.empty() &&
                         (known.has(column.heading) || !is_sample_heading(column.heading));
    (is_gene ? genes : texts).push_back(index);
  }
  if (texts.empty()) {
    throw file.error("it has a row for each sample, but no column of their names",
                     "Put the names in a first column, headed sample.");
  }
  Table table = read_table(file, layout, texts, genes, threads);
  limits::columns.check(table.rows, file.name());
  for (const auto& flaw : table.flaws) {
    if (flaw) throw InputError(*flaw);
  }
  const auto distinct = [&](std::size_t text) { return distinct_names(table.texts[text]).size(); };
  const std::size_t names = Choice(first_indices(texts.size()))
                                .prefer(distinct)
                                .prefer([&](std::size_t text) {
                                  return is_sample_heading(layout.columns[texts[text]].heading);
                                })
                                .prefer([&](std::size_t text) {
                                  return layout.columns[texts[text]].holds == Column::Holds::text;
                                })
                                .left()[0];

  Matrix matrix = {{},
                   std::move(table.texts[names]),
                   std::vector<double>(table.values.size()),
                   {file.name(), {}}};
  for (const std::size_t column : genes) matrix.ids.push_back(layout.columns[column].heading);
  if (file.options().samples_in.empty() && known.count(matrix.samples) > known.count(matrix.ids)) {
    throw file.error("cannot tell which way up it is, as both its header and its rows name genes",
                     "Pass `samples_in=columns` or `samples_in=rows`.");
  }
  for (std::size_t sample = 0; sample < table.rows; ++sample) {
    for (std::size_t gene = 0; gene < genes.size(); ++gene) {
      matrix.values[gene * table.rows + sample] = table.values[sample * genes.size() + gene];
    }
  }
  for (std::size_t text = 0; text < texts.size(); ++text) {
    if (text == names || layout.columns[texts[text]].heading.empty()) continue;
    matrix.annotations.columns.push_back({layout.name_of(texts[text]),
                                          std::move(table.texts[text]),
                                          SheetColumn::Holds::unknown,
                                          {}});
  }
  file.note(
      "samples-in-rows",
      fmt::format(
          "read with a column for each gene, and a row for each sample in {} (see `samples_in`)",
          layout.name_of(texts[names])));
  return {std::move(matrix), {}};
}

TextMatrix read_plain(TextFile& file, const Preamble& preamble, const Vocabulary& known,
                      unsigned threads) {
  const InputOptions& options = file.options();
  file.applies("`samples_in`");
  const bool must_turn = options.samples_in == "rows";
  Layout layout =
      read_layout(file, detect_delimiter(file), must_turn ? Header::always : Header::detect);
  if (must_turn || (options.samples_in.empty() && options.id_column.empty() &&
                    has_genes_across(layout, known))) {
    return read_turned(file, layout, known, threads);
  }
  layout.known = &known;
  const Indices candidates = gene_candidates(file, layout, known);
  // --sample-columns can also name a column whose heading reads as annotation.
  const Indices named = indices_where(layout.columns.size(), [&](std::size_t column) {
    return fits_any(options.sample_columns, layout.name_of(column)) &&
           std::ranges::count(candidates, column) == 0;
  });
  // A first column of whole numbers is a sample unless it proves to hold the genes.
  Indices surely_ids = candidates;
  if (surely_ids.size() > 1 && !layout.columns[surely_ids.back()].heading.empty())
    surely_ids.pop_back();
  Indices samples;
  std::ranges::set_union(value_columns(layout, surely_ids), named, std::back_inserter(samples));
  if (!layout.has_header)
    file.note("no-header", "there is no header, so samples are named by their column");
  TextMatrix read =
      read_values(file, layout, candidates, samples, known, threads, preamble.opens_table);
  if (!samples.empty() && read.gene_column == samples[0]) {
    read.keep(indices_where(samples.size(), [](std::size_t sample) { return sample > 0; }));
    samples.erase(samples.begin());
  }
  if (read.gene_column != 0)
    file.note("id-column", "genes from " + layout.name_of(read.gene_column));
  note_unused(file, layout, read.gene_column, samples);
  if (samples.size() + 1 == layout.columns.size()) {
    read.matrix.annotations = {file.name(), described_samples(preamble, samples.size())};
  }
  return read;
}

bool is_gct_version(const Line& line) {
  const std::string_view text = line.text.substr(line.text.starts_with('"') ? 1 : 0, 4);
  return text == "#1.2" || text == "#1.3" || text == "#1,2" || text == "#1,3";
}

bool mentions(const Line& line, std::string_view word) {
  return lower_case(line.text).find(word) != std::string::npos;
}

/// Its first line may have been lost as a comment.
bool is_gct_without_version(const std::vector<Line>& lines) {
  return lines.size() > 2 && counts_in(lines[0]).size() == 2 && mentions(lines[1], "description");
}

/// Which of `lines` counts the rows, if they begin a RES file.
std::optional<std::size_t> res_count(const std::vector<Line>& lines) {
  // The line of sample descriptions between the header and the count is often blank.
  for (std::size_t i = 1; i <= 2 && i + 1 < lines.size(); ++i) {
    if ((mentions(lines[0], "accession") || mentions(lines[0], "\t\t")) &&
        counts_in(lines[i]).size() == 1)
      return i;
  }
  return std::nullopt;
}

TextMatrix read_any(TextFile& file, const Vocabulary& known, unsigned threads) {
  const Preamble preamble = skip_preamble(file);
  const std::vector<Line> lines = content_ahead(file, 24);
  for (const Line& line : file.peek()) {
    const auto next = std::ranges::upper_bound(lines, line.number, {}, &Line::number);
    if (next == lines.end()) break;
    if (!is_gct_version(line)) continue;
    if (next != lines.begin())
      file.note("skipped-lines", "skipped the lines above its GCT version line");
    return read_gct(file, *next, known, threads);
  }
  if (is_gct_without_version(lines)) return read_gct(file, lines[0], known, threads);
  if (const auto count = res_count(lines))
    return read_res(file, lines[0], lines[*count], known, threads);
  return read_plain(file, preamble, known, threads);
}

}  // namespace

bool has_genes_across(const Layout& layout, const Vocabulary& known) {
  std::size_t across = 0;
  std::size_t down = 0;
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    const Column& column = layout.columns[index];
    across += known.has(column.heading) ? 1 : 0;
    if (column.holds == Column::Holds::text || index == 0 || is_gene_heading(column.heading)) {
      down = std::max(down, known_in_sample(column, known));
    }
  }
  // Samples may be numbered like Entrez ids, or named after the genes that they lack.
  const std::size_t rows = layout.columns[0].sample.size();
  return across > 2 * down + 2 &&
         (layout.columns.size() > rows || 10 * across > layout.columns.size());
}

bool has_matrix_format(TextFile& file) {
  const std::vector<Line> lines = content_ahead(file, 4);
  const auto opens_one = [](const Line& line) {
    return is_gct_version(line) || mentions(line, "!series_");
  };
  const auto ahead = file.peek();
  return std::ranges::any_of(ahead.first(std::min<std::size_t>(ahead.size(), 24)), opens_one) ||
         is_gct_without_version(lines) || (res_count(lines) && mentions(lines[0], "\t"));
}

void TextMatrix::keep(const Indices& kept) {
  const std::size_t width = matrix.samples.size();
  if (kept.size() == width) return;
  std::size_t filled = 0;
  for (std::size_t row = 0; row < matrix.ids.size(); ++row) {
    for (const std::size_t column : kept)
      matrix.values[filled++] = matrix.values[row * width + column];
  }
  matrix.values.resize(filled);
  matrix.samples = picked(matrix.samples, kept);
  if (!flaws.empty()) flaws = picked(flaws, kept);
  for (SheetColumn& column : matrix.annotations.columns) column.cells = picked(column.cells, kept);
}

TextMatrix read_matrix(TextFile& file, const Vocabulary& known, unsigned threads) {
  TextMatrix read = read_any(file, known, threads);
  Matrix& matrix = read.matrix;
  if (matrix.samples.size() < 2) {
    throw file.error(fmt::format("found {} of numbers", counted(matrix.samples.size(), "column")),
                     "Give a row for each gene and a column for each sample. For one score a gene, "
                     "use permsea preranked.");
  }
  resolve_joined_names(file, matrix.ids, known);
  return read;
}

}  // namespace permsea::io
