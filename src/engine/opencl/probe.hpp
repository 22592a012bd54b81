// Settles what a device's properties do not tell, by timing it.
#pragma once

#include "engine/opencl/session.hpp"
#include "engine/opencl/shape.hpp"

namespace permsea::engine {

/// How many times longer a multiply-add takes in double precision than in single.
[[nodiscard]] double cost_of_doubles(Session& session);

/// `shape`, with walks in integers if it leaves that open and the device's doubles are slow.
[[nodiscard]] Shape probed(Shape shape, Session& session);

}  // namespace permsea::engine
