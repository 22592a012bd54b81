// A file, a pipe or standard input as a stream of bytes, unpacked if it is gzip.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct z_stream_s;

namespace permsea::io {

/// The name that messages give to the path "-".
inline constexpr const char* standard_input = "standard input";

/// Reads once from start to end, and never seeks. Every failure is an InputError.
class ByteStream {
 public:
  /// "-" is standard input. Refuses R data and unknown packings, saying how to export them.
  explicit ByteStream(const std::string& path);
  /// Reads `bytes`, which must outlive this, as if they were a file called `name`.
  ByteStream(std::string name, std::string_view bytes);

  /// The next piece, valid until the next call. Empty at the end.
  [[nodiscard]] std::string_view read();

  /// Reads what is left, and returns the checksum of the bytes as stored: "crc32:1c291ca3".
  /// An HDF5 file may be of any size, and is read on `threads`.
  [[nodiscard]] std::string checksum(unsigned threads = 1);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Whether it is an HDF5 file or a Zarr folder. Neither is for read().
  [[nodiscard]] bool holds_arrays() const { return hdf5_ || is_zarr_; }
  [[nodiscard]] bool is_zip() const { return zip_; }
  /// The bytes that read() will give in all; 0 for a pipe or a gzip file.
  [[nodiscard]] std::size_t known_size() const { return inflater_ ? 0 : stored_size_; }

  bool is_frame = false;  ///< It spells out a data frame: in UTF-8, and with a header.

 private:
  void read_first_piece();
  std::string_view read_stored();
  std::string_view inflate();

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::shared_ptr<z_stream_s> inflater_;
  std::vector<char> stored_;
  std::vector<char> unpacked_;
  std::string_view first_piece_;
  std::size_t stored_size_ = 0;
  std::size_t stored_count_ = 0;
  std::size_t unpacked_count_ = 0;
  std::uint32_t crc_ = 0;
  bool inside_member_ = false;
  bool hdf5_ = false;
  bool is_zarr_ = false;
  bool zip_ = false;
};

/// "liver" for "data/liver.rnk.gz", and `for_pipe` for a path that says nothing of the content.
[[nodiscard]] std::string stem_of(const std::string& path, const std::string& for_pipe);

}  // namespace permsea::io
