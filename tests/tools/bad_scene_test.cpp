#include "scene/random.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class BadScene : public ScratchTest {
 protected:
  /// For a second body with these keys beside its shape.
  std::string body_refusal(const std::string& keys) {
    return refusal(
        R"({"shapes": {"ball": {"type": "sphere", "radius": 1}}, "bodies": [{"shape": "ball"}, {"shape": "ball", )" +
        keys + "}]}");
  }
  std::string shape_refusal(const std::string& shape) { return refusal(R"({"bodies": [{"shape": )" + shape + "}]}"); }

  /// Compounds s0 to s`levels`, each with this many of the one before.
  static std::string nested_compounds(int levels, std::size_t children) {
    std::string text = R"({"shapes": {"s0": {"type": "sphere", "radius": 1})";
    for (int level = 1; level <= levels; ++level) {
      const std::string child = R"({"shape": "s)" + std::to_string(level - 1) + "\"}";
      text += ", \"s" + std::to_string(level) + R"(": {"type": "compound", "children": [)";
      text.append(repeated(child + ",", children - 1)).append(child).append("]}");
    }
    return text + "}}";
  }
};

TEST_F(BadScene, MisspeltKeysGetASuggestion) {
  EXPECT_EQ(refusal(R"({"bodys": [{}]})"), R"(bodys: unknown key; did you mean "bodies"?)");
  EXPECT_EQ(body_refusal(R"("postion": [0, 0, 0])"), R"(bodies[1].postion: unknown key; did you mean "position"?)");
  EXPECT_THAT(body_refusal(R"("center_of_mass": 0)"), EndsWith(R"(did you mean "centre_of_mass"?)"));
  EXPECT_THAT(body_refusal(R"("angularVelocity": 0)"), EndsWith(R"(did you mean "angular_velocity"?)"));
  EXPECT_THAT(body_refusal(R"("linear_velocity": 0)"), EndsWith(R"(did you mean "velocity"?)"));
  EXPECT_THAT(shape_refusal(R"({"tpye": "sphere"})"), EndsWith(R"(did you mean "type"?)"));
  EXPECT_EQ(shape_refusal(R"({"type": "box", "size": 1})"),
            R"(bodies[0].shape.size: unknown key; the choices are "type", "half_extents")");
}

TEST_F(BadScene, MisspeltValuesGetASuggestion) {
  EXPECT_EQ(body_refusal(R"("motion": "Static")"),
            R"(bodies[1].motion: unknown value "Static"; did you mean "static"?)");
  EXPECT_THAT(shape_refusal(R"({"type": "shpere"})"), EndsWith(R"(did you mean "sphere"?)"));
  EXPECT_EQ(refusal(R"({"bodies": [{"shape": "bal"}], "shapes": {"ball": {"type": "sphere", "radius": 1}}})"),
            R"(bodies[0].shape: "shapes" has no "bal"; did you mean "ball"?)");
}

TEST_F(BadScene, WrongTypesAndMissingKeysAreNamed) {
  EXPECT_THAT(refusal("[1, [2]]"), StartsWith("must be a JSON object"));
  EXPECT_EQ(refusal(R"({"bodies": {"a": {}}})"), "bodies: must be an array, got an object");
  EXPECT_EQ(refusal(R"({"bodies": [null]})"), "bodies[0]: must be an object, got null");
  EXPECT_EQ(refusal(R"({"bodies": [{}]})"), "bodies[0].shape: is missing");
  EXPECT_EQ(refusal(R"({"sleep": 0})"), "sleep: must be true or false, got 0");
  EXPECT_EQ(refusal(R"({"dt": "0.1"})"), R"(dt: must be a number, got the string "0.1")");
  EXPECT_EQ(refusal(R"({"steps": 1.5})"), "steps: must be a whole number from 0 to 1,000,000,000, got 1.5");
  EXPECT_EQ(body_refusal(R"("position": [1, 2])"),
            "bodies[1].position: must be three numbers [x, y, z], got an array of 2");
  EXPECT_EQ(body_refusal(R"("position": [1, null, 2])"), "bodies[1].position[1]: must be a number, got null");
  EXPECT_EQ(shape_refusal(R"({"type": "sphere"})"), "bodies[0].shape.radius: is missing");
}

TEST_F(BadScene, ValuesOutOfRangeAreNamed) {
  EXPECT_EQ(refusal(R"({"dt": 0})"), "dt: must be from 1e-12 to 1e+09, got 0");
  EXPECT_EQ(shape_refusal(R"({"type": "sphere", "radius": -1})"), "bodies[0].shape.radius: must be positive, got -1");
  EXPECT_EQ(shape_refusal(R"({"type": "sphere", "radius": 1e-60})"), "bodies[0].shape.radius: 1e-60 is too small");
  EXPECT_EQ(body_refusal(R"("mass": 1e39)"), "bodies[1].mass: 1e+39 is too large");
  EXPECT_EQ(body_refusal(R"("orientation": [0, 0, 0, 0])"),
            "bodies[1].orientation: must be a unit quaternion, got one of length 0");
  EXPECT_THAT(body_refusal(R"("mass": 1, "density": 1)"), StartsWith(R"(bodies[1]: has both "density" and "mass")"));
  EXPECT_EQ(body_refusal(R"("inertia": [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]])"),
            "bodies[1].inertia: must be a symmetric matrix");
}

