#include "report/xlsx_file.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "core/require.hpp"
#include "core/text.hpp"
#include "permsea/error.hpp"
#include "report/figures/figure_files.hpp"
#include "report/found_files.hpp"

namespace permsea::report {
namespace {

constexpr const char* declaration = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
constexpr const char* sheet_schema = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
constexpr const char* package_schemas = "http://schemas.openxmlformats.org/package/2006";
constexpr const char* relation_kinds =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

// A cell's attribute s picks one of the cellXfs: plain, bold, or format 49. That is Excel's "Text",
// which keeps SEPT2 even when its cell is edited.
constexpr const char* bold_text = R"( t="inlineStr" s="1")";
constexpr const char* plain_text = R"( t="inlineStr" s="2")";
constexpr const char* styles =
    R"(<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>)"
    R"(<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>)"
    R"(<fills count="2"><fill><patternFill patternType="none"/></fill>)"
    R"(<fill><patternFill patternType="gray125"/></fill></fills>)"
    R"(<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
    R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>)"
    R"(</cellStyleXfs><cellXfs count="3">)"
    R"(<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>)"
    R"(<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>)"
    R"(<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>)"
    R"(</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/>)"
    R"(</cellStyles>)";

constexpr const char* frozen_header =
    R"(<sheetViews><sheetView workbookViewId="0">)"
    R"(<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>)"
    R"(<selection pane="bottomLeft"/></sheetView></sheetViews>)";

/// A for 0, and AA for 26.
std::string column_name(std::size_t column) {
  std::string name;
  for (++column; column > 0; column = (column - 1) / 26) {
    name.insert(name.begin(), char('A' + (column - 1) % 26));
  }
  return name;
}

/// With U+FFFD for broken UTF-8, and for the two characters beyond ASCII that XML forbids.
std::string valid_unicode(std::string text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
  text = nlohmann::json::parse(json_text(text)).get<std::string>();
  return replaced(replaced(text, "\uFFFE", "\uFFFD"), "\uFFFF", "\uFFFD");
}

/// Excel reads _x0041_ as A, unless its first underscore is itself spelt in that way.
bool begins_with_escape(std::string_view text) {
  return text.starts_with("_x") && text.find_first_not_of("0123456789ABCDEFabcdef", 2) == 6 &&
         text[6] == '_';
}

std::string inline_text(const std::string& given) {
  const std::string text = valid_unicode(printable(given));
  std::string xml = R"(<is><t xml:space="preserve">)";
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '<' || text[at] == '>' || text[at] == '&') {
      xml += fmt::format("&#{};", int{text[at]});
    } else if (begins_with_escape(std::string_view(text).substr(at))) {
      xml += "_x005F_";
    } else {
      xml += text[at];
    }
  }
  return xml + "</t></is>";
}

std::string part(const char* root, const std::string& schema, const std::string& content) {
  return fmt::format(R"({0}<{1} xmlns="{2}">{3}</{1}>)", declaration, root, schema, content);
}

std::string relation(std::size_t id, const char* kind, const std::string& target) {
  return fmt::format(R"(<Relationship Id="rId{}" Type="{}/{}" Target="{}"/>)", id, relation_kinds,
                     kind, target);
}

std::string content_type(const std::string& path, const char* kind) {
  return fmt::format(R"(<Override PartName="/xl/{}" ContentType="application/)"
                     R"(vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"/>)",
                     path, kind);
}

std::string sheet_path(std::size_t number) { return fmt::format("worksheets/sheet{}.xml", number); }

/// Takes over `source`. Returns false if it fails.
bool add_to_archive(zip_t* archive, const std::string& path, zip_source_t* source) {
  constexpr zip_uint16_t first_day = 0x21;  // Of 1980. Today's date would make each copy differ.
  constexpr zip_uint32_t quickest = 1;
  const auto index = source == nullptr ? -1 : zip_file_add(archive, path.c_str(), source, 0);
  if (index < 0) zip_source_free(source);
  return index >= 0 && zip_file_set_dostime(archive, index, 0, first_day, 0) == 0 &&
         zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_DOS, 0) == 0 &&
         zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, quickest) == 0;
}

}  // namespace

void XlsxFile::add_sheet(const std::string& name, std::span<const Heading> headings) {
  if (!sheets_.empty()) end_sheet();
  sheets_.emplace_back(fmt::format("{}.{}", target_.string(), sheets_.size()), name,
                       headings.size());
  pending_ =
      fmt::format(R"({}<worksheet xmlns="{}">{}<cols>)", declaration, sheet_schema, frozen_header);
  for (std::size_t i = 0; i < headings.size(); ++i) {
    pending_ += fmt::format(R"(<col min="{0}" max="{0}" width="{1}" customWidth="1"/>)", i + 1,
                            headings[i].width);
  }
  pending_ += "</cols><sheetData>";
  for (const Heading& heading : headings) add_cell(bold_text, inline_text(heading.name));
}

