#include "io/text/plain_lists.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/number.hpp"
#include "core/spelling.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t sampled_list_rows = 200;
constexpr std::size_t most_list_titles = 5;

/// Without the quotes and brackets of ['A', 'B'] and c("A", "B").
std::string_view bare(std::string_view cell) {
  constexpr std::string_view quotes = "'\"";
  if (cell.starts_with("c(")) cell.remove_prefix(2);
  while (cell.starts_with('[') || cell.starts_with('{')) cell.remove_prefix(1);
  while (!cell.empty() && std::string_view("]},").find(cell.back()) != cell.npos)
    cell.remove_suffix(1);
  if (cell.ends_with("\")") || cell.ends_with("')")) cell.remove_suffix(1);
  const bool is_quoted =
      cell.size() > 1 && quotes.find(cell.front()) != cell.npos && cell.front() == cell.back();
  return is_quoted ? cell.substr(1, cell.size() - 2) : cell;
}

std::size_t filled(const Names& row) { return row.size() - std::ranges::count(row, ""); }

/// R and pandas head a nameless column with one of the last three.
bool is_plain_heading(std::string_view cell) {
  return is_gene_heading(cell) || heading_is(cell, {"x", "v1", "0"});
}

/// Which of capitals, small letters, digits, spaces and points `name` has, as bits.
unsigned shape_of(std::string_view name) {
  unsigned shape = 0;
  for (const char c : name) {
    shape |= (c >= 'A' && c <= 'Z' ? 1U : 0U) | (c >= 'a' && c <= 'z' ? 2U : 0U) |
             (c >= '0' && c <= '9' ? 4U : 0U) | (c == ' ' ? 8U : 0U) | (c == '.' ? 16U : 0U);
  }
  return shape;
}

/// Whether the first of `names` is the heading of the others: by its words, or by looking like none
/// of them, as "expressed" does above TP53.
bool starts_with_heading(const Names& names, const Vocabulary& known) {
  if (names.empty() || known.has(names[0])) return false;
  const std::string& first = names[0];
  const unsigned shape = shape_of(first);
  const bool has_digit = (shape & shape_of("0")) != 0;
  if (is_plain_heading(first) ||
      (!has_digit && says_any(first, {"gene", "background", "universe", "marker"})))
    return true;
  const auto others = std::span(names).subspan(1);
  const bool could_be_word =
      (shape & shape_of("a ")) != 0 || std::ranges::all_of(others, is_digits);
  return could_be_word && others.size() >= 10 &&
         std::ranges::none_of(others, [&](const auto& name) { return shape_of(name) == shape; });
}

/// 0, 1, 2 or 1, 2, 3, as clusters are numbered.
bool counts_up(const Names& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (parse_count(cells[i]) != i + (cells[0] == "0" ? 0 : 1)) return false;
  }
  return true;
}

/// Without the "[12]" with which R begins each line that it prints.
Line without_position(Line line) {
  const std::size_t open = line.text.find_first_not_of(' ');
  const std::size_t close = line.text.find("] ");
  if (close != line.text.npos && line.text[open] == '[' &&
      is_digits(line.text.substr(open + 1, close - open - 1)))
    line.text.remove_prefix(close + 2);
  return line;
}

/// Whether `lines` have a gene each, or a group of them such as A;B that one protein could be of.
bool has_groups(const std::vector<Line>& lines, const Vocabulary& known) {
  const auto has_any = [](const char* marks) {
    return [=](const Line& line) { return line.text.find_first_of(marks) != line.text.npos; };
  };
  const auto lone =
      std::ranges::find_if(lines, [&](const Line& line) { return known.has(line.text); });
  return std::any_of(lone, lines.end(), has_any(";")) &&
         std::ranges::none_of(lines, has_any(",\t"));
}

/// Calls visit(cells) for each line that is no comment.
void for_each_split_row(TextFile& file, char delimiter,
                        const std::function<void(const Cells&)>& visit) {
  Cells cells(file, delimiter);
  std::size_t count = 0;
  file.for_each_line([&](const Line& line) {
    if (!has_content(line) && file.options().hash_rows != "data") return;
    if (line.text.find("[ reached") < 2) {
      throw file.error(line.number, "R printed only the start of this list",
                       "Save it with writeLines(genes, path).");
    }
    cells.split(without_position(line));
    limits::rows.check(count += cells.used(), file.name());
    visit(cells);
  });
}

}  // namespace