TEST_F(BadScene, WhatTheWorldRefusesIsPlacedInTheFile) {
  EXPECT_THAT(body_refusal(R"("restitution": 2)"), StartsWith("bodies[1].restitution: "));
  EXPECT_THAT(body_refusal(R"("linear_damping": 1e30)"), StartsWith("bodies[1].linear_damping: "));
  EXPECT_THAT(shape_refusal(R"({"type": "plane"})"), AllOf(StartsWith("bodies[0]."), HasSubstr("plane")));
  EXPECT_THAT(shape_refusal(R"({"type": "plane", "normal": [0, 0, 0]})"), StartsWith("bodies[0].shape.normal: "));
  EXPECT_THAT(refusal(R"({"shapes": {"a b": {"type": "hull", "points": [[0,0,0], [1,0,0], [0,1,0], [1,1,0]]}}})"),
              StartsWith(R"(shapes["a b"].points: )"));
  EXPECT_THAT(refusal(R"({"gravity": [0, 1e30, 0]})"), StartsWith("gravity: "));
}

TEST_F(BadScene, NumbersThatAreNotFiniteAreNamed) {
  for (const std::string word : {"NaN", "nan", "Infinity", "inf"}) {
    EXPECT_THAT(body_refusal("\"mass\": " + word), EndsWith("at bodies[1].mass: " + word + " is not a finite number"));
    EXPECT_THAT(body_refusal("\"velocity\": [0, -" + word + ", 0]"),
                EndsWith("at bodies[1].velocity[1]: " + word + " is not a finite number"));
  }
  EXPECT_THAT(body_refusal(R"("mass": 1e999)"), EndsWith(R"(at bodies[1].mass: the number "1e999" is too large)"));
}

TEST_F(BadScene, DuplicatesAreRefused) {
  EXPECT_EQ(refusal(R"({"bodies": [], "bodies": []})"), "bodies: the key is given twice");
  EXPECT_EQ(body_refusal(R"("mass": 1, "mass": 2)"), "bodies[1].mass: the key is given twice");
  EXPECT_EQ(refusal(R"({"shapes": {"a": {"type": "plane"}, "a": {"type": "plane"}}})"),
            "shapes.a: the name is defined twice");
  EXPECT_EQ(body_refusal(R"("name": "a"}, {"shape": "ball", "name": "a")"),
            R"(bodies[2].name: "a" is already used by bodies[1])");
}

TEST_F(BadScene, SyntaxErrorsGiveLineAndColumn) {
  EXPECT_EQ(refusal("{\r\n  \"gravity\": [0, -9"),
            "line 2, column 19, at gravity[2]: the file ends too soon; it may have been cut off");
  EXPECT_EQ(refusal("{\n\"dt\": 1,\n}"), "line 3, column 1: a comma must not come before a closing bracket");
  EXPECT_THAT(refusal(R"({"dt": 1 "steps": 1})"), EndsWith("a comma or a closing bracket is missing"));
  EXPECT_THAT(refusal(R"({"sleep": False})"), HasSubstr(R"(at sleep: "False" is not JSON)"));
  EXPECT_THAT(refusal(R"({"gravity": [0, 1, ]})"), EndsWith("a comma must not come before a closing bracket"));
  EXPECT_THAT(refusal(R"({"gravity": [0, 1 true]})"), EndsWith("a comma or a closing bracket is missing"));
  EXPECT_THAT(refusal(R"({"gravity": [0, 1, 2}})"), EndsWith("a comma or a closing bracket is missing"));
  EXPECT_THAT(refusal(R"({"dt" 1})"), EndsWith("at dt: a colon is missing"));
  EXPECT_THAT(refusal(R"({"dt": .5})"), EndsWith("a digit on each side"));
  EXPECT_THAT(refusal(R"({"a": "C:\data"})"), HasSubstr("a backslash must be written as"));
  EXPECT_THAT(refusal("{" + repeated("// é\n", 9000) + "  ?}"), StartsWith("line 9001, column 3: "));
  EXPECT_EQ(refusal("{} {}"), "line 1, column 4: there is more text after the closing bracket");
  EXPECT_THAT(refusal(std::string("{}\n  \0{}", 8)), StartsWith("line 2, column 3: a zero byte"));
}

TEST_F(BadScene, EveryCutOffFileIsRefusedAsSuch) {
  const std::string text =
      R"({"steps": 10, /* c */ "bodies": [{"name": "é", "shape": {"type": "plane"}, "bullet": false}]})";
  for (std::size_t size = 1; size < text.size(); ++size)
    EXPECT_THAT(refusal(text.substr(0, size)), HasSubstr("cut off")) << size;
}

