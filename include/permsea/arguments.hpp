// Options by name, as a binding or a configuration file has them.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace permsea {

/// Each is the name of a flag, with dashes or underscores, and its values as they would be typed.
/// A flag that has no value takes "true" or "false".
using Arguments = std::vector<std::pair<std::string, std::vector<std::string>>>;

}  // namespace permsea
