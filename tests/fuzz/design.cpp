// Any bytes as a design and, after a line end, a contrast.
#include <algorithm>
#include <cmath>

#include "harness.hpp"
#include "study/assemble.hpp"

namespace permsea::fuzz {
namespace {

Tables twelve_samples() {
  Tables tables;
  Matrix& matrix = tables.expression;
  matrix.ids = {"A", "B", "C", "D"};
  matrix.annotations.columns = {
      {"a", {}, {}, {}}, {"b", {}, {}, {}}, {"x", {}, {}, {}}, {"person", {}, {}, {}}};
  for (int i = 0; i < 12; ++i) {
    matrix.samples.push_back(std::to_string(i));
    auto& columns = matrix.annotations.columns;
    columns[0].cells.emplace_back(i < 6 ? "lo" : "hi");
    columns[1].cells.emplace_back(1, char('p' + i % 3));
    columns[2].cells.push_back(std::to_string(i * i / 7.0));
    columns[3].cells.emplace_back(1, char('A' + i / 3));
  }
  for (int i = 0; i < 48; ++i) matrix.values.push_back(8 + std::sin(i * i));
  tables.sets.add_set("sets", 1, "ONE", "");
  tables.sets.add_member(0, "A");
  tables.sets.add_member(0, "B");
  return tables;
}

void fit(std::string_view text) {
  Options options;
  options.min_size = 1;
  options.design = text.substr(0, text.find('\n'));
  if (options.design.size() < text.size())
    options.contrasts.emplace_back(text.substr(options.design.size() + 1));
  try {
    Notices notices;
    const auto is_finite = [](double x) { return std::isfinite(x); };
    for (const Contrast& contrast :
         study::assemble(twelve_samples(), {Mode::model}, options, 1, notices).contrasts) {
      require(std::ranges::all_of(contrast.design->values, is_finite) &&
              std::ranges::all_of(contrast.combination, is_finite));
      require(contrast.design->values.size() ==
              contrast.samples.size() * contrast.design->coefficients.size());
    }
  } catch (const InputError& refusal) {
    require(*refusal.what() != '\0');
  }
}

}  // namespace
}  // namespace permsea::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  permsea::fuzz::fit({reinterpret_cast<const char*>(data), size});
  return 0;
}
