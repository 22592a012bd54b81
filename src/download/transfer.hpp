// The one place where permsea uses the network.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "permsea/error.hpp"

namespace permsea::download {

struct NotFound : RunError {
  using RunError::RunError;
};

class Server {
 public:
  /// With a `mirror`, https://host/path is asked for as mirror/host/path.
  explicit Server(std::string mirror) : mirror_(std::move(mirror)) {}

  /// Gets the whole of https://`address`, and calls take() with each line, unpacked and parted at
  /// its tabs. Throws NotFound, or another RunError if it does not arrive whole.
  void read(const std::string& address,
            const std::function<void(std::span<const std::string_view>)>& take) const;

 private:
  [[nodiscard]] std::string get(const std::string& url) const;

  std::string mirror_;
};

}  // namespace permsea::download
