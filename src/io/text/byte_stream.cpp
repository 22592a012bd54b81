#include "io/text/byte_stream.hpp"

#include <fmt/format.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <new>
#include <utility>

#include "core/limits.hpp"
#include "core/parallel.hpp"
#include "io/arrays/zarr.hpp"
#include "io/hdf5/h5_integrity.hpp"
#include "permsea/error.hpp"

namespace permsea::io {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t piece_size = std::size_t{256} << 10;

struct ForeignFormat {
  std::string_view magic;
  const char* what;
  const char* remedy;
};

constexpr const char* save_as_text =
    "Use File > Save As to make it an .xlsx workbook with no password, or CSV UTF-8.";
constexpr const char* export_from_r =
    "Export the table in R, as in write.csv(as.data.frame(readRDS(\"x.rds\")), \"x.csv\").";
constexpr const char* unpack_first =
    "Unpack it first, or pass it as <(xzcat FILE), <(bzcat FILE) or <(zstdcat FILE). An .rds file "
    "must be exported from R with write.csv().";

constexpr std::array<ForeignFormat, 10> foreign_formats = {{
    {"\xD0\xCF\x11\xE0"sv, "an old (.xls) or encrypted Excel workbook", save_as_text},
    {"X\n\0\0\0"sv, "R data (.rds)", export_from_r},
    {"A\n3\n2"sv, "R data (.rds)", export_from_r},
    {"RDX2\n"sv, "an R workspace (.RData)", export_from_r},
    {"RDX3\n"sv, "an R workspace (.RData)", export_from_r},
    {"\xFD\x37zXZ\0"sv, "packed with xz", unpack_first},
    {"BZh91AY"sv, "packed with bzip2", unpack_first},
    {"\x28\xB5\x2F\xFD"sv, "packed with zstd", unpack_first},
    {"PAR1\x15"sv, "a Parquet file", "Export it, as in pandas.read_parquet(...).to_csv(...)."},
    {"version https://git-lfs"sv, "a Git LFS pointer", "Fetch the data with git lfs pull."},
}};

void refuse_foreign(std::string_view start, const std::string& name) {
  for (const ForeignFormat& format : foreign_formats) {
    if (start.starts_with(format.magic)) {
      throw InputError(fmt::format("{}: this is {}, which cannot be read", name, format.what),
                       format.remedy);
    }
  }
}

uLong crc_of_file(int descriptor, std::size_t size, const std::string& name, unsigned threads) {
  constexpr std::size_t part_size = 64 * piece_size;
  const auto length_of = [&](std::size_t part) {
    return std::min(part_size, size - part * part_size);
  };
  std::vector<uLong> parts((size + part_size - 1) / part_size);
  parallel_for(parts.size(), threads, [&](std::size_t part, unsigned) {
    std::vector<Bytef> piece(piece_size);
    for (std::size_t done = 0; done < length_of(part);) {
      const ssize_t count =
          pread(descriptor, piece.data(), std::min(piece_size, length_of(part) - done),
                part * part_size + done);
      if (count <= 0) {
        throw InputError(fmt::format("{}: cannot read it: {}", name,
                                     count == 0 ? "it has shrunk" : std::strerror(errno)),
                         "Check the file and its disk.");
      }
      parts[part] = libdeflate_crc32(parts[part], piece.data(), count);
      done += count;
    }
  });
  uLong crc = 0;
  for (std::size_t part = 0; part < parts.size(); ++part)
    crc = crc32_combine(crc, parts[part], length_of(part));
  return crc;
}

int leave_open(std::FILE* /*file*/) { return 0; }

std::shared_ptr<z_stream> make_inflater() {
  std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* finished) {
    inflateEnd(finished);
    delete finished;
  });
  constexpr int gzip_window = MAX_WBITS + 16;
  if (inflateInit2(stream.get(), gzip_window) != Z_OK) throw std::bad_alloc();
  return stream;
}

void feed(z_stream& stream, std::string_view packed) {
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = packed.size();
}

std::uint32_t crc_of_path(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  return crc_of_file(file ? fileno(file.get()) : -1, file_size(path), path, 1);
}

}  // namespace

ByteStream::ByteStream(const std::string& path)
    : name_(path == "-" ? standard_input : path), file_(stdin, leave_open) {
  is_zarr_ = is_zarr(path);
  if (is_zarr_) return;
  if (path != "-") file_ = {std::fopen(path.c_str(), "rb"), std::fclose};
  if (!file_) {
    throw InputError(fmt::format("{}: cannot open it: {}", name_, std::strerror(errno)),
                     "Check the path and its permissions.");
  }
  struct stat status = {};
  if (fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode)) {
    stored_size_ = status.st_size;
  }
  read_first_piece();
  if (!hdf5_) limits::file_bytes.check(stored_size_, name_);
}

