// Turns what MSigDB, Reactome and the Gene Ontology publish into the files of the cache.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "options/option_table.hpp"

namespace permsea::download {

struct Request {
  std::vector<std::string> names;
  std::string species = "human";
  std::string release = "2026.1";  ///< Of MSigDB.
  std::string mirror;              ///< If empty, that of $PERMSEA_MIRROR, if any.
  const std::atomic<bool>* cancel = nullptr;
};

/// The flags of `permsea download`, bound to `request`.
[[nodiscard]] OptionTable options_of(Request& request);

/// The collections, and "ids".
[[nodiscard]] std::vector<std::string> all_names();

/// tell() gets a line for each file, and each provider's terms. Throws Error; files that were
/// stored stay.
void fulfil(const Request& request, const std::function<void(const std::string&)>& tell);

}  // namespace permsea::download
