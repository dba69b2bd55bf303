// Curved shapes, meshes and materials in scene files.
#include <cmath>
#include <numbers>

#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class Scenery : public ScratchTest {
 protected:
  void SetUp() override {
    ScratchTest::SetUp();
    // An open box, 4 m wide and high, with a vertex that no face uses.
    write("bin.obj",
          "v -2 0 -2\nv 2 0 -2\nv 2 0 2\nv -2 0 2\nv -2 4 -2\nv 2 4 -2\nv 2 4 2\nv -2 4 2\nv 99 99 99\n"
          "usemtl floor\nf 1 2 3 4\nusemtl wall\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
  }

  static std::string with_shape(const std::string& shape, const std::string& more = "") {
    return R"({"materials": {"ice": {"friction": 0.04}, "mud": {}}, "shapes": {"it": {)" + shape + "}}" + more + "}";
  }

  const std::string bin = R"("type": "mesh", "file": "bin.obj")";
};

TEST_F(Scenery, ChildrenHaveTheirOwnMaterialsFiltersAndSensorFlags) {
  const Scene scene = load(with_shape(R"("type": "compound", "children": [
      {"shape": {"type": "sphere", "radius": 1}},
      {"shape": {"type": "sphere", "radius": 1}, "material": "ice", "restitution": 0.5},
      {"shape": {"type": "sphere", "radius": 1}, "friction": 2, "mask": 6, "sensor": true}])",
                                      R"(, "bodies": [{"shape": "it", "hooked": true}])"));
  const std::vector<Compound::Child>& children = std::get<Compound>(scene.shapes.back()).children;
  EXPECT_FALSE(children[0].material || children[0].filter || children[0].sensor || children[1].filter);
  EXPECT_EQ(children[1].material, (Material{0.04F, 0.5F, 0, 1}));
  EXPECT_EQ(children[2].material, Material{.friction = 2});
  EXPECT_EQ(children[2].filter, CollisionFilter{.mask = 6});
  EXPECT_TRUE(children[2].sensor && scene.bodies[0].hooked);
}

TEST_F(Scenery, CurvedShapesHaveTheirVolumes) {
  for (const auto& [shape, volume] : {std::pair{R"("type": "cylinder", "radius": 2, "half_height": 3)", 24},
                                      {R"("type": "cone", "radius": 2, "half_height": 3)", 8},
                                      {R"("type": "ellipsoid", "radii": [1, 3, 5])", 20}}) {
    const SceneWorld made = make_world(load(with_shape(shape, R"(, "bodies": [{"shape": "it", "density": 1}])")));
    EXPECT_NEAR(made.world.mass_properties(made.bodies()[0]).mass, volume * std::numbers::pi, 1e-3) << shape;
  }
}

TEST_F(Scenery, HeightFieldRowsRunAlongXWithNullForAHole) {
  const SceneWorld made =
      make_world(load(with_shape(R"("type": "height_field", "heights": [[0, 1, 2], [0, 1, null]], "spacing": [2, 6])",
                                 R"(, "bodies": [{"shape": "it", "motion": "static"}])")));
  EXPECT_NEAR(cast_ray(made.world, {{-1, 10, 2.5}, {0, -1, 0}}).value_or(Hit{}).distance, 9.5, 1e-5);
  EXPECT_FALSE(cast_ray(made.world, {{1.9, 10, 2.9}, {0, -1, 0}}));
}

