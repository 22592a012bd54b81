#include "study/list_names.hpp"

#include <fmt/format.h>

namespace permsea::study {

void name_uniquely(std::span<const ListName> lists, std::span<const NamedGenes> tables,
                   Notices& notices) {
  NameIndex names;
  std::vector<std::size_t> uses(lists.size());
  for (const ListName& list : lists) ++uses[names.add(*list.name)];
  NameIndex taken = names;
  Names renamed;
  for (const ListName& list : lists) {
    std::string& name = *list.name;
    if (uses[names.add(name)] == 1) continue;
    const NamedGenes& table = tables[list.table];
    const std::string base = tables.size() == 1   ? name
                             : name == table.stem ? table.origin
                                                  : fmt::format("{}:{}", table.origin, name);
    name = base;
    for (std::size_t number = 1; taken.find(name); ++number)
      name = fmt::format("{}.{}", base, number);
    taken.add(name);
    renamed.push_back(name);
  }
  if (!renamed.empty()) {
    notices.note("renamed-lists", {},
                 fmt::format("{} renamed, as they shared a name: {}",
                             counted(renamed.size(), "list"), examples(renamed)));
  }
}

}  // namespace permsea::study