void add_names(std::string_view cell, const Vocabulary& known, Names& genes) {
  cell = bare(cell);
  if (cell.empty()) return;
  // A cell such as "A /// B" is one probe's, and stands for one gene.
  const bool may_part = cell.find_first_of(" ,;") != cell.npos && cell.find("//") == cell.npos;
  Views parts = may_part && !known.has(cell) ? parts_of(cell, " ,;") : Views();
  std::ranges::transform(parts, parts.begin(), bare);
  if (known.count(parts) == 0) parts = {cell};
  for (const std::string_view part : parts) genes.push_back(printable(part));
}

PlainLists::PlainLists(TextFile& file, char delimiter, const Vocabulary& known)
    : file_(file), delimiter_(delimiter), known_(known) {
  const std::vector<Line> lines = content_ahead(file, sampled_list_rows);
  is_printed_ = !lines.empty() && without_position(lines[0]).text != lines[0].text;
  has_groups_ = has_groups(lines, known);
  if (is_printed_ || has_groups_) delimiter_ = is_printed_ ? blanks : '\t';
  Cells cells(file, delimiter_);
  for (const Line& line : lines) {
    cells.split(without_position(line));
    rows_.push_back(cells.strings());
    for (std::string& name : rows_.back()) name = std::string(bare(name));
  }
  const auto is_title = [&](const Names& row) { return row.size() == 1 && !known.has(row[0]); };
  std::size_t titles = std::ranges::find_if_not(rows_, is_title) - rows_.begin();
  if (titles > most_list_titles || titles == rows_.size()) titles = 0;
  rows_.erase(rows_.begin(), rows_.begin() + titles);
  if (!lines.empty()) first_line_ = lines[titles].number;

  std::size_t names = 0;
  std::size_t matched = 0;
  for (const Names& row : rows_) {
    names += filled(row);
    for (const std::string& name : row) {
      if (!known.has(name)) continue;
      ++matched;
      shapes_of_genes_.insert(shape_of(name));
    }
  }
  knows_most_ = 2 * matched >= names;
}

std::string_view PlainLists::cell(std::size_t row, std::size_t column) const {
  return column < rows_[row].size() ? std::string_view(rows_[row][column]) : std::string_view();
}

/// Sets may know few of a background's genes, and then only its looks show that a name is no gene.
std::size_t PlainLists::count_labels(const Names& names) const {
  return std::ranges::count_if(names, [&](const std::string& name) {
    return !known_.has(name) && (knows_most_ || !shapes_of_genes_.contains(shape_of(name)));
  });
}

Indices PlainLists::filled_columns() const {
  return indices_where(std::ranges::max(rows_, {}, &Names::size).size(), [&](std::size_t column) {
    return std::ranges::any_of(first_indices(rows_.size()),
                               [&](std::size_t row) { return !cell(row, column).empty(); });
  });
}

/// Those that match about as well as the best, below the first row. Counts and row numbers match
/// Entrez ids by chance, but repeat or lie close together.
Indices PlainLists::columns_of_genes(const Indices& filled) const {
  std::vector<double> shares;
  for (const std::size_t column : filled) {
    Views names;
    for (std::size_t row = 1; row < rows_.size(); ++row) {
      if (!names_no_gene(cell(row, column))) names.push_back(cell(row, column));
    }
    const double matched = known_.count(names);
    const bool are_counts =
        std::ranges::all_of(names, is_digits) &&
        (10 * distinct_names(names).size() < 9 * names.size() || counts_rows(names));
    shares.push_back(matched == 0 || are_counts ? 0 : matched / names.size());
  }
  const double least = 0.3 * std::ranges::max(shares);
  return picked(filled,
                indices_where(filled.size(), [&](std::size_t i) { return shares[i] > least; }));
}

