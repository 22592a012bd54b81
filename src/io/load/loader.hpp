// What the loading of all inputs shares: opening a file, and recording that it was read.
#pragma once

#include <string>
#include <vector>

#include "io/load.hpp"
#include "io/text/text_file.hpp"
#include "io/text/workbook.hpp"

namespace permsea::io {

struct Loader {
  Loader(InputOptions given, const Options& settings, unsigned thread_count, Notices& said,
         HeldInputs in_memory);

  /// Calls read(bytes) for the file at `path`, and records its checksum.
  template <typename Read>
  void read_bytes(const std::string& role, const std::string& path, Read read) {
    ByteStream bytes = open_input(held.texts, role, path);
    read(bytes);
    files.push_back({role, path, bytes.checksum(threads)});
  }

  template <typename Read>
  void read_as_text(const std::string& role, ByteStream& bytes, Notices& said, Read read,
                    const InputOptions* how = nullptr) {
    TextFile file(bytes, how != nullptr ? *how : input, said, role);
    std::erase_if(unmet_sheets, [&](const std::string& request) {
      return names_sheet(request, role, file.sheet());
    });
    read(file);
  }

  template <typename Read>
  void read_text(const std::string& role, const std::string& path, Notices& said, Read read) {
    read_bytes(role, path, [&](ByteStream& bytes) { read_as_text(role, bytes, said, read); });
  }

  void record_held(const std::string& role, const std::string& name);
  /// For an input that is no AnnData.
  void refuse_layer(const std::string& name, const char* flag) const;
  /// Once all is read, objects to the flags that no file had a use for.
  void check_idle_flags() const;

  InputOptions input;
  HeldInputs held;
  const Options& options;
  unsigned threads;
  Notices& notices;
  Names unmet_sheets;
  Tables tables;
  std::vector<InputFile> files;
};

/// Fills the expression and its samples. `wanted` has the identifiers of the sets, or of any chip.
void load_expression(Loader& loader, Mode mode, const Vocabulary& wanted, const Chip* chip);
void load_ranks(Loader& loader, const Vocabulary& wanted, const std::filesystem::path& scratch);
/// The background goes to the loader's tables, as the genes of a matrix with no samples.
[[nodiscard]] std::vector<ListTable> load_gene_lists(Loader& loader, const ListInputs& inputs,
                                                     const Vocabulary& wanted);

}  // namespace permsea::io
