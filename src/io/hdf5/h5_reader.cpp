#include "io/hdf5/h5_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <utility>

#include "io/hdf5/h5_filters.hpp"
#include "io/hdf5/h5_handle.hpp"
#include "io/hdf5/h5_heap.hpp"
#include "io/hdf5/h5_inflate.hpp"
#include "io/hdf5/h5_integrity.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t widest_text = 4096;
constexpr double tightest_packing = 40'000;  // Zstandard cannot pass 32,768.

struct Dataset {
  H5Handle id;
  H5Handle type;
  ArrayLayout layout;
};

ArrayLayout::Kind kind_of(hid_t type) {
  using Kind = ArrayLayout::Kind;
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

/// Whether the library's last failure was over a version that it does not know. Requires the lock.
bool met_unknown_version() {
  bool found = false;
  const auto look = [](unsigned, const H5E_error2_t* error, void* flag) -> herr_t {
    const std::string_view text = error->desc != nullptr ? error->desc : "";
    *static_cast<bool*>(flag) |= text.find("bad version number for") != text.npos;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, look, &found);
  return found;
}

}  // namespace

// The library's lock guards it, and its functions require that lock.
struct H5Reader::State {
  const H5Reader& reader;
  std::string place;
  decltype(stamp_of({})) when_opened = stamp_of(place);
  H5Handle file = H5Handle();
  std::unique_ptr<TextHeap> heap = {};
  std::map<std::string, Dataset> datasets = {};  // Kept open, so that their chunks stay cached.

  void require(bool sound, const std::string& part) const { reader.require(sound, part); }
  [[nodiscard]] InputError error(const std::string& path, const std::string& cause) const {
    return reader.error(path, cause);
  }

  // The `count` texts of `type` that read(type, buffer) fetches from a dataset or an attribute.
  std::vector<std::string> read_texts(const std::string& path, hid_t type, std::size_t count,
                                      const auto& read) const {
    std::vector<std::string> values;
    if (count == 0) return values;
    const bool in_heap = H5Tis_variable_str(type) > 0;
    const hid_t stored = in_heap ? heap->address_type() : type;
    const std::size_t width = H5Tget_size(stored);
    std::string items(count * width, '\0');
    read(stored, items.data());
    values.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view item(&items[i * width], width);
      const auto text = in_heap ? heap->text_at(item) : item;
      require(text.has_value(), path);
      values.emplace_back(storable(text.value_or("")));
    }
    return values;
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
      const hid_t next = H5Oopen(object, step.c_str(), H5P_DEFAULT);
      if (next < 0 && met_unknown_version()) {
        throw InputError(
            fmt::format("{}: {} is in a newer format than HDF5 {}.{} reads, unless it is damaged",
                        reader.name(), path, H5_VERS_MAJOR, H5_VERS_MINOR),
            "Write the file again without libver=\"latest\", or use a permsea that was built with "
            "a newer HDF5.");
      }
      object = H5Handle(next);
      require(object >= 0, path);
    }
    return object;
  }

  [[nodiscard]] ArrayLayout layout_of(const Dataset& dataset, const std::string& path) const {
    std::array<hsize_t, H5S_MAX_RANK> sizes = {};
    const int rank =
        H5Sget_simple_extent_dims(H5Handle(H5Dget_space(dataset.id)), sizes.data(), nullptr);
    const H5Handle storage(H5Dget_create_plist(dataset.id));
    require(rank >= 0 && storage >= 0, path);
    ArrayLayout layout = {kind_of(dataset.type), {sizes.begin(), sizes.begin() + rank}, {}};
    if (H5Pget_layout(storage) == H5D_CHUNKED) {
      require(H5Pget_chunk(storage, rank, sizes.data()) == rank, path);
      layout.chunk.assign(sizes.begin(), sizes.begin() + rank);
    }
    if (H5Pall_filters_avail(storage) <= 0) {
      throw error(path,
                  "cannot be read: it is packed with a filter other than gzip, lzf, zstd or blosc");
    }
    double claimed = H5Tget_size(dataset.type);
    for (const std::size_t size : layout.shape) claimed *= size;
    if (claimed > tightest_packing * H5Dget_storage_size(dataset.id) ||
        H5Pget_external_count(storage) != 0 || H5Pget_layout(storage) == H5D_VIRTUAL) {
      throw error(path, "is damaged: it claims more values than the file holds");
    }
    return layout;
  }

  // A chunk that does not fit the cache is unpacked for every read, and rhdf5 makes a whole
  // matrix one chunk.
  void make_room_for_a_chunk(Dataset& dataset, const std::string& path) const {
    constexpr std::size_t usual_cache = 1 << 20;
    std::size_t bytes = H5Tget_size(dataset.type);
    for (const std::size_t size : dataset.layout.chunk) bytes *= size;
    if (bytes <= usual_cache) return;
    const H5Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, bytes, H5D_CHUNK_CACHE_W0_DEFAULT);
    dataset.id.close();  // A dataset that is open keeps its cache.
    dataset.id = H5Handle(H5Dopen2(file, path.c_str(), access));
    require(dataset.id >= 0, path);
  }

  const Dataset& open(const std::string& path) {
    if (const auto known = datasets.find(path); known != datasets.end()) return known->second;
    Dataset dataset = {find(path), H5Handle(), {}};
    if (dataset.id < 0) throw error(path, "is missing");
    if (H5Iget_type(dataset.id) != H5I_DATASET) throw error(path, "is not an array");
    dataset.type = H5Handle(H5Dget_type(dataset.id));
    require(dataset.type >= 0, path);
    dataset.layout = layout_of(dataset, path);
    make_room_for_a_chunk(dataset, path);
    return datasets.emplace(path, std::move(dataset)).first->second;
  }

  void read(const std::string& path, hid_t type, Part part, void* values) {
    if (part.items() == 0) return;
    const std::array<hsize_t, 2> start = {part.rows.first, part.columns.first};
    const std::array<hsize_t, 2> size = {part.rows.count, part.columns.count};
    const Dataset& dataset = open(path);
    const H5Handle from(H5Dget_space(dataset.id));
    const H5Handle to(H5Screate_simple(dataset.layout.shape.size(), size.data(), nullptr));
    require(H5Sselect_hyperslab(from, H5S_SELECT_SET, start.data(), nullptr, size.data(),
                                nullptr) >= 0 &&
                H5Dread(dataset.id, type, to, from, H5P_DEFAULT, values) >= 0,
            path);
  }
};

