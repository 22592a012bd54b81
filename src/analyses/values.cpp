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

}  // namespace permsea::analyses
