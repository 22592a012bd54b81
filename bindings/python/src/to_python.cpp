#include <type_traits>

#include "convert.hpp"

namespace permsea::python {
namespace {

template <class Scalar>
requires std::is_arithmetic_v<Scalar> nb::object converted(Scalar value) { return nb::cast(value); }

template <class Number>
requires std::is_arithmetic_v<Number> nb::object converted(std::vector<Number>& values) {
  auto* const kept = new std::vector<Number>(std::move(values));
  const nb::capsule owner(
      kept, [](void* gone) noexcept { delete static_cast<std::vector<Number>*>(gone); });
  return nb::ndarray<nb::numpy, Number>(kept->data(), {kept->size()}, owner).cast();
}

nb::object converted(const std::string& text) { return to_str(text); }

nb::object converted(const held::Names& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_str(text));
  return list;
}

nb::object converted(const Value::Labels& labels) {
  const nb::object levels = converted(labels.levels);
  nb::list list;
  for (const std::int32_t code : labels.codes)
    list.append(code < 0 ? nb::none() : nb::object(levels[code]));
  return list;
}

nb::object converted(Value::List& values) {
  nb::list list;
  for (Value& value : values) list.append(to_python(std::move(value)));
  return list;
}

nb::object converted(Value::Record& record) {
  nb::dict dict;
  for (auto& [name, value] : record) dict[to_str(name)] = to_python(std::move(value));
  return dict;
}

}  // namespace

nb::str to_str(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::object to_python(Value value) {
  return std::visit([](auto& content) { return converted(content); }, value.content);
}

}  // namespace permsea::python
