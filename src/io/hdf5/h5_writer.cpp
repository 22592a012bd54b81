#include "io/hdf5/h5_writer.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <future>
#include <map>
#include <mutex>
#include <utility>

#include "core/parallel.hpp"
#include "core/require.hpp"
#include "io/hdf5/h5_handle.hpp"
#include "io/hdf5/h5_integrity.hpp"
#include "io/hdf5/h5_part.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t widest_fixed_text = 320;

using Bytes = std::vector<std::byte>;

struct OpenDataset {
  H5Handle type;
  std::size_t item_bytes = 0;
  std::size_t columns = 0;
  bool any_length = false;
  bool shuffled = false;
  int deflate_level = 0;
  std::size_t given_chunk_rows = 0;  // By an H5Part.

  H5Handle id;  // Made at the first write, when a short dataset can be given a short chunk.
  std::size_t chunk_rows = 0;
  std::size_t rows_written = 0;
  Bytes pending;

  void hold(std::span<const std::byte> rows) {
    pending.insert(pending.end(), rows.begin(), rows.end());
  }
  void hold(std::string_view rows) { hold(std::as_bytes(std::span(rows))); }
  [[nodiscard]] int rank() const { return columns == 0 ? 1 : 2; }
  [[nodiscard]] std::size_t row_bytes() const {
    return item_bytes * std::max<std::size_t>(columns, 1);
  }
  [[nodiscard]] std::size_t rows_in_full_chunk() const {
    return given_chunk_rows != 0 ? given_chunk_rows
                                 : std::max<std::size_t>(written_chunk_bytes / row_bytes(), 1);
  }
};

struct Chunk {
  const OpenDataset* dataset;
  std::size_t first_row;
  std::span<const std::byte> bytes;
  Bytes filtered;
};

/// Chunks whose datasets have grown past them, with the bytes that they refer to.
struct Batch {
  std::vector<Chunk> chunks;
  std::vector<Bytes> bytes;
};

Batch filtered(Batch batch, unsigned threads) {
  parallel_for(batch.chunks.size(), threads, [&](std::size_t i, unsigned) {
    Chunk& chunk = batch.chunks[i];
    const OpenDataset& dataset = *chunk.dataset;
    chunk.filtered = filtered_chunk(chunk.bytes, dataset.shuffled ? dataset.item_bytes : 0,
                                    dataset.deflate_level);
  });
  batch.bytes.clear();
  return batch;
}

std::string zero_terminated(std::span<const std::string_view> values) {
  std::string text;
  for (const auto value : values) text.append(storable(value)).push_back('\0');
  return text;
}

}  // namespace

// `mutex` guards the members, and is taken before the library's lock.
struct H5Writer::State {
  const AtomicFile& target;
  bool compress;
  unsigned threads;
  H5Handle file;
  std::map<std::string, OpenDataset> datasets;
  std::mutex mutex;
  Batch unfiltered = {};
  std::future<Batch> filtering = {};  // Last, as its threads read `datasets`.

  template <class Status>
  Status check(Status status) const {
    if (status < 0) fail_to_write(target.target(), errno);
    return status;
  }

  void create(const std::string& path, OpenDataset& dataset, std::size_t chunk_rows) const {
    dataset.chunk_rows = chunk_rows;
    const std::array<hsize_t, 2> empty = {0, dataset.columns};
    const std::array<hsize_t, 2> limit = {H5S_UNLIMITED, dataset.columns};
    const std::array<hsize_t, 2> chunk = {chunk_rows, dataset.columns};
    const H5Handle space(H5Screate_simple(dataset.rank(), empty.data(), limit.data()));
    const H5Handle layout(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_chunk(layout, dataset.rank(), chunk.data()));
    if (!dataset.any_length) {  // The filters that filtered_chunk() applies.
      if (dataset.shuffled) check(H5Pset_shuffle(layout));
      check(H5Pset_deflate(layout, dataset.deflate_level));
      check(H5Pset_fletcher32(layout));
    }
    const H5Handle links(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(links, 1));
    dataset.id = H5Handle(
        check(H5Dcreate2(file, path.c_str(), dataset.type, space, links, layout, H5P_DEFAULT)));
  }

  void grow(OpenDataset& dataset, std::size_t rows) const {
    dataset.rows_written += rows;
    const std::array<hsize_t, 2> extent = {dataset.rows_written, dataset.columns};
    check(H5Dset_extent(dataset.id, extent.data()));
  }

