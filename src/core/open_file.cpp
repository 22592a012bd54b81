#include "core/open_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>
#include <utility>

#include "core/platform.hpp"
#include "permsea/error.hpp"

namespace permsea {

OpenFile::OpenFile(std::filesystem::path path, int descriptor)
    : path_(std::move(path)), descriptor_(descriptor) {}

OpenFile::OpenFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW)) {
  if (descriptor_ < 0) fail_to_write(path_, errno);
}

OpenFile OpenFile::nameless(std::filesystem::path folder) {
  if (folder.empty()) folder = std::filesystem::temp_directory_path();
  const std::filesystem::path shown = folder / "(a temporary file)";
  std::string name = folder / ".permsea-XXXXXX";
  const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) fail_to_write(shown, errno);
  ::unlink(name.c_str());
  return {shown, descriptor};
}

OpenFile::OpenFile(OpenFile&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OpenFile::write_bytes(std::uint64_t offset, std::span<const std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const auto count = ::pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    if (count < 0 && errno != EINTR) fail_to_write(path_, errno);
    if (count > 0) done += count;
  }
}

void OpenFile::read_bytes(std::uint64_t offset, std::span<std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const auto count = ::pread(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    if (count == 0) fail_to_write(path_, EIO);
    if (count < 0 && errno != EINTR) fail_to_write(path_, errno);
    if (count > 0) done += count;
  }
}

void OpenFile::resize(std::uint64_t bytes) const {
  if (::ftruncate(descriptor_, bytes) != 0) fail_to_write(path_, errno);
}

void OpenFile::discard(std::uint64_t offset, std::uint64_t bytes) const {
  platform::discard(descriptor_, offset, bytes);
}

void OpenFile::start_sync(std::uint64_t offset, std::uint64_t bytes) const {
  platform::start_writing(descriptor_, offset, bytes);
}

void OpenFile::uncache(std::uint64_t offset, std::uint64_t bytes) const {
  const int failure = platform::write_and_uncache(descriptor_, offset, bytes);
  if (failure != 0) fail_to_write(path_, failure);
}

void OpenFile::sync() const {
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail_to_write(path_, errno);
}

void fail_to_write(const std::filesystem::path& target, int code) {
  const bool full = code == ENOSPC || code == EDQUOT || code == EFBIG;
  throw RunError(
      fmt::format("cannot write {}: {}", target.string(),
                  code == 0 ? "the HDF5 library refused" : std::generic_category().message(code)),
      full ? "Free some space and run the same command again. Earlier files are unharmed."
           : "Check the folder and its disk, then run the same command again.");
}

}  // namespace permsea
