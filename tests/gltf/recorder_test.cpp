// Recordings are read back by tinygltf and played as glTF defines it.
#include "gltf/recorder.hpp"

#include <tiny_gltf.h>

#include <cstring>
#include <map>

#include "gltf/fixtures.hpp"
#include "tools/process.hpp"

namespace scree::tools {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Player {
 public:
  struct Pose {
    Position position;
    Quat orientation;
    Vec3 scale;
  };

  explicit Player(const std::filesystem::path& path) {
    std::string error;
    std::string warning;
    EXPECT_TRUE(tinygltf::TinyGLTF().LoadBinaryFromFile(&model, &error, &warning, path.string()));
    EXPECT_EQ(error + warning, "");
  }

  template <class T>
  [[nodiscard]] std::vector<T> values(int index) const {
    const tinygltf::Accessor& accessor = model.accessors.at(index);
    const tinygltf::BufferView& view = model.bufferViews.at(accessor.bufferView);
    const std::size_t stride = accessor.ByteStride(view);
    EXPECT_LE(accessor.byteOffset + (accessor.count - 1) * stride + sizeof(T), view.byteLength);
    std::vector<T> all(accessor.count);
    const unsigned char* start = &model.buffers.at(0).data.at(view.byteOffset + accessor.byteOffset);
    for (std::size_t i = 0; i < all.size(); ++i) std::memcpy(&all[i], start + i * stride, sizeof(T));
    return all;
  }

  /// By the bodies' ids, at the time of a frame.
  [[nodiscard]] std::map<std::uint64_t, Pose> at(double seconds) const {
    const auto triple = [](const std::vector<double>& v) { return Position{v.at(0), v.at(1), v.at(2)}; };
    std::vector<Pose> poses;
    Position origin;
    for (const tinygltf::Node& node : model.nodes) {
      if (node.mesh < 0) origin = triple(node.translation);
      if (node.mesh < 0) continue;
      const Vec3 q = vector_cast<float>(triple(node.rotation));
      poses.push_back({triple(node.translation),
                       {q.x, q.y, q.z, static_cast<float>(node.rotation[3])},
                       vector_cast<float>(triple(node.scale))});
    }
    for (const tinygltf::Animation& animation : model.animations) {
      for (const tinygltf::AnimationChannel& channel : animation.channels) {
        const tinygltf::AnimationSampler& sampler = animation.samplers.at(channel.sampler);
        const std::vector<float> times = values<float>(sampler.input);
        const std::size_t key =
            std::max<std::ptrdiff_t>(std::ranges::upper_bound(times, seconds + 1e-5) - times.begin() - 1, 0);
        Pose& pose = poses.at(channel.target_node);
        if (channel.target_path == "translation")
          pose.position = vector_cast<double>(values<Vec3>(sampler.output).at(key));
        if (channel.target_path == "rotation") pose.orientation = values<Quat>(sampler.output).at(key);
        if (channel.target_path == "scale") pose.scale = values<Vec3>(sampler.output).at(key);
        EXPECT_EQ(sampler.interpolation, channel.target_path == "scale" ? "STEP" : "LINEAR");
      }
    }
    std::map<std::uint64_t, Pose> seen;
    for (std::size_t i = 0; i < poses.size(); ++i) {
      poses[i].position += origin;
      if (poses[i].scale != Vec3{}) seen[model.nodes[i].extras.Get("id").GetNumberAsInt()] = poses[i];
    }
    return seen;
  }

  /// Of a node's mesh, with its scale.
  [[nodiscard]] double volume(std::size_t node, const Vec3& scale) const {
    const tinygltf::Primitive& primitive = model.meshes.at(model.nodes.at(node).mesh).primitives.at(0);
    const std::vector<Vec3> vertices = values<Vec3>(primitive.attributes.at("POSITION"));
    const std::vector<std::uint32_t> corners = values<std::uint32_t>(primitive.indices);
    double sum = 0;
    for (std::size_t i = 0; i < corners.size(); i += 3)
      sum += dot(vertices.at(corners[i]), cross(vertices.at(corners[i + 1]), vertices.at(corners[i + 2]))) / 6;
    return sum * scale.x * scale.y * scale.z;
  }

