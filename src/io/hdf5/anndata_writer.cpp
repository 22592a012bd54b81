#include "io/hdf5/anndata_writer.hpp"

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/require.hpp"
#include "io/atomic_file.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t rows_at_once = 65536;
/// Holds all that describes the matrices, so that none of it lies between or after them.
constexpr hsize_t head_bytes = 16384;

std::vector<const char*> starts_of(const std::vector<std::string>& texts) {
  std::vector<const char*> starts(texts.size());
  std::ranges::transform(texts, starts.begin(), &std::string::c_str);
  return starts;
}

/// 1-D if `columns` is 0.
H5Handle space_of(hsize_t rows, hsize_t columns) {
  return H5Handle(
      H5Screate_simple(columns == 0 ? 1 : 2, std::array{rows, columns}.data(), nullptr));
}

}  // namespace

template <class Status>
Status AnnDataWriter::check(Status status) const {
  if (status < 0) fail_to_write(path_, errno);
  return status;
}

AnnDataWriter::AnnDataWriter(const std::filesystem::path& file, Start start) : path_(file) {
  const H5WriteLock lock;
  const H5Handle access = file_access();
  if (start == Start::add) {
    file_ = H5Handle(check(H5Fopen(file.c_str(), H5F_ACC_RDWR, access)));
    return;
  }
  check(H5Pset_meta_block_size(access, head_bytes));
  check(H5Pset_small_data_block_size(access, 0));
  file_ = H5Handle(check(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
}

void AnnDataWriter::attribute(hid_t object, const char* name, hid_t type, const H5Handle& space,
                              const void* values) const {
  const H5Handle id(check(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT)));
  if (values != nullptr) check(H5Awrite(id, type, values));
}

void AnnDataWriter::attribute(hid_t object, const char* name, const std::string& value) const {
  const char* const text = value.c_str();
  attribute(object, name, text_type(0), H5Handle(H5Screate(H5S_SCALAR)), &text);
}

void AnnDataWriter::root_attribute(const char* name, const std::string& value) {
  const H5WriteLock lock;
  attribute(file_, name, value);
}

H5Handle AnnDataWriter::group(const std::string& path, const char* encoding,
                              const char* version) const {
  H5Handle id(check(H5Lexists(file_, path.c_str(), H5P_DEFAULT) > 0
                        ? H5Gopen2(file_, path.c_str(), H5P_DEFAULT)
                        : H5Gcreate2(file_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  attribute(id, "encoding-type", encoding);
  attribute(id, "encoding-version", version);
  return id;
}

H5Handle AnnDataWriter::array(const std::string& path, hid_t type, std::size_t rows,
                              std::size_t columns) const {
  H5Handle id(check(H5Dcreate2(file_, path.c_str(), type, space_of(rows, columns), H5P_DEFAULT,
                               H5P_DEFAULT, H5P_DEFAULT)));
  attribute(id, "encoding-type", H5Tget_class(type) == H5T_STRING ? "string-array" : "array");
  attribute(id, "encoding-version", "0.2.0");
  return id;
}

void AnnDataWriter::write(hid_t array, hid_t type, RowRange rows, std::size_t columns,
                          const void* values) const {
  if (rows.count == 0) return;
  const std::array<hsize_t, 2> start = {rows.first, 0};
  const std::array<hsize_t, 2> size = {rows.count, columns};
  const H5Handle to(H5Dget_space(array));
  check(H5Sselect_hyperslab(to, H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr));
  check(H5Dwrite(array, type, space_of(rows.count, columns), to, H5P_DEFAULT, values));
}

std::vector<std::uint64_t> AnnDataWriter::reserve_matrices(const Names& paths, std::size_t rows,
                                                           std::size_t columns) {
  const H5WriteLock lock;
  const H5Handle storage(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(storage, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(storage, H5D_FILL_TIME_NEVER));
  const H5Handle links(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(links, 1));
  std::vector<std::uint64_t> offsets;
  for (const std::string& path : paths) {
    const H5Handle id(check(H5Dcreate2(file_, path.c_str(), H5T_NATIVE_FLOAT,
                                       space_of(rows, columns), links, storage, H5P_DEFAULT)));
    const haddr_t offset = H5Dget_offset(id);
    PERMSEA_REQUIRE(offsets.empty() || offset == offsets.back() + rows * columns * sizeof(float));
    offsets.push_back(offset);
  }
  return offsets;
}

void AnnDataWriter::describe_matrix(const std::string& path) {
  const H5WriteLock lock;
  const H5Handle id(check(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)));
  attribute(id, "encoding-type", "array");
  attribute(id, "encoding-version", "0.2.0");
}

void AnnDataWriter::dictionary(const std::string& path) {
  const H5WriteLock lock;
  static_cast<void>(group(path, "dict", "0.1.0"));
}

void AnnDataWriter::frame(const std::string& path, const Names& columns) {
  const H5WriteLock lock;
  const H5Handle id = group(path, "dataframe", "0.2.0");
  attribute(id, "_index", "_index");
  attribute(id, "column-order", text_type(0), space_of(columns.size(), 0),
            starts_of(columns).data());
}

void AnnDataWriter::categorical(const std::string& path, const Names& categories,
                                std::span<const std::int32_t> codes) {
  const H5WriteLock lock;
  // A truth value, as h5py writes one.
  const H5Handle truth(H5Tenum_create(H5T_NATIVE_INT8));
  const std::array<std::int8_t, 2> values = {0, 1};
  check(H5Tenum_insert(truth, "FALSE", values.data()));
  check(H5Tenum_insert(truth, "TRUE", &values[1]));
  attribute(group(path, "categorical", "0.2.0"), "ordered", truth, H5Handle(H5Screate(H5S_SCALAR)),
            values.data());
  texts(path + "/categories", categories);
  integers(path + "/codes", codes);
}

void AnnDataWriter::integers(const std::string& path, std::span<const std::int32_t> values) {
  const H5WriteLock lock;
  write(array(path, H5T_NATIVE_INT32, values.size(), 0), H5T_NATIVE_INT32, {0, values.size()}, 0,
        values.data());
}

void AnnDataWriter::texts(const std::string& path, const Names& values) {
  texts(path, values.size(), [&](RowRange rows) {
    return Names(&values[rows.first], &values[rows.first] + rows.count);
  });
}

void AnnDataWriter::texts(const std::string& path, std::size_t rows,
                          const std::function<Names(RowRange)>& part) {
  const H5WriteLock lock;
  const H5Handle type = text_type(0);
  const H5Handle id = array(path, type, rows, 0);
  for (std::size_t first = 0; first < rows; first += rows_at_once) {
    const RowRange range = {first, std::min(rows_at_once, rows - first)};
    write(id, type, range, 0, starts_of(part(range)).data());
  }
}

void AnnDataWriter::floats(const std::string& path, std::size_t rows, std::size_t columns,
                           const std::function<std::vector<float>(RowRange)>& part) {
  const H5WriteLock lock;
  const H5Handle id = array(path, H5T_NATIVE_FLOAT, rows, columns);
  for (std::size_t first = 0; first < rows; first += rows_at_once) {
    const RowRange range = {first, std::min(rows_at_once, rows - first)};
    write(id, H5T_NATIVE_FLOAT, range, columns, part(range).data());
  }
}

void AnnDataWriter::close() {
  const H5WriteLock lock;
  check(file_.close());
}

}  // namespace permsea::io
