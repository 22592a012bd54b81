// Cells in a folder with a Matrix Market file, as Cell Ranger, STARsolo and GEO have them.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <sstream>

#include "core/limits.hpp"
#include "core/number.hpp"
#include "io/cells/formats.hpp"
#include "io/rows/row_sorter.hpp"
#include "io/text/cells.hpp"

namespace permsea::io {
namespace {

namespace fs = std::filesystem;

bool is_matrix_name(std::string_view name) {
  return name.ends_with(".mtx") || name.ends_with(".mtx.gz");
}

std::string matrix_in(const std::string& path) {
  if (!fs::is_directory(path)) return path;
  Names found;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, unreadable)) {
    if (is_matrix_name(entry.path().native())) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  if (found.size() == 1) return found.front();
  if (found.empty()) {
    throw InputError(path + ": this folder has no matrix.mtx or matrix.mtx.gz",
                     "Give the folder that holds it, such as filtered_feature_bc_matrix, or one of "
                     "salmon's, kallisto's or RSEM's results.");
  }
  throw InputError(fmt::format("{}: this folder has several matrices: {}", path, examples(found)),
                   "Give one of them as `expression`.");
}

/// The file that is named as `matrix` is, with one of `words` in place of "matrix".
std::string companion(const fs::path& matrix, std::initializer_list<const char*> words) {
  const std::string name = matrix.filename();
  const std::size_t word_at = name.rfind("matrix");
  for (const std::string& prefix : {name.substr(0, word_at == name.npos ? 0 : word_at), {}}) {
    for (const char* word : words) {
      for (const char* ending : {".tsv", ".tsv.gz"}) {
        const fs::path file = matrix.parent_path() / (prefix + word + ending);
        if (fs::exists(file)) return file;
      }
    }
  }
  throw InputError(fmt::format("{}: there is no {}.tsv beside it", matrix.string(), *words.begin()),
                   "The folder needs matrix.mtx, features.tsv and barcodes.tsv, packed or not.");
}

/// The first three columns of a file with no header. One in which no line has anything is empty.
std::array<Names, 3> read_columns(const std::string& path, const CellRequest& request) {
  ByteStream bytes(path);
  TextFile file(bytes, request.input, request.notices);
  Cells cells(file, '\t');
  std::array<Names, 3> columns;
  file.for_each_line([&](const Line& line) {
    cells.split_first(line, columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].push_back(printable(cells[i]));
    limits::rows.check(columns[0].size(), path);
  });
  for (Names& column : std::span(columns).subspan(1)) {
    if (std::ranges::all_of(column, &std::string::empty)) column.clear();
  }
  return columns;
}

Features read_features(const std::string& path, const CellRequest& request) {
  auto [ids, symbols, types] = read_columns(path, request);
  if (const auto untyped = std::ranges::find(types, ""); untyped != types.end()) {
    const std::size_t row = untyped - types.begin();
    throw InputError(
        fmt::format("{}: feature {}, {}, has no type, though others have one", path, row + 1,
                    quote(ids[row])),
        "Give it an id, a name and a type such as Gene Expression, with tabs between.");
  }
  return {std::move(ids), std::move(symbols), std::move(types)};
}

class MatrixReader {
 public:
  MatrixReader(const std::string& path, const CellRequest& request, std::size_t features,
               std::size_t cells)
      : bytes_(path),
        file_(bytes_, request.input, request.notices),
        scratch_(request.scratch),
        extent_{cells, features} {}

  std::unique_ptr<RowSource> read() && {
    read_banner(file_.peek().front());
    file_.for_each_line([&](const Line& line) {
      if (line.text.front() == '%') return;
      sorter_ ? read_entry(line) : read_shape(line);
    });
    constexpr const char* cut_short = "It may be cut short. Download or copy it again.";
    if (!sorter_) throw file_.error("it ends before the line that gives its size", cut_short);
    if (entries_ != extent_.stored) {
      throw file_.error(fmt::format("it has {}, but announces {}", counted(entries_, "value"),
                                    with_commas(extent_.stored)),
                        cut_short);
    }
    return std::move(*sorter_).finish();
  }

