#include "io/run/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "io/record/layout.hpp"
#include "io/record/settings.hpp"
#include "permsea/error.hpp"

namespace permsea::io {
namespace {

namespace fs = std::filesystem;

// A file and not the folder itself, because NFS passes only the locks of files to other nodes.
constexpr const char* lock_name = ".permsea-lock";

[[noreturn]] void refuse(const fs::path& folder, const std::error_code& error) {
  throw InputError(fmt::format("cannot write to {}: {}", folder.string(), error.message()),
                   "Choose another folder with `out`.");
}

bool still_named(int descriptor, const fs::path& file) {
  struct stat held = {};
  struct stat named = {};
  return ::fstat(descriptor, &held) == 0 && ::stat(file.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

int take_lock(const fs::path& folder) {
  const fs::path file = folder / lock_name;
  while (true) {
    const int descriptor = ::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) refuse(folder, {errno, std::generic_category()});
    // Any other failure means a file system without locks, which must not stop the work.
    if (::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      ::close(descriptor);
      throw InputError(fmt::format("{} is in use by another permsea job", folder.string()),
                       "Wait for that job to end, or choose another folder with `out`.");
    }
    // The last holder may have removed the file between our opening and locking it.
    if (still_named(descriptor, file)) return descriptor;
    ::close(descriptor);
  }
}

}  // namespace

FolderLock::FolderLock(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  created_ = fs::create_directories(folder_, error);
  if (error) refuse(folder_, error);
  descriptor_ = take_lock(folder_);
  for (const auto& entry : fs::directory_iterator(folder_, error)) {
    if (is_temporary(entry.path())) fs::remove(entry.path(), error);
  }
}

FolderLock::~FolderLock() {
  ::unlink((folder_ / lock_name).c_str());
  ::close(descriptor_);
  if (created_) ::rmdir(folder_.c_str());
}

std::optional<Settings> settings_of_results(const fs::path& folder) {
  std::error_code error;
  if (!fs::exists(folder / results_name, error)) return std::nullopt;
  return read_settings(H5Reader(folder / results_name, results_format_version,
                                "Pass `overwrite` to replace it, or choose another folder."));
}

std::optional<Settings> settings_if_readable(const fs::path& folder) {
  try {
    return settings_of_results(folder);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace permsea::io
