#include "io/hdf5/h5_writer.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <new>

#include "core/parallel.hpp"
#include "io/hdf5/h5_handle.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{256} << 10;
constexpr std::size_t widest_fixed_text = 320;
constexpr int deflate_level = 1;

using Bytes = std::vector<std::byte>;

struct Dataset {
  H5Handle type;
  std::size_t item_bytes = 0;
  std::size_t columns = 0;
  bool numeric = false;
  bool any_length = false;
  bool compressed = false;

  H5Handle id;  // Made at the first write, when a short dataset can be given a short chunk.
  std::size_t chunk_rows = 0;
  std::size_t rows_written = 0;
  Bytes pending;

  [[nodiscard]] int rank() const { return columns == 0 ? 1 : 2; }
  [[nodiscard]] std::size_t row_bytes() const {
    return item_bytes * std::max<std::size_t>(columns, 1);
  }
  [[nodiscard]] std::size_t rows_in_full_chunk() const {
    return std::max<std::size_t>(chunk_bytes / row_bytes(), 1);
  }
};

struct Chunk {
  const Dataset* dataset;
  std::size_t first_row;
  std::span<const std::byte> bytes;
  Bytes packed;
};

// HDF5's shuffle filter: the first byte of every item, then the second, and so on.
Bytes shuffled(std::span<const std::byte> bytes, std::size_t item_bytes) {
  Bytes planes(bytes.size());
  const std::size_t items = bytes.size() / item_bytes;
  for (std::size_t plane = 0; plane < item_bytes; ++plane) {
    std::byte* const out = planes.data() + plane * items;
    for (std::size_t item = 0; item < items; ++item) out[item] = bytes[item * item_bytes + plane];
  }
  return planes;
}

Bytes deflated(std::span<const std::byte> bytes, int strategy) {
  z_stream stream = {};
  if (deflateInit2(&stream, deflate_level, Z_DEFLATED, MAX_WBITS, 8, strategy) != Z_OK) {
    throw std::bad_alloc();
  }
  Bytes packed(deflateBound(&stream, bytes.size()));
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<std::byte*>(bytes.data()));
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);  // Cannot fail: deflateBound() left room for the worst case.
  deflateEnd(&stream);
  return {packed.data(), packed.data() + stream.total_out};
}

// Shuffled numbers hold runs but few other repeats, and looking only for runs is much quicker.
void pack(Chunk& chunk) {
  if (!chunk.dataset->compressed) return;
  chunk.packed = chunk.dataset->numeric
                     ? deflated(shuffled(chunk.bytes, chunk.dataset->item_bytes), Z_RLE)
                     : deflated(chunk.bytes, Z_DEFAULT_STRATEGY);
  chunk.bytes = chunk.packed;
}

}  // namespace

struct H5Writer::State {
  const AtomicFile& target;
  bool compress;
  unsigned threads;
  H5Handle file;
  std::map<std::string, Dataset> datasets;

  template <class Status>
  Status check(Status status) const {
    if (status < 0) fail_to_write(target.target(), errno);
    return status;
  }

  void create(const std::string& path, Dataset& dataset, std::size_t chunk_rows) const {
    dataset.chunk_rows = chunk_rows;
    const std::array<hsize_t, 2> empty = {0, dataset.columns};
    const std::array<hsize_t, 2> limit = {H5S_UNLIMITED, dataset.columns};
    const std::array<hsize_t, 2> chunk = {chunk_rows, dataset.columns};
    const H5Handle space(H5Screate_simple(dataset.rank(), empty.data(), limit.data()));
    const H5Handle layout(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_chunk(layout, dataset.rank(), chunk.data()));
    if (dataset.compressed) {
      if (dataset.numeric) check(H5Pset_shuffle(layout));
      check(H5Pset_deflate(layout, deflate_level));
    }
    const H5Handle links(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(links, 1));
    dataset.id = H5Handle(
        check(H5Dcreate2(file, path.c_str(), dataset.type, space, links, layout, H5P_DEFAULT)));
  }

  void grow(Dataset& dataset, std::size_t rows) const {
    dataset.rows_written += rows;
    const std::array<hsize_t, 2> extent = {dataset.rows_written, dataset.columns};
    check(H5Dset_extent(dataset.id, extent.data()));
  }

