// A checkpoint is an HDF5 file followed by a checksum of all its bytes. HDF5 readers ignore that
// trailer, and we check it before the library parses anything.
#include "io/run/checkpoint.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "io/record/settings.hpp"
#include "io/run/state_datasets.hpp"
#include "permsea/error.hpp"

namespace permsea::io {
namespace {

constexpr std::int64_t format_version = 3;
constexpr std::size_t trailer_bytes = std::string_view("crc32:01234567").size();
constexpr const char* remedy = "Pass `overwrite` to start afresh, or put back a good copy.";

// The trailer that belongs after the next `size` bytes of `stream`.
std::string trailer_for(std::istream& stream, std::uintmax_t size) {
  std::vector<char> block(std::size_t{1} << 16);
  std::uint32_t crc = 0;
  while (size > 0 && stream.read(block.data(), std::min<std::uintmax_t>(size, block.size()))) {
    crc = libdeflate_crc32(crc, block.data(), stream.gcount());
    size -= stream.gcount();
  }
  return fmt::format("crc32:{:08x}", crc);
}

/// Throws InputError if it is present, and cannot be read or does not fit its trailer.
bool is_present_and_sound(const std::filesystem::path& file) {
  std::error_code error;
  if (!std::filesystem::exists(file, error) && !error) return false;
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
  return true;
}

bool is_format_1(const H5Reader& file) { return file.has("/states"); }

CheckpointHead head_of(const H5Reader& file) {
  return {
      read_settings(file),
      !is_format_1(file) && file.numbers<std::uint8_t>("/finished", RowRange{0, 1}).front() != 0,
      !file.has("/lengths/stage_counts")};
}

}  // namespace

void save_checkpoint(const std::filesystem::path& file, const CheckpointHead& head,
                     std::span<const ContrastState> states, unsigned threads) {
  AtomicFile target(file);
  H5Writer writer(target, true, threads);
  writer.attribute("format_version", format_version);
  writer.attribute("program_version", std::string(PERMSEA_VERSION));
  write_settings(writer, head.identity);
  writer.append("/finished", std::vector{static_cast<std::uint8_t>(head.finished)});
  write_states(writer, states);
  writer.close();

  std::ifstream written(target.temporary(), std::ios::binary | std::ios::ate);
  const std::streamoff size = written.tellg();
  const auto trailer = trailer_for(written.seekg(0), size);
  if (!written) fail_to_write(file, EIO);
  target.append(trailer);
  target.commit();
}

std::optional<Checkpoint> load_checkpoint(const std::filesystem::path& file) {
  if (!is_present_and_sound(file)) return std::nullopt;
  const H5Reader reader(file, format_version, remedy);
  return Checkpoint{head_of(reader),
                    is_format_1(reader) ? read_packed_states(reader) : read_states(reader)};
}

std::optional<CheckpointHead> load_checkpoint_head(const std::filesystem::path& file) {
  if (!is_present_and_sound(file)) return std::nullopt;
  return head_of(H5Reader(file, format_version, remedy));
}

}  // namespace permsea::io
