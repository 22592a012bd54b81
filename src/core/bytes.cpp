#include "core/bytes.hpp"

#include <istream>
#include <ostream>

#include "permsea/error.hpp"

namespace permsea {

void write_archive(const std::function<void(cereal::BinaryOutputArchive&)>& write,
                   const std::function<void(std::span<const std::uint8_t>)>& sink) {
  struct Output final : std::streambuf {
    std::streamsize xsputn(const char* data, std::streamsize size) override {
      forward({reinterpret_cast<const std::uint8_t*>(data), std::size_t(size)});
      return size;
    }
    std::function<void(std::span<const std::uint8_t>)> forward;
  } output;
  output.forward = sink;
  std::ostream stream(&output);
  cereal::BinaryOutputArchive archive(stream);
  write(archive);
}

void read_archive(std::span<const std::uint8_t> bytes,
                  const std::function<void(cereal::BinaryInputArchive&)>& read) {
  struct Input final : std::streambuf {
    Input(char* data, std::size_t size) { setg(data, data, data + size); }
  } input(const_cast<char*>(reinterpret_cast<const char*>(bytes.data())), bytes.size());
  std::istream stream(&input);
  cereal::BinaryInputArchive archive(stream);
  try {
    read(archive);
  } catch (const cereal::Exception&) {
    throw RunError("a message ends too soon");
  }
}

}  // namespace permsea
