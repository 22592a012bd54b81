#include "io/text/sets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "io/text/cells.hpp"

namespace permsea::io {
namespace {

using Row = std::vector<std::string>;
using Grid = std::vector<Row>;

bool is_set_heading(std::string_view heading) {
  return heading_is(heading, {"set", "setname", "setid", "geneset", "gsname", "term", "termid",
                              "pathway", "pathwayid", "ont", "go", "goid", "source"});
}

bool is_member_heading(std::string_view heading) {
  return is_gene_heading(heading) || heading_is(heading, {"member", "target"});
}

bool reads_as_description(const std::string& cell) {
  return cell.empty() || lower_case(cell) == "na" || cell.find(' ') != std::string::npos ||
         cell.find("://") != std::string::npos;
}

/// The first rows of a file, from which its format is told.
struct Sample {
  Grid rows;  ///< Below the titles.
  std::vector<Line> lines;
  std::size_t width = 0;

  [[nodiscard]] const std::string& at(std::size_t row, std::size_t column) const {
    static const std::string nothing;
    return row < rows.size() && column < rows[row].size() ? rows[row][column] : nothing;
  }

  [[nodiscard]] std::size_t distinct_in(std::size_t column) const {
    NameIndex names;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      // Empty cells count as distinct: they end a column of GMX.
      names.add(at(row, column).empty() ? fmt::format("\t{}", row) : at(row, column));
    }
    return names.size();
  }
};

/// Skips the title rows.
Sample sample_of(TextFile& file, char delimiter) {
  Sample sample = {{}, content_ahead(file, 200), 0};
  Cells cells(file, delimiter);
  std::size_t kept_cells = 0;
  for (const Line& line : sample.lines) {
    if (kept_cells > 5000 && sample.rows.size() > 8) break;
    cells.split(line);
    sample.rows.push_back(cells.strings());
    sample.width = std::max(sample.width, cells.used());
    kept_cells += cells.used();
  }
  std::vector<std::string> titles;
  while (sample.width > 1 && sample.rows[titles.size()].size() <= 1) {
    titles.push_back(quote(sample.at(titles.size(), 0)));
  }
  // A few stray second cells do not make a list of genes a table.
  if (2 * titles.size() > sample.rows.size()) titles.clear();
  if (!titles.empty()) {
    file.note("skipped-lines", fmt::format("skipped {} above the sets: {}",
                                           counted(titles.size(), "line"), examples(titles)));
    skip_to(file, sample.lines[titles.size()].number);
    sample.rows.erase(sample.rows.begin(), sample.rows.begin() + titles.size());
  }
  return sample;
}

/// In GMX every column has a name, and no gaps below its description.
bool has_gmx_shape(const Sample& sample) {
  const Row& names = sample.rows[0];
  if (sample.rows.size() < 3 || names.size() != sample.width || std::ranges::count(names, "") > 0) {
    return false;
  }
  for (std::size_t row = 3; row < sample.rows.size(); ++row) {
    for (std::size_t column = 0; column < sample.rows[row].size(); ++column) {
      if (!sample.at(row, column).empty() && sample.at(row - 1, column).empty()) return false;
    }
  }
  return true;
}

/// GMX is GMT turned on its side, and sets that shrink from first to last fit either shape. Then
/// the descriptions decide; failing them, which edge holds genes; and last of all the file's name.
bool is_gmx(const Sample& sample, const std::string& name) {
  if (!has_gmx_shape(sample)) return false;
  NameIndex inner;
  for (std::size_t row = 2; row < sample.rows.size(); ++row) {
    if (sample.at(row, 0).empty()) return true;
    for (std::size_t column = 2; column < sample.rows[row].size(); ++column) {
      if (sample.at(row, column).empty()) return true;
      inner.add(sample.at(row, column));
    }
  }
  std::size_t described_across = 0;
  std::size_t described_down = 0;
  std::size_t genes_across = 0;
  std::size_t genes_down = 0;
  for (std::size_t column = 0; column < sample.width; ++column) {
    described_across += reads_as_description(sample.at(1, column)) ? 1 : 0;
    genes_across += inner.find(sample.at(0, column)) ? 1 : 0;
  }
  for (std::size_t row = 0; row < sample.rows.size(); ++row) {
    described_down += reads_as_description(sample.at(row, 1)) ? 1 : 0;
    genes_down += inner.find(sample.at(row, 0)) ? 1 : 0;
  }
  if (described_across == sample.width) return true;
  if (described_down == sample.rows.size()) return false;
  if (genes_down != genes_across) return genes_down > genes_across;
  return lower_case(name).find(".gmx") != std::string::npos;
}

/// Calls visit(cells, line number) for each line with content.
template <typename Visit>
void for_each_row(TextFile& file, char delimiter, Visit visit) {
  Cells cells(file, delimiter);
  file.for_each_line([&](const Line& line) {
    if (!has_content(line)) return;
    cells.split(line);
    visit(cells, line.number);
  });
}

void read_gmt(TextFile& file, char delimiter, const Sample& sample, Collection& collection) {
  std::size_t margin = 0;
  while (margin < sample.width && std::ranges::all_of(sample.rows, [&](const Row& row) {
           return margin >= row.size() || row[margin].empty();
         })) {
    ++margin;
  }
  std::vector<std::string> bare;
  for_each_row(file, delimiter, [&](const Cells& cells, std::size_t line) {
    const std::size_t set = collection.add_set(file.name(), line, cells[margin], cells[margin + 1]);
    for (std::size_t i = margin + 2; i < cells.size(); ++i) collection.add_member(set, cells[i]);
    if (collection.sets[set].members.empty()) bare.push_back(quote(cells[margin]));
  });
  if (!bare.empty()) {
    file.warn("empty-sets", fmt::format("{} with no genes after the name and description: {}",
                                        counted(bare.size(), "set"), examples(bare)));
  }
}

void read_gmx(TextFile& file, char delimiter, Collection& collection) {
  const std::size_t first = collection.sets.size();
  std::size_t line_of_names = 0;
  for_each_row(file, delimiter, [&](const Cells& cells, std::size_t line) {
    if (line_of_names == 0) {
      line_of_names = line;
      for (std::size_t i = 0, used = cells.used(); i < used; ++i)
        collection.add_set(file.name(), line, cells[i], "");
      return;
    }
    if (first + cells.used() > collection.sets.size()) {
      throw file.error(line, "there are genes in a column that has no name",
                       "Give each set's name in the first row of a GMX file.");
    }
    for (std::size_t i = 0, used = cells.used(); i < used; ++i) {
      // A row of empty descriptions has no content, and so is never met.
      if (line == line_of_names + 1 ||
          (collection.sets[first].members.empty() && reads_as_description(std::string(cells[0])))) {
        collection.describe(first + i, cells[i]);
      } else {
        collection.add_member(first + i, cells[i]);
      }
    }
  });
  file.note("set-format", fmt::format("read as GMX: {}, one a column",
                                      counted(collection.sets.size() - first, "set")));
}

/// The line of the description, if a one-column file starts with its set's name, as MSigDB's do.
std::optional<std::size_t> description_line(TextFile& file, const Sample& sample) {
  if (sample.at(1, 0) == "na") return sample.lines[1].number;
  for (const Line& line : file.peek()) {
    if (line.number <= sample.lines[0].number) continue;
    if (line.text.starts_with('>') || line.text.find("://") != std::string_view::npos)
      return line.number;
    break;
  }
  return std::nullopt;
}

/// One gene a line.
void read_list(TextFile& file, char delimiter, const Sample& sample, Collection& collection) {
  const std::size_t first_line = sample.lines[0].number;
  const auto described = description_line(file, sample);
  const std::size_t set = collection.add_set(
      file.name(), first_line, described ? sample.at(0, 0) : stem_of(file.name(), "set"), "");
  if (described || is_gene_heading(sample.at(0, 0)))
    skip_to(file, described.value_or(first_line) + 1);
  for_each_row(file, delimiter, [&](const Cells& cells, std::size_t line) {
    if (cells.used() > 1) {
      throw file.error(line, "there are several cells here, but one gene a line above",
                       "Keep to one gene a line, or write the sets as GMT.");
    }
    collection.add_member(set, cells[0]);
  });
  file.note("set-format", "read as one gene set, named " + collection.sets[set].name);
}

struct PairColumns {
  std::size_t set;
  std::size_t gene;
  bool has_header;
};

/// The columns of a table with a row for each set and gene, if `sample` is of one.
std::optional<PairColumns> pair_columns(const Sample& sample) {
  Row header = sample.rows[0];
  if (header.size() + 1 == sample.width) header.insert(header.begin(), "");  // R's row names.
  const auto position = [&](auto is_wanted) -> std::size_t {
    return std::ranges::find_if(header, is_wanted) - header.begin();
  };
  const std::size_t set = position(is_set_heading);
  std::size_t gene =
      position([](std::string_view cell) { return heading_is(cell, {"genesymbol"}); });
  if (gene == header.size()) gene = position(is_member_heading);
  const bool gmt_with_header = header.size() < sample.width;
  if (set < header.size() && gene < header.size() && !gmt_with_header)
    return PairColumns{set, gene, true};
  if (sample.width != 2) return std::nullopt;
  // A column of GMX repeats next to nothing.
  const auto repeats = [&](std::size_t column) {
    return 4 * sample.distinct_in(column) <= 3 * sample.rows.size();
  };
  if (repeats(0)) return PairColumns{0, 1, gene == 1 || set == 0};
  if (repeats(1)) return PairColumns{1, 0, gene == 0 || set == 1};
  return std::nullopt;
}

void read_pairs(TextFile& file, char delimiter, PairColumns columns, Collection& collection) {
  const std::size_t first = collection.sets.size();
  NameIndex names;
  bool at_header = columns.has_header;
  for_each_row(file, delimiter, [&](const Cells& cells, std::size_t line) {
    if (std::exchange(at_header, false)) return;
    if (cells.size() <= std::max(columns.set, columns.gene)) {
      throw file.error(line, "this row lacks its set or its gene", "Complete it, or remove it.");
    }
    const std::size_t set = first + names.add(cells[columns.set]);
    if (set == collection.sets.size())
      collection.add_set(file.name(), line, cells[columns.set], "");
    collection.add_member(set, cells[columns.gene]);
  });
  file.note("set-format",
            fmt::format("read as a table with sets in column {} and genes in column {}",
                        columns.set + 1, columns.gene + 1));
}

bool opens_json(const Line& line) {
  std::string start(line.text.substr(0, 40));
  std::erase_if(start, [](char c) { return c == ' ' || c == '\t'; });
  if (start == "[" || start.starts_with("[{") || start.starts_with("[\"")) return true;
  return start == "{" || start == "{}" || start.starts_with("{\"");
}

/// Skips to the JSON, if the file holds some below at most a few lines of comment.
bool find_json(TextFile& file) {
  const auto lines = file.peek().first(std::min<std::size_t>(file.peek().size(), 4));
  const auto opening = std::ranges::find_if(lines, opens_json);
  if (opening == lines.end()) return false;
  if (opening != lines.begin()) file.note("skipped-lines", "skipped the lines above the JSON");
  skip_to(file, opening->number);
  return true;
}

void read_text_sets(TextFile& file, Collection& collection) {
  const char delimiter = detect_delimiter(file);
  const Sample sample = sample_of(file, delimiter);
  if (sample.rows.empty()) return;
  if (sample.width <= 1) {
    read_list(file, delimiter, sample, collection);
  } else if (const auto columns = pair_columns(sample)) {
    read_pairs(file, delimiter, *columns, collection);
  } else if (sample.width == 2 || is_gmx(sample, file.name())) {
    read_gmx(file, delimiter, collection);
  } else {
    read_gmt(file, delimiter, sample, collection);
  }
}

}  // namespace

std::size_t read_sets(TextFile& file, Collection& collection) {
  const std::size_t before = collection.sets.size();
  find_json(file) ? read_json_sets(file, collection) : read_text_sets(file, collection);
  if (collection.sets.size() == before) {
    throw file.error("there are no gene sets in it", "Check the step that wrote the file.");
  }
  return collection.sets.size() - before;
}

}  // namespace permsea::io
