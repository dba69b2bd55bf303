#include <algorithm>
#include <array>
#include <exception>
#include <tuple>

#include "input/input_file.hpp"
#include "input/json_reader.hpp"
#include "output/text.hpp"
#include "scene/body_reader.hpp"
#include "scene/limits.hpp"
#include "scene/scene.hpp"
#include "scene/shape_properties.hpp"

namespace scree::tools {
namespace {

constexpr const char* gltf_refusal = "glTF files are not supported yet";

void refuse_other_formats(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".gltf" || extension == ".glb") throw Error(gltf_refusal);
  if (extension == ".snap") throw Error("snapshots are not supported yet");
  if (extension == ".obj" || extension == ".stl")
    throw Error(R"(is not a scene file; name it as the "file" of a hull)");
}

/// Checks what decides how the rest is read. Returns whether the file has stated its version so far.
bool check_format(const JsonValue& root) {
  if (!root.is(JsonKind::Object)) root.fail_expecting("a JSON object with keys such as \"bodies\"");
  if (root.find("asset")) root.fail(gltf_refusal);
  const auto version = root.find("version");
  if (!version) return false;
  if (version->number() > limits::version) {
    version->fail("this file is version " + number_text(version->number()) + ", and this program reads up to version " +
                  number_text(limits::version) + "; it needs a newer Scree");
  }
  if (version->number() != limits::version) version->fail_expecting(number_text(limits::version));
  return true;
}

void check_root_keys(const JsonValue& root) {
  if (const auto emitters = root.find("emitters")) emitters->fail("emitters are not supported yet");
  root.expect_keys({"version", "gravity", "dt", "steps", "substeps", "sleep", "integrator", "restitution_threshold",
                    "length_scale", "shapes", "bodies", "fill", "joints"});
  if (const auto shapes = root.find("shapes")) shapes->expect(JsonKind::Object);
  if (const auto bodies = root.find("bodies")) bodies->expect(JsonKind::Array);
  if (const auto fill = root.find("fill")) fill->expect(JsonKind::Array);
  if (const auto joints = root.find("joints"); joints && joints->expect(JsonKind::Array).size() > 0) {
    joints->fail("joints are not supported yet");
  }
}

void read_settings(const JsonValue& root, Scene& scene) {
  for (const JsonValue value : root) {
    const std::string_view key = value.key();
    if (key == "gravity") scene.gravity = value.vector();
    if (key == "dt") scene.dt = value.between(limits::least_dt, limits::most_dt);
    if (key == "steps") scene.steps = static_cast<std::int64_t>(value.whole(0, limits::steps));
    if (key == "substeps") scene.substeps = static_cast<int>(value.whole(1, limits::substeps));
    if (key == "sleep") scene.sleep = value.boolean();
    if (key == "restitution_threshold") scene.restitution_threshold = value.not_negative();
    if (key == "length_scale") scene.length_scale = value.positive();
    if (key == "integrator" &&
        value.choice({"semi_implicit_euler", "explicit_euler", "verlet"}) != "semi_implicit_euler") {
      value.fail(in_quotes(value.string()) + R"( is not supported yet; use "semi_implicit_euler")");
    }
  }
}

/// Takes bodies, shapes and fills one at a time, so that the file is never held whole.
class SceneReader {
 public:
  SceneReader(Scene& scene, const std::filesystem::path& path)
      : scene_(scene), path_(path), shapes_(path.parent_path()) {}

  std::vector<Fill> read() {
    const JsonTree tree = read_json(path_, [this](const JsonValue& item) { return take_or_defer(item); });
    const JsonValue root(tree, 0);
    check_format(root);
    if (deferred_) std::rethrow_exception(deferred_);
    check_root_keys(root);
    read_settings(root, scene_);

    const std::vector<ShapeId> ids = shapes_.move_into(scene_);
    for (BodyDefinition& body : scene_.bodies) body.shape = ids[body.shape.index];
    for (Fill& fill : fills_) {
      for (FillKind& kind : fill.mix) kind.body.shape = ids[kind.body.shape.index];
    }
    return std::move(fills_);
  }

 private:
  /// "version" may come last. Until it is known, a key that looks wrong may only be newer, so the error waits.
  bool take_or_defer(const JsonValue& item) {
    if (item.position() == 0) has_version_ = check_format(item.parent().parent());
    if (deferred_) return true;
    try {
      return take(item);
    } catch (const Error&) {
      if (has_version_) throw;
      deferred_ = std::current_exception();
      return true;
    }
  }

  bool take(const JsonValue& item) {
    if (item.position() == 0) check_root_keys(item.parent().parent());
    const std::string_view section = item.parent().key();
    if (section == "bodies") {
      count_bodies(1, item);
      scene_.bodies.push_back(read_body(item, shapes_));
      if (const auto name = item.find("name")) scene_.name_last_body(std::string(name->string()));
    } else if (section == "shapes") {
      shapes_.define(item);
    } else if (section == "fill") {
      if (fills_.size() == limits::fills) item.fail("a scene may have at most " + count_text(limits::fills) + " fills");
      fills_.push_back(read_fill(item, shapes_));
      count_bodies(fills_.back().count, item);
    } else {
      return false;
    }
    return true;
  }

  void count_bodies(std::uint64_t more, const JsonValue& item) {
    body_count_ += more;
    if (body_count_ > limits::bodies) item.fail("a scene may have at most " + count_text(limits::bodies) + " bodies");
  }

  Scene& scene_;
  const std::filesystem::path& path_;
  ShapeReader shapes_;
  std::vector<Fill> fills_;
  std::uint64_t body_count_ = 0;
  bool has_version_ = false;
  std::exception_ptr deferred_;
};

void check_names_differ(const Scene& scene) {
  const std::vector<std::string>& names = scene.names;
  std::vector<std::size_t> named;
  for (std::size_t body = 0; body < names.size(); ++body) {
    if (!names[body].empty()) named.push_back(body);
  }
  std::sort(named.begin(), named.end(),
            [&](std::size_t a, std::size_t b) { return std::tie(names[a], a) < std::tie(names[b], b); });
  const auto twin = std::adjacent_find(named.begin(), named.end(),
                                       [&](std::size_t a, std::size_t b) { return names[a] == names[b]; });
  if (twin == named.end()) return;
  throw Error(scene.places.of_body(twin[1]) + ".name: " + in_quotes(names[*twin]) + " is already used by " +
              scene.places.of_body(*twin));
}

void carry_out(const std::vector<Fill>& fills, Scene& scene) {
  if (fills.empty()) return;
  const std::vector<ShapeProperties> properties = shape_properties_of(scene);
  for (const Fill& fill : fills) {
    scene.places.fill_starts.push_back(scene.bodies.size());
    try {
      add_fill(scene, fill, properties);
    } catch (const Error& error) {
      throw Error(scene.places.of_body(scene.bodies.size()) + "." + error.what());
    }
  }
}

}  // namespace

Scene load_scene(const std::filesystem::path& path) {
  Scene scene;
  try {
    refuse_other_formats(path);
    const std::vector<Fill> fills = SceneReader(scene, path).read();
    carry_out(fills, scene);
    check_names_differ(scene);
  } catch (const Error& error) {
    throw Error(path.string() + ": " + error.what());
  }
  scene.places.file = path.string();
  return scene;
}

}  // namespace scree::tools
