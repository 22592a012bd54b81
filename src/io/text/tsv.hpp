// Builds tab-separated text.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace permsea::io {

class Tsv {
 public:
  /// Whether a name that a spreadsheet would run as a formula gets a leading apostrophe.
  enum class Formulas : std::uint8_t { defuse, keep };

  explicit Tsv(Formulas formulas) : formulas_(formulas) {}

  /// Tabs and line ends in `name` become spaces. If it has a quote mark, it is quoted as in CSV.
  void cell(std::string_view name);
  /// Text of our own, which is no formula whatever it begins with.
  void verbatim(std::string_view text) { text_.append(text).push_back('\t'); }
  /// 9 significant digits, or NA.
  void cell(double number);
  void cell(std::integral auto count) { whole(count); }

  void end_row() { text_.back() = '\n'; }
  void cells(const auto&... values) { (cell(values), ...); }
  /// Adds cells, and ends the row.
  void row(const auto&... values) {
    cells(values...);
    end_row();
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void whole(std::uint64_t count);

  Formulas formulas_;
  std::string text_;
};

}  // namespace permsea::io
