#include "io/text/set_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "core/limits.hpp"
#include "core/number.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"
#include "io/text/column_choice.hpp"
#include "io/text/partition.hpp"
#include "io/text/set_signs.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t widest_table = 64;

/// How strongly a heading says that its column names sets: 0 to 3.
int set_standing(std::string_view heading) {
  if (heading_is(heading, {"set", "setname", "setid", "geneset", "gsname", "term", "termid",
                           "pathway", "pathwayid", "ont", "go", "goid"})) {
    return 3;
  }
  if (heading_is(heading, {"pathwayname", "termname", "genesetname", "goterm", "goterms", "gos",
                           "gotermaccession", "terms", "pathways", "signature", "module",
                           "celltype", "cluster"})) {
    return 2;
  }
  return heading_is(heading, {"source", "tf", "regulator"}) ? 1 : 0;
}

bool is_member_heading(std::string_view heading) {
  return is_gene_heading(heading) ||
         heading_is(heading, {"member", "members", "target", "marker", "markers"});
}

/// GO:0006915, hsa04210, R-HSA-109581.
bool is_accession(std::string_view name) {
  return name.size() > 4 && is_digits(name.substr(name.size() - 4)) &&
         !is_digits(name.substr(0, 1)) && name.find(' ') == std::string_view::npos;
}

Partition partition_of(const Grid& grid, std::size_t column) {
  return Partition::by(grid.rows.size(), [&](std::size_t row) { return grid.at(row, column); });
}

/// GAF has no header, but its columns are fixed.
bool is_gaf(const Grid& grid) {
  const auto fits = [&](const Grid::Row& row) {
    const auto cells = grid.cells_of(row);
    return row.size >= 9 && row.size <= 17 && grid.text(cells[4]).starts_with("GO:") &&
           grid.text(cells[8]).size() == 1;
  };
  return most_fit(grid.rows, fits);
}

/// A header is not like the rows below: nothing in it recurs in its column, and it has no data.
bool starts_with_header(const Grid& grid, const Members& members) {
  if (is_set_header(grid, grid.rows[0])) return true;
  bool has_heading = false;
  bool has_gene = false;
  for (std::size_t column = 0; column < grid.rows[0].size; ++column) {
    const std::uint32_t cell = grid.at(0, column);
    if (cell == 0) continue;
    const std::string& text = grid.text(cell);
    if (is_accession(text) || is_number(parse_number(text).kind)) return false;
    for (std::size_t row = 1; row < grid.rows.size(); ++row) {
      if (grid.at(row, column) == cell) return false;
    }
    has_heading |= set_standing(text) > 0 || is_member_heading(text);
    has_gene |= members.is_gene(cell) && set_standing(text) == 0;
  }
  return !has_gene || (has_heading && grid.width() > 2);
}

/// Takes the header off `grid`, wherever it is repeated.
Layout take_header(Grid& grid, const Members& members) {
  Names headings;
  if (is_gaf(grid)) {
    headings = {"DB",     "DB_Object_ID",   "DB_Object_Symbol", "Qualifier",
                "GO_ID",  "DB_Reference",   "Evidence_Code",    "With_From",
                "Aspect", "DB_Object_Name", "DB_Object_Synonym"};
  } else if (starts_with_header(grid, members)) {
    const Grid::Row header = grid.rows[0];
    for (const std::uint32_t cell : grid.cells_of(header))
      headings.push_back(printable(grid.text(cell)));
    std::erase_if(grid.rows, [&](const Grid::Row& row) {
      return std::ranges::equal(grid.cells_of(row), grid.cells_of(header));
    });
    const auto is_longer = [&](const Grid::Row& row) { return row.written == header.written + 1; };
    if (grid.width() == header.size + 1 && std::ranges::all_of(grid.rows, is_longer)) {
      headings.insert(headings.begin(), "");  // R leaves out the heading of its row names.
    }
  }
  Layout layout = {'\t', !headings.empty(), {}, 0};
  headings.resize(std::max(headings.size(), grid.width()));
  for (std::string& heading : headings)
    layout.columns.push_back({std::move(heading), {}, Column::Holds::text});
  return layout;
}

