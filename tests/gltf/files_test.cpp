// Meshes, buffers and containers, and files that are refused.
#include <tiny_gltf.h>

#include "gltf/fixtures.hpp"
#include "scene/surfaces.hpp"

namespace scree::tools {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <class T>
std::string bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string with_geometry(const std::string& keys) { return R"("collider": {"geometry": {)" + keys + "}}"; }

const std::string square = bytes<float>({0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1});
const std::string four_vertices = R"({"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"})";
const std::string fan = R"({"attributes": {"POSITION": 0}, "mode": 6})";

/// One mesh, which is a square of 1 m unless it is changed.
struct MeshData {
  std::string data = square;
  std::string views = R"({"buffer": 0, "byteLength": 48})";
  std::string accessors = four_vertices;
  std::string primitives = fan;
  std::string mesh_keys;
  std::string uri = "data.bin";
  std::vector<std::string> nodes{node("", with_geometry(R"("mesh": 0)"))};
  std::string rest;
};

class GltfFiles : public GltfTest {
 protected:
  Fixture fixture_of(const MeshData& mesh) {
    write("data.bin", mesh.data);
    return {.nodes = mesh.nodes,
            .rest = joined({R"("buffers": [{"uri": )" + json_string(mesh.uri) + R"(, "byteLength": )" +
                                number_text(mesh.data.size()) + R"(}], "bufferViews": [)" + mesh.views +
                                R"(], "accessors": [)" + mesh.accessors + R"(], "meshes": [{)" +
                                joined({R"("primitives": [)" + mesh.primitives + "]", mesh.mesh_keys}) + "}]",
                            mesh.rest})};
  }

  /// Checks the area of a body's triangles, counting those that face down, and their centroid in the world.
  void expect_surface(std::size_t id, double wanted_area, const Position& wanted_centre) {
    double area = 0;
    Position moment;
    for_each_triangle(shape_of<Mesh>(id), [&](const Triangle& t) {
      const double size = -cross(t[1] - t[0], t[2] - t[0]).y / 2;
      area += size;
      moment += vector_cast<double>(t[0] + t[1] + t[2]) * (size / 3);
    });
    EXPECT_NEAR(area, wanted_area, 1e-5);
    EXPECT_TRUE(is_near(state(id).position + moment / area, wanted_centre));
  }