TEST_F(BadScene, FilesThatHoldNoSceneAreNamed) {
  EXPECT_EQ(refusal(""), "is empty");
  EXPECT_THAT(refusal(" // nothing\n"), EndsWith("the file holds no JSON value"));
  EXPECT_THAT(refusal("version https://git-lfs.github.com/spec/v1\n"), StartsWith("is a Git LFS pointer"));
  EXPECT_THAT(refusal(std::string("\0{\0}", 4)), HasSubstr("UTF-16"));
  EXPECT_THAT(body_refusal("\"name\": \"caf\xE9\""), EndsWith("save it as UTF-8"));
  EXPECT_THAT(error_of([&] { load_scene(directory); }), EndsWith("is a directory, not a file"));
  EXPECT_THAT(error_of([&] { load_scene(directory / "none.json"); }),
              HasSubstr("none.json: cannot be read: No such file"));
}

TEST_F(BadScene, AByteOrderMarkIsObeyed) {
  EXPECT_THAT(refusal(std::string("\xFF\xFE{\0\"\0\xE9\0\"\0:\0001\0}\0", 16)), HasSubstr("é"));
  EXPECT_TRUE(load(std::string("\0\0\xFE\xFF\0\0\0{\0\0\0}", 12)).bodies.empty());
}

TEST_F(BadScene, NewerVersionIsNamedBeforeItsUnknownKeys) {
  EXPECT_THAT(refusal(R"({"version": 2, "bodies": [{"new": 1}]})"), StartsWith("version: this file is version 2"));
  EXPECT_THAT(refusal(R"({"bodies": [{"new": 1}], "version": 2})"), StartsWith("version: this file is version 2"));
  EXPECT_EQ(refusal(R"({"version": 0})"), "version: must be 1, got 0");
}

TEST_F(BadScene, MissingFeaturesAreRefusedByName) {
  EXPECT_THAT(refusal(R"({"accessors": [{}], "asset": {"version": "2.0"}})"), HasSubstr("is glTF"));
  EXPECT_THAT(error_of([&] { load_scene(write("a.glb", "glTF")); }), EndsWith(".gltf or .glb"));
  EXPECT_THAT(error_of([&] { load_scene(write("a.snap", "?")); }), EndsWith("scree view resume from it"));
}

TEST_F(BadScene, ShapeThatContainsItselfIsShownWithItsCycle) {
  EXPECT_EQ(refusal(R"({"shapes": {"a": {"type": "compound", "children": [{"shape": "b"}]},
                                   "b": {"type": "compound", "children": [{"shape": "a"}]}}})"),
            "shapes.a: the shape contains itself: shapes.a -> shapes.b -> shapes.a");
}

TEST_F(BadScene, LimitsAreEnforced) {
  EXPECT_THAT(refusal("{\"bodies\": " + repeated("[", 100'000)), EndsWith("at bodies[0]: nested more than 128 deep"));
  EXPECT_EQ(load(nested_compounds(32, 1)).shapes.size(), 33U);
  EXPECT_EQ(refusal(nested_compounds(33, 1)), "shapes.s33: compounds are nested more than 32 deep");
  EXPECT_THAT(refusal(nested_compounds(12, 10)), EndsWith("more than 4,000,000 parts"));
  EXPECT_THAT(body_refusal(R"("name": ")" + repeated("a", 5000) + "\""), EndsWith("longer than 4,096 bytes"));
  EXPECT_THAT(refusal(R"({"fill": [{"count": 1e12}]})"),
              StartsWith("fill[0].count: must be a whole number from 0 to 100,000,000"));
}

TEST_F(BadScene, HullFileErrorsNameBothFiles) {
  write("bad.obj", "v 0 0 0\nv 1 x 0\n");
  EXPECT_EQ(shape_refusal(R"({"type": "hull", "file": "bad.obj"})"),
            "bodies[0].shape.file: " + (directory / "bad.obj").string() + R"(: line 2: "x" is not a finite number)");
  EXPECT_THAT(shape_refusal(R"({"type": "hull"})"), EndsWith(R"(needs either "points" or "file")"));
}

TEST_F(BadScene, DamagedFileLoadsOrIsRefusedWithItsName) {
  write("wedge.obj", read(version_1_scene.parent_path() / "wedge.obj"));
  const std::string original = read(version_1_scene);
  const std::string_view replacements = "{}[],:\"-0 19e.x";
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string text = original;
    const char replacement = replacements[random.below(replacements.size())];
    text[random.below(text.size())] = replacement;
    const std::string message = error_of([&] { make_world(load(text), {.threads = 1}); });
    if (message == "no error") continue;
    EXPECT_THAT(message, HasSubstr("scene.json: "));
    ++refused;
  }
  EXPECT_GT(refused, 150);
}

}  // namespace
}  // namespace scree::tools
