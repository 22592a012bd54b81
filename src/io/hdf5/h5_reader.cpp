#include "io/hdf5/h5_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <utility>

#include "io/hdf5/h5_handle.hpp"
#include "io/hdf5/h5_inflate.hpp"
#include "io/hdf5/h5_integrity.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t widest_text = 4096;
constexpr double tightest_packing = 2000;  // Deflate cannot pass 1,032.

struct Dataset {
  H5Handle id;
  H5Handle type;
  H5Layout layout;
};

// Rows and then columns. A 1-D dataset has one column.
struct Selection {
  std::array<hsize_t, 2> start;
  std::array<hsize_t, 2> size;

  [[nodiscard]] std::size_t items() const { return size[0] * size[1]; }
};

H5Layout::Kind kind_of(hid_t type) {
  using Kind = H5Layout::Kind;
  switch (H5Tget_class(type)) {
    case H5T_STRING:
      return Kind::text;
    case H5T_INTEGER:
      return Kind::integer;
    case H5T_FLOAT:
      return H5Tget_size(type) <= sizeof(float) ? Kind::real32 : Kind::real64;
    case H5T_ENUM:
      return Kind::truth;
    default:
      return Kind::other;
  }
}

// The `count` texts of `type` that read(buffer) fetches from a dataset or an attribute.
template <class Read>
std::vector<std::string> read_texts(hid_t type, std::size_t count, Read read) {
  std::vector<std::string> values;
  if (count == 0) return values;
  values.reserve(count);
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> texts(count);
    read(static_cast<void*>(texts.data()));
    for (char* const text : texts) {
      values.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
    return values;
  }
  const std::size_t width = H5Tget_size(type);
  std::string padded(count * width, '\0');
  read(padded.data());
  for (std::size_t i = 0; i < count; ++i) {
    const char* const text = &padded[i * width];
    values.emplace_back(text, strnlen(text, width));
  }
  return values;
}

}  // namespace

// The library's lock guards it, and its functions require that lock.
struct H5Reader::State {
  std::string name;
  std::string remedy;
  H5Handle file;
  std::map<std::string, Dataset> datasets;  // Kept open, so that their chunks stay cached.

  /// The size and the time of writing. Nothing once the file has gone, as it is still open here.
  using Stamp = std::optional<std::pair<std::uintmax_t, std::filesystem::file_time_type>>;
  std::filesystem::path place = std::filesystem::absolute(name);
  Stamp when_opened = stamp();

  [[nodiscard]] Stamp stamp() const {
    std::error_code gone;
    const Stamp now = {{file_size(place, gone), last_write_time(place, gone)}};
    return gone ? std::nullopt : now;
  }

  /// Call it after a read, since what was read is then known to be of the file that was opened.
  void require_unchanged() const {
    if (const Stamp now = stamp(); !now || now == when_opened) return;
    throw InputError(name + " was changed while it was being read",
                     "Let whatever writes it finish, and run the command again.");
  }

  void require(bool sound, const std::string& part) const {
    if (sound) return;
    require_unchanged();
    throw InputError(fmt::format("{} is damaged: cannot read {}", name, part), remedy);
  }

  [[nodiscard]] InputError error(const std::string& path, const std::string& cause) const {
    return {fmt::format("{}: {} {}", name, path, cause), remedy};
  }

  // Not open if there is no such thing. Step by step, so that damage is not taken for absence.
  [[nodiscard]] H5Handle find(const std::string& path) const {
    H5Handle object(H5Oopen(file, "/", H5P_DEFAULT));
    require(object >= 0, path);
    for (const auto& step : std::filesystem::path(path).relative_path()) {
      if (step.empty() || step == "." || H5Iget_type(object) != H5I_GROUP) return H5Handle();
      const htri_t exists = H5Lexists(object, step.c_str(), H5P_DEFAULT);
      if (exists == 0) return H5Handle();
      H5L_info_t link = {};
      require(exists > 0 && H5Lget_info(object, step.c_str(), &link, H5P_DEFAULT) >= 0, path);
      if (link.type != H5L_TYPE_HARD) return H5Handle();
      object = H5Handle(H5Oopen(object, step.c_str(), H5P_DEFAULT));
      require(object >= 0, path);
    }
    return object;
  }

