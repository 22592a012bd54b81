#include "io/text/chip.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"
#include "io/text/column_choice.hpp"
#include "io/text/geo.hpp"

namespace permsea::io {
namespace {

bool is_gtf(TextFile& file) {
  const std::vector<Line> lines = content_ahead(file, 1);
  if (lines.empty()) return false;
  const Views cells = parts_of(lines[0].text, "\t");
  return cells.size() == 9 && is_digits(cells[3]) && is_digits(cells[4]) &&
         cells[8].find("gene_id ") != cells[8].npos;
}

/// Each gene's id, and each transcript's, is a probe.
GeneColumns read_gtf(TextFile& file) {
  GeneColumns columns = {{"its ids", {}}, {"gene_name", {}}, {"gene_id", {}}};
  NameIndex met;
  file.for_each_line([&](const Line& line) {
    if (!has_content(line)) return;
    const std::string_view rest = line.text.substr(line.text.rfind('\t') + 1);
    const auto value_of = [&](std::string_view key) {
      std::size_t at = rest.find(key);
      while (at != rest.npos && at > 0 && rest[at - 1] != ' ' && rest[at - 1] != ';')
        at = rest.find(key, at + 1);
      if (at == rest.npos) return std::string_view();
      const std::string_view value = rest.substr(at + key.size());
      return value.substr(0, value.find('"'));
    };
    const std::string_view gene = value_of("gene_id \"");
    if (std::ranges::count(line.text, '\t') != 8 || gene.empty())
      throw file.error(line.number, "this is no line of GTF with a gene_id",
                       "Download the file again.");
    for (const std::string_view id : {gene, value_of("transcript_id \"")}) {
      if (id.empty() || met.add(id) < columns[0].second.size()) continue;
      limits::genes.check(met.size(), file.name());
      const std::string_view symbol = value_of("gene_name \"");
      const std::string_view name = symbol.empty() ? value_of("gene \"") : symbol;  // NCBI's word.
      columns[0].second.push_back(printable(id));
      columns[1].second.push_back(printable(name.empty() ? gene : name));
      columns[2].second.push_back(printable(gene));
    }
  });
  if (const std::string& name = file.options().chip_column; !name.empty()) {
    file.applies("`chip_column`");
    if (name != "gene_name" && name != "gene_id")
      throw file.error("`chip_column=" + name + "` is not a column of a GTF",
                       "Choose gene_name or gene_id.");
    columns.erase(columns.begin() + (name == "gene_id" ? 1 : 2));
  }
  return columns;
}

/// The probes, then each column that could name their genes, the likeliest first.
GeneColumns read_columns(TextFile& file) {
  Layout layout = read_layout(file, detect_delimiter(file), Header::always);
  const Indices filled = indices_where(layout.columns.size(), [&](std::size_t column) {
    const Column::Holds holds = layout.columns[column].holds;
    const bool row_names =
        holds == Column::Holds::row_numbers && layout.columns[column].heading.empty();
    return holds != Column::Holds::nothing && !row_names;
  });
  if (filled.size() < 2) {
    throw file.error("a chip needs two columns",
                     "Give the probe, then its gene: \"Probe Set ID\" and \"Gene Symbol\".");
  }
  const std::size_t probes = layout.find({"probesetid", "probeid", "probe"}).value_or(filled[0]);
  std::size_t genes = layout.find({"genesymbol", "symbol", "hgncsymbol"}).value_or(probes);
  if (genes == probes) genes = filled[0] == probes ? filled[1] : filled[0];
  Indices texts = {probes, genes};
  if (const std::string& name = file.options().chip_column; !name.empty()) {
    texts[1] = named_column(file, layout, name, "`chip_column`");
  } else {
    for (const std::size_t column : filled) {
      if (column != probes && column != genes && is_gene_heading(layout.columns[column].heading))
        texts.push_back(column);
    }
  }
  layout.least_cells = 0;
  Table table = read_table(file, layout, texts, {}, 1);
  GeneColumns columns;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    // Without a header this is the first probe; with one, it is a probe that no data has.
    table.texts[i].insert(table.texts[i].begin(), layout.columns[texts[i]].heading);
    columns.emplace_back(layout.name_of(texts[i]), std::move(table.texts[i]));
  }
  return columns;
}

/// The probes of each name in a column.
using Lookup = std::map<std::string, std::vector<std::uint32_t>>;

}  // namespace

