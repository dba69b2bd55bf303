#include "run/progress_bar.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <utility>

#include "output/platform.hpp"
#include "output/text.hpp"

namespace scree::tools {
namespace {

std::size_t drawn_columns = 0;

/// With blanks, since a console on Windows may know no escape sequences.
std::string erasure() { return "\r" + std::string(std::exchange(drawn_columns, 0), ' ') + "\r"; }

std::string duration_text(double seconds) {
  if (seconds < 100) return fixed_text(std::ceil(seconds), 0) + " s";
  return seconds < 6000 ? fixed_text(seconds / 60, 0) + " min" : fixed_text(seconds / 3600, 1) + " h";
}

}  // namespace

ProgressBar::ProgressBar(std::int64_t steps, bool wanted) : steps_(steps), is_shown_(wanted && terminal_width() > 0) {}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::erase() {
  if (drawn_columns > 0) std::fputs(erasure().c_str(), stderr);
}

void ProgressBar::update(std::int64_t done) {
  if (!is_shown_) return;
  const Clock::time_point now = Clock::now();
  if (now - last_drawn_ < std::chrono::milliseconds(100)) return;
  last_drawn_ = now;

  // A line that wraps could not be redrawn, so it stays short of the last column.
  const std::size_t columns = std::max<std::size_t>(terminal_width(), 1) - 1;
  const std::size_t width = std::min<std::size_t>(30, columns / 3);
  const double fraction = static_cast<double>(done) / static_cast<double>(steps_);
  const auto filled = static_cast<std::size_t>(fraction * static_cast<double>(width));
  const double seconds_left = std::chrono::duration<double>(now - start_).count() * (1 / fraction - 1);
  const std::string line = "[" + std::string(filled, '#') + std::string(width - filled, '-') + "] step " +
                           count_text(done) + " of " + count_text(steps_) + ", " + duration_text(seconds_left) +
                           " left";
  std::fputs((erasure() + line.substr(0, columns)).c_str(), stderr);
  drawn_columns = std::min(line.size(), columns);
}

}  // namespace scree::tools
