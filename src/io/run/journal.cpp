// The file is a line that names its format, and then entries: each is its size in 8 bytes, and as
// many bytes, of which the last 4 are the CRC-32 of the others. The first entry is the run's
// identity, as names and values that each end in a zero byte.
#include "io/run/journal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "io/atomic_file.hpp"
#include "io/hdf5/h5_integrity.hpp"
#include "io/run/checkpoints.hpp"

namespace permsea::io {
namespace {

namespace fs = std::filesystem;

/// Its number is raised whenever what an entry holds changes, which is a ScreenedBlock.
constexpr std::string_view first_line = "permsea screen checkpoint, format 3\n";
/// Its rows lack robust p-values, and tested the order of tied genes.
constexpr std::string_view oldest_first_line = "permsea screen checkpoint, format 1\n";

std::string_view as_text(std::span<const std::uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Settings settings_in(std::span<const std::uint8_t> entry) {
  std::istringstream words(std::string(as_text(entry.first(entry.size() - sizeof(std::uint32_t)))));
  Settings settings;
  for (std::string name, value;
       std::getline(words, name, '\0') && std::getline(words, value, '\0');)
    settings.emplace_back(name, value);
  return settings;
}

}  // namespace

void seal(std::vector<std::uint8_t>& entry) {
  const std::uint32_t checksum = crc32_of(as_text(entry));
  entry.resize(entry.size() + sizeof checksum);
  std::memcpy(&entry[entry.size() - sizeof checksum], &checksum, sizeof checksum);
}

Journal::Journal(const fs::path& folder, const Identity& identity, bool overwrite, Notices& notices)
    : path_(folder / journal_name), identity_(stored_form(identity)), notices_(notices) {
  std::error_code error;
  if (!fs::exists(fs::symlink_status(path_, error))) return;
  try {
    open(identity);
  } catch (const InputError&) {
    if (!overwrite) throw;
  }
}

void Journal::open(const Identity& identity) {
  const auto unreadable = [&] {
    return InputError(
        fmt::format("{} is damaged, or is not a checkpoint of this version of permsea",
                    path_.string()),
        fmt::format("Move it, {}", fresh_start));
  };
  if (!fs::is_regular_file(fs::symlink_status(path_))) throw unreadable();
  size_ = fs::file_size(path_);
  OpenFile file(path_);
  std::string line(std::min<std::size_t>(size_, first_line.size()), '\0');
  file.read(0, std::span(line));
  end_ = line.size();
  std::vector<std::uint8_t> head;
  const bool is_old = line < first_line && line >= oldest_first_line;
  if ((line != first_line && !is_old) || !read_entry(file, head)) throw unreadable();
  const Settings stored = settings_in(head);
  require_same(identity, stored, path_);
  was_begun_ = true;
  if (is_old) return note_older_test(path_, notices_);
  if (permutations_of(stored) < identity.permutations) {
    return notices_.note(
        "resuming", {},
        fmt::format("{} holds results of {} and no counts to extend, so the screen starts again",
                    path_.string(), counted(permutations_of(stored), "permutation")));
  }
  start_ = end_;
  file_.emplace(std::move(file));
}

bool Journal::read_entry(const OpenFile& file, std::vector<std::uint8_t>& entry) {
  std::uint64_t size = 0;
  std::uint32_t checksum = 0;
  if (size_ - end_ < sizeof size) return false;
  file.read(end_, std::span(&size, 1));
  if (size <= sizeof checksum || size > size_ - end_ - sizeof size) return false;
  entry.resize(size);
  file.read(end_ + sizeof size, std::span(entry));
  std::memcpy(&checksum, &entry[size - sizeof checksum], sizeof checksum);
  if (checksum != crc32_of(as_text(std::span(entry).first(size - sizeof checksum)))) return false;
  end_ += sizeof size + size;
  return true;
}

void Journal::read(const Visit& visit) {
  if (!file_) return;
  end_ = start_;
  for (std::vector<std::uint8_t> entry; read_entry(*file_, entry);) visit(entry);
  if (end_ == size_) return;
  notices_.note(
      "resuming", {},
      fmt::format("the last {} of {} are cut short or damaged, so their lists are done again",
                  counted(size_ - end_, "byte"), path_.string()));
  file_->resize(size_ = end_);
}

void Journal::append(std::span<const std::uint8_t> entry) {
  if (!file_) {
    std::vector<std::uint8_t> head;
    for (const auto& [name, value] : identity_) {
      for (const std::string* word : {&name, &value})
        head.insert(head.end(), word->c_str(), word->c_str() + std::strlen(word->c_str()) + 1);
    }
    seal(head);
    const std::uint64_t size = head.size();
    std::string opening(first_line);
    opening.append(reinterpret_cast<const char*>(&size), sizeof size).append(as_text(head));
    write_file(path_, opening);
    file_.emplace(path_);
    start_ = end_ = opening.size();
  }
  const std::uint64_t size = entry.size();
  file_->write(end_, std::span(&size, 1));
  file_->write(end_ + sizeof size, entry);
  size_ = end_ += sizeof size + size;
}

void Journal::sync() const {
  if (file_) file_->sync();
}

void Journal::remove() {
  file_.reset();
  fs::remove(path_);
}

}  // namespace permsea::io
