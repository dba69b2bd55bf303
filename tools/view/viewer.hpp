// What is being shown, and the commands that the keys, the panel and the flags share.
#pragma once

#include <exception>
#include <string>

#include "view/renderer.hpp"

namespace scree::tools::view {

/// Needs a current OpenGL context.
class Viewer {
 public:
  Viewer(Sandbox opened, const Options& options);

  /// Replaces the scene and its settings, but for the threads. If it throws, the old scene stays.
  void open(const Source& source);
  /// Opens the same scene again, and keeps the camera and the settings that the user has chosen.
  void reset();
  /// Points the camera at the whole scene, except where the choice says otherwise.
  void frame(const CameraChoice& choice = {});

  void step();
  /// Takes the steps that are due after this many more seconds, or as many as leave the window lively.
  void keep_pace(double seconds);
  /// Pauses, and takes one step.
  void single_step();
  void toggle_character(const Ray& ray);

  void draw();
  /// As the first of scree-1.png, scree-2.png, ... that is not yet in the working directory.
  void save_picture();

  /// Runs a command. If it fails, the viewer pauses and shows why.
  template <class Command>
  void attempt(const Command& command) {
    try {
      command();
    } catch (const std::exception& error) {
      paused = true;
      tell(error.what());
    }
  }

  Sandbox sandbox;
  Renderer renderer;
  Camera camera;
  Look look;
  Size size;
  Toy toy;
  bool paused = false;
  float pace = 1;       ///< simulated seconds in a real one
  std::string message;  ///< the last thing that the user should know

 private:
  void tell(const std::string& text);
  void replace(Sandbox opened);
  /// Chooses what depends on the scene's size.
  void fit_to_scene();

  double steps_due_ = 0;
};

}  // namespace scree::tools::view
