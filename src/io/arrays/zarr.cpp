#include "io/arrays/zarr.hpp"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <limits>
#include <map>
#include <mutex>

#include "io/arrays/zarr_array.hpp"

namespace permsea::io {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Names = std::vector<std::string>;
using Place = std::array<std::size_t, 2>;

template <class Number>
void put(const double* from, std::size_t count, void* values, std::size_t at) {
  std::transform(from, from + count, static_cast<Number*>(values) + at, [](double number) {
    using Limits = std::numeric_limits<Number>;
    if constexpr (Limits::is_integer) {
      if (!(number < double(Limits::max()))) return Limits::max();
      if (number < double(Limits::min())) return Limits::min();
    }
    return Number(number);
  });
}

class Zarr final : public ArrayFile {
 public:
  Zarr(const std::string& path, std::string remedy)
      : ArrayFile(path, std::move(remedy)), root_(fs::absolute(path)) {
    // Its files are opened one by one, and so each must be as it was now.
    std::error_code error;
    for (fs::recursive_directory_iterator file(root_, error); !error && file != end(file);
         file.increment(error))
      stamps_[file->path().lexically_normal()] = stamp_of(file->path());
    require(!error, "its folders");
  }

  [[nodiscard]] bool has(const std::string& path) const override { return node(path).exists; }
  [[nodiscard]] bool has_group(const std::string& path) const override {
    return has(path) && !node(path).array;
  }

  [[nodiscard]] Names children(const std::string& path) const override {
    Names names;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(file_at(path, ""), error)) {
      if (has(path + '/' + entry.path().filename().native()))
        names.push_back(entry.path().filename());
    }
    require(!error, path);
    std::ranges::sort(names);
    return names;
  }

  [[nodiscard]] const ArrayLayout& layout(const std::string& path) const override {
    return array(path).layout();
  }

 private:
  struct Node {
    bool exists = false;
    std::map<std::string, Names> attributes;
    std::unique_ptr<ZarrArray> array;
    // Small reads come one after another from the same chunk.
    Place last_place = {};
    std::shared_ptr<const ZarrChunk> last_chunk;
  };

  [[nodiscard]] fs::path file_at(const std::string& path, const std::string& key) const {
    return (root_ / fs::path(path).relative_path() / key).lexically_normal();
  }

  void watch(const fs::path& file) const {
    const auto known = stamps_.find(file);
    if (stamp_of(file) != (known == stamps_.end() ? std::nullopt : known->second))
      has_changed_ = true;
    require_unchanged();
  }

  /// Null if the folder has no such file.
  [[nodiscard]] Json metadata(const std::string& path, const char* name) const {
    const fs::path file = file_at(path, name);
    if (!stamps_.contains(file)) return {};
    Json content = Json::parse(
        std::ifstream(file), [](int depth, auto, auto&) { return depth < 16; }, false);
    watch(file);
    require(content.is_object(), path);
    return content;
  }

  void describe(const std::string& path, Node& node) const try {
    const Json own = metadata(path, "zarr.json");
    const bool is_old = own.is_null();
    const Json array = is_old                           ? metadata(path, ".zarray")
                       : own.at("node_type") == "array" ? own
                                                        : Json();
    node.exists = !is_old || !array.is_null() || !metadata(path, ".zgroup").is_null();
    if (!array.is_null()) node.array = std::make_unique<ZarrArray>(*this, path, array);
    const Json attributes = is_old ? metadata(path, ".zattrs") : own.value("attributes", Json());
    for (const auto& [name, value] : attributes.items()) {
      for (const Json& item : value) {
        if (item.is_string()) node.attributes[name].push_back(item);
      }
    }
  } catch (const Json::exception&) {
    require(false, path);
  }

  Node& node(const std::string& path) const {
    const std::lock_guard lock(mutex_);
    if (const auto known = nodes_.find(path); known != nodes_.end()) return known->second;
    Node fresh;
    describe(path, fresh);
    return nodes_[path] = std::move(fresh);
  }

