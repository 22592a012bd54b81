#include "io/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "core/platform.hpp"
#include "core/text.hpp"
#include "permsea/error.hpp"

namespace permsea::io {
namespace {

constexpr std::string_view temporary_extension = ".permsea-tmp";

/// Short, as the name of a file may be near the longest that is allowed.
std::string host_mark() {
  std::array<char, 256> name = {};
  ::gethostname(name.data(), name.size() - 1);
  return fmt::format("{:04x}", std::hash<std::string_view>()(name.data()) & 0xffff);
}

// Makes a rename survive a power cut. Some network file systems refuse, and need no help.
void sync_folder_of(const std::filesystem::path& file) {
  const auto folder = file.has_parent_path() ? file.parent_path() : ".";
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

}  // namespace

AtomicFile::AtomicFile(std::filesystem::path target)
    : target_(std::move(target)),
      temporary_(target_.parent_path() / fmt::format(".{}.{}.{}{}", target_.filename().string(),
                                                     host_mark(), ::getpid(), temporary_extension)),
      descriptor_(
          ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_to_write(target_, errno);
}

AtomicFile::~AtomicFile() {
  if (starting_sync_.valid()) starting_sync_.wait();
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      fail_to_write(target_, errno);
    }
  }
}

void AtomicFile::start_sync() const {
  if (starting_sync_.valid() &&
      starting_sync_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return;
  // Only a hint: a failure here is met again, and reported, by sync().
  starting_sync_ = std::async(std::launch::async, platform::start_writing, descriptor_, 0, 0);
}

void AtomicFile::sync() {
  if (descriptor_ < 0) return;
  if (starting_sync_.valid()) starting_sync_.get();
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail_to_write(target_, errno);
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_to_write(target_, errno);
}

void AtomicFile::commit() {
  sync();
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write(target_, errno);
  temporary_.clear();
  sync_folder_of(target_);
}

void write_file(const std::filesystem::path& target, std::string_view bytes) {
  AtomicFile file(target);
  file.append(bytes);
  file.commit();
}

bool is_temporary(const std::filesystem::path& file) {
  return file.extension() == temporary_extension;
}

// Its name holds the id of its process. One on another machine is given an hour.
bool is_abandoned(const std::filesystem::path& file) {
  int process = 0;
  const std::string id = file.stem().extension();
  if (!is_temporary(file) || id.empty() || !read_number(id.substr(1), process)) return false;
  std::error_code gone;
  const auto age = std::filesystem::file_time_type::clock::now() - last_write_time(file, gone);
  const bool is_here = file.stem().stem().extension() == fmt::format(".{}", host_mark());
  return !gone &&
         (is_here ? ::kill(process, 0) != 0 && errno == ESRCH : age > std::chrono::hours(1));
}

}  // namespace permsea::io
