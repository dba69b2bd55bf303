#include "view/viewer.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include "output/output_file.hpp"
#include "output/text.hpp"
#include "run/stopwatch.hpp"

namespace scree::tools::view {

Viewer::Viewer(Sandbox opened, const Options& options)
    : sandbox(std::move(opened)), look(options.look), size(options.size), paused(options.paused) {
  fit_to_scene();
  frame(options.camera);
}

void Viewer::tell(const std::string& text) {
  message = text;
  std::fprintf(stderr, "scree: %s\n", text.c_str());
}

void Viewer::fit_to_scene() {
  for (const std::string& warning : sandbox.scene().warnings) tell("warning: " + warning);
  const float unit = sandbox.world().settings().length_scale;
  // Under one gravity, speeds go as the square root of size.
  toy = {.kind = toy.kind, .size = unit, .speed = 25 * std::sqrt(unit)};
  look.colouring.top_speed = 10 * std::sqrt(unit);
  camera = {.ground = sandbox.ground()};
  sandbox.wall_style = look.walls;
}

void Viewer::replace(Sandbox opened) {
  sandbox = std::move(opened);
  renderer.forget_scene();
  message.clear();
  steps_due_ = 0;
}

void Viewer::open(const Source& source) {
  replace({source, {.threads = sandbox.overrides().threads}});
  fit_to_scene();
  frame();
}

void Viewer::reset() { replace({sandbox.source(), sandbox.overrides()}); }

void Viewer::frame(const CameraChoice& choice) {
  sandbox.survey();
  camera.yaw = choice.yaw.value_or(camera.yaw);
  camera.pitch = choice.pitch.value_or(camera.pitch);
  camera.frame(sandbox.extent(), size.aspect());
  camera.distance = choice.distance.value_or(camera.distance);
  camera.target = choice.target.value_or(camera.target);
}

void Viewer::step() {
  sandbox.prepare_for(look.overlays);
  sandbox.step();
  if (sandbox.character()) camera.target = sandbox.character()->position;
  if (const std::size_t count = sandbox.world().set_aside().size(); count > 0) {
    tell("warning: step " + number_text(sandbox.scene().steps_done) + " set aside " + count_text(count) +
         (count == 1 ? " body" : " bodies") + " whose state was no longer finite");
  }
}

void Viewer::keep_pace(double seconds) {
  constexpr double longest_frame = 0.025;
  constexpr double longest_wait = 1.0 / 30;  // Steps of an hour are not shown in real time.
  if (paused) return;
  const double interval = std::min<double>(sandbox.scene().dt, longest_wait) / pace;
  steps_due_ += std::min(seconds, 0.1) / interval;
  const Stopwatch stepping;
  // Rounding to the nearest keeps a screen that runs at the scene's own rate to one step a frame.
  while (steps_due_ >= 0.5) {
    step();
    steps_due_ = stepping.seconds() < longest_frame ? steps_due_ - 1 : 0;
  }
}

void Viewer::single_step() {
  paused = true;
  step();
}

void Viewer::toggle_character(const Ray& ray) {
  if (sandbox.character()) return sandbox.remove_character();
  sandbox.add_character(ray);
  camera.target = sandbox.character()->position;
  camera.distance = std::min(camera.distance, 60 * sandbox.character()->settings.shape.radius);
}

void Viewer::draw() {
  sandbox.wall_style = look.walls;
  renderer.draw(sandbox, sandbox.draw(look.overlays), camera, look, size);
}

void Viewer::save_picture() {
  std::string name;
  for (int number = 1; name.empty() || std::filesystem::exists(name); ++number)
    name = "scree-" + number_text(number) + ".png";
  OutputFile file(name);
  file.write(renderer.png());
  file.commit();
  tell("wrote " + name);
}

}  // namespace scree::tools::view
