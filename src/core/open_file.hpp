// A file that is read and written at any offset, from any thread.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace permsea {

/// Every member throws RunError if the disk refuses.
class OpenFile {
 public:
  /// Opens a file that exists. A link is not followed.
  explicit OpenFile(std::filesystem::path path);
  /// An empty file in `folder` that has no name, and so vanishes however the process ends.
  /// With an empty `folder`, it is among the system's temporary files.
  [[nodiscard]] static OpenFile nameless(std::filesystem::path folder);
  OpenFile(OpenFile&& other) noexcept;
  OpenFile& operator=(OpenFile&&) = delete;
  ~OpenFile();

  template <class Value>
  void write(std::uint64_t offset, std::span<Value> values) const {
    write_bytes(offset, std::as_bytes(values));
  }
  template <class Value>
  void read(std::uint64_t offset, std::span<Value> values) const {
    read_bytes(offset, std::as_writable_bytes(values));
  }

  void resize(std::uint64_t bytes) const;
  /// Gives the space of these bytes back to the disk, if its file system can take it.
  void discard(std::uint64_t offset, std::uint64_t bytes) const;
  /// Asks the disk to start on these bytes, so that sync() has less to wait for.
  void start_sync(std::uint64_t offset, std::uint64_t bytes) const;
  /// Waits until the disk has these bytes, and gives up the memory that caches them.
  void uncache(std::uint64_t offset, std::uint64_t bytes) const;
  void sync() const;

 private:
  OpenFile(std::filesystem::path path, int descriptor);
  void write_bytes(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void read_bytes(std::uint64_t offset, std::span<std::byte> bytes) const;

  std::filesystem::path path_;
  int descriptor_;
};

/// Throws the RunError for a write to `target` that failed with the errno value `code`.
[[noreturn]] void fail_to_write(const std::filesystem::path& target, int code);

}  // namespace permsea