/// GO records also what a gene is known not to do: "NOT|enables", "NOT involved_in".
void remove_negations(const Origin& file, const Layout& layout, Grid& grid) {
  const auto qualifier = layout.find({"qualifier", "qualifiers"});
  if (!qualifier) return;
  const std::size_t removed = std::erase_if(grid.rows, [&](const Grid::Row& row) {
    if (*qualifier >= row.size) return false;
    const Views words = parts_of(grid.text(grid.cells_of(row)[*qualifier]), "|_ ");
    return std::ranges::count(words, "NOT") > 0;
  });
  if (removed > 0)
    file.note("negated-rows",
              fmt::format("{} with the qualifier NOT left out", counted(removed, "row")));
}

std::size_t choose_members(const Origin& file, const Layout& layout, const Grid& grid,
                           const Members& members, const Indices& sets) {
  if (const std::string& name = file.options().member_column; !name.empty()) {
    return named_column(file, layout, name, "`member_column`");
  }
  Indices others = first_indices(layout.columns.size());
  std::erase_if(others, [&](std::size_t column) { return std::ranges::count(sets, column) > 0; });
  if (others.empty()) throw file.error("no column is left for the genes", "Check `set_column`.");
  const auto heading = [&](std::size_t column) { return layout.columns[column].heading; };
  const auto has_genes = [&](std::size_t column) {
    for (std::size_t row = 0; row < grid.rows.size(); ++row) {
      if (members.is_gene(grid.at(row, column))) return true;
    }
    return false;
  };
  if (std::ranges::none_of(others, has_genes)) {
    // The run will end for want of a shared gene, and should show the likeliest column.
    return Choice(others)
        .prefer([&](std::size_t column) { return heading_is(heading(column), {"genesymbol"}); })
        .prefer([&](std::size_t column) { return is_member_heading(heading(column)); })
        .prefer([&](std::size_t column) { return grid.distinct_in(column); })
        .left()
        .back();
  }
  std::erase_if(others, [&](std::size_t column) {
    return !has_genes(column) && !is_member_heading(heading(column));
  });
  std::vector<IdColumn> columns;
  for (const std::size_t column : others) {
    columns.push_back(
        {layout.name_of(column), is_member_heading(heading(column)), grid.column(column)});
  }
  return others[best_matching(file,
                              {"which column holds the genes", "Name it with `member_column`."},
                              columns, members.data(), true)];
}

