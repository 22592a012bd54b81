// Says which collection each set came from.
#pragma once

#include "core/collection.hpp"

namespace permsea::io {

/// Gives the sets that have no collection their file's name, without its folder and extension.
/// Files that would share a name keep their paths. Several files of one set each are one
/// collection, as a set that was adjusted alone would not be adjusted at all.
void name_collections(Collection& collection);

}  // namespace permsea::io
