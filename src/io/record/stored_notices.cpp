#include "io/record/stored_notices.hpp"

#include "core/options.hpp"

namespace permsea::io {
namespace {

Notice notice_of(const std::string& line, const std::string& code) {
  const auto level = line.starts_with("warning") ? Notice::Level::warning : Notice::Level::note;
  return {level, code, {}, without_flags(line.substr(line.find(' ') + 1))};
}

}  // namespace

StoredNotices notices_in(const H5Reader& h5) {
  StoredNotices stored = {h5.text("/run/notices"), {}};
  // Format 1 has no codes.
  constexpr const char* path = "/run/notice_codes";
  auto codes = h5.has(path) ? h5.text(path) : std::vector<std::string>();
  codes.resize(stored.lines.size());
  for (std::size_t i = 0; i < codes.size(); ++i)
    stored.notices.push_back(notice_of(stored.lines[i], codes[i]));
  return stored;
}

StoredNotices notices_in(std::span<const std::string> lines) {
  StoredNotices stored;
  for (const std::string& line : lines) {
    const std::size_t end = line.rfind(" [");
    const std::string code =
        end == std::string::npos ? "" : line.substr(end + 2, line.size() - end - 3);
    stored.lines.push_back(line.substr(0, end));
    stored.notices.push_back(notice_of(stored.lines.back(), code));
  }
  return stored;
}

}  // namespace permsea::io
