#include "report/workbook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/collect.hpp"
#include "core/notices.hpp"
#include "core/text.hpp"
#include "report/exports.hpp"
#include "report/figures/choice.hpp"
#include "report/xlsx_file.hpp"

namespace permsea::report {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;
using Columns = std::vector<TableColumn>;

constexpr std::string_view cut_mark = " [cut short]";

std::size_t rows_of(const Columns& columns) {
  return std::visit([](const auto& cells) { return cells.size(); }, columns.front().cells);
}

/// In characters.
std::size_t width_of(const TableColumn& column, std::size_t most) {
  std::size_t width = 11;
  if (const auto* const texts = std::get_if<Texts>(&column.cells)) {
    for (const std::string& text : *texts) width = std::max(width, std::min(text.size() + 3, most));
  }
  return std::max(width, column.name.size() + 4);  // With room for the filter's button.
}

/// Tables, made to fit Excel's limits.
class Workbook {
 public:
  explicit Workbook(const fs::path& target) : file_(target) {}

  /// Begins a table, for add_rows().
  void begin(const std::string& name, std::size_t widest_column) {
    name_ = name;
    widest_column_ = widest_column;
    sheets_ = 0;
  }

  void add_rows(const Columns& columns) {
    if (sheets_ == 0) add_sheet(columns);
    for (std::size_t row = 0; row < rows_of(columns); ++row) {
      if (file_.rows() == XlsxFile::most_rows) add_sheet(columns);
      for (const TableColumn& column : columns) {
        std::visit([&](const auto& cells) { add(cells[row]); }, column.cells);
      }
    }
  }

  /// What the limits have changed so far.
  [[nodiscard]] Texts remarks() const {
    Texts all = continuations_;
    if (cut_cells_ > 0) {
      all.push_back(
          fmt::format("{} had to be cut short, as Excel's hold {} characters. The run's own tables "
                      "have them whole",
                      counted(cut_cells_, "cell"), with_commas(XlsxFile::longest_text)));
    }
    return all;
  }

  [[nodiscard]] std::string bytes() && { return std::move(file_).bytes(); }

 private:
  void add_sheet(const Columns& columns) {
    const std::string name = ++sheets_ == 1 ? name_ : fmt::format("{} {}", name_, sheets_);
    if (sheets_ > 1) {
      continuations_.push_back(
          fmt::format("a sheet of Excel's holds {} rows, so {} goes on in the sheet {}",
                      with_commas(XlsxFile::most_rows), quote(name_), quote(name)));
    }
    std::vector<XlsxFile::Heading> headings;
    for (const TableColumn& column : columns)
      headings.push_back({column.name, width_of(column, widest_column_)});
    file_.add_sheet(name, headings);
  }

  void add(double number) { file_.add(number); }

  void add(const std::string& text) {
    if (text.size() <= XlsxFile::longest_text) return file_.add(text);
    const std::size_t room = XlsxFile::longest_text - cut_mark.size();
    // After a whole gene, if it is a list.
    file_.add(text.substr(0, std::min(text.rfind(',', room), room)).append(cut_mark));
    ++cut_cells_;
  }

  XlsxFile file_;
  std::string name_;  // Of the table that is being written,
  std::size_t widest_column_ = 0;
  std::size_t sheets_ = 0;  // which has this many sheets so far.
  Texts continuations_;
  std::size_t cut_cells_ = 0;
};

/// Excel allows a sheet's name few signs and 31 letters. The number keeps it apart from all others.
std::string sheet_name(std::size_t number, std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 || c > 127; }, ' ');
  name = fmt::format("{} {}", number, name).substr(0, 31);
  return name.erase(name.find_last_not_of(' ') + 1);
}

/// One contrast for a reader, with the significant sets first.
Columns in_words(const RunView& run, const Findings& findings) {
  std::array<Texts, 4> texts;
  std::array<std::vector<double>, 2> numbers;
  for (const FoundSet& set : findings.sets) {
    const Texts genes = collect(set.genes, [&](auto gene) { return run.genes[gene]; });
    const std::string& end = set.effect < 0 ? findings.negative : findings.positive;
    texts[0].push_back(run.titles[set.set]);
    texts[1].emplace_back(is_significant(set) ? "yes" : "no");
    texts[2].push_back(end.empty()              ? "over-represented"
                       : std::isnan(set.effect) ? ""
                                                : "towards " + end);
    texts[3].push_back(fmt::format("{}", fmt::join(genes, ", ")));
    numbers[0].push_back(set.effect);
    numbers[1].push_back(set.deciding_padj());
  }
  const bool is_robust = !findings.sets.empty() && findings.sets.front().is_robust();
  return {{"Gene set", "", texts[0]},
          {"Significant", "", texts[1]},
          {"Direction", "", texts[2]},
          {run.effect_name, "", numbers[0]},
          {is_robust ? "Robust adjusted p" : "Adjusted p", "", numbers[1]},
          {run.genes_title, "", texts[3]}};
}

std::string workbook_of(const ReportRequest& request, const RunView& run,
                        const std::vector<std::size_t>& contrasts, const fs::path& path) {
  constexpr std::size_t width_of_names = 50;
  constexpr std::size_t width_of_prose = 120;
  constexpr std::size_t most_own_sheets = 50;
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
  for (std::size_t i = 0; i < contrasts.size() && contrasts.size() <= most_own_sheets; ++i) {
    book.begin(sheet_name(i + 1, run.contrasts[contrasts[i]]), width_of_names);
    book.add_rows(in_words(run, run.findings(contrasts[i])));
  }

  book.begin("Columns", width_of_prose);
  book.add_rows(
      {{"sheet", "", meanings[0]}, {"column", "", meanings[1]}, {"meaning", "", meanings[2]}});

  Settings record = run.settings;
  for (const std::string& notice : run.notices) record.emplace_back("notice", notice);
  for (const std::string& remark : book.remarks()) record.emplace_back("workbook", remark);
  const Texts names = collect(record, &Settings::value_type::first);
  const Texts values = collect(record, &Settings::value_type::second);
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
