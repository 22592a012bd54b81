// What rank 0 prints while it works.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "core/results.hpp"
#include "permsea/control.hpp"
#include "permsea/notice.hpp"

namespace permsea::cli {

/// Standard error. On a terminal progress is one line, redrawn; otherwise a plain line now and
/// then.
class Console {
 public:
  /// `work` is what the main stage counts.
  explicit Console(bool quiet, const char* work = "permutations");
  ~Console() { end_progress(); }

  /// When quiet, only warnings get through. Safe from any thread.
  void say(const std::string& line);
  void say(const Notice& notice);

  /// The rate and the time left are those since the stage began.
  void progress(const Progress& progress);
  void end_progress();

 private:
  void write(const std::string& line);

  bool quiet_;
  const char* work_;
  bool terminal_;
  std::mutex mutex_;
  bool line_open_ = false;
  double last_shown_;
  std::optional<Progress::Stage> stage_;
  double began_ = 0;
  double done_at_first_ = 0;
};

/// The best rows of a run, for standard output. Its contrasts take turns.
class TopSets {
 public:
  struct Entry {
    std::string contrast;
    std::string set;
    std::uint32_t place = 0;  ///< Among the sets of its contrast.
    SetResult row;
  };

  void consider(const Study& study, std::span<const ContrastResult> results);
  /// The entries() of another, which has considered so many later `contrasts`.
  void consider(std::span<const Entry> entries, std::size_t contrasts);
  [[nodiscard]] const std::vector<Entry>& entries() const { return best_; }
  [[nodiscard]] std::string table() const;
  /// How to read table().
  [[nodiscard]] std::string advice() const;

 private:
  [[nodiscard]] bool is_robust() const;

  std::vector<Entry> best_;
  std::size_t contrasts_ = 0;
};

/// Opens whichever of the three standard streams is closed, so that no file takes its place and
/// receives what is printed. Writing to it still fails.
void reserve_standard_streams();

/// Whether standard output took it.
[[nodiscard]] bool try_to_print(const std::string& text);

/// Throws RunError if standard output cannot take it.
void print(const std::string& text);

}  // namespace permsea::cli
