#include "engine/opencl/session.hpp"

#include <fmt/format.h>

#include <cstring>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <utility>

#include "core/require.hpp"
#include "engine/opencl/bindings.hpp"
#include "permsea/error.hpp"

namespace permsea::engine {
namespace {

constexpr const char* shared_headers =
#include "embedded/portable.h.inc"

#include "embedded/elementary.h.inc"
#include "embedded/random.h.inc"
#include "embedded/score.h.inc"

#include "embedded/counting.h.inc"
#include "embedded/distances.h.inc"
#include "embedded/group.h.inc"
#include "embedded/labels.h.inc"
#include "embedded/metric.h.inc"
#include "embedded/rotation.h.inc"
#include "embedded/tilted.h.inc"
    ;

using Pace = DriverWatch::Pace;

double seconds_of(const cl::Event& event) {
  return 1e-9 * double(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                       event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

/// The programs of one context.
struct Programs {
  std::mutex mutex;
  std::map<std::string, std::size_t> index_of_text;
  std::vector<std::shared_future<cl::Program>> builds;

  [[nodiscard]] cl::Program built(std::size_t index) {
    std::unique_lock lock(mutex);
    const std::shared_future<cl::Program> build = builds[index];
    lock.unlock();
    return build.get();
  }
};

}  // namespace

struct Session::Handles {
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  std::shared_ptr<Programs> programs;
  std::set<std::size_t> requested;
  std::map<std::pair<std::size_t, std::string>, cl::Kernel> kernels;
  std::map<std::string, std::pair<cl::Buffer, u64>> buffers;
  std::deque<std::pair<const char*, cl::Event>> launches;
  cl::Buffer pinned_buffer;
  std::span<std::byte> pinned;    ///< Empty unless transfers are pinned.
  std::size_t pinned_in_use = 0;  ///< By uploads that may still be queued.
};

template <class Action>
auto Session::checked(Pace pace, Action action) {
  const DriverWatch::Call call(watch_.get(), pace);
  try {
    return action();
  } catch (const cl::BuildError& error) {
    const auto logs = error.getBuildLog();
    throw RunError("a kernel did not build. The compiler said:\n" +
                   (logs.empty() ? "nothing" : logs.front().second));
  } catch (const cl::Error& error) {
    const bool memory = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    throw RunError(fmt::format("{} failed with OpenCL error {}{}", error.what(), error.err(),
                               memory ? " (out of memory)" : ""));
  }
}

Session::Session(const DeviceInfo& device, const Session* sibling)
    : device_(device),
      watch_(DriverWatch::of_this_thread()),
      // Drivers for CPUs finish compiling a kernel when it is launched.
      pace_(device.is_gpu ? Pace::quick : Pace::slow),
      handles_(new Handles) {
  const Timed timed(times_.building);
  checked(Pace::slow, [&] {
    handles_->device = all_devices().at(device.index);
    handles_->context =
        sibling != nullptr ? sibling->handles_->context : cl::Context(handles_->device);
    handles_->programs =
        sibling != nullptr ? sibling->handles_->programs : std::make_shared<Programs>();
    handles_->queue =
        cl::CommandQueue(handles_->context, handles_->device, CL_QUEUE_PROFILING_ENABLE);
  });
}

// Launches may still be running if an error cut a batch short.
Session::~Session() {
  const DriverWatch::Call call(watch_.get(), Pace::slow);  // a build may be under way
  if (!handles_->pinned.empty()) {
    clEnqueueUnmapMemObject(handles_->queue(), handles_->pinned_buffer(), handles_->pinned.data(),
                            0, nullptr, nullptr);
  }
  clFinish(handles_->queue());
  handles_.reset();
}

void Session::pin_transfers() {
  constexpr std::size_t bytes = std::size_t{4} << 20;
  const Timed timed(times_.building);
  checked(pace_, [&] {
    cl::Buffer& buffer = handles_->pinned_buffer;
    buffer = cl::Buffer(handles_->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
    void* const mapped =
        handles_->queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    handles_->pinned = {static_cast<std::byte*>(mapped), bytes};
  });
}

Program Session::build(const std::string& source, const std::vector<Define>& defines) {
  std::string head;
  for (const Define& define : defines) head += define.line;
  Programs& programs = *handles_->programs;
  const std::lock_guard lock(programs.mutex);
  const auto known = programs.index_of_text.find(head + source);
  if (known != programs.index_of_text.end())
    return {*handles_->requested.insert(known->second).first};

  // NVIDIA's compiler is slow, and known to be safe on several threads.
  const auto when = device_.nvidia_generation > 0 ? std::launch::async : std::launch::deferred;
  programs.builds.push_back(
      std::async(when, [context = handles_->context, device = handles_->device,
                        text = head + shared_headers + "#line 1\n" + source] {
        cl::Program program(context, text);
        program.build({device}, "-cl-std=CL1.2 -w");
        return program;
      }));
  const std::size_t index = programs.builds.size() - 1;
  programs.index_of_text[head + source] = index;
  handles_->requested.insert(index);
  return {index};
}

std::vector<std::size_t> Session::programs_requested_by(const std::function<void()>& action) {
  handles_->requested.clear();
  action();
  return {handles_->requested.begin(), handles_->requested.end()};
}

void Session::reserve_bytes(const std::string& name, u64 bytes) {
  auto& [buffer, size] = handles_->buffers[name];
  bytes = std::max<u64>(bytes, 64);
  if (bytes <= size) return;
  if (bytes > device_.largest_buffer) {
    throw RunError(fmt::format("the {} need {} MB, and one buffer holds at most {} MB", name,
                               bytes / 1000000, device_.largest_buffer / 1000000));
  }
  size = 0;
  checked(pace_, [&, &replaced = buffer] {
    replaced = cl::Buffer();
    replaced = cl::Buffer(handles_->context, CL_MEM_READ_WRITE, bytes);
  });
  size = bytes;
}

void Session::clear_bytes(const std::string& name, u64 bytes) {
  reserve_bytes(name, bytes);
  if (bytes == 0) return;
  checked(pace_,
          [&] { handles_->queue.enqueueFillBuffer(handles_->buffers[name].first, 0U, 0, bytes); });
}

void Session::write_bytes(const std::string& name, const void* data, u64 bytes) {
  reserve_bytes(name, bytes);
  if (bytes == 0) return;
  const Timed timed(times_.transfers);
  checked(pace_, [&] {
    const cl::Buffer& buffer = handles_->buffers[name].first;
    const std::span<std::byte> unused = handles_->pinned.subspan(handles_->pinned_in_use);
    if (bytes > unused.size()) {
      handles_->queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, data);
      return;
    }
    std::memcpy(unused.data(), data, bytes);
    handles_->pinned_in_use += round_up(bytes, 256);
    handles_->queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes, unused.data());
  });
}

void Session::read_bytes(const std::string& name, void* data, u64 bytes) {
  if (bytes == 0) return;
  finish();
  const Timed timed(times_.transfers);
  checked(pace_, [&] {
    const cl::Buffer& buffer = handles_->buffers.at(name).first;
    if (bytes > handles_->pinned.size()) {
      handles_->queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, data);
    } else {
      // The queue keeps its order, so the uploads are done with this memory.
      cl::Event copied;
      handles_->queue.enqueueReadBuffer(buffer, CL_FALSE, 0, bytes, handles_->pinned.data(),
                                        nullptr, &copied);
      handles_->queue.flush();
      copied.wait();
      std::memcpy(data, handles_->pinned.data(), bytes);
    }
    handles_->pinned_in_use = 0;
  });
}

void Session::enqueue(Program program, const char* name, const Grid& grid,
                      std::initializer_list<Argument> arguments) {
  cl::Kernel& kernel = handles_->kernels[{program.index, name}];
  if (kernel() == nullptr) {
    const Timed timed(times_.building);
    kernel = checked(Pace::slow,
                     [&] { return cl::Kernel(handles_->programs->built(program.index), name); });
    const cl_uint parameters = checked(pace_, [&] { return kernel.getInfo<CL_KERNEL_NUM_ARGS>(); });
    PERMSEA_REQUIRE(parameters == arguments.size());
  }
  checked(pace_, [&] {
    cl_uint position = 0;
    for (const Argument& argument : arguments) {
      if (argument.buffer != nullptr) {
        kernel.setArg(position++, handles_->buffers.at(*argument.buffer).first);
      } else {
        kernel.setArg(position++, argument.size, argument.number);
      }
    }
    cl::Event event;
    handles_->queue.enqueueNDRangeKernel(
        kernel, cl::NullRange, {grid.groups[0] * grid.items[0], grid.groups[1] * grid.items[1]},
        {grid.items[0], grid.items[1]}, nullptr, &event);
    handles_->launches.emplace_back(name, event);
  });
}

std::size_t Session::queued() const { return handles_->launches.size(); }

double Session::finish(std::size_t count) {
  PERMSEA_REQUIRE(count <= queued());
  double total = 0;
  checked(pace_, [&] {
    auto& launches = handles_->launches;
    handles_->queue.flush();
    if (count > 0) launches[count - 1].second.wait();  // the queue keeps its order
    for (; count > 0; --count, launches.pop_front()) {
      const auto& [name, event] = launches.front();
      const double seconds = seconds_of(event);
      times_.kernels[name] += seconds;
      total += seconds;
    }
  });
  return total;
}

}  // namespace permsea::engine
