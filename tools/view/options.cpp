// The viewer's command line. CLI11 is slow to compile, so no other file here includes it.
#include "view/options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <numbers>

#include "bench/scenes/catalogue.hpp"
#include "input/flag_values.hpp"
#include "input/input_file.hpp"
#include "input/suggest.hpp"
#include "output/text.hpp"
#include "output/utf8_path.hpp"
#include "scene/limits.hpp"

namespace scree::tools::view {
namespace {

constexpr float degree = std::numbers::pi_v<float> / 180;

using Text = const std::string&;

std::vector<std::string> pieces_of(Text flag, Text text, char separator, std::size_t least, std::size_t most,
                                   const char* form) {
  std::vector<std::string> pieces(1);
  for (const char letter : text) {
    if (letter == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  if (pieces.size() < least || pieces.size() > most)
    throw Error(flag + ": must be " + form + ", got " + in_quotes(text));
  return pieces;
}

std::size_t choice_flag(Text flag, Text text, Words names) {
  const auto found = std::ranges::find(names, lower_case(text));
  if (found == names.end()) throw Error(flag + ": unknown value " + in_quotes(text) + suggestion(text, names));
  return static_cast<std::size_t>(found - names.begin());
}

std::filesystem::path path_flag(Text flag, Text text) {
  if (text.empty() || text.starts_with("--")) throw Error(flag + ": needs a name, got " + in_quotes(text));
  return utf8_path(text);
}

void read_overlays(Text flag, Text text, Overlays& overlays) {
  std::vector<std::string_view> names;
  for (const OverlaySwitch& overlay : overlay_switches) names.push_back(overlay.name);
  for (Text name : pieces_of(flag, text, ',', 1, names.size(), "a list of at most 5 overlays"))
    overlays.*overlay_switches[choice_flag(flag, name, names)].is_on = true;
}

Size size_flag(Text flag, Text text) {
  const auto sides = pieces_of(flag, lower_case(text), 'x', 2, 2, "a width and a height, such as 1280x800");
  const auto side = [&](std::size_t i) { return static_cast<int>(whole_flag(flag, sides[i], 16, 8192)); };
  return {side(0), side(1)};
}

void read_camera(Text flag, Text text, CameraChoice& camera) {
  const auto numbers = pieces_of(flag, text, ',', 2, 3, "YAW,PITCH or YAW,PITCH,DISTANCE");
  camera.yaw = real_flag(flag, numbers[0], -360, 360) * degree;
  camera.pitch = real_flag(flag, numbers[1], -90, 90) * degree;
  if (numbers.size() == 3) camera.distance = real_flag(flag, numbers[2], 1e-9F, 1e12F);
}

Position target_flag(Text flag, Text text) {
  const auto numbers = pieces_of(flag, text, ',', 3, 3, "X,Y,Z");
  const auto coordinate = [&](std::size_t i) {
    const float rounded = real_flag(flag, numbers[i], -1e15F, 1e15F);
    return parse_number(numbers[i]).value_or(rounded);
  };
  return {coordinate(0), coordinate(1), coordinate(2)};
}

void add_flags(CLI::App& program, Options& chosen) {
  const auto add = [&](const char* flag, const char* value_name, const char* help,
                       std::function<void(Text, Text)> take) {
    const std::function<void(Text)> callback = [flag, take = std::move(take)](Text text) { take(flag, text); };
    program.add_option_function(flag, callback, help)->type_name(value_name);
  };
  add("SCENE", "FILE|NAME", "Whatever scree run takes, or a built-in scene [1,000 pieces of rubble]",
      [&](Text flag, Text text) { chosen.source.name = path_flag(flag, text).string(); });
  add("--bodies", "N", "The size of a built-in scene [its own]",
      [&](Text flag, Text text) { chosen.source.bodies = whole_flag(flag, text, 1, limits::bodies); });
  add("--steps", "N", "Steps to take first [0; for pictures, the scene's]",
      [&](Text flag, Text text) { chosen.steps = whole_flag(flag, text, 0, limits::steps); });
  add("--dt", "S", "Seconds a step, such as 0.01 or 1/120 [the scene's]",
      [&](Text flag, Text text) { chosen.overrides.dt = real_flag(flag, text, limits::least_dt, limits::most_dt); });
  add("--substeps", "N", "Solver substeps a step [the scene's]", [&](Text flag, Text text) {
    chosen.overrides.substeps = static_cast<int>(whole_flag(flag, text, 1, limits::substeps));
  });
  add("--threads", "N", "How many threads to use [0: all cores]", [&](Text flag, Text text) {
    chosen.overrides.threads = static_cast<int>(whole_flag(flag, text, 0, limits::threads));
  });
  program.add_flag("--paused", chosen.paused, "Start paused");

  add("--colour", "BY", "body, speed, island, solver, sleep, level, size, material or force [body]",
      [&](Text flag, Text text) {
        chosen.look.colouring.by = static_cast<ColourBy>(choice_flag(flag, text, colour_names));
      });
  add("--show", "NAME,...", "Overlays: accelerations, impulses, contacts, boxes, joints",
      [&](Text flag, Text text) { read_overlays(flag, text, chosen.look.overlays); });
  add("--walls", "STYLE", "Scenery is solid, glass, or with auto glass where it hides bodies [auto]",
      [&](Text flag, Text text) {
        chosen.look.walls = static_cast<WallStyle>(choice_flag(flag, text, wall_style_names));
      });
  program.add_flag_callback(
      "--plain", [&] { chosen.look.fine = false; }, "Draw faster: no smooth edges, and no shade in corners");
  add("--size", "WxH", "Of the window or the pictures, in pixels [1280x800]",
      [&](Text flag, Text text) { chosen.size = size_flag(flag, text); });
  add("--camera", "YAW,PITCH[,DISTANCE]", "Degrees, and metres from the target [to fit the scene]",
      [&](Text flag, Text text) { read_camera(flag, text, chosen.camera); });
  add("--target", "X,Y,Z", "What the camera looks at [the middle of the scene]",
      [&](Text flag, Text text) { chosen.camera.target = target_flag(flag, text); });

  add("--screenshot", "OUT.png", "Write a picture after the last step, and end",
      [&](Text flag, Text text) { chosen.screenshot = path_flag(flag, text); });
  add("--frames", "DIRECTORY", "Write frame-000000.png, frame-000001.png, ... as it steps, and end",
      [&](Text flag, Text text) { chosen.frames = path_flag(flag, text); });
  add("--every", "K", "Steps from one frame to the next [1]",
      [&](Text flag, Text text) { chosen.every = whole_flag(flag, text, 1, limits::steps); });
  program.add_flag("--panel", chosen.look.panel, "Put the panel in the pictures");
}

void refuse_unknown_words(const CLI::App& program) {
  const std::vector<std::string> unknown = program.remaining();
  const auto word = std::ranges::find_if(unknown, [](Text text) { return text != "--"; });
  if (word == unknown.end()) return;
  if (!word->starts_with('-')) throw Error("unexpected argument " + in_quotes(*word));
  std::vector<std::string> flags;
  for (const CLI::Option* option : program.get_options()) flags.push_back(option->get_name());
  const std::string flag = word->substr(0, word->find('='));
  throw Error("unknown flag " + in_quotes(flag) +
              suggestion(flag, std::vector<std::string_view>(flags.begin(), flags.end())));
}

}  // namespace

std::optional<Options> read_flags(int count, char** arguments) {
  CLI::App program("Show a scene in a window, or write pictures of it", "scree view");
  program.allow_windows_style_options(false);  // A path may begin with a slash.
  Options options;
  add_flags(program, options);
  program.allow_extras();
  std::string names;
  for (const bench::BuiltIn& scene : bench::built_ins()) {
    const bool is_full = names.size() - (names.rfind('\n') + 1) > 80;
    names += (names.empty() ? "  " : is_full ? ",\n  " : ", ") + std::string(scene.name);
  }
  program.footer("Built-in scenes:\n" + names + "\nThe window's panel lists the keys.");
  try {
    program.parse(count, arguments);
  } catch (const CLI::Success& request) {
    program.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    throw Error(std::string(error.what()) + "\nAdd --help to see how the command is used.");
  }
  refuse_unknown_words(program);
  if (program.count("--every") > 0 && options.frames.empty()) throw Error("--every requires --frames");
  if (options.source.name.empty()) options.source = {"rubble", options.source.bodies.value_or(1000)};
  options.look.panel = !options.is_batch() || program.count("--panel") > 0;
  return options;
}

std::string camera_flags(const Camera& camera) {
  const int decimals = std::clamp(3 - static_cast<int>(std::floor(std::log10(camera.distance))), 0, 12);
  const auto metres = [&](double value) { return fixed_text(value, decimals); };
  return "--camera=" + fixed_text(std::remainder(camera.yaw / degree, 360), 1) + "," +
         fixed_text(camera.pitch / degree, 1) + "," + metres(camera.distance) + " --target=" + metres(camera.target.x) +
         "," + metres(camera.target.y) + "," + metres(camera.target.z);
}

}  // namespace scree::tools::view
