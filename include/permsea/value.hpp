// Results as a tree of plain values, which a binding turns into those of its own language.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace permsea {

struct Value {
  /// A column of text with few distinct values.
  struct Labels {
    std::vector<std::string> levels;
    std::vector<std::int32_t> codes;  ///< Into `levels`, or -1 for none.
  };
  using List = std::vector<Value>;
  using Record = std::vector<std::pair<std::string, Value>>;

  std::variant<bool, std::uint64_t, double, std::string, std::vector<std::string>, Labels,
               std::vector<double>, std::vector<float>, std::vector<std::int64_t>,
               std::vector<std::uint32_t>, List, Record>
      content;
};

}  // namespace permsea