  tinygltf::Model model;
};

class GltfRecording : public GltfTest {
 protected:
  void save(gltf::Recorder& recorder) {
    OutputFile file(directory / "out.glb");
    recorder.write(file);
    file.commit();
  }

  /// Returns the exit status, and leaves its output in the files "out" and "errors".
  int scree(const std::string& arguments) {
    return wait_for(start_program(directory, SCREE_PROGRAM, "run --quiet " + arguments));
  }

  const std::string example = "'" + (source_directory / "examples/seesaw.gltf").string() + "'";
};

TEST_F(GltfRecording, PlaysBackEveryPoseOfBodiesThatComeAndGo) {
  for (const double far : {0.0, 1e6}) {
    made.emplace(World({.threads = 1}));
    const ShapeId box = world().add_shape(Box{{0.5, 0.2F, 0.3F}});
    const std::array shapes{box, world().add_shape(Sphere{0.3F}), world().add_shape(Capsule{0.2F, 0.4F}),
                            world().add_shape(Cone{0.3F, 0.4F}),
                            world().add_shape(Compound{{{box, {0, 1, 0}}, {box}}})};
    made->add_body({.shape = box, .motion = Motion::Static, .position = {far, 0, 0}});
    const SceneNames names{.bodies = {"a \"post\"\n\xFF"}};
    gltf::Recorder recorder(directory / "out.glb");
    std::vector<std::map<std::uint64_t, BodyState>> frames;
    std::map<std::uint64_t, float> volumes;
    Dice dice;
    for (std::size_t frame = 0; frame < 40; ++frame) {
      if (frame % 3 != 1) {
        const BodyId added = made->add_body({.shape = shapes[frame % shapes.size()],
                                             .position = Position{far, 4, 0} + vector_cast<double>(dice.vector(-2, 2)),
                                             .orientation = dice.rotation(),
                                             .angular_velocity = dice.vector(-20, 20)});
        volumes[made->id_of(added)] = world().shape_properties(world().shape(added)).volume;
      }
      if (frame % 4 == 3) made->remove_body(body(frame == 19 ? 0 : 1 + dice.bits() % (made->bodies().size() - 1)));
      recorder.add_frame(*made, names, 100 + static_cast<double>(frame) / 30);
      frames.emplace_back();
      for (const BodyId each : made->bodies()) frames.back()[made->id_of(each)] = world().state(each);
      run(2);
    }
    save(recorder);
#ifndef _WIN32  // where a scratch file has a name until it is closed
    EXPECT_THAT(file_names(), ElementsAre("out.glb"));
#endif

    const Player player(directory / "out.glb");
    EXPECT_EQ(player.model.nodes.at(0).name, "a \"post\"\n\uFFFD");
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
      const auto seen = player.at(static_cast<double>(frame) / 30);
      ASSERT_EQ(seen.size(), frames[frame].size()) << frame;
      for (const auto& [id, truth] : frames[frame]) {
        EXPECT_TRUE(is_near(seen.at(id).position, truth.position, 1e-4));
        for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}})
          EXPECT_TRUE(
              is_near(rotate(seen.at(id).orientation, axis), vector_cast<double>(rotate(truth.orientation, axis))));
      }
    }
    const auto last = player.at(39.0 / 30);
    for (std::size_t i = 0; i < player.model.nodes.size(); ++i) {
      const std::uint64_t id =
          player.model.nodes[i].mesh < 0 ? 0 : player.model.nodes[i].extras.Get("id").GetNumberAsInt();
      if (!last.contains(id)) continue;
      EXPECT_NEAR(player.volume(i, last.at(id).scale) / volumes.at(id), 0.98, 0.021) << id;
    }
  }
}

