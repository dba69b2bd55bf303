// The program that `scree view` starts. It stands apart so that `scree` itself needs no graphics library.
#include <cstdio>
#include <filesystem>
#include <new>
#include <optional>
#include <thread>

#include "output/output_file.hpp"
#include "output/platform.hpp"
#include "output/text.hpp"
#include "output/utf8_path.hpp"
#include "run/progress_bar.hpp"
#include "run/stopwatch.hpp"
#include "view/controls.hpp"

namespace scree::tools::view {
namespace {

std::string title_of(const Viewer& viewer) {
  const Sandbox& sandbox = viewer.sandbox;
  const std::size_t bodies = sandbox.world().body_count();
  return utf8_path(sandbox.source().name).filename().string() + " - " + count_text(bodies) +
         (bodies == 1 ? " body" : " bodies") +
         (viewer.paused ? " - paused at step " + count_text(sandbox.scene().steps_done) : "") + " - Scree";
}

void show_in_window(const Options& options, Sandbox sandbox) {
  Window window(options.size, true);
  Viewer viewer(std::move(sandbox), options);
  Panel panel(window);
  Controls controls(window, panel, viewer);
  for (std::int64_t step = 0; step < options.steps.value_or(0); ++step) viewer.step();
  viewer.frame(options.camera);

  // A paused viewer sleeps, once the panel has had a few frames to answer the last event.
  constexpr int frames_to_settle = 3;
  constexpr std::chrono::duration<double> shortest_frame(1.0 / 250);  // for a display that does not set the pace
  int frames_left = frames_to_settle;
  Stopwatch frame;
  while (!window.is_closing()) {
    const bool sleeps = viewer.paused && frames_left == 0;
    const std::vector<Event> events = window.take_events(sleeps);
    frames_left = sleeps || !events.empty() ? frames_to_settle : std::max(frames_left - 1, 0);
    const double seconds = std::exchange(frame, {}).seconds();

    viewer.size = window.pixels();
    for (const Event& event : events) controls.handle(event);
    controls.hold();
    viewer.attempt([&] { viewer.keep_pace(sleeps ? 0 : seconds); });
    panel.update(viewer);
    viewer.draw();
    panel.draw();
    if (controls.take_picture_request()) viewer.attempt([&] { viewer.save_picture(); });
    viewer.renderer.present();
    window.swap_buffers();
    window.set_title(title_of(viewer));
    std::this_thread::sleep_for(shortest_frame - std::chrono::duration<double>(frame.seconds()));
  }
}

std::filesystem::path frame_path(const std::filesystem::path& directory, std::int64_t number) {
  const std::string digits = number_text(number);
  return directory / ("frame-" + std::string(digits.size() < 6 ? 6 - digits.size() : 0, '0') + digits + ".png");
}

/// A video made from the folder would end with the frames of an earlier, longer run.
void warn_of_older_frames(const std::filesystem::path& first_unwritten) {
  if (!std::filesystem::exists(first_unwritten)) return;
  std::fprintf(stderr, "scree: warning: %s and any after it are from an earlier run\n",
               first_unwritten.string().c_str());
}

void write_pictures(const Options& options, Sandbox sandbox) {
  std::vector<FileRole> inputs{{"the scene", utf8_path(options.source.name)}};
  for (const auto& file : sandbox.scene().other_files) inputs.push_back({"a part of the scene", file});
  check_distinct(inputs, {{"--screenshot", options.screenshot}});
  std::optional<OutputFile> screenshot;
  if (!options.screenshot.empty()) screenshot.emplace(options.screenshot);

  Window window({1, 1}, false);
  Viewer viewer(std::move(sandbox), options);
  std::optional<Panel> panel;
  if (options.look.panel) panel.emplace(window);
  const auto write = [&](OutputFile& file) {
    viewer.draw();
    if (panel) {
      for (int pass = 0; pass < 3; ++pass) panel->update(viewer);  // It finds its size from the last layout.
      panel->draw();
    }
    file.write(viewer.renderer.png());
    file.commit();
  };

  const bool has_frames = !options.frames.empty();
  if (std::error_code error; has_frames && (std::filesystem::create_directories(options.frames, error), error))
    throw Error("--frames: cannot make the directory " + in_quotes(options.frames.string()) + ": " + error.message());
  const std::int64_t steps = options.steps.value_or(viewer.sandbox.scene().steps_left);
  ProgressBar progress(steps, !screenshot || !screenshot->is_standard_output());
  for (std::int64_t step = 0; step <= steps; ++step) {
    if (step > 0) viewer.step();
    if (has_frames && step % options.every == 0) {
      OutputFile file(frame_path(options.frames, step / options.every));
      write(file);
    }
    if (step > 0) progress.update(step);
  }
  if (has_frames) warn_of_older_frames(frame_path(options.frames, steps / options.every + 1));
  if (!screenshot) return;
  if (!has_frames) viewer.frame(options.camera);
  write(*screenshot);
}

}  // namespace
}  // namespace scree::tools::view

int main(int count, char** arguments) {
  using namespace scree::tools::view;
  scree::tools::prepare_program();
  try {
    const std::optional<Options> options = read_flags(count, arguments);
    if (options)
      (options->is_batch() ? write_pictures : show_in_window)(*options, {options->source, options->overrides});
    return 0;
  } catch (const std::exception& error) {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::fprintf(stderr, "scree: %s\n", lacks_memory ? "out of memory" : error.what());
    return dynamic_cast<const scree::Error*>(&error) != nullptr ? 2 : 1;
  }
}