std::size_t choose_sets(const Origin& file, const Layout& layout, const Grid& grid,
                        std::size_t genes) {
  Indices others = first_indices(layout.columns.size());
  std::erase(others, genes);
  if (others.empty()) throw file.error("no column is left for the sets", "Check `set_format`.");
  std::map<std::size_t, Partition> partitions;
  const auto rows_by = [&](std::size_t column) -> const Partition& {
    if (!partitions.contains(column)) partitions[column] = partition_of(grid, column);
    return partitions[column];
  };
  const auto standing = [&](std::size_t column) {
    return set_standing(layout.columns[column].heading);
  };
  const auto holds_words = [&](std::size_t column) {
    return std::ranges::any_of(grid.column(column), [](std::string_view cell) {
      return parse_number(cell).kind == Number::Kind::text;
    });
  };
  const bool has_set_in_each_row = most_fit(grid.column(genes), [](std::string_view cell) {
    return joined_names(cell, true).size() > 2;
  });
  // A row with no name there would lose its whole set.
  const auto names_every_row = [&](std::size_t column) {
    return has_set_in_each_row && std::ranges::none_of(grid.column(column), names_no_gene);
  };
  // Another identifier of the gene, or a row's own, gathers no genes.
  const auto gathers_genes = [&](std::size_t column) {
    const std::size_t pairs = rows_by(column).crossed(rows_by(genes)).count();
    return rows_by(column).count() > 1 &&
           (has_set_in_each_row || 3 * rows_by(column).count() <= 2 * pairs);
  };
  // Papers and kinds of evidence gather genes too.
  const auto cites = [&](std::size_t column) {
    return says_any(layout.columns[column].heading, {"evidence", "reference", "pubmed", "pmid"}) ||
           most_fit(grid.column(column), [](std::string_view cell) {
             return cell.starts_with("PMID") || cell.starts_with("ECO:") ||
                    cell.starts_with("GO_REF");
           });
  };
  Choice choice(others);
  choice.prefer([&](std::size_t column) { return grid.distinct_in(column) > 0; })
      .prefer([&](std::size_t column) { return standing(column) > 1; })
      .prefer([&](std::size_t column) { return !cites(column); })
      .prefer(names_every_row)
      .prefer(gathers_genes)
      .prefer(holds_words);
  // A database or a category holds whole sets.
  const Indices rivals = choice.left();
  const auto is_finest = [&](std::size_t column) {
    return std::ranges::none_of(rivals, [&](std::size_t other) {
      return rows_by(other).count() > rows_by(column).count() &&
             rows_by(other).refines(rows_by(column));
    });
  };
  const auto brevity = [&](std::size_t column) {
    double length = 1;
    for (const std::string_view cell : grid.column(column)) length += cell.size();
    return layout.has_header ? 1 : 1 / length;
  };
  const auto make_same_sets = [&](std::size_t one, std::size_t other) {
    return rows_by(one).count() == rows_by(other).count() && rows_by(one).refines(rows_by(other));
  };
  choice.prefer(is_finest)
      .prefer(standing)
      .prefer([&](std::size_t column) {
        return standing(column) == 0 && most_fit(grid.column(column), is_accession);
      })
      .prefer([&](std::size_t column) { return rows_by(column).count(); }, 0.25)
      .require_alike(file, {"which column names the sets", "Name it with `set_column`."},
                     layout.namer(), [&](std::size_t one, std::size_t other) {
                       return standing(one) > 1 || make_same_sets(one, other);
                     });
  // Of an accession and an address for the same sets, the shorter serves better.
  return choice.prefer(brevity).left()[0];
}

/// Tells the terms in a cell such as "GO:0006915;GO:0007049" from one name that has a semicolon.
class Terms {
 public:
  Terms(const Origin& file, const Grid& grid, std::size_t column, std::size_t genes)
      : rule_(file.options().joined_names) {
    // Terms are listed if each gene has one row, and the parts of a cell recur in other cells.
    if (!rule_.empty() || 10 * grid.distinct_in(genes) < 9 * grid.rows.size()) return;
    const NameIndex cells = distinct_names(grid.column(column));
    std::map<std::string_view, std::size_t> uses;
    for (const std::string& cell : cells.names()) {
      for (const std::string_view part : parts_of(cell, ";|")) ++uses[part];
    }
    std::size_t parts = 0;
    std::size_t shared = 0;
    for (const std::string& cell : cells.names()) {
      const Views names = parts_of(cell, ";|");
      if (names.size() < 2) continue;
      parts += names.size();
      shared += std::ranges::count_if(names, [&](std::string_view name) { return uses[name] > 1; });
    }
    are_listed_ = 2 * shared > parts;
  }

  [[nodiscard]] Views in(std::string_view cell) const {
    if (names_no_gene(cell)) return {};
    if (rule_ == "keep" || cell.find_first_of(";,|/") == std::string_view::npos) return {cell};
    if (Views parts = parts_of(cell, ";,|/"); std::ranges::all_of(parts, is_accession))
      return parts;
    return are_listed_ || rule_ == "split" ? parts_of(cell, ";|") : Views{cell};
  }

 private:
  const std::string& rule_;
  bool are_listed_ = false;
};

