#include "io/text/chip.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/spelling.hpp"
#include "io/text/column_choice.hpp"
#include "io/text/geo.hpp"

namespace permsea::io {

Chip read_chip(TextFile& file, const Vocabulary& known) {
  skip_preamble(file);
  Layout layout = read_layout(file, detect_delimiter(file), Header::always);
  std::vector<std::size_t> filled;
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    const Column::Holds holds = layout.columns[column].holds;
    const bool row_names =
        holds == Column::Holds::row_numbers && layout.columns[column].heading.empty();
    if (holds != Column::Holds::nothing && !row_names) filled.push_back(column);
  }
  if (filled.size() < 2) {
    throw file.error("a chip needs two columns",
                     "Give the probe, then its gene: \"Probe Set ID\" and \"Gene Symbol\".");
  }
  const std::size_t probes = layout.find({"probesetid", "probeid", "probe"}).value_or(filled[0]);
  std::size_t genes = layout.find({"genesymbol", "symbol", "hgncsymbol"}).value_or(probes);
  if (genes == probes) genes = filled[0] == probes ? filled[1] : filled[0];
  Indices texts = {probes, genes};
  if (const std::string& name = file.options().chip_column; !name.empty()) {
    texts[1] = named_column(file, layout, name, "--chip-column");
  } else {
    for (const std::size_t column : filled) {
      if (column != probes && column != genes && is_gene_heading(layout.columns[column].heading))
        texts.push_back(column);
    }
  }
  layout.least_cells = 0;
  Table table = read_table(file, layout, texts, {}, 1);
  std::vector<IdColumn> candidates;
  for (std::size_t i = 1; i < texts.size(); ++i) {
    candidates.push_back(
        {layout.name_of(texts[i]), i == 1, Views(table.texts[i].begin(), table.texts[i].end())});
  }
  const std::size_t chosen =
      1 + best_matching(file, {"which column holds the genes", "Name it with --chip-column."},
                        candidates, known);
  genes = texts[chosen];
  if (texts.size() > 2) {
    file.note("chosen-columns", fmt::format("probes from {}, genes from {}", layout.name_of(probes),
                                            layout.name_of(genes)));
  }
  resolve_joined_names(file, table.texts[chosen], known);

  Chip chip = {file.name(), {}, {}};
  NameIndex with_several;
  const auto add = [&](const std::string& probe, const std::string& symbol) {
    const std::string gene = names_no_gene(symbol) ? "" : symbol;
    const std::uint32_t index = chip.probes.add(probe);
    if (index == chip.genes.size()) chip.genes.push_back(gene);
    if (chip.genes[index] != gene) with_several.add(probe);
  };
  // Without a header this is the first probe; with one, it is a probe that no data has.
  add(layout.columns[probes].heading, layout.columns[genes].heading);
  for (std::size_t row = 0; row < table.rows; ++row)
    add(table.texts[0][row], table.texts[chosen][row]);
  if (with_several.size() > 0) {
    file.note("probe-with-several-genes",
              fmt::format("{} with several genes given only the first: {}",
                          counted(with_several.size(), "probe"), examples(with_several.names())));
  }
  return chip;
}

}  // namespace permsea::io
