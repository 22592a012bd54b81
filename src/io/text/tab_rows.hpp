// Tables that programs wrote, whose layout is known: no quotes, no header and no other delimiter.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "io/text/byte_stream.hpp"

namespace permsea::io {

/// Calls take() with each line that is not empty, parted at its tabs.
void for_each_row(ByteStream& bytes,
                  const std::function<void(std::span<const std::string_view>)>& take);

}  // namespace permsea::io
