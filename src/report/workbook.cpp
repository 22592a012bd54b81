#include "report/workbook.hpp"

#include <fmt/format.h>
#include <xlsxwriter.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "core/notices.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "report/exports.hpp"
#include "report/figures/choice.hpp"
#include "report/figures/figure_files.hpp"
#include "report/found_files.hpp"

namespace permsea::report {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;
using Columns = std::vector<TableColumn>;

constexpr std::size_t longest_cell = 32'767;  // In characters, which are no more than bytes.
constexpr std::string_view cut_mark = " [cut short]";
constexpr std::time_t year_2000 = 946'684'800;  // Today's date would make each copy differ.

/// With U+FFFD for whatever XML cannot hold, any of which would make Excel refuse the whole file.
std::string xml_safe(std::string text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
  text = nlohmann::json::parse(json_text(text)).get<std::string>();
  for (const char* const sign : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = 0; (at = text.find(sign, at)) != text.npos;)
      text.replace(at, 3, "\uFFFD");
  }
  return text;
}

/// Excel reads _x0041_ as A, unless its first underscore is itself spelt in that way.
std::string without_escapes(std::string_view text) {
  std::string spelt;
  for (std::size_t at = 0; at < text.size(); ++at) {
    spelt += text[at];
    if (text.substr(at).starts_with("_x") &&
        text.find_first_not_of("0123456789ABCDEFabcdef", at + 2) == at + 6 && text[at + 6] == '_') {
      spelt += "x005F_";
    }
  }
  return spelt;
}

std::size_t rows_of(const Columns& columns) {
  return std::visit([](const auto& cells) { return cells.size(); }, columns.front().cells);
}

/// In characters.
double width_of(const TableColumn& column, std::size_t most) {
  std::size_t width = 11;
  if (const auto* const texts = std::get_if<Texts>(&column.cells)) {
    for (const std::string& text : *texts) width = std::max(width, std::min(text.size() + 3, most));
  }
  return double(std::max(width, column.name.size() + 4));  // With room for the filter's button.
}

/// Rows go to disk as they come, so memory does not grow with them.
class Workbook {
 public:
  /// It works in hidden files beside `target`.
  explicit Workbook(const fs::path& target) : scratch_(target), folder_(target.parent_path()) {
    lxw_workbook_options options = {};
    options.constant_memory = LXW_TRUE;
    options.tmpdir = folder_.data();
    book_.reset(made(workbook_new_opt(scratch_.temporary().c_str(), &options)));
    std::string author = "permsea";
    lxw_doc_properties properties = {};
    properties.author = author.data();
    properties.created = year_2000;
    check(workbook_set_properties(book_.get(), &properties));
    bold_ = made(workbook_add_format(book_.get()));
    format_set_bold(bold_);
    // Excel's format "Text", which keeps SEPT2 even when its cell is edited.
    text_ = made(workbook_add_format(book_.get()));
    format_set_num_format(text_, "@");
  }

  /// Begins a sheet, for add_rows().
  void begin(const std::string& name, std::size_t widest_column) {
    name_ = name;
    widest_column_ = widest_column;
    sheets_ = 0;
  }

  void add_rows(const Columns& columns) {
    if (sheets_ == 0) add_sheet(columns);
    for (std::size_t i = 0; i < rows_of(columns); ++i) {
      if (row_ == LXW_ROW_MAX) add_sheet(columns);
      for (std::size_t column = 0; column < columns.size(); ++column) {
        std::visit([&](const auto& cells) { write(column, cells[i]); }, columns[column].cells);
      }
      if (++row_ == LXW_ROW_MAX || i + 1 == rows_of(columns)) {
        check(worksheet_autofilter(sheet_, 0, 0, row_ - 1, columns.size() - 1));
      }
    }
  }

  /// What Excel's limits have changed so far.
  [[nodiscard]] Texts remarks() const {
    Texts all = continuations_;
    if (cut_cells_ > 0) {
      all.push_back(
          fmt::format("{} had to be cut short, as Excel's hold {} characters. The run's own tables "
                      "have them whole",
                      counted(cut_cells_, "cell"), with_commas(longest_cell)));
    }
    return all;
  }

  [[nodiscard]] std::string bytes() && {
    check(workbook_close(book_.release()));
    return contents_of(scratch_.temporary());
  }

 private:
  void check(lxw_error error) const {
    if (error == LXW_NO_ERROR) return;
    throw RunError(
        fmt::format("cannot write {}: {}", scratch_.target().string(), lxw_strerror(error)),
        "Check that the disk has room, or choose fewer contrasts with --contrast.");
  }

