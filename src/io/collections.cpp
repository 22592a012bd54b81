#include "io/collections.hpp"

#include <map>

#include "core/text.hpp"
#include "io/text/byte_stream.hpp"

namespace permsea::io {

void name_collections(Collection& collection) {
  std::map<std::string, std::vector<ListedSet*>> sets_of_file;
  for (ListedSet& set : collection.sets) {
    if (set.collection.empty()) sets_of_file[set.origin].push_back(&set);
  }
  std::map<std::string, std::size_t> files_of_stem;
  std::size_t files_of_one_set = 0;
  for (const auto& [file, sets] : sets_of_file) {
    ++files_of_stem[stem_of(file, unnamed_collection)];
    if (sets.size() == 1) ++files_of_one_set;
  }
  for (const auto& [file, sets] : sets_of_file) {
    const std::string stem = stem_of(file, unnamed_collection);
    const std::string name = sets.size() == 1 && files_of_one_set > 1 ? "single sets"
                             : files_of_stem[stem] > 1                ? printable(file)
                                                                      : printable(stem);
    for (ListedSet* set : sets) set->collection = name;
  }
}

}  // namespace permsea::io