  [[nodiscard]] const ZarrArray& array(const std::string& path) const {
    if (!node(path).array) throw error(path, has(path) ? "is not an array" : "is missing");
    return *node(path).array;
  }

  [[nodiscard]] std::shared_ptr<const ZarrChunk> chunk_at(const std::string& path,
                                                          Place place) const {
    Node& own = node(path);
    if (const std::lock_guard lock(mutex_); own.last_chunk && own.last_place == place)
      return own.last_chunk;
    const fs::path file = file_at(path, own.array->key_of(place));
    watch(file);
    auto chunk = std::make_shared<const ZarrChunk>(own.array->read(file, place));
    watch(file);
    const std::lock_guard lock(mutex_);
    own.last_place = place;
    return own.last_chunk = std::move(chunk);
  }

  /// Calls copy(chunk, from, count, to) for each run of items that lie together in both.
  void for_each_run(const std::string& path, Part part, const auto& copy) const {
    if (part.items() == 0) return;
    const std::vector<std::size_t>& sizes = layout(path).chunk;
    const Place size = {sizes[0], sizes.size() > 1 ? sizes[1] : 1};
    const Place end = {part.rows.first + part.rows.count, part.columns.first + part.columns.count};
    for (std::size_t top = part.rows.first, bottom = 0; top < end[0]; top = bottom) {
      bottom = std::min((top / size[0] + 1) * size[0], end[0]);
      for (std::size_t left = part.columns.first, right = 0; left < end[1]; left = right) {
        right = std::min((left / size[1] + 1) * size[1], end[1]);
        const auto chunk = chunk_at(path, {top / size[0], left / size[1]});
        const std::size_t together = sizes.size() == 1 ? bottom - top : 1;
        for (std::size_t row = top; row < bottom; row += together) {
          copy(*chunk, row % size[0] * size[1] + left % size[1], together * (right - left),
               (row - part.rows.first) * part.columns.count + left - part.columns.first);
        }
      }
    }
  }

  void read_numbers(const std::string& path, NumberType type, Part part,
                    void* values) const override {
    constexpr std::array by_type = {put<std::uint8_t>,  put<std::uint16_t>, put<std::int32_t>,
                                    put<std::uint32_t>, put<std::int64_t>,  put<std::uint64_t>,
                                    put<float>,         put<double>};
    require(layout(path).kind != ArrayLayout::Kind::text, path);
    for_each_run(path, part,
                 [&](const ZarrChunk& chunk, std::size_t from, std::size_t count, std::size_t to) {
                   by_type.at(std::size_t(type))(&chunk.numbers[from], count, values, to);
                 });
  }

  [[nodiscard]] Names read_text(const std::string& path, Part part) const override {
    Names texts(part.items());
    for_each_run(path, part,
                 [&](const ZarrChunk& chunk, std::size_t from, std::size_t count, std::size_t to) {
                   std::copy_n(&chunk.texts[from], count, &texts[to]);
                 });
    return texts;
  }

  [[nodiscard]] Names read_attribute(const std::string& name,
                                     const std::string& path) const override {
    const auto& attributes = node(path).attributes;
    return attributes.contains(name) ? attributes.at(name) : Names();
  }

  [[nodiscard]] bool has_changed() const override { return has_changed_; }

  fs::path root_;
  std::map<fs::path, decltype(stamp_of({}))> stamps_;
  mutable std::atomic<bool> has_changed_ = false;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Node> nodes_;
};

}  // namespace

bool is_zarr(const std::string& path) {
  std::error_code unknown;
  return !path.empty() && (fs::exists(fs::path(path) / "zarr.json", unknown) ||
                           fs::exists(fs::path(path) / ".zgroup", unknown));
}

std::shared_ptr<const ArrayFile> open_zarr(const std::string& path, std::string remedy) {
  return std::make_shared<Zarr>(path, std::move(remedy));
}

}  // namespace permsea::io
