#include <atomic>
#include <numeric>

#include "catch.hpp"
#include "core/parallel.hpp"
#include "io/anndata/matrix.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "io/hdf5/h5_writer.hpp"
#include "scratch_files.hpp"

using namespace permsea;
using namespace permsea::io;
using test::Names;

namespace {

std::vector<std::uint16_t> counting_from(std::size_t first) {
  std::vector<std::uint16_t> values(140'000);  // A chunk, and a part of one.
  std::iota(values.begin(), values.end(), first);
  return values;
}

void write(const std::string& path, const std::function<void(H5Writer&)>& fill) {
  AtomicFile file(path);
  H5Writer writer(file, true, 1);
  writer.attribute("format_version", std::int64_t{1});
  fill(writer);
  writer.close();
  file.commit();
}

// Changes the first letter of `text` in the heap of the file.
void misspell(const test::Scratch& scratch, const std::string& path, const std::string& text) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size());
  const std::size_t at = bytes.find(text, bytes.find("GCOL"));
  REQUIRE(at != std::string::npos);
  bytes[at] = '?';
  (void)scratch.write(std::filesystem::path(path).filename(), bytes);
}

}  // namespace

TEST_CASE("threads write, read and fail on HDF5 files at once", "[hdf5]") {
  const test::Scratch scratch;
  const std::string shared = scratch.write("shared.h5", "");
  write(shared, [](H5Writer& writer) {
    parallel_for(4, 4, [&](std::size_t i, unsigned) {
      writer.append("/" + std::to_string(i), counting_from(i));
      writer.flush();
    });
  });
  const H5Reader common(shared, 1, "");
  std::atomic<int> right = 0;
  parallel_for(8, 4, [&](std::size_t i, unsigned) {
    const std::string own = scratch.write(std::to_string(i), "not HDF5");
    right += test::refusal([&] { H5Reader(own, ""); }).ends_with("cannot be read as HDF5");
    write(own, [&](H5Writer& writer) { writer.append("/a/b", counting_from(i)); });
    right += H5Reader(own, 1, "").numbers<std::uint16_t>("/a/b") == counting_from(i);
    right += common.numbers<std::uint16_t>("/" + std::to_string(i % 4)) == counting_from(i % 4);
  });
  CHECK(right == 24);
}

TEST_CASE("damage to text of any length is never read as text", "[hdf5]") {
  const test::Scratch scratch;
  const std::string path = scratch.write("text.h5", "");
  const Names whole = {"", "whole" + std::string(400, '.'), "é"};
  write(path, [&](H5Writer& writer) {
    writer.write_text("/whole", whole);
    writer.append_text("/column", std::vector<std::string_view>{"first", "appended"}, 0);
    writer.attribute("names", Names{"attributed", ""});
  });
  for (const char* text : {"whole.", "appended", "attributed"}) misspell(scratch, path, text);
  const H5Reader file(path, 1, "");
  CHECK(file.text("/whole") == whole);
  CHECK(file.text("/whole", RowRange{2, 1}) == Names{"é"});
  CHECK(file.text_attribute("names") == Names{"attributed", ""});
  CHECK(file.text("/column", RowRange{0, 1}) == Names{"first"});
  CHECK_SAYS(test::refusal([&] { (void)file.text("/column"); }), "cannot read /column");
}

TEST_CASE("a matrix of cells gives the same entries whatever the size of a read", "[anndata]") {
  const test::Scratch scratch;
  const std::string path = scratch.write("cells.h5", "");
  write(path, [](H5Writer& writer) {
    writer.append("/dense", std::vector<float>{0, 1.5, 0, 0, 0, 0, 2, 0, 3}, 3);
    // The root stands in for the group of a sparse matrix.
    writer.attribute("encoding-type", std::string("csr_matrix"));
    writer.append("/indptr", std::vector<std::int64_t>{0, 1, 1, 3});
    writer.append("/indices", std::vector<std::int32_t>{1, 0, 2});
    writer.append("/data", std::vector<float>{1.5, 2, 3});
  });
  const H5Reader file(path, "");
  for (const char* matrix : {"/dense", "/"}) {
    for (const std::size_t values_per_read : {1, 2, 100}) {
      std::vector<double> found;
      CellMatrix{file, matrix, 3, 3, values_per_read}.scan([&](auto entries) {
        for (const MatrixEntry& entry : entries) {
          found.insert(found.end(), {1.0 * entry.cell, 1.0 * entry.gene, entry.value});
        }
      });
      CHECK(found == std::vector<double>{0, 1, 1.5, 2, 0, 2, 2, 2, 3});
    }
  }
}