/// Sets of one name from two databases would be merged without a word.
void warn_of_merged_sources(const Origin& file, const Layout& layout, const Grid& grid,
                            const Indices& sets) {
  const auto source = layout.find({"source", "database", "collection", "library"});
  if (!source || sets.size() > 1 || *source == sets[0]) return;
  std::map<std::uint32_t, std::uint32_t> source_of;
  NameIndex merged;
  for (std::size_t row = 0; row < grid.rows.size(); ++row) {
    const std::uint32_t cell = grid.at(row, *source);
    if (source_of.try_emplace(grid.at(row, sets[0]), cell).first->second != cell)
      merged.add(grid.text(row, sets[0]));
  }
  if (merged.size() == 0) return;
  file.warn("merged-sets", fmt::format("{0} joined from rows that differ in {1}: {2}; "
                                       "`set_column={1}` `set_column={3}` keeps them apart",
                                       counted(merged.size(), "set"), layout.name_of(*source),
                                       examples(merged.names()), layout.name_of(sets[0])));
}

/// The briefest column that says in words what each value of the column `sets` is.
std::optional<std::size_t> title_column(const Grid& grid, std::size_t sets) {
  std::optional<std::size_t> briefest;
  std::size_t least = SIZE_MAX;
  for (std::size_t column = 0, width = grid.width(); column < width; ++column) {
    std::map<std::uint32_t, std::uint32_t> title_of;
    bool fits = column != sets;
    for (std::size_t row = 0; fits && row < grid.rows.size(); ++row) {
      const std::uint32_t cell = grid.at(row, column);
      fits = title_of.try_emplace(grid.at(row, sets), cell).first->second == cell;
    }
    std::size_t length = 0;
    std::size_t phrases = 0;
    for (const auto& [set, title] : title_of) {
      length += grid.text(title).size();
      phrases += grid.text(title).find_first_of(" _") != std::string::npos ? 1 : 0;
    }
    if (!fits || 3 * phrases < title_of.size() || length >= least ||
        2 * grid.distinct_in(column) <= title_of.size())
      continue;
    briefest = column;
    least = length;
  }
  return briefest;
}

void add_sets(const Origin& file, const Grid& grid, const Indices& sets, std::size_t genes,
              const std::vector<int>& signs, Members& members) {
  Collection& collection = members.collection();
  const std::size_t first = collection.sets.size();
  const Terms terms(file, grid, sets.back(), genes);
  const std::size_t last = std::max(genes, std::ranges::max(sets));
  const std::optional<std::size_t> titles = title_column(grid, sets.back());
  NameIndex names;
  Names joined;
  std::size_t setless = 0;
  for (std::size_t row = 0; row < grid.rows.size(); ++row) {
    const std::size_t line = grid.rows[row].line;
    if (grid.rows[row].written <= last && (last == genes || last > 1)) {
      throw file.error(line, "this row lacks its set or its gene", "Complete it, or remove it.");
    }
    std::string prefix;
    for (std::size_t i = 0; i + 1 < sets.size(); ++i) prefix += grid.text(row, sets[i]) + '_';
    const Views found = terms.in(grid.text(row, sets.back()));
    if (found.empty()) ++setless;
    if (found.size() > 1) joined.push_back(quote(grid.text(row, sets.back())));
    for (const std::string_view term : found) {
      const std::string name = prefix + std::string(term);
      const std::size_t set = first + names.add(name);
      if (set == collection.sets.size())
        collection.add_set(file.name(), line, name,
                           titles && found.size() == 1 ? grid.text(row, *titles) : "");
      members.add_signed(set, grid.at(row, genes), signs.empty() ? 1 : signs[row]);
    }
  }
  drop_conflicts(file, std::span(collection.sets).subspan(first));
  if (setless > 0)
    file.note("setless-rows", fmt::format("{} with no set left out", counted(setless, "row")));
  if (!joined.empty()) {
    file.note("joined-terms",
              fmt::format("{} with several sets read as all of them (see `joined_names`): {}",
                          counted(joined.size(), "cell"), examples(joined)));
  }
}

}  // namespace

