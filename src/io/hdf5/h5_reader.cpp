#include "io/hdf5/h5_reader.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <map>

#include "io/hdf5/h5_handle.hpp"
#include "permsea/error.hpp"

namespace permsea::io {
namespace {

struct Dataset {
  H5Handle id;
  int rank = 1;
  std::array<hsize_t, 2> shape = {0, 1};
};

// Takes over text that the library allocated.
std::vector<std::string> adopt(const std::vector<char*>& texts) {
  std::vector<std::string> values;
  for (char* const text : texts) {
    values.emplace_back(text == nullptr ? "" : text);
    H5free_memory(text);
  }
  return values;
}

}  // namespace

struct H5Reader::State {
  std::string name;
  std::string remedy;
  H5Handle file;
  std::map<std::string, Dataset> datasets;  // Kept open, so that their chunks stay cached.

  void require(bool sound, const std::string& part) const {
    if (!sound) throw InputError(fmt::format("{} is damaged: cannot read {}", name, part), remedy);
  }

  const Dataset& open(const std::string& path) {
    Dataset& dataset = datasets[path];
    if (dataset.id >= 0) return dataset;
    H5Handle id(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
    require(id >= 0, path);
    const H5Handle space(H5Dget_space(id));
    dataset.rank = H5Sget_simple_extent_ndims(space);
    require(dataset.rank == 1 || dataset.rank == 2, path);
    H5Sget_simple_extent_dims(space, dataset.shape.data(), nullptr);
    dataset.id = std::move(id);
    return dataset;
  }

  RowRange checked(const std::string& path, std::optional<RowRange> range) {
    const std::size_t rows = open(path).shape[0];
    const RowRange chosen = range.value_or(RowRange{0, rows});
    require(chosen.first <= rows && chosen.count <= rows - chosen.first, path);
    return chosen;
  }

  void read(const std::string& path, hid_t type, std::optional<RowRange> range, void* values) {
    const auto [first, count] = checked(path, range);
    if (count == 0) return;
    const Dataset& dataset = open(path);
    const std::array<hsize_t, 2> start = {first, 0};
    const std::array<hsize_t, 2> shape = {count, dataset.shape[1]};
    const H5Handle from(H5Dget_space(dataset.id));
    const H5Handle to(H5Screate_simple(dataset.rank, shape.data(), nullptr));
    H5Sselect_hyperslab(from, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr);
    require(H5Dread(dataset.id, type, to, from, H5P_DEFAULT, values) >= 0, path);
  }
};

H5Reader::H5Reader(const std::filesystem::path& file, std::int64_t newest_version,
                   std::string remedy)
    : state_(new State{file.string(), std::move(remedy), H5Handle(), {}}) {
  state_->file = H5Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, file_access()));
  require(state_->file >= 0, "it as HDF5");
  const H5Handle attribute(H5Aopen(state_->file, "format_version", H5P_DEFAULT));
  std::int64_t version = 0;
  require(attribute >= 0 && H5Sget_simple_extent_npoints(H5Handle(H5Aget_space(attribute))) == 1 &&
              H5Aread(attribute, H5T_NATIVE_INT64, &version) >= 0,
          "its format_version");
  if (version > newest_version) {
    throw InputError(fmt::format("{} has format version {}, but this permsea reads up to {}",
                                 state_->name, version, newest_version),
                     "Use the later version of permsea that wrote it.");
  }
}

H5Reader::~H5Reader() = default;

bool H5Reader::has(const std::string& path) const {
  return H5Lexists(state_->file, path.c_str(), H5P_DEFAULT) > 0;
}

std::size_t H5Reader::rows(const std::string& path) const { return state_->open(path).shape[0]; }

std::size_t H5Reader::items(const std::string& path, std::optional<RowRange> range) const {
  return state_->checked(path, range).count * state_->open(path).shape[1];
}

void H5Reader::read_numbers(const std::string& path, H5Number number, std::optional<RowRange> range,
                            void* values) const {
  state_->read(path, native_type(number), range, values);
}

std::vector<std::string> H5Reader::text(const std::string& path,
                                        std::optional<RowRange> range) const {
  const std::size_t count = items(path, range);
  const H5Handle type(H5Dget_type(state_->open(path).id));
  require(H5Tget_class(type) == H5T_STRING, path);
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> texts(count);
    state_->read(path, type, range, texts.data());
    return adopt(texts);
  }
  const std::size_t width = H5Tget_size(type);
  std::string padded(count * width, '\0');
  state_->read(path, type, range, padded.data());
  std::vector<std::string> values;
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const char* const text = &padded[i * width];
    values.emplace_back(text, strnlen(text, width));
  }
  return values;
}

std::vector<std::string> H5Reader::text_attribute(const std::string& name) const {
  const H5Handle attribute(H5Aopen(state_->file, name.c_str(), H5P_DEFAULT));
  require(attribute >= 0, name);
  std::vector<char*> texts(H5Sget_simple_extent_npoints(H5Handle(H5Aget_space(attribute))));
  require(texts.empty() || H5Aread(attribute, text_type(0), texts.data()) >= 0, name);
  return adopt(texts);
}

void H5Reader::require(bool sound, const std::string& part) const { state_->require(sound, part); }

}  // namespace permsea::io
