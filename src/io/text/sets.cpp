#include "io/text/sets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "io/text/cells.hpp"
#include "io/text/geo.hpp"
#include "io/text/set_matrix.hpp"
#include "io/text/set_table.hpp"

namespace permsea::io {
namespace {

using Row = Grid::Row;

bool reads_as_description(const std::string& cell) {
  return cell.empty() || lower_case(cell) == "na" || cell.find(' ') != std::string::npos ||
         cell.find("://") != std::string::npos;
}

InputError no_sets(const Origin& file) {
  return file.error("there are no gene sets in it", "Check the step that wrote the file.");
}

/// Keeps the rows that start with # if they are the header, or hold genes as the others do.
void remove_comments(const Origin& file, Grid& grid, const Members& members) {
  const std::string& rule = file.options().hash_rows;
  const std::size_t first = std::ranges::find(grid.rows, false, &Row::has_hash) - grid.rows.begin();
  const auto describes = [&](std::uint32_t cell) { return reads_as_description(grid.text(cell)); };
  const auto is_gene = [&](std::uint32_t cell) { return members.is_gene(cell); };
  std::vector<Row> kept;
  Names taken;
  for (std::size_t index = 0; index < grid.rows.size(); ++index) {
    const Row& row = grid.rows[index];
    if (row.has_hash) {
      const bool is_above =
          index + 1 == first && first < grid.rows.size() && row.written == grid.rows[first].written;
      const std::string& start = grid.text(index, 0);
      if (is_above && is_set_header(grid, row) && !is_set_header(grid, grid.rows[first])) {
        kept = {row};
        continue;
      }
      const bool heads_gmx =
          is_above && std::ranges::all_of(grid.cells_of(grid.rows[first]), describes);
      const bool has_genes = std::ranges::any_of(grid.cells_of(row), is_gene);
      if (rule == "comments" || !(heads_gmx || has_genes) ||
          (rule.empty() && !could_be_name(start)))
        continue;
      taken.push_back(quote(start));
    }
    kept.push_back(row);
  }
  grid.rows = std::move(kept);
  if (rule.empty()) warn_of_hash_rows(file, taken, true);
}

void remove_titles(const Origin& file, Grid& grid) {
  if (grid.width() <= 1) return;
  Names titles;
  while (grid.rows[titles.size()].size <= 1) titles.push_back(quote(grid.text(titles.size(), 0)));
  // A few stray second cells do not make a list of genes a table.
  if (titles.empty() || 2 * titles.size() > grid.rows.size()) return;
  file.note("skipped-lines", fmt::format("skipped {} above the sets: {}",
                                         counted(titles.size(), "line"), examples(titles)));
  grid.rows.erase(grid.rows.begin(), grid.rows.begin() + titles.size());
}

/// In GMX every column has a name, and no gaps below its description.
bool has_gmx_shape(const Grid& grid) {
  const auto names = grid.cells_of(grid.rows[0]);
  if (grid.rows.size() < 3 || names.size() != grid.width() || std::ranges::count(names, 0U) > 0) {
    return false;
  }
  constexpr std::size_t rows_tried = 200;
  for (std::size_t row = 3; row < std::min(grid.rows.size(), rows_tried); ++row) {
    for (std::size_t column = 0; column < grid.rows[row].size; ++column) {
      if (grid.at(row, column) != 0 && grid.at(row - 1, column) == 0) return false;
    }
  }
  return true;
}

/// GMX is GMT turned on its side, and sets that shrink from first to last fit either shape. Then
/// the descriptions decide; failing them, which edge holds genes; and last of all the file's name.
bool is_gmx(const Grid& grid, const Members& members, const std::string& name) {
  if (!has_gmx_shape(grid)) return false;
  std::vector<bool> is_inner(grid.texts.size());
  for (std::size_t row = 2; row < grid.rows.size(); ++row) {
    if (grid.at(row, 0) == 0) return true;
    for (std::size_t column = 2; column < grid.rows[row].size; ++column) {
      if (grid.at(row, column) == 0 && row < 200) return true;
      is_inner[grid.at(row, column)] = true;
    }
  }
  const auto is_gene = [&](std::uint32_t cell) { return is_inner[cell] || members.is_gene(cell); };
  const std::size_t width = grid.rows[0].size;
  std::size_t described_across = 0;
  std::size_t described_down = 0;
  std::size_t genes_across = 0;
  std::size_t genes_down = 0;
  for (std::size_t column = 0; column < width; ++column) {
    described_across += reads_as_description(grid.text(1, column)) ? 1 : 0;
    genes_across += is_gene(grid.at(0, column)) ? 1 : 0;
  }
  for (std::size_t row = 0; row < grid.rows.size(); ++row) {
    described_down += reads_as_description(grid.text(row, 1)) ? 1 : 0;
    genes_down += is_gene(grid.at(row, 0)) ? 1 : 0;
  }
  if (described_across == width) return true;
  if (described_down == grid.rows.size()) return false;
  if (genes_down != genes_across) return genes_down > genes_across;
  return lower_case(name).find(".gmx") != std::string::npos;
}

/// A set of GMT or GMX.
struct Strip {
  std::uint32_t name;
  std::uint32_t second;  ///< Its description or, if the file has none, its first gene.
  std::span<const std::uint32_t> genes;
  std::size_t line;
};

/// Whether the second cells are genes of the data about as often as the later ones are.
bool lacks_descriptions(const std::vector<Strip>& strips, const Grid& grid,
                        const Members& members) {
  double later = 0;
  double later_genes = 0;
  double second_genes = 0;
  for (const Strip& strip : strips) {
    const std::string& second = grid.text(strip.second);
    const bool is_gene = members.is_gene(strip.second);
    // A set may also be described by its size, or by the regulator that it is named after.
    if (!is_gene && reads_as_description(second)) return false;
    const bool describes =
        second.find(' ') != std::string::npos || second == std::to_string(strip.genes.size()) ||
        (strips.size() > 2 && strip.second == strips[0].second && &strip != strips.data()) ||
        grid.text(strip.name).starts_with(second);
    second_genes += is_gene && !describes ? 1 : 0;
    later += strip.genes.size();
    later_genes += std::ranges::count_if(strip.genes,
                                         [&](std::uint32_t cell) { return members.is_gene(cell); });
  }
  return second_genes > 0 && second_genes * later > 0.5 * later_genes * strips.size();
}

void add_strips(const Origin& file, const std::vector<Strip>& strips, const Grid& grid,
                Members& members) {
  file.applies("`set_descriptions`");
  const std::string& stated = file.options().set_descriptions;
  const bool is_bare = stated.empty() ? lacks_descriptions(strips, grid, members) : stated == "no";
  Collection& collection = members.collection();
  Names first_genes;
  Names empty;
  for (const Strip& strip : strips) {
    const std::size_t set = collection.add_set(file.name(), strip.line, grid.text(strip.name),
                                               is_bare ? "" : grid.text(strip.second));
    if (is_bare) {
      members.add(set, strip.second);
      first_genes.push_back(grid.text(strip.second));
    }
    for (const std::uint32_t cell : strip.genes) members.add(set, cell);
    if (collection.sets[set].members.empty()) empty.push_back(quote(grid.text(strip.name)));
  }
  if (is_bare && stated.empty()) {
    file.warn("no-descriptions",
              fmt::format("where each set should have a description there is a gene, which is "
                          "taken as a member: {}; `set_descriptions=yes` or no settles it",
                          examples(first_genes)));
  }
  if (!empty.empty()) {
    file.warn("empty-sets", fmt::format("{} with no genes after the name and description: {}",
                                        counted(empty.size(), "set"), examples(empty)));
  }
}

void read_gmt(const Origin& file, const Grid& grid, Members& members) {
  std::size_t margin = 0;
  const auto is_margin = [&](const Row& row) {
    return margin >= row.size || grid.cells_of(row)[margin] == 0;
  };
  for (const std::size_t width = grid.width();
       margin < width && std::ranges::all_of(grid.rows, is_margin);)
    ++margin;
  std::vector<Strip> strips;
  for (std::size_t row = 0; row < grid.rows.size(); ++row) {
    const auto cells = grid.cells_of(grid.rows[row]);
    strips.push_back({grid.at(row, margin), grid.at(row, margin + 1),
                      cells.subspan(std::min(margin + 2, cells.size())), grid.rows[row].line});
  }
  add_strips(file, strips, grid, members);
}

void read_gmx(const Origin& file, const Grid& grid, Members& members) {
  const Row& names = grid.rows[0];
  // A row of empty descriptions has no content, and so is not in the grid.
  const bool is_described = grid.rows.size() > 1 && (grid.rows[1].line == names.line + 1 ||
                                                     reads_as_description(grid.text(1, 0)));
  std::vector<std::vector<std::uint32_t>> genes(names.size);
  for (std::size_t row = 1; row < grid.rows.size(); ++row) {
    if (grid.rows[row].size > names.size) {
      throw file.error(grid.rows[row].line, "there are genes in a column that has no name",
                       "Give each set's name in the first row of a GMX file, or see `set_format`.");
    }
    for (std::size_t column = 0; column < grid.rows[row].size; ++column) {
      if (grid.at(row, column) != 0 && !(row == 1 && is_described))
        genes[column].push_back(grid.at(row, column));
    }
  }
  std::vector<Strip> strips;
  for (std::size_t column = 0; column < names.size; ++column) {
    strips.push_back(
        {grid.at(0, column), is_described ? grid.at(1, column) : 0, genes[column], names.line});
  }
  file.note("set-format",
            fmt::format("read as GMX: {}, one a column", counted(strips.size(), "set")));
  add_strips(file, strips, grid, members);
}

/// One gene a line, perhaps below the set's name and a line that describes it, as MSigDB writes.
void read_list(const Origin& file, const Grid& grid, std::optional<std::size_t> described,
               Members& members) {
  if (grid.text(1, 0) == "na") described = grid.rows[1].line;
  const std::size_t first_line = grid.rows[0].line;
  Collection& collection = members.collection();
  const std::size_t set = collection.add_set(
      file.name(), first_line, described ? grid.text(0, 0) : stem_of(file.name(), "set"), "");
  const std::size_t skipped = described.value_or(is_gene_heading(grid.text(0, 0)) ? first_line : 0);
  for (std::size_t row = 0; row < grid.rows.size(); ++row) {
    if (grid.rows[row].line <= skipped) continue;
    if (grid.rows[row].size > 1) {
      throw file.error(grid.rows[row].line,
                       "there are several cells here, but one gene a line above",
                       "Keep to one gene a line, or write the sets as GMT.");
    }
    members.add(set, grid.at(row, 0));
  }
  file.note("set-format", "read as one gene set, named " + collection.sets[set].name);
}

/// The line below the first, if it begins with > or holds an address.
std::optional<std::size_t> address_line(TextFile& file) {
  const auto lines = file.peek();
  const auto first = std::ranges::find_if(lines, has_content);
  if (lines.end() - first < 2) return std::nullopt;
  const Line& next = first[1];
  const bool describes =
      next.text.starts_with('>') || next.text.find("://") != std::string_view::npos;
  return describes ? std::optional(next.number) : std::nullopt;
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

Grid grid_of(TextFile& file, char delimiter) {
  Grid grid;
  grid.texts.add("");
  Cells cells(file, delimiter);
  file.for_each_line([&](const Line& line) {
    const bool has_hash = !has_content(line);
    if (line.text.starts_with('!') && line.text.find('\t') == std::string_view::npos) return;
    cells.split(line);
    const std::size_t used = cells.used();
    if (has_hash && (used < 2 || !cells[0].starts_with('#'))) return;
    grid.rows.push_back({grid.cells.size(), used, cells.size(), line.number, has_hash});
    for (std::size_t i = 0; i < used; ++i) grid.cells.push_back(grid.texts.add(cells[i]));
    limits::members.check(grid.cells.size(), file.name());
    limits::rows.check(std::max(grid.rows.size(), grid.texts.size()), file.name());
  });
  return grid;
}

}  // namespace

SetFile::SetFile(TextFile& file, Collection& collection) : file_(file), is_json_(find_json(file)) {
  if (is_json_) {
    const std::size_t before = collection.sets.size();
    read_json_sets(file, collection);
    if (collection.sets.size() == before) throw no_sets(file);
    return;
  }
  skip_preamble(file);
  const char delimiter = detect_delimiter(file);
  address_line_ = address_line(file);
  grid_ = grid_of(file, delimiter);
}

void SetFile::add_names(Vocabulary& names) const {
  // Row numbers would pass for Entrez ids.
  std::vector<bool> is_wanted(grid_.texts.size());
  Views starts = grid_.column(0);
  if (!starts.empty()) starts.erase(starts.begin());
  const bool is_numbered = grid_.width() > 2 && counts_rows(starts);
  for (const Row& row : grid_.rows) {
    for (const std::uint32_t cell :
         grid_.cells_of(row).subspan(is_numbered && row.size > 0 ? 1 : 0))
      is_wanted[cell] = true;
  }
  for (std::uint32_t cell = 0; cell < is_wanted.size(); ++cell) {
    if (!is_wanted[cell]) continue;
    names.add(grid_.text(cell));
    if (joined_names(grid_.text(cell), true).empty()) continue;
    names.add_all(members_in(grid_.text(cell), true));
  }
}

void SetFile::add_sets(const Vocabulary& data, Collection& collection) && {
  if (is_json_) return;
  Members members(file_, grid_, data, collection);
  remove_comments(file_, grid_, members);
  remove_titles(file_, grid_);
  if (grid_.rows.empty()) throw no_sets(file_);

  const InputOptions& options = file_.options();
  std::string format = options.set_format;
  if (format.empty()) {
    const auto is_single = [](const Row& row) { return row.size <= 1; };
    const bool names_columns = !options.set_columns.empty() || !options.member_column.empty();
    const bool is_rectangular = std::ranges::all_of(grid_.rows, [&](const Row& row) {
      return row.written == grid_.rows.back().written || &row == grid_.rows.data();
    });
    format = is_single(grid_.rows[0]) && most_fit(grid_.rows, is_single)         ? "grp"
             : !names_columns && is_set_matrix(grid_)                            ? "matrix"
             : (names_columns && is_rectangular) || is_set_table(grid_, members) ? "table"
             : grid_.width() == 2 || is_gmx(grid_, members, file_.name())        ? "gmx"
                                                                                 : "gmt";
  }
  const std::size_t before = collection.sets.size();
  if (format == "grp") read_list(file_, grid_, address_line_, members);
  if (format == "table") read_set_table(file_, grid_, members);
  if (format == "matrix") read_set_matrix(file_, grid_, members);
  if (format == "gmx") read_gmx(file_, grid_, members);
  if (format == "gmt") read_gmt(file_, grid_, members);
  if (collection.sets.size() == before) throw no_sets(file_);
  members.note_joined();
}

}  // namespace permsea::io
