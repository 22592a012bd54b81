// The mean of importance weights, which can be far outside the range of a double.
#pragma once

#include "core/arithmetic.hpp"

namespace permsea::nulls {

/// With fewer samples carrying an estimate than this, its error cannot be judged.
inline constexpr double least_effective_samples = 25;

/// The sum and mean of numbers that are given by their logarithms.
class LogMean {
 public:
  /// LOG_OF_NOTHING adds a zero.
  void add(double log) {
    ++count_;
    if (log == LOG_OF_NOTHING) return;
    if (log > shift_) {
      const double shrink = portable_exp(shift_ - log);
      sum_ *= shrink;
      squares_ *= shrink * shrink;
      shift_ = log;
    }
    const double value = portable_exp(log - shift_);
    sum_ += value;
    squares_ += value * value;
  }

  [[nodiscard]] double count() const { return count_; }
  /// How many equal numbers would give the same relative spread.
  [[nodiscard]] double effective_samples() const { return sum_ > 0 ? sum_ * sum_ / squares_ : 0; }
  [[nodiscard]] double log_sum() const {
    return sum_ > 0 ? shift_ + portable_log(sum_) : LOG_OF_NOTHING;
  }

  /// The log of the mean. Requires effective_samples() > 0, as error() does.
  [[nodiscard]] double log() const { return shift_ + portable_log(sum_ / count_); }

  /// The standard error of log(). Skewed weights make the plain formula run low when few samples
  /// carry the mean; the last factor restores the coverage of two errors to 95 %.
  [[nodiscard]] double error() const {
    const double effective = effective_samples();
    return sqrt(larger(1 / effective - 1 / count_, 1 / (count_ * count_))) * (1 + 2 / effective);
  }

 private:
  double count_ = 0;
  double shift_ = LOG_OF_NOTHING;  ///< The sums are in units of e^shift_.
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace permsea::nulls