bool is_set_header(const Grid& grid, const Grid::Row& row) {
  const auto any_cell = [&](auto fits) {
    return std::ranges::any_of(grid.cells_of(row),
                               [&](std::uint32_t cell) { return fits(grid.text(cell)); });
  };
  return row.size <= widest_table && any_cell(set_standing) && any_cell(is_member_heading);
}

bool is_set_table(const Grid& grid, const Members& members) {
  const std::size_t width = grid.width();
  const std::size_t rows = grid.rows.size();
  if (width > widest_table) return false;
  if (is_gaf(grid) || (is_set_header(grid, grid.rows[0]) && grid.rows[0].size + 1 >= width))
    return true;
  Indices genes(width);
  Indices filled(width);
  for (const Grid::Row& row : grid.rows) {
    for (std::size_t column = 0; column < row.size; ++column) {
      const std::uint32_t cell = grid.cells_of(row)[column];
      genes[column] += members.is_gene(cell) ? 1 : 0;
      filled[column] += cell != 0 ? 1 : 0;
    }
  }
  // A column of GMX repeats next to nothing, nor does the first of GMT.
  const auto repeats = [&](std::size_t column) {
    return 2 * filled[column] >= rows && 4 * grid.distinct_in(column) <= 3 * filled[column];
  };
  if (width == 2) {
    const bool only_one_has_genes =
        10 * std::min(genes[0], genes[1]) < std::max(genes[0], genes[1]);
    const bool are_both_filled =
        2 * std::min(filled[0], filled[1]) > rows && grid.text(1, 0) != "na";
    return repeats(0) || repeats(1) || (only_one_has_genes && are_both_filled);
  }
  // GMT and GMX spread their genes over the columns, and a table has them in one or two.
  const std::size_t best = std::ranges::max_element(genes) - genes.begin();
  const double share = genes[best] / std::max<double>(1, std::accumulate(genes.begin(), genes.end(),
                                                                         std::size_t{0}));
  const auto is_well_stocked = [&](std::size_t count) { return 4 * count > genes[best]; };
  if (best >= 2 && std::count_if(genes.begin() + 2, genes.end(), is_well_stocked) > 1) return false;
  if (repeats(0)) {
    const Partition names = partition_of(grid, 0);
    const auto differs = [&](std::size_t column) {
      return !names.refines(partition_of(grid, column));
    };
    return share >= 0.3 && std::ranges::any_of(first_indices(width), differs);
  }
  const auto groups = [&](std::size_t column) {
    return column != best && repeats(column) && grid.distinct_in(column) > 1;
  };
  // A set of GMT may have all its genes in its third cell.
  const auto is_joined = [](std::string_view cell) { return !joined_names(cell).empty(); };
  const bool could_be_gmt = best == 2 && width == 3 && most_fit(grid.column(2), is_joined);
  return share >= 0.6 && !could_be_gmt && std::ranges::any_of(first_indices(width), groups);
}

void read_set_table(const Origin& file, Grid& grid, Members& members) {
  limits::columns.check(grid.width(), file.name());
  const Layout layout = take_header(grid, members);
  remove_negations(file, layout, grid);
  if (grid.rows.empty()) return;
  Indices sets;
  for (const std::string& name : file.options().set_columns)
    sets.push_back(named_column(file, layout, name, "`set_column`"));
  const std::size_t genes = choose_members(file, layout, grid, members, sets);
  if (sets.empty()) sets = {choose_sets(file, layout, grid, genes)};
  file.note("set-format", fmt::format("read as a table with sets from {} and genes from {}",
                                      layout.names_of(sets), layout.name_of(genes)));
  warn_of_merged_sources(file, layout, grid, sets);
  add_sets(file, grid, sets, genes, signs_of(file, layout, grid, sets, genes), members);
}

}  // namespace permsea::io
