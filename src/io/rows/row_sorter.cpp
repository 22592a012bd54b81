#include "io/rows/row_sorter.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace permsea::io {
namespace {

constexpr double entries_in_a_band = 4e6;

/// The three arrays of a CSR matrix, each in a file.
template <class Value>
class SortedRows final : public RowSource {
 public:
  SortedRows(Extent extent, const std::filesystem::path& scratch)
      : extent_{0, extent.columns},
        offsets_(OpenFile::nameless(scratch)),
        columns_(OpenFile::nameless(scratch)),
        values_(OpenFile::nameless(scratch)) {}

  void append(RowBlock& block) {
    for (std::uint64_t& offset : block.offsets) offset += extent_.stored;
    offsets_.write(extent_.rows * sizeof(std::uint64_t), std::span(block.offsets));
    columns_.write(extent_.stored * sizeof(std::int32_t), std::span(block.columns));
    values_.write(extent_.stored * sizeof(Value), std::span(block.values<Value>()));
    extent_.rows += block.offsets.size() - 1;
    extent_.stored = block.offsets.back();
  }

  [[nodiscard]] Extent extent() const override { return extent_; }

  void read(std::size_t first, std::size_t count, RowBlock& block) const override {
    block.offsets.resize(count + 1);
    offsets_.read(first * sizeof(std::uint64_t), std::span(block.offsets));
    const std::uint64_t start = block.offsets.front();
    for (std::uint64_t& offset : block.offsets) offset -= start;
    block.columns.resize(block.offsets.back());
    block.values<Value>().resize(block.offsets.back());
    columns_.read(start * sizeof(std::int32_t), std::span(block.columns));
    values_.read(start * sizeof(Value), std::span(block.values<Value>()));
  }

 private:
  Extent extent_;
  OpenFile offsets_;
  OpenFile columns_;
  OpenFile values_;
};

}  // namespace

RowSorter::RowSorter(RowSource::Extent extent, const std::filesystem::path& scratch)
    : extent_(extent), scratch_(scratch), unsorted_(OpenFile::nameless(scratch)) {
  const double rows = entries_in_a_band * double(extent.rows) / (double(extent.stored) + 1);
  band_bits_ = std::bit_width(static_cast<std::uint32_t>(std::clamp(rows, 1.0, 65536.0))) - 1;
  bands_.resize((extent.rows >> band_bits_) + 1);
}

void RowSorter::spill(Band& band) {
  unsorted_.write(unsorted_bytes_, std::span(band.waiting));
  band.runs.push_back(unsorted_bytes_);
  unsorted_bytes_ += run_length * sizeof(Entry);
  band.waiting.clear();
}

std::vector<RowSorter::Entry> RowSorter::take(Band& band) const {
  const auto [runs, waiting] = std::exchange(band, {});
  std::vector<Entry> entries(runs.size() * run_length + waiting.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    unsorted_.read(runs[run], std::span(entries).subspan(run * run_length, run_length));
    unsorted_.discard(runs[run], run_length * sizeof(Entry));
  }
  std::ranges::copy(waiting, entries.end() - std::ssize(waiting));
  return entries;
}

template <class Value>
std::unique_ptr<RowSource> RowSorter::sorted() {
  auto rows = std::make_unique<SortedRows<Value>>(extent_, scratch_);
  RowBlock block;
  for (std::size_t band = 0; band < bands_.size(); ++band) {
    const std::size_t first = band << band_bits_;
    const std::vector<Entry> entries = take(bands_[band]);
    block.offsets.assign(std::min(std::size_t{1} << band_bits_, extent_.rows - first) + 1, 0);
    for (const Entry& entry : entries) ++block.offsets[entry.row - first + 1];
    std::partial_sum(block.offsets.begin(), block.offsets.end(), block.offsets.begin());
    std::vector<std::uint64_t> next = block.offsets;
    block.columns.resize(entries.size());
    block.values<Value>().resize(entries.size());
    for (const Entry& entry : entries) {
      const std::uint64_t at = next[entry.row - first]++;
      block.columns[at] = static_cast<std::int32_t>(entry.column);
      block.values<Value>()[at] = static_cast<Value>(entry.value);
    }
    rows->append(block);
  }
  return rows;
}

std::unique_ptr<RowSource> RowSorter::finish() && {
  return fits_singles_ ? sorted<float>() : sorted<double>();
}

}  // namespace permsea::io