 private:
  void read_banner(const Line& line) const {
    std::istringstream text(lower_case(line.text));
    std::array<std::string, 5> words;
    for (std::string& word : words) text >> word;
    if (words[0] == "%%matrixmarket" && words[2] == "coordinate" && words[4] == "general" &&
        (words[3] == "integer" || words[3] == "real" || words[3] == "double")) {
      return;
    }
    throw file_.error(line.number, "it does not begin as a sparse matrix of numbers does",
                      "Expected %%MatrixMarket matrix coordinate integer general, or real.");
  }

  [[nodiscard]] std::array<std::string_view, 3> words_of(const Line& line) const {
    const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
    std::array<std::string_view, 3> words;
    const char* at = line.text.begin();
    for (std::string_view& word : words) {
      const char* const start = std::find_if_not(at, line.text.end(), is_space);
      at = std::find_if(start, line.text.end(), is_space);
      word = {start, at};
    }
    if (words.back().empty() || !std::all_of(at, line.text.end(), is_space))
      throw not_numbers(line);
    return words;
  }

  [[nodiscard]] InputError not_numbers(const Line& line) const {
    return file_.error(line.number, quote(line.text) + " is not a row, a column and a number",
                       "Correct the line, or download the file again.");
  }

  void read_shape(const Line& line) {
    const auto words = words_of(line);
    std::size_t rows = 0;
    std::size_t columns = 0;
    if (!read_number(words[0], rows) || !read_number(words[1], columns) ||
        !read_number(words[2], extent_.stored)) {
      throw not_numbers(line);
    }
    cells_in_rows_ = rows != extent_.columns;
    if (cells_in_rows_) std::swap(rows, columns);
    if (rows != extent_.columns || columns != extent_.rows) {
      throw file_.error(
          line.number,
          fmt::format("the matrix is {} by {}, but there are {} and {}", words[0], words[1],
                      counted(extent_.columns, "feature"), counted(extent_.rows, "barcode")),
          "The three files must be of one sample, and the lists have no header.");
    }
    if (cells_in_rows_) file_.note("cells-in-rows", "its rows are the cells, by their number");
    // An untrue count must not make the sorter's bands too many.
    sorter_.emplace(RowSource::Extent{extent_.rows, extent_.columns,
                                      std::min<std::uint64_t>(extent_.stored, rows * columns)},
                    scratch_);
  }

  void read_entry(const Line& line) {
    const auto words = words_of(line);
    std::size_t feature = 0;
    std::size_t cell = 0;
    const Number value = parse_number(words[2]);
    if (!read_number(words[cells_in_rows_ ? 1 : 0], feature) ||
        !read_number(words[cells_in_rows_ ? 0 : 1], cell) ||
        (value.kind > Number::Kind::point && value.kind != Number::Kind::missing)) {
      throw not_numbers(line);
    }
    if (feature - 1 >= extent_.columns || cell - 1 >= extent_.rows) {
      throw file_.error(line.number, quote(line.text) + " is outside the matrix",
                        "Rows and columns are counted from 1.");
    }
    sorter_->add(cell - 1, feature - 1, value.value);
    ++entries_;
  }

  ByteStream bytes_;
  TextFile file_;
  const fs::path& scratch_;
  RowSource::Extent extent_;
  bool cells_in_rows_ = false;
  std::optional<RowSorter> sorter_;
  std::uint64_t entries_ = 0;
};

}  // namespace

bool is_matrix_market(const std::string& path) {
  std::error_code unknown;
  return fs::is_directory(path, unknown) || is_matrix_name(path);
}

Names open_matrix_market(const CellRequest& request, CellInput& cells) {
  const std::string matrix = matrix_in(request.input.expression.front());
  if (!request.input.layer.empty())
    throw InputError(matrix + ": `layer` applies only to HDF5 files", "Leave it out.");
  Features features = read_features(companion(matrix, {"features", "genes"}), request);
  Names barcodes = std::move(read_columns(companion(matrix, {"barcodes"}), request)[0]);
  cells.cells = MatrixReader(matrix, request, features.ids.size(), barcodes.size()).read();
  cells.names = held_texts(std::move(barcodes));
  return name_features(std::move(features), request, cells);
}

}  // namespace permsea::io