void XlsxFile::add(double number) {
  if (std::isinf(number)) return add(std::string(number > 0 ? "Inf" : "-Inf"));
  add_cell("", std::isnan(number) ? "" : fmt::format("<v>{}</v>", number));
}

void XlsxFile::add(const std::string& text) {
  PERMSEA_REQUIRE(text.size() <= longest_text);
  add_cell(plain_text, inline_text(text));
}

void XlsxFile::add_cell(const char* attributes, const std::string& content) {
  constexpr std::size_t bytes_at_once = 1 << 20;
  Sheet& sheet = sheets_.back();
  const std::size_t row = sheet.rows() + 1;
  const std::size_t column = sheet.cells++ % sheet.columns;
  PERMSEA_REQUIRE(row <= most_rows);
  if (column == 0) pending_ += fmt::format(R"(<row r="{}">)", row);
  pending_ += fmt::format(R"(<c r="{}{}"{}>{}</c>)", column_name(column), row, attributes, content);
  if (column + 1 == sheet.columns) pending_ += "</row>";
  if (pending_.size() < bytes_at_once) return;
  sheet.file.append(pending_);
  pending_.clear();
}

void XlsxFile::end_sheet() {
  Sheet& sheet = sheets_.back();
  sheet.file.append(pending_ + fmt::format(R"(</sheetData><autoFilter ref="A1:{}{}"/></worksheet>)",
                                           column_name(sheet.columns - 1), sheet.rows()));
}

std::vector<std::pair<std::string, std::string>> XlsxFile::other_parts() const {
  std::string types = R"(<Default Extension="xml" ContentType="application/xml"/>)"
                      R"(<Default Extension="rels" ContentType="application/)"
                      R"(vnd.openxmlformats-package.relationships+xml"/>)" +
                      content_type("workbook.xml", "sheet.main") +
                      content_type("styles.xml", "styles");
  std::string relations;
  std::string sheets;
  std::string filters;
  std::size_t number = 0;
  for (const Sheet& sheet : sheets_) {
    types += content_type(sheet_path(++number), "worksheet");
    relations += relation(number, "worksheet", sheet_path(number));
    sheets += fmt::format(R"(<sheet xmlns:r="{0}" name="{1}" sheetId="{2}" r:id="rId{2}"/>)",
                          relation_kinds, sheet.name, number);
    filters += fmt::format(R"(<definedName name="_xlnm._FilterDatabase" localSheetId="{}" )"
                           R"(hidden="1">'{}'!$A$1:${}${}</definedName>)",
                           number - 1, sheet.name, column_name(sheet.columns - 1), sheet.rows());
  }
  relations += relation(number + 1, "styles", "styles.xml");
  const std::string book = fmt::format(
      "<bookViews><workbookView/></bookViews><sheets>{}</sheets><definedNames>{}</definedNames>",
      sheets, filters);
  const std::string of_relations = fmt::format("{}/relationships", package_schemas);
  return {{"[Content_Types].xml",
           part("Types", fmt::format("{}/content-types", package_schemas), types)},
          {"_rels/.rels",
           part("Relationships", of_relations, relation(1, "officeDocument", "xl/workbook.xml"))},
          {"xl/_rels/workbook.xml.rels", part("Relationships", of_relations, relations)},
          {"xl/workbook.xml", part("workbook", sheet_schema, book)},
          {"xl/styles.xml", part("styleSheet", sheet_schema, styles)}};
}

std::string XlsxFile::bytes() && {
  end_sheet();
  const auto parts = other_parts();
  const io::AtomicFile scratch(target_);
  std::unique_ptr<zip_t, void (*)(zip_t*)> owner(
      zip_open(scratch.temporary().c_str(), ZIP_TRUNCATE, nullptr), zip_discard);
  zip_t* const archive = owner.get();
  const auto require = [&](bool succeeded) {
    if (succeeded) return;
    throw RunError(fmt::format("cannot write {}: {}", target_.string(),
                               archive == nullptr ? "it cannot be opened" : zip_strerror(archive)));
  };
  require(archive != nullptr);
  for (const auto& [path, xml] : parts) {
    require(add_to_archive(archive, path, zip_source_buffer(archive, xml.data(), xml.size(), 0)));
  }
  std::size_t number = 0;
  for (const Sheet& sheet : sheets_) {
    require(add_to_archive(archive, "xl/" + sheet_path(++number),
                           zip_source_file(archive, sheet.file.temporary().c_str(), 0, -1)));
  }
  require(zip_close(archive) == 0);
  std::ignore = owner.release();  // Closing freed it.
  return contents_of(scratch.temporary());
}

}  // namespace permsea::report
