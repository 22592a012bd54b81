// Loads ranked lists, from memory, text or arrays.

#include "io/text/ranks.hpp"
#include "core/repeated_notices.hpp"
#include "io/lists/hdf5_lists.hpp"
#include "io/load/loader.hpp"

namespace permsea::io {

void load_ranks(Loader& loader, const Vocabulary& wanted, const std::filesystem::path& scratch) {
  loader.tables.ranks = std::move(loader.held.ranks);
  for (RankTable& table : loader.tables.ranks) {
    resolve_joined_names({table.origin, loader.input, loader.notices}, table.ids, wanted);
    loader.record_held("ranks", table.origin);
  }
  for_each_input(
      loader.input.ranks.size(), loader.notices, [&](std::size_t index, Notices& notices) {
        loader.read_bytes("ranks", loader.input.ranks[index], [&](ByteStream& bytes) {
          RankTable& table = loader.tables.ranks.emplace_back();
          if (bytes.holds_arrays()) {
            table = read_hdf5_lists(bytes, loader.input, wanted, scratch, notices);
            resolve_joined_names({bytes.name(), loader.input, notices}, table.ids, wanted);
          } else {
            loader.refuse_layer(bytes.name(), "ranks");
            loader.read_as_text("ranks", bytes, notices, [&](TextFile& file) {
              table = read_ranks(file, wanted, loader.threads, scratch);
            });
          }
          table.origin = bytes.name();
          table.stem = stem_of(bytes.name(), "");
        });
      });
}

}  // namespace permsea::io
