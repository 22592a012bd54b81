// The one place where permsea uses the network.
#pragma once

#include <atomic>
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
  /// With a `mirror`, https://host/path is asked for as mirror/host/path. `cancel` may be null.
  Server(std::string mirror, const std::atomic<bool>* cancel)
      : mirror_(std::move(mirror)), cancel_(cancel) {}

  /// Gets the whole of https://`address`, and calls take() with each line, unpacked and parted at
  /// its tabs. Throws NotFound, or another RunError if it does not arrive whole.
  void read(const std::string& address,
            const std::function<void(std::span<const std::string_view>)>& take) const;

 private:
  [[nodiscard]] std::string get(const std::string& url) const;

  std::string mirror_;
  const std::atomic<bool>* cancel_;
};

}  // namespace permsea::download
