// Any bytes as a Matrix Market folder. Form feeds part matrix.mtx, features.tsv and barcodes.tsv,
// and a file that is left out is sound.
#include <algorithm>
#include <array>
#include <filesystem>
#include <string>

#include "harness.hpp"
#include "io/cells/cell_input.hpp"
#include "study/cells.hpp"
#include "tests/scratch_files.hpp"

namespace permsea::fuzz {
namespace {

/// The matrix, the features and the barcodes.
std::array<std::string, 3> files_in(std::string_view bytes) {
  std::array<std::string, 3> files = {"", "1\tA\n2\tB\n3\tC\n4\tD\n", "x\ny\nz\n"};
  for (std::string& file : files) {
    file = bytes.substr(0, bytes.find('\f'));
    if (file.size() == bytes.size()) break;
    bytes.remove_prefix(file.size() + 1);
  }
  return files;
}

/// The promises of core/sparse_rows.hpp and io/cells/cell_input.hpp.
void check(const io::CellInput& input) {
  const RowSource::Extent extent = input.cells->extent();
  require(extent.rows > 0 && extent.columns == input.loaded.tables.expression.ids.size());
  require(input.passed_over.size() < extent.columns);
  for (const std::string& name : input.names({0, extent.rows}))
    require(name.find_first_of("\t\n") == std::string::npos);
  RowBlock block;
  input.cells->read(0, extent.rows, block);
  require(block.offsets.size() == extent.rows + 1 && std::ranges::is_sorted(block.offsets));
  require(block.offsets.back() == extent.stored && block.columns.size() == extent.stored &&
          block.singles.size() + block.doubles.size() == extent.stored);
  for (const std::uint32_t column : block.columns) require(column < extent.columns);
}

void load_folder(std::string_view bytes) {
  const auto [matrix, features, barcodes] = files_in(bytes);
  test::Scratch scratch;
  const auto folder = std::filesystem::path(scratch.write("matrix.mtx", matrix)).parent_path();
  static_cast<void>(scratch.write("features.tsv", features));
  static_cast<void>(scratch.write("barcodes.tsv", barcodes));
  InputOptions input;
  input.expression = {folder};
  input.sets = {scratch.write("sets.gmt", "ONE\tna\tA\tB\nTWO\tna\tC\tD\tE\n")};
  ScoreOptions options;
  options.min_size = 1;
  try {
    io::CellInput cells = io::load_cells(input, options.match, {}, folder, 1, scratch.notices);
    check(cells);
    require(!study::assemble_cells(std::move(cells.loaded.tables), cells.passed_over, options,
                                   scratch.notices)
                 .sets.empty());
  } catch (const InputError& refusal) {
    require(*refusal.what() != '\0');
  }
}

}  // namespace
}  // namespace permsea::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  permsea::fuzz::load_folder({reinterpret_cast<const char*>(data), size});
  return 0;
}