bool PlainLists::name_same_genes(std::size_t one, std::size_t other) const {
  std::size_t same = 0;
  for (std::size_t row = 1; row < rows_.size(); ++row)
    same += !cell(row, one).empty() && loose_key(cell(row, one)) == loose_key(cell(row, other));
  return 2 * same >= rows_.size();
}

/// Whether the first row names the columns `genes`. A list may be named after a gene, such as the
/// one that was knocked out, but then the corner is empty or `all_columns` says so.
bool PlainLists::heads(const Indices& genes) const {
  Names firsts;
  for (const std::size_t column : genes) firsts.emplace_back(cell(0, column));
  const bool has_empty_corner = cell(0, 0).empty() && !cell(1, 0).empty();
  return file_.options().all_columns || has_empty_corner || counts_up(firsts) ||
         2 * count_labels(firsts) > firsts.size();
}

/// Whether its lines are nothing but genes, and too many of them for columns of identifiers.
bool PlainLists::is_wrapped() const {
  constexpr std::size_t most_kinds_of_identifier = 4;
  const auto is_genes = [&](const Names& row) { return 4 * count_labels(row) < row.size(); };
  return rows_[0].size() > most_kinds_of_identifier && !counts_up(rows_[0]) &&
         std::ranges::none_of(rows_[0], is_gene_heading) && is_genes(rows_[0]) &&
         is_genes(rows_[1]);
}

/// As in GMT.
bool PlainLists::rows_have_names() const {
  NameIndex names;
  Names firsts;
  for (const Names& row : rows_) {
    if (row.empty() || row[0].empty() || names.find(row[0]) || row.size() < 2) return false;
    names.add(firsts.emplace_back(row[0]));
  }
  const auto has_genes = [&](const Names& row) { return known_.count(row) > 2; };
  return (counts_up(firsts) || count_labels(firsts) == firsts.size()) && has_genes(rows_[0]) &&
         most_fit(rows_, has_genes);
}

bool PlainLists::may_be_matrix() const {
  NameIndex distinct;
  std::size_t numbers = 0;
  std::size_t cells = 0;
  for (std::size_t row = 1; row < rows_.size(); ++row) {
    if (rows_[row].size() < 3) return false;
    for (const std::string& name : rows_[row]) {
      ++cells;
      if (!is_number(parse_number(name).kind)) continue;
      ++numbers;
      distinct.add(name);
    }
  }
  return 2 * numbers > cells && (distinct.find("0") || 10 * distinct.size() < 9 * numbers);
}

Header PlainLists::header() const {
  if (rows_.size() < 2 || rows_[0].size() < 2) return Header::detect;
  const auto is_heading = [&](const std::string& name) {
    return !known_.has(name) && (is_gene_heading(name) || is_list_heading(name));
  };
  const bool heads_row_names = rows_[0][0].empty() && !cell(1, 0).empty() &&
                               filled(rows_[0]) == 1 && is_plain_heading(rows_[0][1]);
  return heads_row_names || std::ranges::any_of(rows_[0], is_heading) ? Header::always
                                                                      : Header::detect;
}

GeneList PlainLists::read_one() {
  GeneList list;
  // With spaces for a delimiter, a heading of several words is still one.
  if (delimiter_ == blanks && !is_printed_ && rows_.size() > 1 && rows_[0].size() > 1 &&
      known_.count(rows_[0]) == 0)
    delimiter_ = '\t';
  for_each_split_row(file_, delimiter_, [&](const Cells& cells) {
    if (has_groups_) return list.genes.push_back(printable(cells[0]));
    for (std::size_t i = 0; i < cells.size(); ++i) add_names(cells[i], known_, list.genes);
  });
  Names headings;
  while (headings.size() < most_list_titles && starts_with_heading(list.genes, known_)) {
    headings.push_back(quote(list.genes.front()));
    list.genes.erase(list.genes.begin());
  }
  if (!headings.empty())
    file_.note("list-heading", "taken for a heading, and not a gene: " + examples(headings));
  return list;
}

GeneList PlainLists::read_wrapped() {
  file_.warn("one-list",
             "its lines have several genes each and no headings, so all of them are read as one "
             "list. For a list in each column, give the columns headings; `all_columns` takes the "
             "first row for those");
  return read_one();
}

