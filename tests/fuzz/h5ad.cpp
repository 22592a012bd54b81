// Sound HDF5 files whose AnnData arrays disagree in every way. Damaging the container itself would
// test only the HDF5 library.
#include <fuzzer/FuzzedDataProvider.h>
#include <hdf5.h>

#include <string>
#include <vector>

#include "harness.hpp"

namespace {

/// Collects identifiers, and closes them all at the end.
struct Open {
  std::vector<hid_t> ids;
  hid_t operator()(hid_t id) { return ids.emplace_back(id); }
  ~Open() {
    for (const hid_t id : ids) H5Idec_ref(id);
  }
};

class Builder {
 public:
  explicit Builder(FuzzedDataProvider& fuzz) : fuzz_(fuzz) {
    const hid_t access = open_(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_fapl_core(access, 1 << 16, false);
    file_ = open_(H5Fcreate("memory", H5F_ACC_TRUNC, H5P_DEFAULT, access));
  }

  std::string build() {
    frame("var", "ABCD");
    const hid_t obs = frame("obs", "123456");
    const hid_t column = group(obs, "condition");
    const bool is_categorical = !deviates();
    numbers(column, is_categorical ? "codes" : "mask", {0, 0, 0, 1, 1, 1});
    letters(column, is_categorical ? "categories" : "values", "xy");
    if (fuzz_.ConsumeBool()) {
      numbers(file_, "X", std::vector<double>(24, 1), 4);
    } else {
      const hid_t x = group(file_, "X");
      attribute(x, "encoding-type", deviates() ? "csc_matrix" : "csr_matrix");
      numbers(x, "indptr", {0, 1, 2, 3, 4, 5, 6});
      numbers(x, "indices", {0, 1, 2, 3, 0, 1});
      numbers(x, "data", {1, 2, 3, 4, 5, 6});
    }
    H5Fflush(file_, H5F_SCOPE_GLOBAL);
    std::string image(H5Fget_file_image(file_, nullptr, 0), '\0');
    H5Fget_file_image(file_, image.data(), image.size());
    return image;
  }

 private:
  bool deviates() { return fuzz_.ConsumeIntegral<std::uint8_t>() > 200; }

  hid_t group(hid_t parent, const char* name) {
    return open_(H5Gcreate2(parent, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  }

  hid_t text_type(std::size_t width) {
    const hid_t type = open_(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, width);
    return type;
  }

  void attribute(hid_t parent, const char* name, const std::string& text) {
    const hid_t type = text_type(text.size());
    const hid_t space = open_(H5Screate(H5S_SCALAR));
    H5Awrite(open_(H5Acreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT)), type,
             text.data());
  }

  /// Now and then it is left out, has another shape, or is never written.
  void dataset(hid_t parent, const char* name, hid_t type, const void* values, hsize_t count,
               hsize_t width) {
    if (deviates()) return;
    if (deviates()) width = fuzz_.ConsumeIntegralInRange(0, 5);
    const bool lies = deviates();
    if (lies) count = fuzz_.ConsumeIntegral<std::uint32_t>();
    const hsize_t sizes[] = {width > 0 ? count / width : count, width};
    const hid_t space = open_(H5Screate_simple(width > 0 ? 2 : 1, sizes, nullptr));
    const hid_t set =
        open_(H5Dcreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (!lies && count > 0) H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  }

  void numbers(hid_t parent, const char* name, std::vector<double> values, hsize_t width = 0) {
    if (deviates()) values.resize(fuzz_.ConsumeIntegralInRange(0, 30));
    for (double& value : values) {
      if (!deviates()) continue;
      value = fuzz_.ConsumeIntegral<std::int8_t>();
      if (deviates()) fuzz_.ConsumeData(&value, sizeof value);
    }
    dataset(parent, name, H5T_NATIVE_DOUBLE, values.data(), values.size(), width);
  }

  void letters(hid_t parent, const char* name, std::string text) {
    if (deviates()) text = fuzz_.ConsumeRandomLengthString(10);
    dataset(parent, name, text_type(1), text.data(), text.size(), 0);
  }

  hid_t frame(const char* name, const char* index) {
    const hid_t made = group(file_, name);
    attribute(made, "_index", "index");
    letters(made, "index", index);
    return made;
  }

  FuzzedDataProvider& fuzz_;
  Open open_;
  hid_t file_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider fuzz(data, size);
  const std::string image = Builder(fuzz).build();
  permsea::fuzz::load_with("expression", image, size);
  return 0;
}