  // Text of any length lives in the file's heap, so it must pass through the library.
  void append_any_length(const std::string& path, std::span<const std::string_view> values) {
    Dataset& dataset = datasets[path];
    if (dataset.id < 0) {
      dataset.type = text_type(0);
      dataset.any_length = true;
      create(path, dataset, std::clamp<std::size_t>(values.size(), 16, 8192));
    }
    if (values.empty()) return;
    std::string terminated;
    for (const auto value : values) terminated.append(value).push_back('\0');
    std::vector<const char*> starts = {terminated.data()};
    for (const auto value : values) starts.push_back(starts.back() + value.size() + 1);

    const hsize_t first = dataset.rows_written;
    const hsize_t count = values.size();
    grow(dataset, count);
    const H5Handle from(H5Screate_simple(1, &count, nullptr));
    const H5Handle to(H5Dget_space(dataset.id));
    check(H5Sselect_hyperslab(to, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
    check(H5Dwrite(dataset.id, dataset.type, from, to, H5P_DEFAULT, starts.data()));
  }

  // Lists the full chunks of `dataset`, and if this is the last write, the rest as well.
  void cut(const std::string& path, Dataset& dataset, bool last, std::vector<Chunk>& chunks) const {
    std::size_t rows = dataset.pending.size() / dataset.row_bytes();
    const std::size_t full = dataset.rows_in_full_chunk();
    if (!last) rows -= rows % full;
    if (rows == 0 && !last) return;
    if (dataset.id < 0) create(path, dataset, std::clamp<std::size_t>(rows, 1, full));

    const std::size_t size = dataset.chunk_rows * dataset.row_bytes();
    const std::size_t count = (rows + dataset.chunk_rows - 1) / dataset.chunk_rows;
    if (last) dataset.pending.resize(count * size);
    for (std::size_t i = 0; i < count; ++i) {
      chunks.push_back({&dataset,
                        dataset.rows_written + i * dataset.chunk_rows,
                        std::span(dataset.pending).subspan(i * size, size),
                        {}});
    }
    grow(dataset, rows);
  }

  void write_chunks(bool last) {
    std::vector<Chunk> chunks;
    for (auto& [path, dataset] : datasets) {
      if (!dataset.any_length) cut(path, dataset, last, chunks);
    }
    if (compress) {
      parallel_for(chunks.size(), threads, [&](std::size_t i, unsigned) { pack(chunks[i]); });
    }
    for (const Chunk& chunk : chunks) {
      const std::array<hsize_t, 2> offset = {chunk.first_row, 0};
      check(H5Dwrite_chunk(chunk.dataset->id, H5P_DEFAULT, 0, offset.data(), chunk.bytes.size(),
                           chunk.bytes.data()));
    }
    for (auto& [path, dataset] : datasets) {
      if (dataset.pending.empty()) continue;
      const std::size_t left =
          dataset.pending.size() % (dataset.rows_in_full_chunk() * dataset.row_bytes());
      dataset.pending.erase(dataset.pending.begin(), dataset.pending.end() - left);
    }
  }

  void attribute(const std::string& name, hid_t type, const H5Handle& space,
                 const void* value) const {
    const H5Handle id(check(H5Acreate2(file, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)));
    if (value != nullptr) check(H5Awrite(id, type, value));
  }
};

H5Writer::H5Writer(const AtomicFile& file, bool compress, unsigned threads)
    : state_(new State{file, compress, threads, H5Handle(), {}}) {
  const H5Handle access = file_access();
  // The format of HDF5 1.8 checksums its metadata, and every reader in use knows it.
  state_->check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  state_->file = H5Handle(
      state_->check(H5Fcreate(file.temporary().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
  errno = 0;
}

H5Writer::~H5Writer() = default;

void H5Writer::append_numbers(const std::string& path, H5Number number,
                              std::span<const std::byte> bytes, std::size_t columns) {
  Dataset& dataset = state_->datasets[path];
  if (dataset.type < 0) {
    dataset.type = H5Handle(H5Tcopy(native_type(number)));
    dataset.item_bytes = H5Tget_size(dataset.type);
    dataset.columns = columns;
    dataset.numeric = true;
    // Single-precision measurements hardly shrink.
    dataset.compressed = state_->compress && number != H5Number::f32;
  }
  dataset.pending.insert(dataset.pending.end(), bytes.begin(), bytes.end());
}

void H5Writer::append_text(const std::string& path, std::span<const std::string_view> values,
                           std::size_t width) {
  if (width == 0) return state_->append_any_length(path, values);
  Dataset& dataset = state_->datasets[path];
  if (dataset.type < 0) {
    dataset.type = text_type(width);
    dataset.item_bytes = width;
    dataset.compressed = state_->compress;
  }
  std::size_t at = dataset.pending.size();
  dataset.pending.resize(at + values.size() * width);
  for (const auto value : values) {
    value.copy(reinterpret_cast<char*>(&dataset.pending[at]), width);
    at += width;
  }
}

void H5Writer::write_text(const std::string& path, std::span<const std::string> values) {
  append_text(path, std::vector<std::string_view>(values.begin(), values.end()),
              text_width(values));
}

void H5Writer::attribute(const std::string& name, std::int64_t value) {
  state_->attribute(name, H5T_NATIVE_INT64, H5Handle(H5Screate(H5S_SCALAR)), &value);
}

void H5Writer::attribute(const std::string& name, double value) {
  state_->attribute(name, H5T_NATIVE_DOUBLE, H5Handle(H5Screate(H5S_SCALAR)), &value);
}

void H5Writer::attribute(const std::string& name, const std::string& value) {
  const char* const text = value.c_str();
  state_->attribute(name, text_type(0), H5Handle(H5Screate(H5S_SCALAR)), &text);
}

void H5Writer::attribute(const std::string& name, std::span<const std::string> values) {
  std::vector<const char*> texts;
  for (const auto& value : values) texts.push_back(value.c_str());
  const hsize_t count = texts.size();
  state_->attribute(name, text_type(0), H5Handle(H5Screate_simple(1, &count, nullptr)),
                    texts.data());
}

void H5Writer::flush() {
  state_->write_chunks(false);
  state_->target.start_sync();
}

void H5Writer::close() {
  state_->write_chunks(true);
  for (auto& [path, dataset] : state_->datasets) state_->check(dataset.id.close());
  state_->datasets.clear();
  state_->check(state_->file.close());
}

std::size_t text_width(std::span<const std::string> values, std::size_t least) {
  std::size_t width = least;
  for (const auto& value : values) width = std::max(width, value.size());
  return width > widest_fixed_text ? 0 : width;
}

}  // namespace permsea::io
