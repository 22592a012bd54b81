// Writes an HDF5 file whose datasets grow at their ends. HDF5 compresses on one thread, so chunks
// are shuffled, deflated and checksummed here, in parallel, and handed over ready made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/arrays/number_type.hpp"
#include "io/atomic_file.hpp"

namespace permsea::io {

class H5Part;

/// A dataset, and the groups above it, come into being with the first append, even an empty one.
/// Later appends must agree with it in type and width. Paths begin with a slash. Every member
/// throws RunError, and may be called from any thread.
class H5Writer {
 public:
  /// `file` must outlive the writer, and be committed only after close().
  H5Writer(const AtomicFile& file, bool compress, unsigned threads);
  ~H5Writer();

  /// A 1-D dataset, or whole rows of a 2-D one if `columns` is not 0.
  template <class T>
  void append(const std::string& path, const std::vector<T>& values, std::size_t columns = 0) {
    append_numbers(path, number_type<T>(), std::as_bytes(std::span(values)), columns);
  }
  /// `width` comes from text_width(), over everything that the dataset will hold.
  void append_text(const std::string& path, std::span<const std::string_view> values,
                   std::size_t width);
  /// Each of its stretches, to its own dataset.
  void append(const H5Part& part);
  /// A whole dataset of text, which cannot be appended to.
  void write_text(const std::string& path, std::span<const std::string> values);

  // Attributes of the root.
  void attribute(const std::string& name, std::int64_t value);
  void attribute(const std::string& name, double value);
  void attribute(const std::string& name, const std::string& value);
  void attribute(const std::string& name, std::span<const std::string> values);

  /// Starts to compress every chunk that is full, and writes those of the last call. Until then,
  /// what was appended stays in memory.
  void flush();
  void close();

 private:
  void append_numbers(const std::string& path, NumberType number, std::span<const std::byte> bytes,
                      std::size_t columns);

  struct State;
  std::unique_ptr<State> state_;
};

/// The width to store `values` at: that of the longest, but at least `least`. Only text of a fixed
/// width can be compressed, but one long value would swell it, and then this is 0 for "any length".
[[nodiscard]] std::size_t text_width(std::span<const std::string> values, std::size_t least = 1);

}  // namespace permsea::io
