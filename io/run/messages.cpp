#include "run/messages.hpp"

#include <cstdio>

#include "output/text.hpp"
#include "run/progress_bar.hpp"

namespace scree::tools {

namespace {
bool is_muted = false;
}  // namespace

void mute_messages() { is_muted = true; }

void tell(const std::string& text) {
  if (is_muted) return;
  ProgressBar::erase();
  std::fprintf(stderr, "scree: %s\n", text.c_str());
}

void warn(const std::string& text) { tell("warning: " + text); }

std::string body_title(std::uint64_t id, std::string_view name) {
  return "body " + number_text(id) + (name.empty() ? "" : " (" + in_quotes(name) + ")");
}

std::string counted(std::uint64_t count, const char* one, const char* many) {
  return count_text(count) + " " + (count == 1 ? one : many);
}

std::string list_place(const char* list, std::size_t index) { return list + ("[" + number_text(index) + "]"); }

}  // namespace scree::tools