  [[nodiscard]] H5Layout layout_of(const Dataset& dataset, const std::string& path) const {
    std::array<hsize_t, H5S_MAX_RANK> sizes = {};
    const int rank =
        H5Sget_simple_extent_dims(H5Handle(H5Dget_space(dataset.id)), sizes.data(), nullptr);
    const H5Handle storage(H5Dget_create_plist(dataset.id));
    require(rank >= 0 && storage >= 0, path);
    H5Layout layout = {kind_of(dataset.type), {sizes.begin(), sizes.begin() + rank}, {}};
    if (H5Pget_layout(storage) == H5D_CHUNKED) {
      require(H5Pget_chunk(storage, rank, sizes.data()) == rank, path);
      layout.chunk.assign(sizes.begin(), sizes.begin() + rank);
    }
    if (H5Pall_filters_avail(storage) <= 0) {
      throw error(path, "cannot be read: it is packed with a filter other than gzip");
    }
    double claimed = H5Tget_size(dataset.type);
    for (const std::size_t size : layout.shape) claimed *= size;
    if (claimed > tightest_packing * H5Dget_storage_size(dataset.id) ||
        H5Pget_external_count(storage) != 0 || H5Pget_layout(storage) == H5D_VIRTUAL) {
      throw error(path, "is damaged: it claims more values than the file holds");
    }
    return layout;
  }

  const Dataset& open(const std::string& path) {
    if (const auto known = datasets.find(path); known != datasets.end()) return known->second;
    Dataset dataset = {find(path), H5Handle(), {}};
    if (dataset.id < 0) throw error(path, "is missing");
    if (H5Iget_type(dataset.id) != H5I_DATASET) throw error(path, "is not an array");
    dataset.type = H5Handle(H5Dget_type(dataset.id));
    require(dataset.type >= 0, path);
    dataset.layout = layout_of(dataset, path);
    return datasets.emplace(path, std::move(dataset)).first->second;
  }

  Selection select(const std::string& path, std::optional<RowRange> rows,
                   std::optional<RowRange> columns) {
    const auto& shape = open(path).layout.shape;
    require(shape.size() == 1 || shape.size() == 2, path);
    Selection selection = {};
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const std::size_t whole = axis < shape.size() ? shape[axis] : 1;
      const RowRange chosen = (axis == 0 ? rows : columns).value_or(RowRange{0, whole});
      require(chosen.first <= whole && chosen.count <= whole - chosen.first, path);
      selection.start[axis] = chosen.first;
      selection.size[axis] = chosen.count;
    }
    return selection;
  }

  void read(const std::string& path, hid_t type, const Selection& selection, void* values) {
    if (selection.items() == 0) return;
    const Dataset& dataset = open(path);
    const H5Handle from(H5Dget_space(dataset.id));
    const H5Handle to(
        H5Screate_simple(dataset.layout.shape.size(), selection.size.data(), nullptr));
    require(H5Sselect_hyperslab(from, H5S_SELECT_SET, selection.start.data(), nullptr,
                                selection.size.data(), nullptr) >= 0 &&
                H5Dread(dataset.id, type, to, from, H5P_DEFAULT, values) >= 0,
            path);
    require_unchanged();
  }
};

H5Reader::H5Reader(const std::filesystem::path& file, std::string remedy)
    : state_(new State{file.string(), std::move(remedy), H5Handle(), {}}) {
  const H5Lock lock;
  state_->file = H5Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, file_access()));
  if (state_->file < 0) {
    throw InputError(state_->name + " is damaged: it cannot be read as HDF5", state_->remedy);
  }
}

H5Reader::H5Reader(const std::filesystem::path& file, std::int64_t newest_version,
                   std::string remedy)
    : H5Reader(file, std::move(remedy)) {
  const H5Lock lock;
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
  const H5Lock lock;
  return state_->find(path) >= 0;
}

