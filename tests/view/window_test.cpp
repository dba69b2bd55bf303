// Drives `scree view` under Xvfb, and reads the pictures that it draws.
#include <cmath>
#include <numbers>

#include "view/desktop.hpp"

namespace scree::tools {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// With `--colour sleep`, bodies that are awake are orange.
bool is_orange(int red, int green, int blue) { return red > blue + 60 && green > red / 2 && green < red * 0.8; }
bool is_red(int red, int green, int blue) { return red > 200 && green < 70 && blue < 70; }
bool is_green(int red, int green, int blue) { return green > 170 && red < 100 && blue < 100; }
bool is_yellow(int red, int green, int blue) { return red > 240 && green > 200 && blue < 40; }
bool is_violet(int red, int green, int blue) { return blue > 200 && green < 100 && red > 120; }
bool is_cyan(int red, int green, int blue) { return red < 40 && green > 180 && blue > 220; }
bool is_magenta(int red, int green, int blue) { return red > green + 80 && blue > green + 60; }
bool is_shadow(int red, int green, int blue) { return blue > red && green > red && green < 165 && red > 100; }

class Viewer : public Desktop {
 protected:
  /// A ball of radius 0.5, seen level from 6 m. In a picture 400 high, a metre at that distance is 100 pixels.
  std::string ball_at(const std::string& place, const std::string& more_bodies = "", const std::string& joints = "") {
    write("ball.json", R"({"sleep": false, "steps": 30, "bodies": [{"motion": "static", "shape": {"type": "plane"}},
      {"shape": {"type": "sphere", "radius": 0.5}, "position": [)" +
                           place + "]}" + more_bodies + R"(], "joints": [)" + joints + "]}");
    return "ball.json --colour sleep --camera 0,0,6 --target 0,1.5,0 ";
  }

  void drag(int button, const std::string& from, const std::string& to) {
    const std::string number = std::to_string(button);
    send("mousemove " + from + " mousedown " + number + " mousemove " + to + " mouseup " + number);
  }

  /// The panel reads the mouse once a frame.
  void click(const std::string& place) {
    send("mousemove " + place + " click 1");
    look();
    look();
  }
};

TEST_F(Viewer, StepsPausesResetsAndMovesTheCamera) {
  open_window(ball_at("1, 2.5, 0") + "--paused");
  send("key h");
  const Patch start = look().patch(is_orange);
  EXPECT_NEAR(start.x, 420, 2);
  EXPECT_NEAR(start.y, 100, 2);
  EXPECT_NEAR(start.area, std::numbers::pi * 51 * 51, 500);

  send("key --delay 10 " + repeated("n ", 20));
  EXPECT_TRUE(title_comes_to_have("paused at step 20"));
  EXPECT_NEAR(look().patch(is_orange).y - start.y, 100 * 9.81 / 2 / 9, 3);
  send("key space");
  EXPECT_TRUE(eventually([&] { return look().patch(is_orange).y > 295; }));
  send("key space r");
  EXPECT_TRUE(title_comes_to_have("paused at step 0"));
  EXPECT_EQ(look().patch(is_orange).y, start.y);

  drag(2, "100 50", "0 150");
  Patch ball = look().patch(is_orange);
  EXPECT_NEAR(ball.x, 320, 2);
  EXPECT_NEAR(ball.y, 200, 2);
  send("click --repeat 3 --delay 1 5");
  EXPECT_NEAR(look().patch(is_orange).area, ball.area * std::pow(0.88, 6), 150);
  send("click --repeat 3 --delay 1 4 keydown shift");
  drag(1, "100 50", "200 50");
  send("keyup shift");
  drag(3, "100 50", "414 50");  // half a turn
  EXPECT_NEAR(look().patch(is_orange).x, 220, 3);
  EXPECT_EQ(quit(), 0);
}

TEST_F(Viewer, DragsDropsThrowsAndWalks) {
  open_window(ball_at("0, 0.5, 0"));
  send("key h mousemove 320 290 mousedown 1 mousemove 500 80");
  // A held body is white, and a jump of the cursor is followed without a jump of the body.
  EXPECT_TRUE(eventually([&] { return look().patch([](int r, int, int b) { return r > b + 8 && b > 215; }).y < 110; }));
  send("key space mouseup 1");
  EXPECT_NEAR(look().patch(is_orange).x, 500, 60);

  send("mousemove 200 330 key b");
  EXPECT_TRUE(title_comes_to_have("3 bodies"));
  send("key x t");
  EXPECT_TRUE(title_comes_to_have("4 bodies"));
  send("key r mousemove 150 385 key c");
  EXPECT_TRUE(title_comes_to_have("3 bodies"));
  const Picture before = look();
  EXPECT_NEAR(before.patch(is_magenta).x, 320, 2);
  EXPECT_GT(before.patch(is_orange).x, 400);

  // The camera follows it to the right, so the ball passes to the left.
  send("key space keydown d");
  EXPECT_TRUE(eventually([&] { return !(look().patch(is_orange).x > 250); }));
  send("keyup d key space");
  EXPECT_NEAR(look().patch(is_magenta).x, 320, 2);
  EXPECT_EQ(quit(), 0);
}

TEST_F(Viewer, KeysSwitchOverlaysAndColours) {
  const std::string more = R"(, {"shape": {"type": "box", "half_extents": [0.4, 0.4, 0.4]}, "position": [1.5, 0.4, 0]},
    {"shape": {"type": "sphere", "radius": 0.3}, "position": [0, 2, 0]})";
  open_window(ball_at("-1.5, 2.5, 0", more, R"({"type": "ball", "bodies": [null, 3], "anchor": [0, 3, 0]})") +
              "--paused");
  send("key h");
  int key = 0;
  for (const auto matches : {is_red, is_green, is_yellow, is_violet, is_cyan}) {
    const std::string press = "key " + std::to_string(++key);
    EXPECT_EQ(look().patch(matches).area, 0) << key;
    send(press + " n n");
    const Patch shown = look().patch(matches);
    EXPECT_GT(shown.area, 20) << key;
    if (matches == is_red) {
      EXPECT_NEAR(shown.x, 170, 2);
    }
    send(press);
  }
  send("key v v v");  // by speed
  EXPECT_EQ(look().patch(is_orange).area, 0);
}

TEST_F(Viewer, ThePanelChangesSettingsAndScenes) {
  open_window(ball_at("1.5, 1.5, 0") + "--paused");
  click("150 41");
  EXPECT_TRUE(title_comes_to_have("paused at step 1"));
  click("195 87");  // the most threads

  // Type a new gravity, whose digits are not taken for keys.
  send("keydown ctrl");
  click("106 133");
  send("keyup ctrl type 12");
  look();
  send("keydown Return");
  look();
  send("keyup Return");
  click("245 41");
  EXPECT_TRUE(title_comes_to_have("paused at step 0"));
  send("key --delay 10 " + repeated("n ", 20));
  const Picture risen = look();
  EXPECT_NEAR(risen.patch(is_orange).y, 200 - 100 * 12.0 / 2 / 9, 3);
  EXPECT_EQ(risen.patch(is_red).area, 0);

  write("ball.json", "{");
  send("key r");
  EXPECT_TRUE(eventually([&] { return read("errors").find("ball.json") != std::string::npos; }));
  EXPECT_TRUE(title_comes_to_have("paused at step 20"));

  click("100 18");
  click("100 60");
  EXPECT_TRUE(title_comes_to_have("wall - 5,051 bodies"));
  EXPECT_EQ(quit(), 0);
}

TEST_F(Viewer, WritesLitAndShadowedPictures) {
  start_screen();
  ASSERT_EQ(view(ball_at("0, 2.5, 0") + "--size 320x200 --frames film --every 15 --screenshot end.png"), 0)
      << read("errors");
  std::vector<double> heights;
  for (const char* name : {"000000", "000001", "000002"})
    heights.push_back(Picture(directory / "film" / ("frame-" + std::string(name) + ".png")).patch(is_orange).y);
  const auto after = [](double seconds) { return testing::DoubleNear(50 + 50 * 9.81 / 2 * seconds * seconds, 2); };
  EXPECT_THAT(heights, ElementsAre(after(0), after(0.25), after(0.5)));
  EXPECT_FALSE(exists(directory / "film/frame-000003.png"));
  EXPECT_EQ(read("end.png"), read("film/frame-000002.png"));
  const Picture end(directory / "end.png");
  EXPECT_EQ(std::pair(end.width, end.height), std::pair(320, 200));
  EXPECT_GT(end.patch(is_shadow).area, 200);
  EXPECT_GT(end.patch(is_shadow).y, 130);

  // 1,000 km out it looks the same.
  ball_at("1e6, 2.5, -1e6");
  ASSERT_EQ(view("ball.json --colour sleep --camera 0,0,6 --target 1e6,1.5,-1e6 --size 320x200 --screenshot far.png"),
            0);
  const Patch far = Picture(directory / "far.png").patch(is_orange);
  EXPECT_NEAR(far.area, end.patch(is_orange).area, 5);
  EXPECT_NEAR(far.x, end.patch(is_orange).x, 0.1);
}

TEST_F(Viewer, SaysWhatToDoWithNoDisplayOrNoViewer) {
  write("old.png", "kept");
  EXPECT_EQ(view("small --screenshot old.png"), 1);
  EXPECT_THAT(read("errors"), testing::AllOf(HasSubstr("no display"), HasSubstr("xvfb-run")));
  EXPECT_EQ(read("old.png"), "kept");

  std::filesystem::copy(SCREE_PROGRAM, directory / "scree");
  EXPECT_EQ(shell("./scree view small 2>errors"), 1);
  EXPECT_THAT(read("errors"), HasSubstr("the viewer was not built"));
}

TEST_F(Viewer, RefusesBadFlagsBeforeItNeedsADisplay) {
  ball_at("0, 1, 0");
  for (const auto& [arguments, cause] : {std::pair("--color speed", R"(did you mean "--colour")"),
                                         {"--show boxes,joint", R"(did you mean "joints")"},
                                         {"--size 9x9", "--size: must be a whole number from 16"},
                                         {"--camera 10", "--camera: must be YAW,PITCH"},
                                         {"--target 1,2,nan", "--target: must be a number"},
                                         {"--every 2", "--every requires --frames"},
                                         {"small gas", R"(unexpected argument "gas")"},
                                         {"ball.json --screenshot ball.json", "the scene"},
                                         {"small --screenshot absent/a.png", "absent"}}) {
    EXPECT_EQ(view(arguments), 2) << arguments;
    EXPECT_THAT(read("errors"), HasSubstr(cause));
  }
  EXPECT_EQ(view("--help"), 0);
  EXPECT_THAT(read("out"), testing::AllOf(HasSubstr("--screenshot"), HasSubstr("ragdolls")));
}

}  // namespace
}  // namespace scree::tools
