// Writes a run's folder, some contrasts at a time, so that memory does not grow with their number.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include "core/options.hpp"
#include "core/results.hpp"
#include "core/serial_queue.hpp"
#include "io/record/matrices.hpp"
#include "io/record/record.hpp"
#include "io/record/screen_table.hpp"

namespace permsea::io {

/// Nothing gets its final name before finish(), and an unfinished writer leaves nothing behind.
/// Throws RunError if a write fails; earlier results in the folder then stay whole. Calls may come
/// from different threads, one after another.
class ResultWriter {
 public:
  /// `study` and `options` must outlive the writer.
  ResultWriter(const std::filesystem::path& folder, const Study& study, const Options& options,
               unsigned threads, bool compact = false);

  /// Contrasts must come in the study's order.
  void add(std::span<const ContrastResult> results);
  /// For a screen, in place of the other. They must have been encoded for layout_of() the study.
  /// They are written in the background, so a later call may be the one to throw.
  void add(EncodedResults results);

  /// `record` is called as late as possible, so that its times include the writing.
  void finish(const std::function<RunRecord()>& record);

 private:
  const Study& study_;
  unsigned threads_;
  RecordLayout layout_;
  AtomicFile table_;
  std::optional<ScreenTable> held_;
  std::optional<Matrices> matrices_;
  std::optional<AtomicFile> genes_;
  AtomicFile h5_;
  RecordWriter record_;
  RecordExtent added_;         ///< As results, and not ready encoded.
  std::size_t unflushed_ = 0;  ///< Contrasts.
  // HDF5 takes one thread at a time, so the tables are written beside it. These two come last, so
  // that their threads end before the files do.
  SerialQueue to_tables_;
  SerialQueue to_record_;
};

}  // namespace permsea::io
