// A checkpoint is an HDF5 file followed by a checksum of all its bytes. HDF5 readers ignore that
// trailer, and we check it before the library parses anything.
#include "io/run/checkpoint.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "io/record/settings.hpp"
#include "permsea/error.hpp"

namespace permsea::io {
namespace {

constexpr std::int64_t format_version = 1;
constexpr std::size_t trailer_bytes = std::string_view("crc32:01234567").size();
constexpr const char* remedy = "Pass --overwrite to start afresh, or put back a good copy.";

// The trailer that belongs after the next `size` bytes of `stream`.
std::string trailer_for(std::istream& stream, std::uintmax_t size) {
  std::vector<char> block(std::size_t{1} << 16);
  uLong crc = 0;
  while (size > 0 && stream.read(block.data(), std::min<std::uintmax_t>(size, block.size()))) {
    crc = crc32(crc, reinterpret_cast<const Bytef*>(block.data()), stream.gcount());
    size -= stream.gcount();
  }
  return fmt::format("crc32:{:08x}", crc);
}

void verify(const std::filesystem::path& file) {
  std::error_code error;
  const auto size = std::filesystem::file_size(file, error);
  std::ifstream stream(file, std::ios::binary);
  if (!error && !stream) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError(fmt::format("cannot read {}: {}", file.string(), error.message()), remedy);
  }
  const auto expected = trailer_for(stream, size - std::min<std::uintmax_t>(size, trailer_bytes));
  std::string found(trailer_bytes, '\0');
  stream.read(found.data(), trailer_bytes);
  if (found != expected) {
    throw InputError(
        fmt::format("{} is damaged: {}", file.string(),
                    found.starts_with("crc32:") ? "its checksum does not match its contents"
                                                : "it was cut short, or is not a checkpoint"),
        remedy);
  }
}

}  // namespace

void save_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint) {
  AtomicFile target(file);
  H5Writer writer(target, false, 1);
  writer.attribute("format_version", format_version);
  writer.attribute("program_version", std::string(PERMSEA_VERSION));
  write_settings(writer, checkpoint.settings);
  std::vector<std::uint64_t> sizes;
  for (const auto& state : checkpoint.states) {
    sizes.push_back(state.size());
    writer.append("/states/bytes", state);
    writer.flush();
  }
  writer.append("/states/size", sizes);
  writer.close();

  std::ifstream written(target.temporary(), std::ios::binary | std::ios::ate);
  const std::streamoff size = written.tellg();
  const auto trailer = trailer_for(written.seekg(0), size);
  if (!written) fail_to_write(file, EIO);
  target.append(trailer);
  target.commit();
}

std::optional<Checkpoint> load_checkpoint(const std::filesystem::path& file) {
  std::error_code error;
  if (!std::filesystem::exists(file, error) && !error) return std::nullopt;
  verify(file);
  const H5Reader reader(file, format_version, remedy);
  Checkpoint checkpoint{read_settings(reader), {}};
  std::size_t first = 0;
  for (const auto size : reader.numbers<std::uint64_t>("/states/size")) {
    checkpoint.states.push_back(
        reader.numbers<std::uint8_t>("/states/bytes", RowRange{first, size}));
    first += size;
  }
  return checkpoint;
}

}  // namespace permsea::io
