// Any bytes as an array of a Zarr folder: its metadata, a form feed, and its first chunk.
#include "io/arrays/zarr.hpp"

#include "harness.hpp"
#include "tests/scratch_files.hpp"

#include <algorithm>

namespace permsea::fuzz {
namespace {

void read_array(std::string_view bytes) {
  const std::string metadata(bytes.substr(0, bytes.find('\f')));
  const std::string chunk(bytes.substr(std::min(bytes.size(), metadata.size() + 1)));
  test::Scratch scratch;
  const std::filesystem::path file =
      scratch.write(metadata.find("dtype") < metadata.size() ? ".zarray" : "zarr.json", metadata);
  for (const char* key : {"0", "0.0", "c.0"}) static_cast<void>(scratch.write(key, chunk));
  try {
    const auto store = io::open_zarr(file.parent_path(), "");
    const io::ArrayLayout& layout = store->layout("/");
    const auto is_large = [](std::size_t size) { return size > 300; };
    if (std::ranges::any_of(layout.shape, is_large) || std::ranges::any_of(layout.chunk, is_large))
      return;
    const bool is_text = layout.kind == io::ArrayLayout::Kind::text;
    const std::size_t items =
        is_text ? store->text("/").size() : store->numbers<std::int32_t>("/").size();
    require(items == layout.shape.front() * (layout.shape.size() > 1 ? layout.shape.back() : 1));
  } catch (const InputError& refusal) {
    require(*refusal.what() != '\0');
  }
}

}  // namespace
}  // namespace permsea::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  permsea::fuzz::read_array({reinterpret_cast<const char*>(data), size});
  return 0;
}
