#include "io/text/workbook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>
#include <vector>

#include "core/limits.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "io/text/choice.hpp"
#include "io/text/xml_archive.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t excel_rows = 1'048'576;
constexpr std::size_t excel_columns = 16'384;

/// Excel writes a control character as _x000D_, and a real underscore before such text as _x005F_.
std::string unescaped(std::string text) {
  constexpr std::size_t length = 7;
  for (std::size_t at = 0; (at = text.find("_x00", at)) != text.npos; ++at) {
    if (at + length > text.size() || text[at + length - 1] != '_') continue;
    unsigned code = 0;
    const char* const end = &text[at + length - 1];
    if (std::from_chars(&text[at + 2], end, code, 16).ptr == end && code < 0x80)
      text.replace(at, length, 1, char(code));
  }
  while (!text.empty() && is_control(text.back())) text.pop_back();
  return text;
}

/// A string is one piece of text, or several runs in different fonts.
std::string string_in(XmlNode item) {
  std::string text = child(item, "t").child_value();
  for (const XmlNode run : children(item, "r")) text += child(run, "t").child_value();
  return unescaped(std::move(text));
}

/// Those of dates and times, by ECMA-376. The later ones are East Asian and Thai.
bool is_built_in_date(int format) {
  const auto within = [=](int first, int last) { return format >= first && format <= last; };
  return within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58) || within(71, 81);
}

bool is_date_format(std::string_view code) {
  char closer = 0;
  for (const char c : lower_case(code)) {
    if (closer != 0) {
      if (c == closer || closer == '\\') closer = 0;
    } else if (c == '"' || c == '[' || c == '\\') {
      closer = c == '[' ? ']' : c;
    } else if (c == 'd' || c == 'm' || c == 'y') {
      return true;
    }
  }
  return false;
}

/// 0 for "A7", 27 for "AB7".
std::size_t column_of(std::string_view reference) {
  std::size_t column = 0;
  for (const char c : reference.substr(0, 4)) {
    if (c >= 'A' && c <= 'Z') column = 26 * column + (c - 'A' + 1);
  }
  return column - 1;
}

class Workbook {
 public:
  Workbook(std::string bytes, const Origin& file) : file_(file), archive_(std::move(bytes), file) {
    read_sheet_list();
    archive_.for_each("xl/sharedStrings.xml", {}, "si", [&](XmlNode item) {
      strings_.push_back(string_in(item));
      return true;
    });
    read_styles();
  }

  [[nodiscard]] const Names& names() const { return names_; }
  [[nodiscard]] bool is_hidden(std::size_t sheet) const { return hidden_[sheet]; }

  [[nodiscard]] bool is_filled(std::size_t sheet) const {
    bool filled = false;
    archive_.for_each(paths_[sheet], "sheetData", "row", [&](XmlNode row) {
      filled = !cells_of(row).empty();
      return !filled;
    });
    return filled;
  }

  [[nodiscard]] std::string text_of(std::size_t sheet) const {
    struct FilledRow {
      std::size_t cells;
      std::string text;
    };
    std::map<std::size_t, FilledRow> rows;
    std::size_t number = 0;
    std::size_t width = 0;
    std::size_t bytes = 0;
    std::string text;
    archive_.for_each(paths_[sheet], "sheetData", "row", [&](XmlNode row) {
      number = row.attribute("r").as_ullong(number + 1);
      if (number == 0 || number > excel_rows) throw archive_.damaged();
      const Names cells = cells_of(row);
      if (cells.empty()) return true;
      text.clear();
      for (const std::string& cell : cells) append_cell(cell, text);
      text.pop_back();
      width = std::max(width, cells.size());
      limits::worksheet_bytes.check(bytes += text.size(), file_.name());
      rows[number] = {cells.size(), text};
      limits::worksheet_cells.check(rows.size() * width, file_.name());
      return true;
    });
    text.clear();
    text.reserve(bytes + rows.size() * width + excel_rows);
    std::size_t line = 1;
    for (const auto& [place, row] : rows) {
      text.append(place - line, '\n').append(row.text).append(width - row.cells, '\t');
      line = place;
    }
    return text;
  }

 private:
  void read_sheet_list() {
    const pugi::xml_document book = archive_.part("xl/workbook.xml");
    const pugi::xml_document links = archive_.part("xl/_rels/workbook.xml.rels");
    counts_from_1904_ =
        child(book.document_element(), "workbookPr").attribute("date1904").as_bool();
    for (const XmlNode sheet : children(child(book.document_element(), "sheets"), "sheet")) {
      const pugi::xml_attribute id = sheet.find_attribute([](pugi::xml_attribute attribute) {
        return without_namespace(attribute.name()) == "id";
      });
      const std::string target = links.document_element()
                                     .find_child_by_attribute("Id", id.value())
                                     .attribute("Target")
                                     .value();
      names_.push_back(printable(sheet.attribute("name").value()));
      paths_.push_back(target.starts_with('/') ? target.substr(1) : "xl/" + target);
      hidden_.push_back(std::string_view(sheet.attribute("state").as_string("visible")) !=
                        "visible");
    }
    if (names_.empty()) {
      throw file_.error("this is a zip archive, but not an Excel workbook (.xlsx)",
                        "Export the sheet with File > Save As > CSV UTF-8, or unzip the archive, "
                        "and pass that file.");
    }
  }

