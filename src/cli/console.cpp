#include "cli/console.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <utility>

#include "core/clock.hpp"
#include "core/notices.hpp"
#include "core/options.hpp"
#include "permsea/error.hpp"

namespace permsea::cli {
namespace {

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

/// Control characters in a name from a file could drive the terminal.
std::string for_terminal(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return (c < ' ' && c != '\n') || c == 127; },
      '?');
  return text;
}

}  // namespace

Console::Console(bool quiet, bool verbose, const char* work)
    : quiet_(quiet),
      verbose_(verbose),
      work_(work),
      terminal_(isatty(STDERR_FILENO) != 0),
      last_shown_(now()) {}

void Console::say(const std::string& line) {
  if (!quiet_) write(line);
}

void Console::say(const Notice& notice) {
  if (notice.level == Notice::Level::warning)
    return write(fmt::format("{} [{}]", with_flags(notice.line()), notice.code));
  if (!quiet_ && (verbose_ || is_worth_a_line(notice))) write(with_flags(notice.line()));
}

bool Console::is_worth_a_line(const Notice& note) {
  const std::lock_guard lock(mutex_);
  return main_.admits(note);
}

void Console::write(const std::string& line) {
  end_progress();
  std::fputs((for_terminal(line) + "\n").c_str(), stderr);
}

void Console::end_progress() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(line_open_, false)) std::fputs("\r\033[K", stderr);
}

void Console::progress(const Progress& progress) {
  const std::array things = {"pilot permutations", work_, "p-values to refine",
                             "further permutations for sets in doubt"};
  const auto [stage, done, total] = progress;
  const std::lock_guard lock(mutex_);
  const double time = now();
  if (stage != stage_ || done < done_at_first_) {
    stage_ = stage;
    began_ = time;
    done_at_first_ = done;
  }
  if (quiet_ || done <= done_at_first_ || time - last_shown_ < (terminal_ ? 0.2 : 5)) return;
  last_shown_ = time;
  const double rate = (done - done_at_first_) / (time - began_);
  const std::string line =
      fmt::format("{:.0f}% of {} {}, {:.3g} a second, {} left", std::floor(100 * done / total),
                  total < 1e15 ? with_commas(total) : fmt::format("{:g}", total),
                  things[std::size_t(stage)], rate, duration((total - done) / rate));
  std::fputs((terminal_ ? "\r" + line + "\033[K" : line + "\n").c_str(), stderr);
  line_open_ = terminal_;
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", O_RDONLY);  // takes the lowest free number
  }
}

bool try_to_print(const std::string& text) {
  return std::fputs(for_terminal(text).c_str(), stdout) >= 0 && std::fflush(stdout) == 0;
}

void print(const std::string& text) {
  if (!try_to_print(text)) throw RunError("standard output cannot be written");
}

}  // namespace permsea::cli
