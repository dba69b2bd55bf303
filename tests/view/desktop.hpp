// A screen of its own for each test, on which the built program runs and gets real key and mouse events.
#pragma once

#include <stb_image.h>

#include <vector>

#include "tools/process.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {

/// The pixels of one colour.
struct Patch {
  int area = 0;
  double x = 0;  ///< of their middle
  double y = 0;
};

struct Picture {
  explicit Picture(const std::filesystem::path& file) {
    stbi_uc* loaded = stbi_load(file.c_str(), &width, &height, nullptr, 3);
    if (loaded == nullptr) throw std::runtime_error(file.string() + " is not a picture");
    bytes.assign(loaded, loaded + 3 * width * height);
    stbi_image_free(loaded);
  }

  [[nodiscard]] Patch patch(bool (*matches)(int red, int green, int blue)) const {
    Patch found;
    for (int i = 0; i < width * height; ++i) {
      if (!matches(bytes[3 * i], bytes[3 * i + 1], bytes[3 * i + 2])) continue;
      const auto [row, column] = std::div(i, width);
      found = {found.area + 1, found.x + column, found.y + row};
    }
    return {found.area, found.x / found.area, found.y / found.area};
  }

  int width = 0;
  int height = 0;
  std::vector<stbi_uc> bytes;
};

class Desktop : public ScratchTest {
 protected:
  void TearDown() override {
    for (const Child child : {viewer_, server_}) {
      if (child <= 0) continue;
      send_signal(child, SIGTERM);
      wait_for(child);
    }
    ScratchTest::TearDown();
  }

  void start_screen() {
    server_ = start("exec Xvfb -displayfd 1 -screen 0 640x400x24 -nolisten tcp -noreset >display 2>server_log");
    ASSERT_TRUE(eventually([&] { return read("display").ends_with('\n'); })) << read("server_log");
    display_ = ":" + std::to_string(std::stoi(read("display")));
  }

  /// Runs `scree view` to its end, and gives the exit status.
  int view(const std::string& arguments) { return shell("'" SCREE_PROGRAM "' view " + arguments + " >out 2>errors"); }

  void open_window(const std::string& arguments) {
    start_screen();
    viewer_ = start("exec '" SCREE_PROGRAM "' view --size 640x400 --plain --threads 1 " + arguments + " 2>errors");
    ASSERT_TRUE(eventually([&] { return title().ends_with("- Scree\n"); })) << read("errors");
    send("mousemove 600 20");
  }

  int quit() {
    send("key Escape");
    return wait_for(std::exchange(viewer_, 0));
  }

  void send(const std::string& events) { ASSERT_EQ(shell("xdotool " + events), 0) << events; }

  std::string title() {
    shell("xdotool search --name Scree getwindowname >title 2>&1");
    return read("title");
  }

  testing::AssertionResult title_comes_to_have(const std::string& text) {
    if (eventually([&] { return title().find(text) != std::string::npos; })) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the title is " << title() << read("errors");
  }

  /// What the window shows once it has handled the events so far.
  Picture look() {
    const std::filesystem::path file = directory / ("scree-" + std::to_string(++pictures_) + ".png");
    send("key F12");
    EXPECT_TRUE(eventually([&] { return exists(file); })) << read("errors");
    return Picture(file);
  }

  int shell(const std::string& command) { return wait_for(start(command)); }

 private:
  Child start(const std::string& command) {
    // Mesa's driver is unloaded before leaks are counted, so what its globals hold would be taken for one.
    const std::string variables = "ASAN_OPTIONS=detect_leaks=0 DISPLAY='" + display_ + "'";
    return start_shell(directory, "unset WAYLAND_DISPLAY; export " + variables + "; " + command);
  }

  std::string display_;
  Child server_ = 0;
  Child viewer_ = 0;
  int pictures_ = 0;
};

}  // namespace scree::tools