  void read_styles() {
    const pugi::xml_document styles = archive_.part("xl/styles.xml");
    const XmlNode formats = child(styles.document_element(), "numFmts");
    for (const XmlNode style : children(child(styles.document_element(), "cellXfs"), "xf")) {
      const pugi::xml_attribute id = style.attribute("numFmtId");
      shows_date_.push_back(is_built_in_date(id.as_int()) ||
                            is_date_format(formats.find_child_by_attribute("numFmtId", id.value())
                                               .attribute("formatCode")
                                               .value()));
    }
  }

  /// Without the empty ones at the end.
  [[nodiscard]] Names cells_of(XmlNode row) const {
    Names cells;
    std::size_t next = 0;
    for (const XmlNode cell : children(row, "c")) {
      const pugi::xml_attribute reference = cell.attribute("r");
      const std::size_t column = reference.empty() ? next : column_of(reference.value());
      if (column >= excel_columns) throw archive_.damaged();
      next = column + 1;
      std::string value = value_of(cell);
      if (value.empty()) continue;
      cells.resize(std::max(cells.size(), next));
      cells[column] = std::move(value);
    }
    return cells;
  }

  [[nodiscard]] std::string value_of(XmlNode cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    if (type == "inlineStr") return string_in(child(cell, "is"));
    std::string value = child(cell, "v").child_value();
    if (value.empty()) return value;
    if (type == "b") return value == "0" ? "FALSE" : "TRUE";
    if (type == "s") {
      const std::size_t index = parse_count(value).value_or(strings_.size());
      if (index >= strings_.size()) throw archive_.damaged();
      return strings_[index];
    }
    const std::size_t style = cell.attribute("s").as_uint();
    if (type != "n" || style >= shows_date_.size() || !shows_date_[style]) return value;
    // SEPT7 may have become a date, whose number of days would pass for an Entrez id.
    const double days = parse_number(value).value;
    if (!(days >= 0 && days < 3e6)) return value;
    constexpr long long seconds_a_day = 86'400;
    const long long day = std::llround(days * seconds_a_day) / seconds_a_day;
    const long long seconds = std::llround(days * seconds_a_day) % seconds_a_day;
    std::string time =
        fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if (day == 0) return time;
    using std::chrono::year;
    const std::chrono::sys_days start =
        counts_from_1904_ ? year(1904) / 1 / 1 : year(1899) / 12 / 30;
    const std::chrono::year_month_day date = start + std::chrono::days(day);
    return fmt::format("{}-{:02}-{:02}{}", static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                       seconds == 0 ? "" : std::string(" ").append(time));
  }

  /// With a tab after it.
  static void append_cell(const std::string& cell, std::string& text) {
    const bool needs_quotes = cell.find_first_of("\",; ") != std::string::npos;
    if (needs_quotes) text += '"';
    for (const char c : printable(cell)) text.append(c == '"' ? 2 : 1, c);
    text += needs_quotes ? "\"\t" : "\t";
  }

  const Origin& file_;
  XmlArchive archive_;
  Names names_;
  Names paths_;
  std::vector<bool> hidden_;
  Names strings_;
  std::vector<bool> shows_date_;  ///< For each style of cell.
  bool counts_from_1904_ = false;
};

}  // namespace

bool names_sheet(std::string_view request, std::string_view role, std::string_view name) {
  return lower_case(request) == lower_case(name) ||
         lower_case(request) == lower_case(fmt::format("{}={}", role, name));
}

Worksheet read_worksheet(ByteStream& bytes, const Origin& file, std::string_view role) {
  std::string content;
  for (auto piece = bytes.read(); !piece.empty(); piece = bytes.read()) {
    limits::worksheet_bytes.check(content.append(piece).size(), file.name());
  }
  const Workbook book(std::move(content), file);
  const Names& names = book.names();
  const auto request_for = [&](std::size_t sheet) {
    int strength = 0;
    for (const std::string& request : file.options().sheets) {
      if (names_sheet(request, role, names[sheet]))
        strength = std::max(strength, request.size() > names[sheet].size() ? 2 : 1);
    }
    return strength;
  };
  const std::size_t chosen =
      Choice(first_indices(names.size()))
          .prefer(request_for)
          .prefer([&](std::size_t sheet) { return !book.is_hidden(sheet); })
          .prefer([&](std::size_t sheet) { return book.is_filled(sheet); })
          .decide(
              file,
              {"which sheet to read", fmt::format("Name one with `sheet=NAME`, or with "
                                                  "`sheet={}=NAME` if several files are workbooks.",
                                                  role)},
              [&](std::size_t sheet) { return names[sheet]; });
  file.note("worksheet", "read from the sheet " + quote(names[chosen]));
  return {names[chosen], book.text_of(chosen)};
}

}  // namespace permsea::io