TEST_F(GltfRecording, TheSpoolSortsAcrossBlocksAndKeepsTheOrderWithinANode) {
  struct Record {
    std::uint32_t node;
    std::uint32_t serial;
    bool operator==(const Record&) const = default;
  };
  Dice dice;
  for (const std::size_t block_size : {1, 7, 1500, 5000}) {
    gltf::SortingSpool<Record> spool(directory / "out.glb", block_size);
    std::vector<Record> wanted;
    for (std::uint32_t i = 0; i < 3000; ++i)
      spool.add(wanted.emplace_back(Record{static_cast<std::uint32_t>(dice.bits() % 40), i}));
    std::ranges::stable_sort(wanted, {}, &Record::node);
    for (int pass = 0; pass < 2; ++pass) {
      std::vector<Record> got;
      spool.for_each([&](const Record& record) { got.push_back(record); });
      EXPECT_TRUE(got == wanted) << block_size;
    }
  }
}

TEST_F(GltfRecording, TheLimitIsKeptToTheByte) {
  const auto record = [&](std::uint64_t most_bytes) {
    open({.nodes = {node("", moving(""))}});
    gltf::Recorder recorder(directory / "out.glb", most_bytes);
    for (int frame = 0; frame < 500; ++frame) recorder.add_frame(*made, {}, frame);
    save(recorder);
  };
  record(gltf::most_file_bytes);
  const std::string whole = read("out.glb");
  EXPECT_EQ(error_of([&] { record(whole.size()); }), "no error");
  for (const std::uint64_t most : {whole.size() - 1, whole.size() / 2})
    EXPECT_THAT(error_of([&] { record(most); }), HasSubstr("out.glb: the recording needs at least"));
  EXPECT_EQ(read("out.glb"), whole);
}

TEST_F(GltfRecording, TheProgramReadsAndRecordsTheExample) {
  ASSERT_EQ(scree(example + " --steps 100 --every 30 --record out.glb"), 0) << read("errors");
  EXPECT_EQ(read("errors"), "");
  const Player player(directory / "out.glb");
  EXPECT_EQ(player.values<float>(player.model.animations.at(0).samplers.at(0).input).size(), 5);
  scene = load_gltf(source_directory / "examples/seesaw.gltf");
  made.emplace(make_world(scene));
  run(100);
  const auto seen = player.at(100.0 / 60);
  ASSERT_EQ(seen.size(), scene.bodies.size());
  for (const auto& [id, pose] : seen) {
    EXPECT_TRUE(is_near(pose.position, state(id).position));
    EXPECT_EQ(player.model.nodes.at(id).name, scene.names.bodies.at(id));
  }
}

TEST_F(GltfRecording, TheProgramWarnsAndRefusesAndLosesNothing) {
  write("ghost.gltf", Fixture{.nodes = {node(R"("name": "ghost")", moving("", ""))}}.text());
  EXPECT_EQ(scree("ghost.gltf --steps 0 --record -"), 0);
  std::filesystem::rename(directory / "out", directory / "out.glb");
  EXPECT_THAT(read("errors"), HasSubstr(R"(warning: ghost.gltf: nodes[0] "ghost": it has no collider)"));
  EXPECT_EQ(Player(directory / "out.glb").at(0).size(), 1);

  const std::string earlier = read("out.glb");
  const std::vector<std::array<std::string, 2>> cases{
      {example + " --steps 1000000000 --record out.glb", "a .glb holds 4 GiB; record fewer frames"},
      {example + " --record out.gltf", "its name must end in .glb"},
      {example + " --record nowhere/out.glb", "its directory does not exist"},
      {"out.glb --record out.glb", "would overwrite the scene"},
      {"out.glb", "out.glb: has no physics"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_EQ(scree(arguments), 2) << arguments;
    EXPECT_THAT(read("errors"), HasSubstr(cause));
  }
  EXPECT_EQ(read("out.glb"), earlier);
  EXPECT_THAT(file_names(), ElementsAre("errors", "ghost.gltf", "out", "out.glb"));
}

}  // namespace
}  // namespace scree::tools
