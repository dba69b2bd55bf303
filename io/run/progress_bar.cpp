#include "run/progress_bar.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "output/text.hpp"

namespace scree::tools {
namespace {

constexpr const char* erase_line = "\r\x1B[K";

bool is_drawn = false;

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fixed_text(std::ceil(seconds), 0) + " s";
  return seconds < 6000 ? fixed_text(seconds / 60, 0) + " min" : fixed_text(seconds / 3600, 1) + " h";
}

}  // namespace

ProgressBar::ProgressBar(std::int64_t steps, bool wanted) : steps_(steps), is_shown_(wanted && can_redraw()) {}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::erase() {
  if (std::exchange(is_drawn, false)) std::fputs(erase_line, stderr);
}

void ProgressBar::update(std::int64_t done) {
  if (!is_shown_) return;
  const Clock::time_point now = Clock::now();
  if (now - last_drawn_ < std::chrono::milliseconds(100)) return;
  last_drawn_ = now;

  // A line that wraps could not be redrawn, so it stays short of the last column.
  const std::size_t columns = terminal_width() - 1;
  const std::size_t width = std::min<std::size_t>(30, columns / 3);
  const double fraction = static_cast<double>(done) / static_cast<double>(steps_);
  const auto filled = static_cast<std::size_t>(fraction * static_cast<double>(width));
  const double seconds_left = std::chrono::duration<double>(now - start_).count() * (1 / fraction - 1);
  const std::string line = "[" + std::string(filled, '#') + std::string(width - filled, '-') + "] step " +
                           count_text(done) + " of " + count_text(steps_) + ", " + duration_text(seconds_left) +
                           " left";
  std::fputs((erase_line + line.substr(0, columns)).c_str(), stderr);
  is_drawn = true;
}

}  // namespace scree::tools
