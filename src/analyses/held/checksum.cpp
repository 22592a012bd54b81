#include "analyses/held/checksum.hpp"

#include <fmt/format.h>

#include <array>

#include "analyses/held/arrays.hpp"
#include "engine/checksum.hpp"

namespace permsea::analyses {
namespace {

class Checksum {
 public:
  [[nodiscard]] std::uint64_t value() const { return value_; }

  void add_bytes(std::span<const std::byte> bytes) {
    const std::array both = {value_, engine::checksum_of(bytes)};
    value_ = engine::checksum_of(std::as_bytes(std::span(both)));
  }
  void add(std::string_view text) { add_bytes(std::as_bytes(std::span(text))); }

  void add(std::string_view heading, const auto& names) {
    add(fmt::format("{} {}", heading, names.size()));
    for (const std::string_view name : names) add(name);
  }

  void add(const held::Column& column) {
    add(fmt::format("{} {}", column.name, column.holds_classes), sheet_column(column).cells);
    add("order", cell_column(column).categories);
  }

  void add(const held::Table& table, bool with_values) {
    for (const auto& [heading, names] : table.rows) add(heading, names);
    if (!with_values) return;
    add("columns", table.columns);
    scan(table.matrix,
         [&](std::span<const io::MatrixEntry> entries) { add_bytes(std::as_bytes(entries)); });
  }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace

std::optional<InputFile> checksum_of(const held::Inputs& inputs, bool with_values) {
  Checksum sum;
  for (const held::Sets& sets : inputs.sets) {
    sum.add(sets.origin);
    for (std::size_t set = 0; set < sets.names.size(); ++set)
      sum.add(sets.names[set], sets.members.at(set));
  }
  for (const auto& [origin, name] : inputs.names) sum.add(name, std::array{origin});
  for (const held::Table& table : inputs.ranks) sum.add(table, true);
  if (inputs.negate_ranks) sum.add("negated");
  if (inputs.expression) sum.add(*inputs.expression, with_values);
  if (inputs.cells && with_values) {
    for (const held::Column& column : inputs.cells->columns) sum.add(column);
  }
  if (with_values) {
    for (const held::Column& column : inputs.sheet) sum.add(column);
    for (const auto& [column, order] : inputs.classes) sum.add(column, order);
  }
  for (const auto& [name, genes] : inputs.lists) sum.add(name, genes);
  if (inputs.background) sum.add("background", *inputs.background);
  if (sum.value() == 0) return std::nullopt;
  return InputFile{"data", "in memory", fmt::format("xxh3:{:016x}", sum.value())};
}

}  // namespace permsea::analyses
