#include "io/lists/turned_table.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t stripe_values = std::size_t{4} << 20;
/// Columns that are turned together, so that each visit to a row takes whole cache lines.
constexpr std::size_t tile = 16;

/// Copies `count` columns from `rows`, to lie `stride` apart in `columns`.
void turn(const double* rows, std::size_t height, std::size_t width, std::size_t count,
          double* columns, std::size_t stride) {
  for (std::size_t left = 0; left < count; left += tile) {
    const std::size_t right = std::min(count, left + tile);
    for (std::size_t row = 0; row < height; ++row) {
      for (std::size_t column = left; column < right; ++column)
        columns[column * stride + row] = rows[row * width + column];
    }
  }
}

}  // namespace

TurnedTable::TurnedTable(std::size_t width, std::filesystem::path scratch, unsigned threads)
    : width_(width),
      stripe_rows_(std::max<std::size_t>(stripe_values / width, 1)),
      scratch_(std::move(scratch)),
      threads_(threads) {
  held_.reserve(stripe_rows_ * width_);
}

void TurnedTable::append(std::span<const double> values) {
  while (!values.empty()) {
    const auto part = values.first(std::min(values.size(), stripe_rows_ * width_ - held_.size()));
    held_.insert(held_.end(), part.begin(), part.end());
    values = values.subspan(part.size());
    if (held_.size() == stripe_rows_ * width_) store_stripe();
  }
}

std::size_t TurnedTable::columns_worth_a_seek() const {
  constexpr std::size_t values_in_a_page = 512;
  return stripe_rows_ >= values_in_a_page ? 1 : tile;
}

void TurnedTable::store_stripe() {
  if (!file_) file_.emplace(OpenFile::nameless(scratch_));
  const std::size_t together = std::max(tile, (std::size_t{1} << 16) / stripe_rows_);
  // A file takes one write at a time, so more threads would only spin on its lock.
  const unsigned threads = std::min(threads_, 3U);
  parallel_for((width_ + together - 1) / together, threads, [&](std::size_t task, unsigned) {
    const std::size_t first = task * together;
    const std::size_t count = std::min(together, width_ - first);
    std::vector<double> turned(count * stripe_rows_);
    turn(&held_[first], stripe_rows_, width_, count, turned.data(), stripe_rows_);
    file_->write((stripes_ * width_ + first) * stripe_rows_ * sizeof(double), std::span(turned));
  });
  ++stripes_;
  held_.clear();
}

std::vector<double> TurnedTable::columns(std::size_t first, std::size_t count) const {
  const std::size_t height = rows();
  std::vector<double> values(count * height);
  std::vector<double> stripe(stripes_ > 0 ? count * stripe_rows_ : 0);
  for (std::size_t index = 0; file_ && index < stripes_; ++index) {
    file_->read((index * width_ + first) * stripe_rows_ * sizeof(double), std::span(stripe));
    for (std::size_t column = 0; column < count; ++column) {
      std::copy_n(&stripe[column * stripe_rows_], stripe_rows_,
                  &values[column * height + index * stripe_rows_]);
    }
  }
  if (!held_.empty()) {
    turn(&held_[first], held_.size() / width_, width_, count, &values[stripes_ * stripe_rows_],
         height);
  }
  return values;
}

}  // namespace permsea::io
