#pragma once

#include <chrono>
#include <cstdint>

namespace scree::tools {

/// One line on standard error that is redrawn ten times a second and erased at the end. It shows only on a terminal.
class ProgressBar {
 public:
  ProgressBar(std::int64_t steps, bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(std::int64_t done);
  /// Clears the line for a message, if a bar is on it.
  static void erase();

 private:
  using Clock = std::chrono::steady_clock;

  std::int64_t steps_;
  bool is_shown_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_drawn_ = start_;
};

}  // namespace scree::tools
