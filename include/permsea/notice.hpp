// What permsea tells its caller about anything that it dropped, merged, chose or doubts.
#pragma once

#include <string>

namespace permsea {

struct Notice {
  enum class Level {
    note,     ///< A choice that was made for the caller and is very likely right.
    warning,  ///< Something that may make the results mean less than the caller thinks.
  };
  Level level = Level::note;
  std::string code;     ///< The kind of notice, such as "repeated-ids". It never changes.
  std::string subject;  ///< The input or contrast that it is about; empty for the whole run.
  std::string text;     ///< For people. Its wording may change. Options appear as `min_size`.

  /// "warning: subject: text"
  [[nodiscard]] std::string line() const {
    return (level == Level::note ? "note: " : "warning: ") +
           (subject.empty() ? text : subject + ": " + text);
  }
};

}  // namespace permsea
