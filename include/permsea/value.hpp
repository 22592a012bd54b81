// Results as a tree of plain values, which a binding turns into those of its own language.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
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
  struct Field;
  using List = std::vector<Value>;
  using Record = std::vector<Field>;

  std::variant<bool, std::uint64_t, double, std::string, std::vector<std::string>, Labels,
               std::vector<double>, std::vector<float>, std::vector<std::int64_t>,
               std::vector<std::uint32_t>, List, Record>
      content;
};

struct Value::Field {
  Field(std::string_view its_name, Value its_value) : name(its_name), value(std::move(its_value)) {}

  std::string name;
  Value value;
};

}  // namespace permsea
