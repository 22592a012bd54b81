#include "io/record/settings.hpp"

#include <cmath>
#include <map>

#include "core/collect.hpp"
#include "core/text.hpp"

namespace permsea::io {
namespace {

void write_attribute(H5Writer& file, const std::string& name, const std::string& value) {
  std::int64_t whole = 0;
  double real = 0;
  if (read_number(value, whole)) {
    file.attribute(name, whole);
  } else if (read_number(value, real) &&
             std::abs(real) < 0x1p53) {  // Larger seeds would lose digits.
    file.attribute(name, real);
  } else {
    file.attribute(name, value);
  }
}

}  // namespace

void write_settings(H5Writer& file, const Settings& settings) {
  file.write_text("/settings/name", collect(settings, &Settings::value_type::first));
  file.write_text("/settings/value", collect(settings, &Settings::value_type::second));
  std::map<std::string, std::vector<std::string>> by_name;
  for (const auto& [name, value] : settings) by_name[name].push_back(value);
  for (const auto& [name, given] : by_name) {
    if (given.size() == 1) {
      write_attribute(file, name, given.front());
    } else {
      file.attribute(name, given);
    }
  }
}

Settings read_settings(const H5Reader& file) {
  const auto names = file.text("/settings/name");
  const auto values = file.text("/settings/value", RowRange{0, names.size()});
  Settings settings;
  for (std::size_t i = 0; i < names.size(); ++i) settings.emplace_back(names[i], values[i]);
  return settings;
}

}  // namespace permsea::io