  /// A pyramid that falls on a plane, as tinygltf writes it. That would drop an empty "motion".
  std::string written_by_tinygltf(bool is_binary) {
    tinygltf::TinyGLTF library;
    tinygltf::Model model;
    std::string error;
    std::string warning;
    const Fixture fixture =
        fixture_of({.data = square + bytes<float>({0, 1, 0}) + std::string(6000, '\0'),
                    .views = R"({"buffer": 0, "byteLength": 60})",
                    .accessors = R"({"bufferView": 0, "componentType": 5126, "count": 5, "type": "VEC3"})",
                    .nodes = {node(R"("translation": [0, 2, 0])",
                                   moving(R"("gravityFactor": 1)", with_geometry(R"("mesh": 0, "convexHull": true)"))),
                              node("", collider(1))}});
    EXPECT_TRUE(library.LoadASCIIFromFile(&model, &error, &warning, write("source.gltf", fixture.text()).string()))
        << error;
    std::filesystem::remove(directory / "data.bin");
    model.buffers.at(0).uri.clear();
    std::ostringstream stream;
    library.WriteGltfSceneToStream(&model, stream, true, is_binary);
    return stream.str();
  }
};

TEST_F(GltfFiles, EveryWayToStoreASquareGivesTheSquare) {
  const std::string indexed = R"({"attributes": {"POSITION": 0}, "indices": 1})";
  const std::string second_view = R"({"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": )";
  const std::vector<MeshData> ways{
      {},
      {.data = bytes<float>({0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1}),
       .primitives = R"({"attributes": {"POSITION": 0}, "mode": 5})"},
      {.data = bytes<float>({0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 1}),
       .views = R"({"buffer": 0, "byteLength": 72})",
       .accessors = R"({"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"})",
       .primitives = R"({"attributes": {"POSITION": 0}}, {"attributes": {"POSITION": 0}, "mode": 1})"},
      {.data = square + bytes<std::uint8_t>({0, 1, 2, 0, 2, 3}),
       .views = second_view + "6}",
       .accessors = four_vertices + R"(, {"bufferView": 1, "componentType": 5121, "count": 6, "type": "SCALAR"})",
       .primitives = indexed},
      {.data = square + bytes<std::uint32_t>({9, 0, 1, 2, 0, 2, 3}),
       .views = second_view + "28}",
       .accessors = four_vertices +
                    R"(, {"bufferView": 1, "byteOffset": 4, "componentType": 5125, "count": 6, "type": "SCALAR"})",
       .primitives = indexed},
      {.data = bytes<float>({7, 0, 0, 0, 7, 1, 0, 0, 7, 1, 0, 1, 7, 0, 0, 1}),
       .views = R"({"buffer": 0, "byteLength": 64, "byteStride": 16})",
       .accessors = R"({"bufferView": 0, "byteOffset": 4, "componentType": 5126, "count": 4, "type": "VEC3"})"},
      {.data = bytes<std::int16_t>({-32768, 0, -32767, 7, 0, 0, -32767, 7, 0, 0, 0, 7, -32767, 0, 0, 7}),
       .views = R"({"buffer": 0, "byteLength": 32, "byteStride": 8})",
       .accessors = R"({"bufferView": 0, "componentType": 5122, "normalized": true, "count": 4, "type": "VEC3"})",
       .nodes = {node(R"("translation": [1, 0, 1])", with_geometry(R"("mesh": 0)"))},
       .rest = R"("extensionsRequired": ["KHR_mesh_quantization"])"},
      {.data = bytes<std::uint8_t>({0, 0, 0, 200, 0, 0, 200, 0, 200, 0, 0, 200}),
       .views = R"({"buffer": 0, "byteLength": 12})",
       .accessors = R"({"bufferView": 0, "componentType": 5121, "count": 4, "type": "VEC3"})",
       .nodes = {node(R"("scale": [0.005, 0.005, 0.005])", with_geometry(R"("mesh": 0)"))}},
      {.data = square + bytes<std::uint16_t>({1, 2, 3}),
       .views = second_view + "6}",
       .accessors = R"({"componentType": 5126, "count": 4, "type": "VEC3", "sparse": {"count": 3,
           "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 0, "byteOffset": 12}}})"},
      {.primitives = R"({"attributes": {"POSITION": 0}, "mode": 6, "targets": [{"NORMAL": 9}, {"POSITION": 0}]})",
       .mesh_keys = R"("weights": [1, -0.5])",
       .nodes = {node(R"("scale": [2, 2, 2])", with_geometry(R"("mesh": 0)"))}},
      {.uri = "c++%20100%/gr%C3%BC%c3%9fe.bin"},
      {.uri = "data:application/gltf-buffer;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAACAPwAAAAAAAIA/AAAAAAAAAAAAAIA/"}};
  std::filesystem::create_directory(directory / "c++ 100%");
  std::ofstream(directory / u8"c++ 100%/grüße.bin", std::ios::binary) << square;
  for (const MeshData& way : ways) {
    SCOPED_TRACE(&way - ways.data());
    open(fixture_of(way));
    expect_surface(0, 1, {0.5, 0, 0.5});
    expect_warnings({});
  }
}

TEST_F(GltfFiles, GeometryByNodeTakesInTheNodesUnderIt) {
  open(fixture_of(
      {.nodes = {node(R"("mesh": 0, "translation": [10, 0, 0], "children": [1])", with_geometry(R"("node": 0)")),
                 node(R"("mesh": 0, "translation": [2, 0, 0])"),
                 node(R"("translation": [20, 0, 0], "scale": [2, 1, 1])", with_geometry(R"("node": 3)")),
                 node(R"("mesh": 0, "translation": [0, 1, 0])"),
                 node(R"("name": "copy", "translation": [30, 0, 0])", with_geometry(R"("node": 0)")),
                 node(R"("children": [6])", with_geometry(R"("node": 6)")),
                 node(R"("mesh": 0, "translation": [0, 3, 0])")},
       .rest = R"("scenes": [{"nodes": [0, 2, 4, 5]}])"}));
  expect_surface(0, 2, {11.5, 0, 0.5});
  expect_surface(1, 2, {21, 1, 0.5});
  expect_surface(2, 2, {31.5, 0, 0.5});
  expect_surface(3, 1, {0.5, 3, 0.5});
  EXPECT_EQ(scene.bodies[2].shape, scene.bodies[0].shape);
  EXPECT_THAT(scene.places.shape_files, ElementsAre(directory / "data.bin"));
  expect_warnings({R"("copy": its mesh is that of another node)"});
}

TEST_F(GltfFiles, AFlatHullIsAFloorAndADynamicMeshIsItself) {
  open(fixture_of(
      {.nodes = {node(R"("name": "floor", "translation": [-50, 0, -50], "scale": [100, 1, 100])",
                      with_geometry(R"("mesh": 0, "convexHull": true)")),
                 node(R"("translation": [0, 2, 0])", moving("")),
                 node(R"("name": "card", "translation": [5, 1, 0])", moving("", with_geometry(R"("mesh": 0)")))}}));
  run(120);
  EXPECT_NEAR(state(1).position.y, 0.5, 0.003);
  EXPECT_NEAR(state(2).position.y, 0.001, 0.002);
  EXPECT_NEAR(world().mass_properties(body(2)).mass, 10, 1e-3);  // as a shell of 1 cm
  EXPECT_FALSE(world().collides_as_hull(body(2)));
  expect_warnings({R"("floor": a flat shape)"});
}

TEST_F(GltfFiles, ReadsWhatTinygltfWrites) {
  for (const bool is_binary : {false, true}) {
    scene = load_gltf(write("pyramid.GLB", written_by_tinygltf(is_binary)));
    made.emplace(make_world(scene));
    EXPECT_NEAR(world().mass_properties(body(0)).mass, 1000.0 / 3, 1e-3);
    run(90);
    EXPECT_NEAR(state(0).position.y, 0, 0.003);
  }
  EXPECT_TRUE(is_gltf_path("pyramid.GLB"));
  EXPECT_FALSE(is_gltf_path("gltf.json"));
}

TEST_F(GltfFiles, LooksDoNotMatterEvenIfRequiredOrMissing) {
  open(fixture_of({.primitives = R"({"attributes": {"POSITION": 7}, "extensions": {"KHR_draco_mesh_compression": {}}})",
                   .uri = "gone.bin",
                   .nodes = {node(R"("mesh": 0, "camera": 3)", moving(""))},
                   .rest = R"("images": [{"uri": "gone.png"}, {"uri": "data:image/webp;base64,?"}], "materials": [7],
      "extensionsRequired": ["KHR_lights_punctual", "KHR_materials_sheen", "KHR_texture_basisu", "EXT_texture_webp",
                             "KHR_draco_mesh_compression", "KHR_physics_rigid_bodies", "KHR_implicit_shapes"])"}));
  EXPECT_EQ(scene.bodies.size(), 1);
  expect_warnings({});
}

TEST_F(GltfFiles, OnlyTheDefaultSceneIsReadAndNoAnimation) {
  open({.nodes = {node(R"("name": "other")", moving("")), node(R"("name": "lift", "children": [2])"),
                  node(R"("name": "cage")", collider(0)), node(R"("name": "lamp")")},
        .rest = R"("scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1, 3]}],
            "animations": [{"channels": [{"target": {"node": 1}}, {"target": {"node": 3}}, {"target": {"path": "pointer"}}]}])"});
  EXPECT_THAT(scene.names.bodies, ElementsAre("cage"));
  expect_warnings({"scenes[1]: only this scene", R"(gltf: nodes[1] "lift": its animation is not played)"});
}

TEST_F(GltfFiles, AChainOfNodesMayBeOfAnyLength) {
  constexpr int depth = 100'000;
  Fixture fixture;
  for (int i = 1; i <= depth; ++i)
    fixture.nodes.push_back(R"({"translation": [1, 0, 0], "children": [)" + number_text(i) + "]}");
  fixture.nodes.push_back(node("", moving("")));
  open(fixture);
  EXPECT_EQ(state(0).position.x, depth);
}

TEST_F(GltfFiles, BadMeshesAreRefusedAtTheirPlace) {
  const auto vertices = [](const std::string& keys) {
    return R"({"componentType": 5126, "type": "VEC3", )" + keys + "}";
  };
  const std::vector<std::pair<MeshData, std::string>> cases{
      {{.accessors = vertices(R"("bufferView": 0, "count": 5)")},
       "accessors[0]: its 5 elements end at byte 60 of bufferViews[0], which has 48"},
      {{.accessors = vertices(R"("bufferView": 0, "count": 1000000000)")},
       "accessors[0].count: must be a whole number from 1 to 100,000,000"},
      {{.accessors = vertices(R"("bufferView": 0, "count": 99999999)")},
       "accessors[0]: its 99,999,999 elements end at"},
      {{.accessors = vertices(R"("count": 99999999)")}, "POSITION: its accessor has no data"},
      {{.accessors = vertices(
            R"("count": 99999999, "sparse": {"count": 1, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0}})")},
       "accessors[0].count: is 99,999,999, which is more than"},
      {{.accessors = vertices(R"("bufferView": 0, "count": 1, "byteOffset": 18446744073709551615)")},
       "accessors[0].byteOffset: must be"},
      {{.accessors = vertices(R"("bufferView": 3, "count": 1)")},
       "accessors[0].bufferView: there is no bufferViews[3]; the file has 1"},
      {{.accessors = vertices(R"("count": 4, "sparse": {"count": 1, "values": {"bufferView": 0},
                                  "indices": {"bufferView": 0, "byteOffset": 12, "componentType": 5125}})")},
       "accessors[0].sparse.indices: one is 1,065,353,216, and the accessor has 4"},
      {{.accessors = R"({"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2"})"},
       R"(accessors[0].type: must be "VEC3")"},
      {{.views = R"({"buffer": 0, "byteOffset": 4, "byteLength": 48})"},
       "bufferViews[0]: it ends at byte 52 of buffers[0], which has 48"},
      {{.views = R"({"buffer": 0, "byteLength": 48, "byteStride": 4})"},
       "bufferViews[0].byteStride: must be a whole number from 12"},
      {{.data = std::string(48, '\xFF')}, "accessors[0]: element 0 is not finite"},
      {{.data = std::string(48, '\0')}, "geometry: the mesh has no triangle with an area"},
      {{.data = std::string(48, '\0'),
        .nodes = {node(R"("name": "dot")", with_geometry(R"("mesh": 0, "convexHull": true)"))}},
       R"(nodes[0] "dot": its shape cannot be made: points)"},
      {{.accessors = four_vertices + R"(, {"bufferView": 0, "componentType": 5121, "count": 15, "type": "SCALAR"})",
        .primitives = R"({"attributes": {"POSITION": 0}, "indices": 1})"},
       "meshes[0].primitives[0].indices: one index is 128, and there are 4 vertices"},
      {{.primitives = R"({"attributes": {"POSITION": 0}})"},
       "primitives[0]: a list of triangles cannot have 4 corners"},
      {{.accessors = vertices(R"("count": 4)"),
        .primitives = R"({"attributes": {"POSITION": 0}, "extensions": {"KHR_draco_mesh_compression": {}}})"},
       "packed by KHR_draco_mesh_compression"},
      {{.uri = "gone%20away.bin"}, R"(buffers[0].uri: "gone away.bin" cannot be read: No such file)"},
      {{.uri = "."}, "is a directory"},
      {{.uri = "https://example.invalid/data.bin"}, "is not fetched"},
      {{.uri = "data:application/octet-stream;base64,AAAA"},
       "buffers[0].byteLength: is 48, but there are only 3 bytes"},
      {{.uri = "data:,words"}, "buffers[0].uri: must be base64 data"}};
  for (const auto& [mesh, cause] : cases) EXPECT_THAT(refusal_of(fixture_of(mesh).text()), HasSubstr(cause));
}

TEST_F(GltfFiles, BadScenesAreRefusedAtTheirPlace) {
  const std::string crate = node("", moving(""));
  const auto jointed = [&](const std::string& limits) {
    return Fixture{.nodes = {crate, node("", R"("joint": {"connectedNode": 0, "joint": 0})")},
                   .physics = R"("physicsJoints": [{"limits": [)" + limits + "]}]"};
  };
  const std::vector<std::pair<Fixture, std::string>> cases{
      {{.nodes = {node(R"("name": "just looks")")}}, "has no physics"},
      {{.rest = R"("extensionsUsed": ["OMI_physics_body"])"},
       R"(extensionsUsed[0]: "OMI_physics_body" is not read; export)"},
      {{.nodes = {crate}, .rest = R"("extensionsRequired": ["EXT_wind"])"},
       R"(extensionsRequired[0]: "EXT_wind" is not read)"},
      {{.nodes = {crate}, .rest = R"("scenes": [{}])"},
       "scenes[0]: has no bodies; nodes[0] has physics, but is outside"},
      {{.nodes = {crate}, .rest = R"("scene": 2, "scenes": [{}])"}, "scene: there is no scenes[2]"},
      {{.nodes = {crate, node(R"("children": [0])")}, .rest = R"("scenes": [{"nodes": [0]}])"},
       "scenes[0].nodes: nodes[0] is not a root"},
      {{.nodes = {node(R"("children": [0])")}}, "nodes[0].children: the node is its own ancestor"},
      {{.nodes = {crate, node(R"("children": [2])"), node(R"("children": [0, 1])")}},
       "children: the node is its own ancestor"},
      {{.nodes = {crate, node(R"("children": [0, 0])")}},
       "nodes[1].children[1]: nodes[0] is already a child of nodes[1]"},
      {{.nodes = {node(R"("translation": [1, 2])")}}, "nodes[0].translation: must be three numbers"},
      {{.nodes = {node(R"("rotation": [0, 0, 0, 0])")}}, "nodes[0].rotation: must be a unit quaternion"},
      {{.nodes = {node(R"("matrix": [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1])")}},
       "nodes[0].matrix: its last row"},
      {{.nodes = {node(R"("scale": [1e30, 1, 1])")}}, "nodes[0]: with its ancestors' transforms"},
      {{.nodes = {node("", moving(R"("mass": -1)"))}},
       "nodes[0].extensions.KHR_physics_rigid_bodies.motion.mass: must be zero or more"},
      {{.nodes = {node(R"("name": "star")", moving(R"("mass": 1e30)"))}},
       R"(nodes[0] "star": its body cannot be made: mass)"},
      {{.nodes = {node("", moving(R"("inertiaDiagonal": [1, -1, 1])"))}}, "inertiaDiagonal[1]: must be zero or more"},
      {{.nodes = {node("", moving("", collider(1)))}}, "nodes[0]: a dynamic body cannot have an endless plane"},
      {{.nodes = {node("", collider(3))}}, "geometry.shape: there is no shapes[3]; the file has 3"},
      {{.nodes = {node("", collider(0, R"("physicsMaterial": 0)"))}},
       "there is no physicsMaterials[0]; the file has none"},
      {{.nodes = {node("", with_geometry(R"("shape": 0, "node": 0)"))}}, "geometry: must have one of"},
      {{.nodes = {node("", with_geometry(R"("node": 0)"))}}, "geometry: there is no mesh with vertices here"},
      {{.nodes = {crate}, .shapes = {R"({"type": "torus"})"}}, R"(shapes[0].type: unknown value "torus")"},
      {{.nodes = {crate}, .shapes = {R"({"type": "sphere", "sphere": {"radius": 0}})"}},
       "sphere.radius: must be positive"},
      {{.nodes = {crate}, .shapes = {R"({"type": "box", "box": {"size": [1, -1, 1]}})"}}, "box.size: must be positive"},
      {{.nodes = {node("", R"("trigger": {"nodes": [1]})"), crate}},
       "trigger.nodes[0]: nodes[1] must be under this node"},
      {jointed(R"({"linearAxes": [3]})"), "limits[0].linearAxes[0]: must be a whole number from 0 to 2"},
      {jointed(repeated("{},", 64) + "{}"), "physicsJoints[0].limits: a joint may have at most 64"},
      {jointed(R"({"min": 0})"), R"(limits[0]: must have "linearAxes" or "angularAxes")"},
      {jointed(R"({"linearAxes": [0], "min": 2, "max": 1})"), "limits[0].min: must be at most max"},
      {jointed(R"({"linearAxes": [0], "min": 2}, {"linearAxes": [0], "max": 1})"), "limits[1]: leaves no room"}};
  for (const auto& [fixture, cause] : cases) EXPECT_THAT(refusal_of(fixture.text()), HasSubstr(cause));

  EXPECT_EQ(refusal_of(""), "is empty");
  EXPECT_THAT(refusal_of(R"({"bodies": []})"), HasSubstr("is not glTF"));
  EXPECT_THAT(refusal_of(R"({"asset": {"version": "1.0"}})"), HasSubstr("asset.version: must be 2.0"));
  EXPECT_THAT(refusal_of("{\"asset\": {},\n\"nodes\": [{,"), HasSubstr("line 2, column 12, at nodes[0]"));
  EXPECT_THAT(refusal_of(R"({"extras": )" + repeated("[", 100'000)), HasSubstr("nested more than"));
  const std::string whole = written_by_tinygltf(true);
  for (const std::size_t size : {std::size_t{7}, std::size_t{30}, whole.size() - 1})
    EXPECT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("it may have been cut off"));
}

// Whatever is read must make a world that steps, so that no refusal comes later and without its place.
TEST_F(GltfFiles, ADamagedFileIsRefusedOrRuns) {
  const std::array originals{written_by_tinygltf(true), read(source_directory / "examples/seesaw.gltf")};
  const std::array<std::string, 9> numbers{"0", "-1", "1", "2", "7", "1e-30", "1e30", "1e9", "null"};
  Dice dice;
  int ran = 0;
  for (std::size_t trial = 0; trial < 600; ++trial) {
    std::string damaged = originals[trial % 2];
    for (std::size_t change = 0; change <= trial % 3; ++change) {
      const std::size_t start = damaged.find_first_of("0123456789", dice.bits() % damaged.size());
      if (trial % 2 == 0)
        damaged[dice.bits() % (damaged.size() - 6000)] = static_cast<char>('0' + dice.bits() % 12);
      else if (start != std::string::npos)
        damaged.replace(start, damaged.find_first_not_of("0123456789.", start) - start,
                        numbers[dice.bits() % numbers.size()]);
    }
    if (error_of([&] { scene = load_gltf(write("damaged.gltf", damaged)); }) != "no error") continue;
    EXPECT_EQ(error_of([&] { make_world(scene, {.threads = 1}).step(1.0F / 60); }), "no error") << trial;
    ++ran;
  }
  EXPECT_THAT(ran, testing::AllOf(testing::Gt(60), testing::Lt(540)));
}

}  // namespace
}  // namespace scree::tools
