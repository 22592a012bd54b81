// Everything that was dropped, merged or inferred: said at once, and kept for the results.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace permsea {

/// Safe to use from several threads.
class Notices {
 public:
  /// `say` gets each line as it is added, beginning "note: " or "warning: ".
  explicit Notices(std::function<void(const std::string&)> say = {}) : say_(std::move(say)) {}

  /// A choice that was made for the user and is very likely right.
  void note(const std::string& text) { add("note: " + text); }
  /// Something that may make the results mean less than the user thinks.
  void warn(const std::string& text) { add("warning: " + text); }

  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  void add(const std::string& line);

  std::function<void(const std::string&)> say_;
  mutable std::mutex mutex_;
  std::vector<std::string> lines_;
};

/// "A, B, C, D, E, ..." : up to five of `names`.
[[nodiscard]] std::string examples(std::span<const std::string> names);

/// "1 gene", "12,000 genes". `noun` must take a plain s.
[[nodiscard]] std::string counted(std::size_t count, const std::string& noun);

/// "12,000"
[[nodiscard]] std::string with_commas(std::size_t count);

}  // namespace permsea
