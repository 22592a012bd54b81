// The one rule for a run's folder: what a run may replace there, and what it clears away.
// docs/resuming.md states it.
#pragma once

#include "analyses/analysis.hpp"
#include "io/run/folder.hpp"

namespace permsea::analyses {

class RunFolder {
 public:
  enum class Use : std::uint8_t {
    resume,     ///< A run may replace its own files, once its identity has shown that they are.
    overwrite,  ///< It replaces any analysis, and any file that has the name of an output.
    new_run,    ///< It replaces nothing.
  };

  /// Makes and locks it. Throws InputError.
  RunFolder(Path path, Use use) : path_(std::move(path)), use_(use), lock_(path_) {}
  explicit RunFolder(const Destination& to)
      : RunFolder(to.folder, to.overwrite ? Use::overwrite : Use::new_run) {}

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] bool overwrites() const { return use_ == Use::overwrite; }

  /// For a run of `subcommand` that will write the files `outputs`, and perhaps a report. Throws
  /// InputError if it would replace one of `inputs` or, unless it overwrites, a file of the user's
  /// or another kind of analysis. Whether the same kind is the same run is for the caller to judge.
  void claim(const std::string& subcommand, const std::vector<std::string>& outputs,
             bool with_report, std::span<const InputFile> inputs);

  /// For a run that looks after the checkpoints of its own kind.
  void keep_checkpoints() { keeps_checkpoints_ = true; }

  /// Call it just before the outputs get their names. Removes what an earlier run left and this one
  /// does not replace, since it would mislead.
  void clear() const;

  // Call one of these two once they have their names. Both remove the earlier run's report, and
  // the second writes the new one, if that was claimed.
  void drop_report() const;
  void write_report(unsigned threads) const;

 private:
  [[nodiscard]] bool is_input(const Path& file) const;

  Path path_;
  Use use_;
  io::FolderLock lock_;
  const Analysis* own_ = nullptr;
  std::vector<Path> outputs_;
  bool with_report_ = false;
  bool keeps_checkpoints_ = false;
  std::vector<std::string> inputs_;
};

/// Whether `file` is a plain file, and no link, that starts with `text`.
[[nodiscard]] bool starts_with(const Path& file, std::string_view text);

/// Gives a writer the `results` of a run in memory, a few at a time, so that their text is small.
void add_in_blocks(auto& writer, const auto& results) {
  constexpr std::size_t block = 32;
  for (std::size_t first = 0; first < results.size(); first += block)
    writer.add(std::span(results).subspan(first, std::min(block, results.size() - first)));
}

}  // namespace permsea::analyses
