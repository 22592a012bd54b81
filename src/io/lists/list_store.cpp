#include "io/lists/list_store.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <mutex>

namespace permsea::io {
namespace {

constexpr std::size_t usual_band_values = std::size_t{1} << 19;
/// A stride beyond this is not kept to, and its chunks are unpacked more than once.
constexpr std::size_t most_band_values = std::size_t{1} << 25;
constexpr std::size_t bands_kept = 3;

class BandedStore final : public ListStore {
 public:
  BandedStore(std::size_t lists, std::size_t rows, std::size_t stride, ReadLists read)
      : lists_(lists),
        rows_(rows),
        band_lists_(stride == 1 ? 1
                                : std::min(stride * (usual_band_values / rows / stride + 1),
                                           most_band_values / rows + 1)),
        read_(std::move(read)) {}

  [[nodiscard]] std::vector<double> read(std::size_t first, std::size_t count) const override {
    if (band_lists_ == 1) return read_(first, count);
    std::vector<double> values;
    values.reserve(count * rows_);
    for (std::size_t list = first; list < first + count; ++list) {
      const Values band = band_at(list - list % band_lists_);
      const auto start = band.get().begin() + list % band_lists_ * rows_;
      values.insert(values.end(), start, start + rows_);
    }
    return values;
  }

 private:
  /// The first thread to ask for the values reads them, and the others wait.
  using Values = std::shared_future<std::vector<double>>;
  using Band = std::pair<std::size_t, Values>;

  Values band_at(std::size_t first) const {
    const std::lock_guard lock(mutex_);
    const auto kept = std::ranges::find(bands_, first, &Band::first);
    if (kept != bands_.end()) return kept->second;
    if (bands_.size() == bands_kept) bands_.pop_front();
    const std::size_t count = std::min(band_lists_, lists_ - first);
    const auto read_band = [this, first, count] { return read_(first, count); };
    return bands_.emplace_back(first, std::async(std::launch::deferred, read_band)).second;
  }

  std::size_t lists_;
  std::size_t rows_;
  std::size_t band_lists_;
  ReadLists read_;
  mutable std::mutex mutex_;
  mutable std::deque<Band> bands_;
};

}  // namespace

std::shared_ptr<const ListStore> list_store(std::size_t lists, std::size_t rows, std::size_t stride,
                                            ReadLists read) {
  return std::make_shared<BandedStore>(lists, rows, stride, std::move(read));
}

}  // namespace permsea::io
