#include "io/hdf5/h5_node.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/limits.hpp"
#include "io/text/cells.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t longest_name = 4096;
constexpr double tightest_packing = 2000;  ///< Deflate cannot pass 1,032.

hid_t open_root(const std::string& file) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true);  // Many cluster file systems have no locks.
  const hid_t opened = H5Fopen(file.c_str(), H5F_ACC_RDONLY, access);
  H5Pclose(access);
  if (opened < 0) return opened;
  const hid_t root = H5Oopen(opened, "/", H5P_DEFAULT);
  H5Fclose(opened);  // It stays open for as long as anything in it does.
  return root;
}

}  // namespace

H5Node::H5Node(const std::string& file) : H5Node(file, "", open_root(file)) {}

H5Node::H5Node(std::string file, std::string path, std::int64_t id)
    : file_(std::move(file)), path_(std::move(path)), id_(own(id)) {}

H5Node::Handle H5Node::own(std::int64_t id) const {
  require(id);
  return {new std::int64_t(id), [](const std::int64_t* held) {
            H5Idec_ref(*held);
            delete held;
          }};
}

void H5Node::require(std::int64_t status) const {
  if (status < 0)
    throw error("cannot be read: it is damaged, or packed with a filter other than gzip");
}

InputError H5Node::error(const std::string& cause) const {
  return {
      fmt::format("{}: {} {}", file_, path_.empty() ? "the file" : path_, cause),
      "Write it again with AnnData 0.7 or later: adata.write_h5ad(path, compression=\"gzip\")."};
}

bool H5Node::is_group() const { return H5Iget_type(*id_) == H5I_GROUP; }

bool H5Node::has(const std::string& child) const {
  H5L_info_t link;
  return is_group() && child.find('/') == std::string::npos &&
         H5Lget_info(*id_, child.c_str(), &link, H5P_DEFAULT) >= 0 && link.type == H5L_TYPE_HARD;
}

H5Node H5Node::operator[](const std::string& child) const {
  if (!has(child)) throw error("has no " + child);
  return {file_, path_ + "/" + child, H5Oopen(*id_, child.c_str(), H5P_DEFAULT)};
}

std::vector<std::string> H5Node::children() const {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  require(H5Literate(*id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
  return names;
}

template <typename Read>
std::vector<std::string> H5Node::read_texts(std::int64_t type, std::size_t count, Read read) const {
  std::vector<std::string> texts;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    require(read(pointers.data()));
    for (char* pointer : pointers) {
      texts.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
  } else {
    const std::size_t width = H5Tget_size(type);
    if (width > longest_name) throw error("has names that are too long");
    std::vector<char> bytes(count * width + 1);
    require(read(bytes.data()));
    for (std::size_t i = 0; i < count; ++i)
      texts.emplace_back(&bytes[i * width], strnlen(&bytes[i * width], width));
  }
  for (std::string& text : texts) text = printable(text);
  return texts;
}

std::string H5Node::text_attribute(const char* name) const {
  if (H5Aexists(*id_, name) <= 0) return {};
  const Handle attribute = own(H5Aopen(*id_, name, H5P_DEFAULT));
  const Handle type = own(H5Aget_type(*attribute));
  const Handle space = own(H5Aget_space(*attribute));
  if (H5Tget_class(*type) != H5T_STRING || H5Sget_simple_extent_npoints(*space) != 1) return {};
  return read_texts(*type, 1, [&](void* into) { return H5Aread(*attribute, *type, into); })[0];
}

std::vector<std::size_t> H5Node::shape() const {
  if (is_group()) throw error("is not an array");
  const Handle space = own(H5Dget_space(*id_));
  std::vector<hsize_t> sizes(H5S_MAX_RANK);
  const int rank = H5Sget_simple_extent_dims(*space, sizes.data(), nullptr);
  require(rank);
  sizes.resize(rank);
  double claimed = H5Tget_size(*own(H5Dget_type(*id_)));
  for (const hsize_t size : sizes) claimed *= size;
  const Handle creation = own(H5Dget_create_plist(*id_));
  if (claimed > tightest_packing * H5Dget_storage_size(*id_) ||
      H5Pget_external_count(*creation) != 0) {
    throw error("claims more values than the file holds");
  }
  return {sizes.begin(), sizes.end()};
}

bool H5Node::is_column() const {
  if (H5Iget_type(*id_) != H5I_DATASET || shape().size() != 1) return false;
  const H5T_class_t kind = H5Tget_class(*own(H5Dget_type(*id_)));
  return kind == H5T_STRING || kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM;
}

std::vector<std::string> H5Node::texts() const {
  if (!is_column()) throw error("is not a column of names or numbers");
  const std::size_t count = shape()[0];
  limits::rows.check(count, file_);
  const Handle type = own(H5Dget_type(*id_));
  if (H5Tget_class(*type) == H5T_STRING) {
    return read_texts(*type, count, [&](void* into) {
      return H5Dread(*id_, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, into);
    });
  }
  const bool is_truth = H5Tget_class(*type) == H5T_ENUM;
  std::vector<std::string> texts;
  for (const double number : numbers(0, count)) {
    texts.push_back(is_truth             ? (number != 0 ? "True" : "False")
                    : std::isnan(number) ? ""
                                         : fmt::format("{}", number));
  }
  return texts;
}

std::vector<double> H5Node::numbers(std::size_t first, std::size_t count) const {
  const std::vector<std::size_t> whole = shape();
  if (whole.empty() || first > whole[0] || count > whole[0] - first) throw error("is too short");
  std::vector<hsize_t> start(whole.size());
  std::vector<hsize_t> sizes(whole.begin(), whole.end());
  start[0] = first;
  sizes[0] = count;
  const Handle wanted = own(H5Screate_simple(sizes.size(), sizes.data(), nullptr));
  const Handle stored = own(H5Dget_space(*id_));
  const std::size_t total = H5Sget_simple_extent_npoints(*wanted);
  limits::values.check(total, file_);
  std::vector<double> numbers(total);
  if (numbers.empty()) return numbers;
  require(
      H5Sselect_hyperslab(*stored, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr));
  require(H5Dread(*id_, H5T_NATIVE_DOUBLE, *wanted, *stored, H5P_DEFAULT, numbers.data()));
  return numbers;
}

}  // namespace permsea::io
