#include "view/window.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "view/gl.hpp"

namespace scree::tools::view {
namespace {

[[noreturn]] void fail(const std::string& what, const std::string& advice) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  const std::string message = what + (cause != nullptr ? " (" + std::string(cause) + ")" : "") + "\n" + advice;
  glfwTerminate();
  throw std::runtime_error(message);
}

}  // namespace

Window::Window(Size size, bool visible) : is_visible_(visible) {
  if (glfwInit() == GLFW_FALSE) {
    fail("there is no display to open a window on",
         "Start it from a desktop, or connect with ssh -X. Without a screen:\n"
         "  xvfb-run -a scree view SCENE --screenshot OUT.png   draws a picture (install xvfb and xauth)\n"
         "  scree run SCENE --record OUT.glb                    writes an animation to open elsewhere");
  }
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
  glfwWindowHint(GLFW_VISIBLE, visible ? GLFW_TRUE : GLFW_FALSE);
  window_ = glfwCreateWindow(size.width, size.height, "Scree", nullptr, nullptr);
  if (window_ == nullptr) {
    fail("the display has no OpenGL 3.3",
         "Install a graphics driver, or Mesa (libgl1-mesa-dri), which draws on the CPU with LIBGL_ALWAYS_SOFTWARE=1.");
  }
  glfwMakeContextCurrent(window_);
#ifdef GLAD_GL_H_
  gladLoadGL(glfwGetProcAddress);
#endif
  glfwSwapInterval(1);

  glfwSetWindowUserPointer(window_, this);
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int, int action, int) {
    if (action != GLFW_RELEASE) post(window, KeyPress{key, action == GLFW_REPEAT});
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int modifiers) {
    post(window, ButtonChange{button, action == GLFW_PRESS, (modifiers & GLFW_MOD_SHIFT) != 0});
  });
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
    post(window, CursorMove{{static_cast<float>(x), static_cast<float>(y)}});
  });
  glfwSetScrollCallback(window_,
                        [](GLFWwindow* window, double, double y) { post(window, Scroll{static_cast<float>(y)}); });
  glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
    if (count > 0) post(window, FileDrop{paths[0]});
  });
}

Window::~Window() { glfwTerminate(); }

void Window::post(GLFWwindow* window, Event event) {
  static_cast<Window*>(glfwGetWindowUserPointer(window))->events_.push_back(std::move(event));
}

std::vector<Event> Window::take_events(bool wait) {
  (wait && events_.empty() ? glfwWaitEvents : glfwPollEvents)();
  return std::exchange(events_, {});
}

bool Window::is_held(int key) const { return glfwGetKey(window_, key) == GLFW_PRESS; }

Cursor Window::cursor() const {
  double x = 0;
  double y = 0;
  glfwGetCursorPos(window_, &x, &y);
  return {static_cast<float>(x), static_cast<float>(y)};
}

ScreenPoint Window::to_screen(Cursor cursor) const {
  Size size;
  glfwGetWindowSize(window_, &size.width, &size.height);
  const auto height = static_cast<float>(std::max(size.height, 1));
  return {(2 * cursor.x - static_cast<float>(size.width)) / height, 1 - 2 * cursor.y / height};
}

Size Window::pixels() const {
  Size size;
  glfwGetFramebufferSize(window_, &size.width, &size.height);
  return {std::max(size.width, 1), std::max(size.height, 1)};
}

void Window::set_title(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

void Window::swap_buffers() { glfwSwapBuffers(window_); }

void Window::close() { glfwSetWindowShouldClose(window_, GLFW_TRUE); }

bool Window::is_closing() const { return glfwWindowShouldClose(window_) != 0; }

}  // namespace scree::tools::view
