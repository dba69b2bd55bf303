#pragma once

#include <cstdint>

#include "view/panel.hpp"

namespace scree::tools::view {

/// Turns keys and the mouse into the viewer's commands.
class Controls {
 public:
  Controls(Window& window, const Panel& panel, Viewer& viewer)
      : window_(window), panel_(panel), viewer_(viewer), cursor_(window.cursor()) {}

  void handle(const Event& event);
  /// Acts on what is being held down. Call it once a frame.
  void hold();
  /// Whether a picture has been asked for since the last call.
  bool take_picture_request() { return std::exchange(wants_picture_, false); }

 private:
  enum class Drag : std::uint8_t { None, Orbit, Pan, Body };

  void on(const KeyPress& press);
  void on(const ButtonChange& change);
  void on(const CursorMove& move);
  void on(const Scroll& scroll);
  void on(const FileDrop& drop);
  /// Through the cursor, or the middle of the picture if the cursor is not on the scene.
  [[nodiscard]] Ray aim() const;
  void move_held_body();

  Window& window_;
  const Panel& panel_;
  Viewer& viewer_;
  Cursor cursor_;
  Drag drag_ = Drag::None;
  int drag_button_ = 0;
  float held_depth_ = 0;  ///< m ahead of the eye
  bool wants_picture_ = false;
};

}  // namespace scree::tools::view
