#pragma once

#include "view/viewer.hpp"
#include "view/window.hpp"

namespace scree::tools::view {

/// The settings and the plot of time by phase, in Dear ImGui.
class Panel {
 public:
  explicit Panel(Window& window);
  Panel(const Panel&) = delete;
  Panel& operator=(const Panel&) = delete;
  ~Panel();

  /// Lays it out, and does what the user has asked of it.
  void update(Viewer& viewer);
  /// Over whatever is bound.
  void draw() const;

  /// Whether the mouse at this place belongs to the panel, and not to the scene.
  [[nodiscard]] bool takes(Cursor cursor) const;
  /// Whether a number is being typed.
  [[nodiscard]] bool takes_keys() const;

 private:
  Window& window_;
  Cursor corner_;  ///< the bottom right one
  bool has_open_list_ = false;
};

}  // namespace scree::tools::view
