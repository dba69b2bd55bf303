#include "view/controls.hpp"

#include <GLFW/glfw3.h>

#include <cmath>

namespace scree::tools::view {

void Controls::handle(const Event& event) {
  viewer_.attempt([&] { std::visit([this](const auto& happening) { on(happening); }, event); });
}

Ray Controls::aim() const {
  const ScreenPoint point = window_.to_screen(cursor_);
  const bool on_scene = !panel_.takes(cursor_) && std::abs(point.x) <= viewer_.size.aspect() && std::abs(point.y) <= 1;
  return viewer_.camera.ray_through(on_scene ? point : ScreenPoint{});
}

void Controls::on(const KeyPress& press) {
  const bool repeats = press.key == GLFW_KEY_N || press.key == GLFW_KEY_B || press.key == GLFW_KEY_T;
  if ((panel_.takes_keys() && press.key != GLFW_KEY_F12) || (press.is_repeat && !repeats)) return;
  Look& look = viewer_.look;
  if (const auto number = static_cast<std::size_t>(press.key - GLFW_KEY_1); number < overlay_switches.size()) {
    bool& is_on = look.overlays.*overlay_switches[number].is_on;
    is_on = !is_on;
  }
  switch (press.key) {
    case GLFW_KEY_SPACE:
      viewer_.paused = !viewer_.paused;
      break;
    case GLFW_KEY_N:
      viewer_.single_step();
      break;
    case GLFW_KEY_R:
      viewer_.reset();
      break;
    case GLFW_KEY_F:
      viewer_.frame();
      break;
    case GLFW_KEY_B:
      viewer_.sandbox.drop(viewer_.toy, aim());
      break;
    case GLFW_KEY_T:
      viewer_.sandbox.toss(viewer_.toy, aim());
      break;
    case GLFW_KEY_X:
      viewer_.toy.kind = (viewer_.toy.kind + 1) % toy_names.size();
      break;
    case GLFW_KEY_C:
      viewer_.toggle_character(aim());
      break;
    case GLFW_KEY_E:
      viewer_.sandbox.jump();
      break;
    case GLFW_KEY_V:
      look.colouring.by =
          static_cast<ColourBy>((static_cast<std::size_t>(look.colouring.by) + 1) % colour_names.size());
      break;
    case GLFW_KEY_H:
      look.panel = !look.panel;
      break;
    case GLFW_KEY_F12:
      wants_picture_ = true;
      break;
    case GLFW_KEY_ESCAPE:
      window_.close();
      break;
    default:
      break;
  }
}

void Controls::on(const ButtonChange& change) {
  if (!change.is_down && change.button == drag_button_) {
    drag_ = Drag::None;
    viewer_.sandbox.let_go();
  }
  if (!change.is_down || drag_ != Drag::None || panel_.takes(cursor_)) return;
  drag_button_ = change.button;
  drag_ = change.with_shift || change.button == GLFW_MOUSE_BUTTON_MIDDLE ? Drag::Pan : Drag::Orbit;
  if (drag_ == Drag::Pan || change.button != GLFW_MOUSE_BUTTON_LEFT) return;
  if (const std::optional<Position> point = viewer_.sandbox.grab(aim())) {
    drag_ = Drag::Body;
    held_depth_ = dot(vector_cast<float>(*point - viewer_.camera.eye()), viewer_.camera.forward());
  }
}

void Controls::on(const CursorMove& move) {
  const ScreenPoint from = window_.to_screen(std::exchange(cursor_, move.to));
  const ScreenPoint to = window_.to_screen(cursor_);
  if (drag_ == Drag::Orbit) viewer_.camera.orbit({to.x - from.x, to.y - from.y});
  if (drag_ == Drag::Pan) viewer_.camera.pan({to.x - from.x, to.y - from.y});
  if (drag_ == Drag::Body) move_held_body();
}

void Controls::on(const Scroll& scroll) {
  if (drag_ == Drag::Body) {
    held_depth_ *= std::pow(1.03F, scroll.notches);
    move_held_body();
  } else if (!panel_.takes(cursor_)) {
    viewer_.camera.zoom(scroll.notches);
  }
}

void Controls::on(const FileDrop& drop) { viewer_.open({drop.path}); }

void Controls::move_held_body() {
  viewer_.sandbox.drag_to(viewer_.camera.point_at(window_.to_screen(cursor_), held_depth_), viewer_.paused);
}

void Controls::hold() {
  const auto held = [&](int letter, int arrow) {
    return !panel_.takes_keys() && (window_.is_held(letter) || window_.is_held(arrow)) ? 1.0F : 0.0F;
  };
  const Vec3 way{held(GLFW_KEY_D, GLFW_KEY_RIGHT) - held(GLFW_KEY_A, GLFW_KEY_LEFT), 0,
                 held(GLFW_KEY_S, GLFW_KEY_DOWN) - held(GLFW_KEY_W, GLFW_KEY_UP)};
  viewer_.sandbox.walk(way == Vec3{} ? way : rotate(viewer_.camera.heading(), normalized(way)));
}

}  // namespace scree::tools::view
