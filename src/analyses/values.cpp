#include "analyses/values.hpp"

namespace permsea::analyses {

Value value_of(const Settings& settings) {
  Value::Record record;
  for (const auto& [name, text] : settings) record.emplace_back(name, Value{text});
  return {std::move(record)};
}

Value value_of(const std::vector<Notice>& notices) {
  const auto level = [](const Notice& notice) {
    return notice.level == Notice::Level::note ? "note" : "warning";
  };
  return {Value::Record{
      {"level", column_of(notices, level)},
      {"code", column_of(notices, [](const Notice& notice) { return notice.code; })},
      {"subject", column_of(notices, [](const Notice& notice) { return notice.subject; })},
      {"text", column_of(notices, [](const Notice& notice) { return notice.text; })}}};
}

Notice stored_notice(const std::string& line, const std::string& code) {
  const auto level = line.starts_with("warning") ? Notice::Level::warning : Notice::Level::note;
  return {level, code, {}, line.substr(line.find(' ') + 1)};
}

std::vector<Notice> stored_notices(const io::H5Reader& h5) {
  const std::vector<std::string> lines = h5.text("/run/notices");
  auto codes = h5.has("/run/notice_codes") ? h5.text("/run/notice_codes") : decltype(lines)();
  codes.resize(lines.size());
  std::vector<Notice> notices;
  for (std::size_t i = 0; i < lines.size(); ++i)
    notices.push_back(stored_notice(lines[i], codes[i]));
  return notices;
}

}  // namespace permsea::analyses
