// Zarr folders of version 2 or 3.
#pragma once

#include <memory>
#include <string>

#include "io/arrays/array_file.hpp"

namespace permsea::io {

/// Whether `path` is a folder that holds a Zarr group.
[[nodiscard]] bool is_zarr(const std::string& path);

/// Requires is_zarr(). `remedy` ends its errors.
[[nodiscard]] std::shared_ptr<const ArrayFile> open_zarr(const std::string& path,
                                                         std::string remedy);

}  // namespace permsea::io