H5Reader::H5Reader(const std::filesystem::path& file, std::string remedy)
    : ArrayFile(file, std::move(remedy)),
      state_(new State{*this, std::filesystem::absolute(file)}) {
  const H5Lock lock;
  register_filters();
  state_->file = H5Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, file_access()));
  if (state_->file < 0)
    throw InputError(name() + " is damaged: it cannot be read as HDF5", this->remedy());
  state_->heap = std::make_unique<TextHeap>(state_->file, file);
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
                                 name(), version, newest_version),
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

const ArrayLayout& H5Reader::layout(const std::string& path) const {
  const H5Lock lock;
  return state_->open(path).layout;
}

// A file that has gone is still open here, as it was.
bool H5Reader::has_changed() const {
  const auto now = stamp_of(state_->place);
  return now && now != state_->when_opened;
}

void H5Reader::read_numbers(const std::string& path, NumberType type, Part part,
                            void* values) const {
  const auto dataset = [&]() -> hid_t {
    const H5Lock lock;
    return state_->open(path).id;
  };
  if (!read_inflated(dataset(), type, part.rows, values)) {
    const H5Lock lock;
    state_->read(path, native_type(type), part, values);
  }
  require_unchanged();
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

std::vector<std::string> H5Reader::read_text(const std::string& path, Part part) const {
  const H5Lock lock;
  const Dataset& dataset = state_->open(path);
  if (H5Tget_size(dataset.type) > widest_text) throw error(path, "has names that are too long");
  const bool in_heap = H5Tis_variable_str(dataset.type) > 0;
  if (in_heap && has(copy_path(path))) {
    const auto all = copied_text(copy_path(path));
    require(all.size() == rows(path), path);
    const auto first = all.begin() + part.rows.first;
    return {first, first + part.rows.count};
  }
  auto values = state_->read_texts(path, dataset.type, part.items(), [&](hid_t type, void* into) {
    state_->read(path, type, part, into);
  });
  require_unchanged();
  if (in_heap && has(row_checksums_path(path))) {
    const auto checksums = numbers<std::uint32_t>(row_checksums_path(path), part.rows);
    require(std::ranges::equal(values, checksums, {}, crc32_of), path);
  }
  return values;
}

std::vector<std::string> H5Reader::read_attribute(const std::string& name,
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
  if (kind_of(type) != ArrayLayout::Kind::text) return {};
  return state_->read_texts(name, type, count, [&](hid_t stored, void* into) {
    require(H5Aread(attribute, stored, into) >= 0, name);
  });
}

}  // namespace permsea::io