  template <class Part>
  Part* made(Part* part) const {
    if (part == nullptr) check(LXW_ERROR_CREATING_TMPFILE);
    return part;
  }

  void add_sheet(const Columns& columns) {
    const std::string name = ++sheets_ == 1 ? name_ : fmt::format("{} {}", name_, sheets_);
    if (sheets_ > 1) {
      continuations_.push_back(
          fmt::format("a sheet of Excel's holds {} rows, so {} goes on in the sheet {}",
                      with_commas(LXW_ROW_MAX), quote(name_), quote(name)));
    }
    sheet_ = made(workbook_add_worksheet(book_.get(), name.c_str()));
    worksheet_freeze_panes(sheet_, 1, 0);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      check(worksheet_set_column(sheet_, i, i, width_of(columns[i], widest_column_), nullptr));
      check(worksheet_write_string(sheet_, 0, i, columns[i].name.c_str(), bold_));
    }
    row_ = 1;
  }

  void write(lxw_col_t column, double value) {
    if (std::isinf(value)) write(column, value > 0 ? "Inf" : "-Inf");
    if (std::isfinite(value)) check(worksheet_write_number(sheet_, row_, column, value, nullptr));
  }

  void write(lxw_col_t column, const std::string& given) {
    std::string text = without_escapes(xml_safe(given));
    if (text.size() > longest_cell) {
      // After a whole gene of a list, and otherwise after a whole character.
      const std::size_t room = longest_cell - cut_mark.size() - 3;
      const std::size_t comma = text.rfind(',', room);
      text = xml_safe(text.substr(0, comma == text.npos ? room : comma)).append(cut_mark);
      ++cut_cells_;
    }
    check(worksheet_write_string(sheet_, row_, column, text.c_str(), text_));
  }

  io::AtomicFile scratch_;  // Never committed: PlannedFiles writes the bytes.
  std::string folder_;
  std::unique_ptr<lxw_workbook, lxw_error (*)(lxw_workbook*)> book_{nullptr, workbook_close};
  lxw_format* bold_ = nullptr;
  lxw_format* text_ = nullptr;

  std::string name_;  // Of the table that is being written,
  std::size_t widest_column_ = 0;
  std::size_t sheets_ = 0;  // which has this many sheets so far.
  lxw_worksheet* sheet_ = nullptr;
  lxw_row_t row_ = 0;

  Texts continuations_;
  std::size_t cut_cells_ = 0;
};

std::string workbook_of(const ReportRequest& request, const RunView& run,
                        const std::vector<std::size_t>& contrasts, const fs::path& path) {
  constexpr std::size_t width_of_names = 50;
  constexpr std::size_t width_of_prose = 120;
  Workbook book(path);
  std::array<Texts, 3> meanings;
  for (const Table& table : run.tables) {
    book.begin(table.name, width_of_names);
    Columns columns;
    for (const std::size_t contrast : contrasts) book.add_rows(columns = table.columns(contrast));
    for (const TableColumn& column : columns) {
      meanings[0].push_back(table.name);
      meanings[1].push_back(column.name);
      meanings[2].push_back(column.meaning);
    }
  }
  book.begin("Columns", width_of_prose);
  book.add_rows(
      {{"sheet", "", meanings[0]}, {"column", "", meanings[1]}, {"meaning", "", meanings[2]}});

  Settings record = run.settings;
  for (const std::string& notice : run.notices) record.emplace_back("notice", notice);
  for (const std::string& remark : book.remarks()) record.emplace_back("workbook", remark);
  Texts names;
  Texts values;
  for (const auto& [name, value] : record) {
    names.push_back(name);
    values.push_back(value);
  }
  book.begin("Run", width_of_prose);
  book.add_rows({{"setting", "", names}, {"value", "", values}});
  for (const std::string& remark : book.remarks()) request.tell(path.string() + ": " + remark);
  return std::move(book).bytes();
}

}  // namespace

void plan_workbook(const ReportRequest& request, const RunView& run, PlannedFiles& files) {
  if (std::ranges::count(request.exports, workbook_format) == 0) return;
  files.add(workbook_format, "results.xlsx",
            [&, contrasts = indices_of(request.contrasts, run.contrasts, "contrast")](
                const fs::path& path) { return workbook_of(request, run, contrasts, path); });
}

}  // namespace permsea::report
