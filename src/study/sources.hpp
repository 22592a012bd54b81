// What the two modes share while they read their files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/notices.hpp"
#include "core/options.hpp"
#include "core/study.hpp"
#include "input/bytes.hpp"
#include "input/chip.hpp"
#include "input/collection.hpp"
#include "input/layout.hpp"
#include "input/text_file.hpp"

namespace permsea::study {

/// The genes that one file names, with or without a value. Sets are matched to each file alone.
struct NamedGenes {
  std::string file;
  std::vector<std::string> genes;  ///< In byte order.
};

struct Sources {
  const Options& options;
  unsigned threads;
  Notices& notices;
  input::Collection collection = {};
  std::optional<input::Chip> chip = {};
  std::vector<NamedGenes> named = {};
  std::vector<InputFile> inputs = {};

  /// Returns read(bytes) for the file at `path`, and records its checksum.
  template <typename Read>
  auto read_bytes(const std::string& role, const std::string& path, Read read) {
    input::Bytes bytes(path);
    auto content = read(bytes);
    inputs.push_back({role, path, bytes.checksum()});
    return content;
  }

  template <typename Read>
  auto read_text(const std::string& role, const std::string& path, Read read) {
    return read_bytes(role, path, [&](input::Bytes& bytes) {
      input::TextFile file(bytes, notices);
      return read(file);
    });
  }

  [[nodiscard]] const input::Chip* chip_or_null() const { return chip ? &*chip : nullptr; }

  [[nodiscard]] input::GeneColumn gene_column() const {
    const input::NameIndex& known = chip ? chip->probes : collection.ids;
    return {options.input.id_column,
            [&known](std::string_view id) { return known.find(id).has_value(); }};
  }
};

/// Fills the genes and contrasts of `study` from --ranks.
void read_ranked_lists(Sources& sources, Study& study);

/// Fills the genes, samples, expression and contrasts of `study` from --expression and --classes.
void read_phenotypes(Sources& sources, Study& study);

/// Fills the sets of `study`, once its genes are final. Throws InputError if two different sets
/// share a name, or a file of data shares no gene with the sets.
void match_sets(Sources& sources, Study& study);

/// Records that a contrast cannot be tested. If none can, load() throws the first one's `why`.
inline void skip(Study& study, const std::string& name, const InputError& why) {
  study.skipped.push_back({name, why.what()});
}

}  // namespace permsea::study
