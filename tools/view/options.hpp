// What the viewer's flags and its panel choose.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "view/sandbox.hpp"

namespace scree::tools::view {

/// In the order of `ColourBy`.
inline constexpr auto colour_names = std::to_array<std::string_view>(
    {"body", "speed", "island", "solver", "sleep", "level", "size", "material", "force"});

struct OverlaySwitch {
  std::string_view name;
  bool Overlays::*is_on;
};

/// In the order of the keys 1 to 5.
inline constexpr auto overlay_switches = std::to_array<OverlaySwitch>({{"accelerations", &Overlays::accelerations},
                                                                       {"impulses", &Overlays::impulses},
                                                                       {"contacts", &Overlays::contacts},
                                                                       {"boxes", &Overlays::boxes},
                                                                       {"joints", &Overlays::joints}});

/// How a scene is drawn.
struct Look {
  Colouring colouring;
  Overlays overlays;
  WallStyle walls = WallStyle::Auto;
  bool x_ray = true;  ///< whether overlays show faintly through bodies
  bool fine = true;   ///< with smooth edges and shade in corners
  bool panel = true;
};

struct Size {
  int width = 0;
  int height = 0;

  [[nodiscard]] float aspect() const { return static_cast<float>(width) / static_cast<float>(height); }
  friend bool operator==(const Size&, const Size&) = default;
};

/// What is not given is chosen to fit the scene.
struct CameraChoice {
  std::optional<float> yaw;  ///< rad
  std::optional<float> pitch;
  std::optional<float> distance;
  std::optional<Position> target;
};

struct Options {
  Source source;
  Overrides overrides;
  Look look;
  Size size{1280, 800};
  CameraChoice camera;
  bool paused = false;
  std::optional<std::int64_t> steps;
  std::filesystem::path screenshot;
  std::filesystem::path frames;
  std::int64_t every = 1;

  /// Whether it writes pictures and ends, with no window on the screen.
  [[nodiscard]] bool is_batch() const { return !screenshot.empty() || !frames.empty(); }
};

/// Gives nothing once it has printed the help. Throws `Error` for bad usage.
std::optional<Options> read_flags(int count, char** arguments);

/// The flags that give this view.
std::string camera_flags(const Camera& camera);

}  // namespace scree::tools::view