ChipFile read_chip(TextFile& file, const Vocabulary& known) {
  skip_preamble(file);
  GeneColumns columns = is_gtf(file) ? read_gtf(file) : read_columns(file);
  const auto [heading, probes] = std::move(columns.front());
  columns.erase(columns.begin());
  std::vector<IdColumn> candidates;
  for (const auto& [name, cells] : columns)
    candidates.push_back({name, candidates.empty(), {cells.begin(), cells.end()}});
  const Question question = {"which column holds the genes", "Name it with `chip_column`."};
  std::swap(columns[0], columns[best_matching(file, question, candidates, known)]);
  if (columns.size() > 1)
    file.note("chosen-columns",
              fmt::format("probes from {}, genes from {}", heading, columns[0].first));
  learn_symbols({columns[0].second.begin(), columns[0].second.end()},
                {{heading, false, {probes.begin(), probes.end()}}}, known);
  resolve_joined_names(file, columns[0].second, known);

  ChipFile read = {{file.name(), {}, {}}, {}};
  for (const auto& column : columns) read.columns.emplace_back(column.first, Names());
  const auto gene_in = [](const std::string& cell) { return names_no_gene(cell) ? "" : cell; };
  NameIndex with_several;
  for (std::size_t row = 0; row < probes.size(); ++row) {
    const std::uint32_t probe = read.chip.probes.add(probes[row]);
    for (std::size_t i = 0; i < columns.size() && probe == read.columns[i].second.size(); ++i)
      read.columns[i].second.push_back(gene_in(columns[i].second[row]));
    if (read.columns[0].second[probe] != gene_in(columns[0].second[row]))
      with_several.add(probes[row]);
  }
  read.chip.genes = read.columns[0].second;
  if (with_several.size() > 0) {
    file.note("probe-with-several-genes",
              fmt::format("{} with several genes given only the first: {}",
                          counted(with_several.size(), "probe"), examples(with_several.names())));
  }
  return read;
}

void reconcile(ChipFile& file, Collection& sets, Match match, Notices& notices) {
  if (file.columns.size() < 2 || sets.origins.size() < 2) return;
  const auto key_of = [&](const std::string& name) {
    return match == Match::loose ? loose_key(name) : name;
  };
  std::vector<Lookup> lookups(file.columns.size());
  for (std::size_t i = 0; i < lookups.size(); ++i) {
    const Names& names = file.columns[i].second;
    for (std::uint32_t probe = 0; probe < names.size(); ++probe) {
      if (!names[probe].empty()) lookups[i][key_of(names[probe])].push_back(probe);
    }
  }

  std::map<std::string, std::set<std::uint32_t>> ids_of;
  for (const ListedSet& set : sets.sets)
    ids_of[set.origin].insert(set.members.begin(), set.members.end());
  std::map<std::string, std::size_t> column_of;
  Indices used;
  for (const auto& entry : ids_of) {
    const auto matches = [&](std::size_t i) {
      return std::ranges::count_if(entry.second, [&](std::uint32_t id) {
        return lookups[i].contains(key_of(sets.ids.names()[id]));
      });
    };
    used.push_back(column_of[entry.first] =
                       Choice(first_indices(lookups.size())).prefer(matches, 0.5).left()[0]);
  }
  const auto gaps = [&](std::size_t i) {
    return std::pair(std::ranges::count(file.columns[i].second, ""), i);
  };
  const std::size_t fullest = std::ranges::min(used, {}, gaps);
  file.chip.genes = file.columns[fullest].second;

  const NameIndex listed = std::exchange(sets.ids, {});
  for (ListedSet& set : sets.sets) {
    const std::size_t own = column_of[set.origin];
    for (std::vector<std::uint32_t>* members : {&set.members, &set.down}) {
      for (const std::uint32_t id : std::exchange(*members, {})) {
        const std::string& name = listed.names()[id];
        const auto found = own == fullest ? lookups[own].end() : lookups[own].find(key_of(name));
        if (found == lookups[own].end()) {
          members->push_back(sets.ids.add(name));
          continue;
        }
        for (const std::uint32_t probe : found->second) {
          if (!file.chip.genes[probe].empty())
            members->push_back(sets.ids.add(file.chip.genes[probe]));
        }
      }
    }
  }
  for (const auto& [origin, own] : column_of) {
    if (own == fullest) continue;
    notices.note(
        "mapped-sets", origin,
        fmt::format("its genes are found in the column {} of {}, and named by {}",
                    file.columns[own].first, file.chip.origin, file.columns[fullest].first));
  }
}

}  // namespace permsea::io