  OpenDataset& numbers(const std::string& path, NumberType number, std::size_t columns,
                       bool shrinks) {
    OpenDataset& dataset = datasets[path];
    if (dataset.type < 0) {
      const H5Lock lock;
      dataset.type = H5Handle(H5Tcopy(native_type(number)));
      dataset.item_bytes = H5Tget_size(dataset.type);
      dataset.columns = columns;
      dataset.shuffled = compress && shrinks;
      dataset.deflate_level = compress && shrinks ? 1 : 0;
    }
    return dataset;
  }

  void append_copy(const std::string& path, std::span<const std::string_view> values) {
    numbers(path, NumberType::u8, 0, false).hold(zero_terminated(values));
  }

  OpenDataset& fixed_text(const std::string& path, std::size_t width) {
    OpenDataset& dataset = datasets[path];
    if (dataset.type < 0) {
      const H5Lock lock;
      dataset.type = text_type(width);
      dataset.item_bytes = width;
      dataset.deflate_level = compress ? 1 : 0;
    }
    return dataset;
  }

  // Text of any length lives in the file's heap, so it must pass through the library.
  void append_any_length(const std::string& path, const std::string& terminated,
                         std::size_t chunk_rows = 0) {
    std::vector<const char*> starts;
    for (std::size_t at = 0; at < terminated.size(); at = terminated.find('\0', at) + 1)
      starts.push_back(&terminated[at]);

    const H5WriteLock lock;
    OpenDataset& dataset = datasets[path];
    if (dataset.id < 0) {
      dataset.type = text_type(0);
      dataset.any_length = true;
      create(path, dataset,
             chunk_rows != 0 ? chunk_rows : std::clamp<std::size_t>(starts.size(), 512, 8192));
    }
    if (starts.empty()) return;
    const hsize_t first = dataset.rows_written;
    const hsize_t count = starts.size();
    grow(dataset, count);
    const H5Handle from(H5Screate_simple(1, &count, nullptr));
    const H5Handle to(H5Dget_space(dataset.id));
    check(H5Sselect_hyperslab(to, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
    check(H5Dwrite(dataset.id, dataset.type, from, to, H5P_DEFAULT, starts.data()));
  }

  void append_stretch(const H5Stretch& stretch) {
    const std::string& path = stretch.path;
    if (stretch.holds == H5Stretch::Holds::any_text)
      return append_any_length(path, stretch.head, stretch.chunk_rows);
    OpenDataset& dataset = stretch.holds == H5Stretch::Holds::numbers
                               ? numbers(path, stretch.number, stretch.columns, true)
                               : fixed_text(path, stretch.item_bytes);
    dataset.given_chunk_rows = stretch.chunk_rows;
    dataset.hold(stretch.head);
    if (stretch.chunks.empty()) return;

    PERMSEA_REQUIRE(compress &&
                    dataset.pending.size() % (stretch.chunk_rows * dataset.row_bytes()) == 0);
    cut(path, dataset, false);
    dataset.hold(stretch.tail);
    const H5WriteLock lock;
    if (dataset.id < 0) create(path, dataset, stretch.chunk_rows);
    std::size_t row = dataset.rows_written;
    grow(dataset, stretch.chunks.size() * stretch.chunk_rows);
    for (const std::string& chunk : stretch.chunks) {
      write_chunk(dataset, row, std::as_bytes(std::span(chunk)));
      row += stretch.chunk_rows;
    }
  }

  void write_chunk(const OpenDataset& dataset, std::size_t first_row,
                   std::span<const std::byte> filtered) const {
    const std::array<hsize_t, 2> offset = {first_row, 0};
    const H5WriteLock lock;
    check(H5Dwrite_chunk(dataset.id, H5P_DEFAULT, 0, offset.data(), filtered.size(),
                         filtered.data()));
  }

  // Takes the full chunks of `dataset`, and if this is the last write, the rest as well.
  void cut(const std::string& path, OpenDataset& dataset, bool last) {
    std::size_t rows = dataset.pending.size() / dataset.row_bytes();
    const std::size_t full = dataset.rows_in_full_chunk();
    if (!last) rows -= rows % full;
    if (rows == 0 && !last) return;
    const H5WriteLock lock;
    if (dataset.id < 0) create(path, dataset, std::clamp<std::size_t>(rows, 1, full));

    const std::size_t size = dataset.chunk_rows * dataset.row_bytes();
    const std::size_t count = (rows + dataset.chunk_rows - 1) / dataset.chunk_rows;
    Bytes& bytes = unfiltered.bytes.emplace_back(std::exchange(dataset.pending, {}));
    if (!last) dataset.pending.assign(bytes.begin() + count * size, bytes.end());
    bytes.resize(count * size);
    for (std::size_t i = 0; i < count; ++i) {
      unfiltered.chunks.push_back({&dataset,
                                   dataset.rows_written + i * dataset.chunk_rows,
                                   std::span(bytes).subspan(i * size, size),
                                   {}});
    }
    grow(dataset, rows);
  }

  void write_filtered() {
    if (!filtering.valid()) return;
    for (const Batch batch = filtering.get(); const Chunk& chunk : batch.chunks)
      write_chunk(*chunk.dataset, chunk.first_row, chunk.filtered);
  }

  void start_filtering(bool last) {
    write_filtered();
    for (auto& [path, dataset] : datasets) {
      if (!dataset.any_length) cut(path, dataset, last);
    }
    filtering = std::async(threads > 1 ? std::launch::async : std::launch::deferred,
                           [this, batch = std::exchange(unfiltered, {})]() mutable {
                             return filtered(std::move(batch), threads);
                           });
  }

  void attribute(const std::string& name, hid_t type, const H5Handle& space,
                 const void* value) const {
    const H5Handle id(check(H5Acreate2(file, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)));
    if (value != nullptr) check(H5Awrite(id, type, value));
  }

  void number_attribute(const std::string& name, NumberType number, const void* value) {
    const std::lock_guard guard(mutex);
    const H5WriteLock lock;
    attribute(name, native_type(number), H5Handle(H5Screate(H5S_SCALAR)), value);
  }

  void text_attribute(const std::string& name, std::span<const std::string> values, bool scalar) {
    const std::lock_guard guard(mutex);
    std::vector<const char*> texts;
    for (const auto& value : values) {
      texts.push_back(value.c_str());
      append_copy(attribute_copy_path, std::array<std::string_view, 2>{name, value});
    }
    const hsize_t count = texts.size();
    const H5WriteLock lock;
    const H5Handle space(scalar ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, nullptr));
    attribute(name, text_type(0), space, texts.data());
  }
};

H5Writer::H5Writer(const AtomicFile& file, bool compress, unsigned threads)
    : state_(new State{file, compress, threads, H5Handle(), {}, {}}) {
  const H5WriteLock lock;
  const H5Handle access = file_access();
  // The format of HDF5 1.10 is the first that checksums the index of a dataset's chunks.
  state_->check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  state_->file = H5Handle(
      state_->check(H5Fcreate(file.temporary().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
}

H5Writer::~H5Writer() = default;

void H5Writer::append_numbers(const std::string& path, NumberType number,
                              std::span<const std::byte> bytes, std::size_t columns) {
  const std::lock_guard guard(state_->mutex);
  // Single-precision measurements hardly shrink.
  state_->numbers(path, number, columns, number != NumberType::f32).hold(bytes);
}

void H5Writer::append_text(const std::string& path, std::span<const std::string_view> values,
                           std::size_t width) {
  H5Part part;
  part.append_text(path, values, width);
  append(part);
}

void H5Writer::append(const H5Part& part) {
  const std::lock_guard guard(state_->mutex);
  for (const H5Stretch& stretch : part.stretches()) state_->append_stretch(stretch);
}

void H5Writer::write_text(const std::string& path, std::span<const std::string> values) {
  const std::vector<std::string_view> views(values.begin(), values.end());
  if (const std::size_t width = text_width(values); width != 0)
    return append_text(path, views, width);
  const std::lock_guard guard(state_->mutex);
  state_->append_any_length(path, zero_terminated(views));
  state_->append_copy(copy_path(path), views);
}

void H5Writer::attribute(const std::string& name, std::int64_t value) {
  state_->number_attribute(name, NumberType::i64, &value);
}

void H5Writer::attribute(const std::string& name, double value) {
  state_->number_attribute(name, NumberType::f64, &value);
}

void H5Writer::attribute(const std::string& name, const std::string& value) {
  state_->text_attribute(name, std::span(&value, 1), true);
}

void H5Writer::attribute(const std::string& name, std::span<const std::string> values) {
  state_->text_attribute(name, values, false);
}

void H5Writer::flush() {
  const std::lock_guard guard(state_->mutex);
  state_->start_filtering(false);
  state_->target.start_sync();
}

void H5Writer::close() {
  const std::lock_guard guard(state_->mutex);
  state_->start_filtering(true);
  state_->write_filtered();
  const H5WriteLock lock;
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
