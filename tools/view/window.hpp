#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "view/options.hpp"

struct GLFWwindow;

namespace scree::tools::view {

/// From the window's top left corner, in its own units, which on a dense screen are larger than pixels.
struct Cursor {
  float x = 0;
  float y = 0;
};

// Keys and buttons have GLFW's numbers.
struct KeyPress {
  int key = 0;
  bool is_repeat = false;
};
struct ButtonChange {
  int button = 0;
  bool is_down = false;
  bool with_shift = false;
};
struct CursorMove {
  Cursor to;
};
struct Scroll {
  float notches = 0;
};
struct FileDrop {
  std::string path;
};
using Event = std::variant<KeyPress, ButtonChange, CursorMove, Scroll, FileDrop>;

/// A window with a current OpenGL 3.3 context. There can be only one at a time.
class Window {
 public:
  /// Throws `std::runtime_error`, which says what to do, if there is no display or no OpenGL.
  Window(Size size, bool visible);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// What has happened since the last call, in order, so that none is lost in a slow frame. With `wait`, it sleeps
  /// until there is something.
  std::vector<Event> take_events(bool wait);
  [[nodiscard]] bool is_held(int key) const;
  [[nodiscard]] Cursor cursor() const;
  [[nodiscard]] ScreenPoint to_screen(Cursor cursor) const;
  /// Never empty, even while the window is minimised.
  [[nodiscard]] Size pixels() const;

  void set_title(const std::string& title);
  void swap_buffers();
  void close();
  [[nodiscard]] bool is_closing() const;
  [[nodiscard]] bool is_visible() const { return is_visible_; }
  [[nodiscard]] GLFWwindow* handle() const { return window_; }

 private:
  static void post(GLFWwindow* window, Event event);

  GLFWwindow* window_ = nullptr;
  bool is_visible_;
  std::vector<Event> events_;
  std::string title_;
};

}  // namespace scree::tools::view