bool H5Reader::has_group(const std::string& path) const {
  const H5Lock lock;
  const H5Handle object = state_->find(path);
  return object >= 0 && H5Iget_type(object) == H5I_GROUP;
}

std::vector<std::string> H5Reader::children(const std::string& path) const {
  const H5Lock lock;
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  require(H5Literate(state_->find(path), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names) >= 0,
          path);
  return names;
}

const H5Layout& H5Reader::layout(const std::string& path) const {
  const H5Lock lock;
  return state_->open(path).layout;
}

std::size_t H5Reader::rows(const std::string& path) const {
  const H5Lock lock;
  return state_->select(path, {}, {}).size[0];
}

std::size_t H5Reader::items(const std::string& path, std::optional<RowRange> range,
                            std::optional<RowRange> columns) const {
  const H5Lock lock;
  return state_->select(path, range, columns).items();
}

void H5Reader::read_numbers(const std::string& path, H5Number number, std::optional<RowRange> range,
                            std::optional<RowRange> columns, void* values) const {
  const auto dataset = [&]() -> hid_t {
    const H5Lock lock;
    return state_->open(path).id;
  };
  if (range && !columns && read_inflated(dataset(), number, *range, values))
    return state_->require_unchanged();
  const H5Lock lock;
  state_->read(path, native_type(number), state_->select(path, range, columns), values);
}

std::vector<std::string> H5Reader::copied_text(const std::string& path) const {
  const auto bytes = numbers<std::uint8_t>(path);
  require(bytes.empty() || bytes.back() == 0, path);
  std::vector<std::string> values;
  for (std::size_t at = 0; at < bytes.size(); at += values.back().size() + 1) {
    values.emplace_back(reinterpret_cast<const char*>(&bytes[at]));
  }
  return values;
}

std::vector<std::string> H5Reader::text(const std::string& path,
                                        std::optional<RowRange> range) const {
  const H5Lock lock;
  const Dataset& dataset = state_->open(path);
  const Selection selection = state_->select(path, range, {});
  require(dataset.layout.kind == H5Layout::Kind::text, path);
  if (H5Tget_size(dataset.type) > widest_text) throw error(path, "has names that are too long");
  const bool in_heap = H5Tis_variable_str(dataset.type) > 0;
  if (in_heap && has(copy_path(path))) {
    const auto all = copied_text(copy_path(path));
    require(all.size() == rows(path), path);
    const auto first = all.begin() + selection.start[0];
    return {first, first + selection.size[0]};
  }
  auto values = read_texts(dataset.type, selection.items(),
                           [&](void* into) { state_->read(path, dataset.type, selection, into); });
  if (in_heap && has(row_checksums_path(path))) {
    const auto checksums = numbers<std::uint32_t>(row_checksums_path(path), range);
    require(std::ranges::equal(values, checksums, {}, crc32_of), path);
  }
  return values;
}

std::vector<std::string> H5Reader::text_attribute(const std::string& name,
                                                  const std::string& path) const {
  const H5Lock lock;
  if (path == "/" && has(attribute_copy_path)) {
    const auto pairs = copied_text(attribute_copy_path);
    std::vector<std::string> values;
    for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
      if (pairs[i] == name) values.push_back(pairs[i + 1]);
    }
    return values;
  }
  const H5Handle object = state_->find(path);
  const htri_t exists = object < 0 ? 0 : H5Aexists(object, name.c_str());
  if (exists == 0) return {};
  const H5Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  const H5Handle type(H5Aget_type(attribute));
  const hssize_t count = H5Sget_simple_extent_npoints(H5Handle(H5Aget_space(attribute)));
  require(type >= 0 && count >= 0, name);
  if (kind_of(type) != H5Layout::Kind::text) return {};
  return read_texts(type, count,
                    [&](void* into) { require(H5Aread(attribute, type, into) >= 0, name); });
}

void H5Reader::require(bool sound, const std::string& part) const { state_->require(sound, part); }

InputError H5Reader::error(const std::string& path, const std::string& cause) const {
  return state_->error(path, cause);
}

}  // namespace permsea::io
