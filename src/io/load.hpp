// The input files to Tables.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/input_options.hpp"
#include "core/notices.hpp"
#include "core/overlap.hpp"
#include "core/study.hpp"
#include "core/tables.hpp"
#include "io/text/byte_stream.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

struct Loaded {
  Tables tables;
  std::vector<InputFile> files;
};

/// By role and name: the content of a file that InputOptions names, which is then not opened.
using HeldTexts = std::map<std::pair<std::string, std::string>, std::string>;

[[nodiscard]] ByteStream open_input(const HeldTexts& texts, const std::string& role,
                                    const std::string& path);

/// Inputs that the caller holds in memory, beside or in place of files.
struct HeldInputs {
  HeldTexts texts;
  Collection sets;
  std::vector<RankTable> ranks;
  /// Gets what to speak of it as, and the identifiers of the sets or of the chip.
  std::function<Matrix(const Origin&, const Vocabulary&)> expression;
  Sheet samples;              ///< A sheet that names no sample, but follows their order.
  bool needs_classes = true;  ///< Whether the samples must be described.
  std::vector<ListTable> lists;
  std::optional<std::vector<std::string>> background;
};

/// Throws InputError if a file is missing or unusable. Many ranked lists are left in their file, or
/// turned over into a nameless one in the folder `scratch`; if that is empty, in the system's.
[[nodiscard]] Loaded load(const InputOptions& input, Mode mode, const Options& options,
                          unsigned threads, Notices& notices, HeldInputs held = {},
                          const std::filesystem::path& scratch = {});

/// The same for `overlap`.
[[nodiscard]] ListTables load_lists(const InputOptions& input, const ListInputs& lists,
                                    const Options& options, unsigned threads, Notices& notices,
                                    HeldInputs held = {});

}  // namespace permsea::io
