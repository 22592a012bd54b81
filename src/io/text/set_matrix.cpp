#include "io/text/set_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/number.hpp"
#include "core/text.hpp"

namespace permsea::io {
namespace {

/// NaN for a word.
double weight_in(const std::string& cell) {
  const Number number = parse_number(cell);
  if (number.kind != Number::Kind::text) return is_number(number.kind) ? number.value : 0;
  const std::string word = lower_case(cell);
  return word == "true" ? 1 : word == "false" ? 0 : NAN;
}

}  // namespace

// Entrez ids are numbers too, but none is 0, and 1 is rare.
bool is_set_matrix(const Grid& grid) {
  std::size_t zeros = 0;
  std::size_t ones = 0;
  std::size_t filled = 0;
  for (std::size_t row = 1; row < grid.rows.size(); ++row) {
    for (std::size_t column = 1; column < grid.rows[row].size; ++column) {
      if (grid.at(row, column) == 0) continue;
      const double weight = weight_in(grid.text(row, column));
      if (std::isnan(weight)) return false;
      ++filled;
      zeros += weight == 0 ? 1 : 0;
      ones += std::abs(weight) == 1 ? 1 : 0;
    }
  }
  const bool has_distinct_rows = 10 * grid.distinct_in(0) >= 9 * (grid.rows.size() - 1);
  return grid.width() > 2 && has_distinct_rows && filled > zeros &&
         (5 * zeros > filled || ones == filled);
}

void read_set_matrix(const Origin& file, const Grid& grid, Members& members) {
  // R leaves out the heading of its row names.
  const std::size_t lacking =
      grid.rows.size() > 1 && grid.rows[0].written + 1 == grid.rows[1].written ? 1 : 0;
  const std::size_t width = grid.rows[0].size + lacking;
  const auto heading = [&](std::size_t column) { return grid.at(0, column - lacking); };
  std::size_t across = 0;
  std::size_t down = 0;
  for (std::size_t column = 1; column < width; ++column)
    across += members.is_gene(heading(column)) ? 1 : 0;
  for (std::size_t row = 1; row < grid.rows.size(); ++row)
    down += members.is_gene(grid.at(row, 0)) ? 1 : 0;
  const bool turned = across > down;

  Collection& collection = members.collection();
  const std::size_t first = collection.sets.size();
  for (std::size_t i = 1; i < (turned ? grid.rows.size() : width); ++i)
    collection.add_set(file.name(), grid.rows[turned ? i : 0].line,
                       grid.text(turned ? grid.at(i, 0) : heading(i)), "");
  for (std::size_t row = 1; row < grid.rows.size(); ++row) {
    for (std::size_t column = 1; column < grid.rows[row].size; ++column) {
      const double weight = weight_in(grid.text(row, column));
      if (std::isnan(weight) || column >= width) {
        throw file.error(
            grid.rows[row].line, quote(grid.text(row, column)) + " is no number below a heading",
            "Write 1 for a member, -1 for one that counts against its set, and 0 for the others.");
      }
      if (weight != 0)
        members.add_signed(first + (turned ? row : column) - 1,
                           turned ? heading(column) : grid.at(row, 0), weight);
    }
  }
  file.note(
      "set-format",
      fmt::format("read as a matrix with {}, one a {}. Only the signs of its numbers are used",
                  counted(collection.sets.size() - first, "set"), turned ? "row" : "column"));
}

}  // namespace permsea::io