std::vector<GeneList> PlainLists::read_columns(const Indices& genes) {
  // A list whose genes do not match is still one, and must be heard of.
  Indices columns;
  Indices unused;
  for (const std::size_t column : filled_columns()) {
    const bool has_numbers = is_number(parse_number(cell(1, column)).kind);
    const bool is_list = std::ranges::count(genes, column) > 0 || !has_numbers;
    if (is_list || !cell(0, column).empty()) (is_list ? columns : unused).push_back(column);
  }
  const auto name_of = [&](std::size_t column) {
    return cell(0, column).empty() ? fmt::format("column{}", column + 1) : rows_[0][column];
  };
  std::vector<GeneList> lists;
  for (const std::size_t column : columns) lists.push_back({name_of(column), {}});
  skip_to(file_, first_line_ + 1);
  const std::size_t width = filled_columns().back() + 1;
  for_each_split_row(file_, delimiter_, [&](const Cells& cells) {
    if (cells.used() > width) {
      throw file_.error(
          fmt::format("the row of {} has more cells than there are headings", quote(cells[width])),
          "Give each list a heading.");
    }
    for (std::size_t i = 0; i < lists.size(); ++i) {
      // Short lists are padded with these.
      const std::string_view name = cells[columns[i]];
      if (parse_number(name).kind != Number::Kind::missing || known_.has(name) ||
          is_spreadsheet_error(name))
        add_names(name, known_, lists[i].genes);
    }
  });
  file_.note("chosen-columns",
             fmt::format("a list in each of {}: {}{}", counted(lists.size(), "column"),
                         listed(columns, name_of),
                         unused.empty() ? "" : "; not used: " + listed(unused, name_of)));
  return lists;
}

std::vector<GeneList> PlainLists::read_rows() {
  const bool has_descriptions = std::ranges::none_of(
      rows_, [&](const Names& row) { return row.size() > 1 && known_.has(row[1]); });
  std::vector<GeneList> lists;
  skip_to(file_, first_line_);
  for_each_split_row(file_, delimiter_, [&](const Cells& cells) {
    GeneList& list = lists.emplace_back(GeneList{printable(cells[0]), {}});
    for (std::size_t i = has_descriptions ? 2 : 1; i < cells.size(); ++i)
      add_names(cells[i], known_, list.genes);
  });
  file_.note("lists-in-rows",
             fmt::format("a list in each of {}, after its name{}", counted(lists.size(), "row"),
                         has_descriptions ? " and description" : ""));
  return lists;
}

std::optional<std::vector<GeneList>> PlainLists::read() {
  const InputOptions& options = file_.options();
  if (rows_.empty() || is_printed_) return {{read_one()}};
  const bool names_columns = !options.id_column.empty() || !options.list_columns.empty();
  const Indices columns = filled_columns();
  const std::size_t several =
      std::ranges::count_if(rows_, [](const auto& row) { return filled(row) > 1; });
  if (several == 0) return {{read_one()}};
  if (names_columns && rows_.size() > 1) return std::nullopt;
  const bool is_gmt = file_.name().ends_with(".gmt") || file_.name().ends_with(".gmt.gz");
  if (!options.all_columns && (is_gmt || (rows_.size() > 1 && rows_have_names())))
    return read_rows();
  if (rows_.size() == 1) return {{read_one()}};

  const Indices genes = columns_of_genes(columns);
  if (options.all_columns) return read_columns(genes);
  if (!cell(0, 0).empty() && is_wrapped()) return {{read_wrapped()}};
  const auto is_headed = [&](std::size_t column) { return is_gene_heading(cell(0, column)); };
  if (genes.size() < 2 || std::ranges::any_of(genes, is_headed) ||
      name_same_genes(genes[0], genes[1])) {
    // A heading of several words, above a single column.
    const bool is_one_column = several == 1 && filled(rows_[0]) > 1 && delimiter_ == blanks;
    return is_one_column ? std::optional(std::vector{read_one()}) : std::nullopt;
  }
  if (heads(genes)) return read_columns(genes);
  if (2 * genes.size() <= columns.size()) return std::nullopt;
  return {{read_wrapped()}};
}

}  // namespace permsea::io
