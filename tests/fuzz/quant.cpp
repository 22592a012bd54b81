// Any bytes as one sample's file in a folder of quantifications, or as both samples'.
#include <cmath>

#include "harness.hpp"
#include "io/load.hpp"
#include "tests/scratch_files.hpp"

namespace permsea::fuzz {
namespace {

void load_folder(const std::string& bytes) {
  const std::string sound = "Name\tEffectiveLength\tTPM\tNumReads\nA\t9\t1\t2\nB\t8\t0\t0\n";
  test::Scratch scratch;
  const std::filesystem::path file = scratch.write("a.quant.sf", bytes);
  static_cast<void>(scratch.write("b.quant.sf", bytes.size() % 2 == 0 ? bytes : sound));
  InputOptions input;
  input.expression = {file.parent_path()};
  input.sets = {scratch.write("sets.gmt", "ONE\tna\tA\tB\n")};
  io::HeldInputs held;
  held.needs_classes = false;
  try {
    const Matrix matrix =
        io::load(input, Mode::model, {}, 1, scratch.notices, std::move(held)).tables.expression;
    require(matrix.values.size() == matrix.samples.size() * matrix.ids.size());
    require(std::ranges::none_of(matrix.values, [](double count) { return count < 0; }));
  } catch (const InputError& refusal) {
    require(*refusal.what() != '\0');
  }
}

}  // namespace
}  // namespace permsea::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  permsea::fuzz::load_folder({reinterpret_cast<const char*>(data), size});
  return 0;
}
