#include "io/text/geo.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/names.hpp"
#include "io/text/cells.hpp"

namespace permsea::io {

namespace {

std::string_view unquoted_start(const Line& line) {
  return line.text.substr(std::min(line.text.find_first_not_of("\" "), line.text.size()));
}

bool opens_table(const Line& line) {
  return unquoted_start(line).starts_with('!') &&
         line.text.find("_table_begin") != std::string_view::npos;
}

}  // namespace

Preamble skip_preamble(TextFile& file) {
  Preamble preamble;
  Cells cells(file, '\t');
  const bool is_delimited = std::ranges::any_of(file.peek(), opens_table);
  for (bool started = false; !preamble.opens_table && !file.peek().empty(); started = true) {
    const Line& line = file.peek()[0];
    const std::string_view text = unquoted_start(line);
    const bool is_marked = text.starts_with('!') || text.starts_with('^');
    if (!is_delimited && !is_marked && (!started || has_content(line))) break;
    if (text.starts_with("!Sample_")) {
      cells.split(line);
      preamble.sample_lines.push_back(cells.strings());
    }
    preamble.opens_table = opens_table(line);
    file.skip(1);
  }
  return preamble;
}

std::vector<SheetColumn> described_samples(const Preamble& preamble, std::size_t samples) {
  std::vector<SheetColumn> columns;
  NameIndex names;
  for (const Names& line : preamble.sample_lines) {
    const bool has_keys = line[0].starts_with("!Sample_characteristics");
    if (line.size() > samples + 1 ||
        !(has_keys || line[0] == "!Sample_title" || line[0].starts_with("!Sample_source_name")))
      continue;
    for (std::size_t i = 1; i < line.size(); ++i) {
      if (line[i].empty()) continue;
      // One line may hold different characteristics for different samples: "age: 54", "sex: F".
      const std::size_t colon = has_keys ? line[i].find(": ") : std::string::npos;
      const bool is_keyed = colon != std::string::npos;
      const std::string name =
          is_keyed ? line[i].substr(0, colon) : line[0].substr(line[0].find('_') + 1);
      const std::size_t column = names.add(name);
      if (column == columns.size()) {
        limits::members.check(names.size() * samples, line[0]);
        columns.push_back({name, Names(samples), SheetColumn::Holds::unknown, {}});
      }
      columns[column].cells[i - 1] = line[i].substr(is_keyed ? colon + 2 : 0);
    }
  }
  return columns;
}

}  // namespace permsea::io