TEST_F(Scenery, UsemtlNamesTakeTheScenesMaterials) {
  const Scene scene = load(with_shape(bin + R"(, "materials": {"*": "mud", "floor": "ice"})"));
  const Mesh& mesh = std::get<Mesh>(scene.shapes[0]);
  EXPECT_THAT(mesh.triangle_materials, ElementsAre(1, 1, 0, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(mesh.materials[1].friction, 0.04F);
  EXPECT_EQ(scene.names.materials[mesh.materials[0].id], "mud");

  EXPECT_THAT(refusal(with_shape(bin + R"(, "materials": {"floor": "ice"})")), HasSubstr(R"(usemtl "wall")"));
  EXPECT_THAT(refusal(with_shape(bin + R"(, "materials": {"flor": "ice"})")), EndsWith(R"(did you mean "floor"?)"));
  EXPECT_EQ(refusal(with_shape(bin + R"(, "materials": ["icy"])")),
            R"(shapes.it.materials[0]: "materials" has no "icy"; did you mean "ice"?)");
}

TEST_F(Scenery, BadSurfacesAreNamed) {
  const std::string corners = R"("type": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "triangles": )";
  const auto place_of = [&](const std::string& shape, const std::string& more = "") {
    const std::string message = refusal(with_shape(shape, more));
    return message.substr(0, message.find(':'));
  };
  EXPECT_EQ(place_of(corners + "[[0, 1, 3]]"), "shapes.it.triangles[0][2]");
  EXPECT_EQ(place_of(corners + "[0, 1, 2]"), "shapes.it.triangles[0]");
  EXPECT_EQ(place_of(corners + "[[0, 1, 1]]"), "shapes.it.triangles");
  EXPECT_EQ(place_of(corners + R"([[0, 1, 2]], "materials": ["ice", "mud"])"), "shapes.it.triangle_materials");
  EXPECT_EQ(place_of(corners + R"([[0, 1, 2]], "materials": ["ice"], "triangle_materials": [0, 0])"),
            "shapes.it.triangle_materials");
  EXPECT_EQ(place_of(R"("type": "height_field", "heights": [[0, 0], [0, 0, 0]])"), "shapes.it.heights[1]");
  EXPECT_EQ(place_of(bin + R"(, "vertices": [])"), "shapes.it");
}

TEST_F(Scenery, BodiesTakeANamedMaterialThatMayComeLater) {
  const Scene scene = load(R"({"bodies": [{"shape": "ball", "material": "a", "restitution": 0.25}],
    "fill": [{"count": 1, "shape": "ball", "region": {"min": [5, 5, 5], "max": [9, 9, 9]}, "friction": 2, "mix": [{"material": "b"}]}],
    "material_pairs": [{"materials": ["b", "a"], "restitution": 0}], "shapes": {"ball": {"type": "sphere", "radius": 1}},
    "materials": {"b": {"friction": 1}, "a": {"friction": 0.25, "restitution": 0.5}}})");
  EXPECT_EQ(scene.bodies[0].material, (Material{0.25F, 0.25F, 0, 1}));
  EXPECT_EQ(scene.bodies[1].material, (Material{1, 0, 0, 2}));
  EXPECT_EQ(scene.material_pairs.at(0).material, (Material{0.5F, 0, 0}));
  EXPECT_THAT(refusal(R"({"material_pairs": [{"materials": ["a", "b"]}, {"materials": ["b", "a"]}]})"),
              StartsWith("material_pairs[1].materials: the pair is already set"));
}

TEST_F(Scenery, PairCoefficientsDecideHowFastABoxSlows) {
  SceneWorld made = make_world(load(with_shape(R"("type": "box", "half_extents": [0.5, 0.1, 0.5])", R"(,
    "material_pairs": [{"materials": [null, "ice"], "friction": 0.5}],
    "bodies": [{"shape": {"type": "plane"}, "motion": "static"},
               {"shape": "it", "material": "ice", "position": [0, 0.1, 0], "velocity": [5, 0, 0]}])")));
  for (int step = 0; step < 30; ++step) made.world.step(1.0F / 60);
  EXPECT_NEAR(made.world.velocity(made.bodies()[1]).x, 5 - 0.5 * 9.81 / 2, 0.05);
}

TEST_F(Scenery, FillEntersTheHollowOfAMesh) {
  const auto filled = [&](const std::string& keys, int count) {
    return with_shape(
        bin,
        R"(, "bodies": [{"shape": "it", )" + keys + R"(}], "fill": [{"count": )" + std::to_string(count) +
            R"(, "shape": {"type": "sphere", "radius": 0.5}, "region": {"min": [-3.5, 0, -3.5], "max": [3.5, 4, 3.5]}}])");
  };
  // Each of the four layers has 7 x 7 cells. The walls cut through a ring of 16, which leaves 9 inside.
  EXPECT_THAT(refusal(filled(R"("motion": "static")", 999)), HasSubstr("has room for 132."));
  EXPECT_THAT(refusal(filled(R"("motion": "dynamic")", 999)), HasSubstr("has room for 132."));
  EXPECT_THAT(refusal(filled(R"("motion": "static", "sensor": true)", 999)), HasSubstr("has room for 196."));
}

TEST_F(Scenery, FillKeepsOutOfTheSolidOfADynamicMesh) {
  const std::string cube = R"("type": "mesh",
    "vertices": [[-2,0,-2], [-2,0,2], [-2,4,-2], [-2,4,2], [2,0,-2], [2,0,2], [2,4,-2], [2,4,2]],
    "triangles": [[0,1,3], [0,3,2], [0,2,6], [0,6,4], [0,4,5], [0,5,1], [1,5,7], [1,7,3], [2,3,7], [2,7,6], [4,6,7], [4,7,5]])";
  EXPECT_THAT(refusal(with_shape(cube, R"(, "bodies": [{"shape": {"type": "compound", "children": [{"shape": "it"}]}}],
    "fill": [{"count": 999, "shape": {"type": "sphere", "radius": 0.5},
              "region": {"min": [-3.5, 0, -3.5], "max": [3.5, 4, 3.5]}}])")),
              HasSubstr("has room for 96."));
}

TEST_F(Scenery, DynamicMeshSetsTheLengthScaleAboutItsCentreOfMass) {
  // The four walls and the floor have their centre 1.6 m up.
  const Scene scene = load(with_shape(bin, R"(, "bodies": [{"shape": "it"}])"));
  EXPECT_NEAR(length_scale_of(scene), 2 * std::sqrt(8 + 2.4 * 2.4), 1e-4);
}

TEST_F(Scenery, FilledBodiesOfEveryShapeOverlapNothing) {
  const Scene scene = load(R"({"shapes": {"a": {"type": "cylinder", "radius": 1, "half_height": 2},
      "b": {"type": "cone", "radius": 2, "half_height": 1.5}, "c": {"type": "ellipsoid", "radii": [2, 0.5, 1]}},
    "bodies": [{"shape": "a", "position": [2, 2, 2], "orientation": [0.6, 0, 0, 0.8]},
               {"shape": "b", "position": [-2, 2, 0], "orientation": [0, 0, 0.6, 0.8]},
               {"shape": "c", "position": [0, -2, 0], "orientation": [0, 0.6, 0, 0.8]},
               {"shape": {"type": "mesh", "file": "bin.obj"}, "motion": "static", "orientation": [0.28, 0, 0, 0.96]},
               {"shape": {"type": "height_field", "heights": [[0, 2], [1, -1]], "spacing": 8}, "motion": "static"}],
    "fill": [{"count": 900, "region": {"min": [-4, -4, -4], "max": [4, 4, 4]}, "orientation": "random", "gap": 0.01, "mix": [
      {"shape": {"type": "cylinder", "radius": 0.2, "half_height": 0.2}}, {"shape": {"type": "ellipsoid", "radii": [0.3, 0.2, 0.1]}},
      {"shape": {"type": "cone", "radius": 0.25, "half_height": 0.15}, "orientation": [0, 0, 0, 1]}]},
      {"count": 20, "region": {"min": [5, 0, 0], "max": [7, 2, 2]}, "orientation": "random",
       "shape": {"type": "mesh", "file": "bin.obj", "scale": 0.08}}]})");
  const SceneWorld made = make_world(scene, {.threads = 1});
  for (std::size_t id = 5; id < made.bodies().size(); ++id) {
    const BodyId body = made.bodies()[id];
    const PlacedShape placed{made.world.shape(body), scene.bodies[id].position, scene.bodies[id].orientation};
    EXPECT_THAT(overlap_shape(made.world, placed), ElementsAre(body)) << id;
  }
}

}  // namespace
}  // namespace scree::tools
