// The options that name the input files and say how to read them.
#pragma once

#include "options/request.hpp"

namespace permsea {

void add_input_options(OptionTable& table, Request& request);

}  // namespace permsea