ByteStream::ByteStream(std::string name, std::string_view bytes)
    : name_(std::move(name)),
      file_(fmemopen(const_cast<char*>(bytes.data()), bytes.size(), "rb"), std::fclose),
      stored_size_(bytes.size()) {
  if (!file_) throw std::bad_alloc();
  read_first_piece();
}

void ByteStream::read_first_piece() {
  stored_.resize(stored_size_ > 0 ? std::min(stored_size_ + 1, piece_size) : piece_size);
  first_piece_ = read_stored();
  if (first_piece_.starts_with("\x1F\x8B")) {
    inflater_ = make_inflater();
    unpacked_.resize(piece_size);
    feed(*inflater_, first_piece_);
    first_piece_ = inflate();
  }
  hdf5_ = first_piece_.starts_with("\x89HDF\r\n");
  zip_ = first_piece_.starts_with("PK\x03\x04");
  refuse_foreign(first_piece_, name_);
}

std::string_view ByteStream::read() {
  if (!first_piece_.empty()) return std::exchange(first_piece_, {});
  return inflater_ ? inflate() : read_stored();
}

std::string ByteStream::checksum(unsigned threads) {
  if (is_zarr_) {
    std::map<std::string, std::uint32_t> by_file;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(name_)) {
      if (entry.is_regular_file())
        by_file[entry.path().lexically_relative(name_)] = crc_of_path(entry.path());
    }
    for (const auto& [file, own] : by_file)
      crc_ = crc32_of(fmt::format("{} {} {}", crc_, file, own));
    return fmt::format("crc32:{:08x}", crc_);
  }
  const int descriptor = fileno(file_.get());
  if (hdf5_ && known_size() > 0 && descriptor >= 0 && name_ != standard_input)
    return fmt::format("crc32:{:08x}", crc_of_file(descriptor, stored_size_, name_, threads));
  while (!read_stored().empty()) {
  }
  return fmt::format("crc32:{:08x}", crc_);
}

std::string_view ByteStream::read_stored() {
  if (std::feof(file_.get()) != 0) return {};
  const std::size_t count = std::fread(stored_.data(), 1, stored_.size(), file_.get());
  if (std::ferror(file_.get()) != 0) {
    throw InputError(fmt::format("{}: cannot read it: {}", name_, std::strerror(errno)),
                     "Check that the path names a readable file.");
  }
  crc_ = libdeflate_crc32(crc_, stored_.data(), count);
  stored_count_ += count;
  limits::file_bytes.check(stored_count_, name_);
  return {stored_.data(), count};
}

std::string_view ByteStream::inflate() {
  z_stream& stream = *inflater_;
  const auto damaged = [&](const char* how) {
    return InputError(fmt::format("{}: the gzip data is damaged: {}", name_, how),
                      "Download or copy the file again.");
  };
  stream.next_out = reinterpret_cast<Bytef*>(unpacked_.data());
  stream.avail_out = piece_size;
  while (stream.avail_out > 0) {
    if (stream.avail_in == 0) feed(stream, read_stored());
    if (stream.avail_in == 0 && !inside_member_) break;
    const int status = ::inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) throw damaged("it is cut short");
    if (status != Z_OK && status != Z_STREAM_END) {
      throw damaged(stream.msg != nullptr ? stream.msg : zError(status));
    }
    // bgzip and `cat a.gz b.gz` write one member after another.
    inside_member_ = status != Z_STREAM_END;
    if (!inside_member_) inflateReset(&stream);
  }
  const std::size_t count = piece_size - stream.avail_out;
  unpacked_count_ += count;
  limits::file_bytes.check(unpacked_count_, name_);
  if (unpacked_count_ > limits::packing_ratio_from_bytes &&
      unpacked_count_ > limits::packing_ratio * (stored_count_ - stream.avail_in)) {
    throw InputError(fmt::format("{}: it unpacks to more than the limit of {} times its size",
                                 name_, limits::packing_ratio),
                     "Real tables do not. If this one is real, unpack it with gunzip first.");
  }
  return {unpacked_.data(), count};
}

std::string stem_of(const std::string& path, const std::string& for_pipe) {
  for (const char* pipe : {"/dev/fd/", "/dev/stdin", "/proc/self/fd/", standard_input}) {
    if (path.starts_with(pipe)) return for_pipe;
  }
  std::string stem = path.substr(path.rfind('/') + 1);
  if (stem.ends_with(".gz")) stem.resize(stem.size() - 3);
  stem = stem.substr(0, stem.rfind('.'));
  return stem.empty() ? for_pipe : stem;
}

}  // namespace permsea::io
