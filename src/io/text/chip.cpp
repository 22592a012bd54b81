#include "io/text/chip.hpp"

#include <fmt/format.h>

#include "io/text/layout.hpp"
#include "io/text/table.hpp"

namespace permsea::io {

Chip read_chip(TextFile& file) {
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
  layout.least_cells = 0;
  const Table table = read_table(file, layout, {probes, genes}, {}, 1);

  Chip chip = {file.name(), {}, {}};
  NameIndex with_several;
  const auto add = [&](const std::string& probe, const std::string& symbol) {
    const std::string gene = symbol == "---" || is_missing_name(symbol) ? "" : symbol;
    const std::uint32_t index = chip.probes.add(probe);
    if (index == chip.genes.size()) chip.genes.push_back(gene);
    if (chip.genes[index] != gene) with_several.add(probe);
  };
  // Without a header this is the first probe; with one, it is a probe that no data has.
  add(layout.columns[probes].heading, layout.columns[genes].heading);
  for (std::size_t row = 0; row < table.rows; ++row) add(table.texts[0][row], table.texts[1][row]);
  if (with_several.size() > 0) {
    file.note("probe-with-several-genes",
              fmt::format("{} with several genes given only the first: {}",
                          counted(with_several.size(), "probe"), examples(with_several.names())));
  }
  return chip;
}

}  // namespace permsea::io
