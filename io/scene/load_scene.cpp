#include <exception>

#include "input/input_file.hpp"
#include "input/json_reader.hpp"
#include "output/text.hpp"
#include "scene/body_reader.hpp"
#include "scene/field_reader.hpp"
#include "scene/limits.hpp"
#include "scene/link_reader.hpp"
#include "scene/periodic_scene.hpp"
#include "scene/scene.hpp"
#include "scene/timeline_reader.hpp"

namespace scree::tools {
namespace {

constexpr const char* gltf_refusal = "is glTF, which scree run and scree view read if its name ends in .gltf or .glb";

void refuse_other_formats(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".gltf" || extension == ".glb") throw Error(gltf_refusal);
  if (extension == ".snap") throw Error("is a snapshot and not a scene file; scree run and scree view resume from it");
  if (extension == ".obj" || extension == ".stl")
    throw Error(R"(is not a scene file; name it as the "file" of a hull or a mesh)");
  if (extension == ".csv" || extension == ".tsv")
    throw Error(R"(is not a scene file; name it as the "file" of an item of "tables")");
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
  static const auto keys = keys_of<WorldSettings>(
      {"version", "dt", "steps", "substeps", "hit_speed", "materials", "material_pairs", "shapes", "bodies", "tables",
       "fill", "emitters", "sinks", "joints", "disabled_pairs", "timeline", "regions", "periodic"});
  root.expect_keys(keys);
  for (const std::string_view key : {"materials", "shapes"}) {
    if (const auto section = root.find(key)) section->expect(JsonKind::Object);
  }
  for (const std::string_view key : {"material_pairs", "bodies", "tables", "fill", "emitters", "sinks", "joints",
                                     "disabled_pairs", "timeline", "regions"}) {
    if (const auto section = root.find(key)) section->expect(JsonKind::Array);
  }
}

void read_settings(const JsonValue& root, Scene& scene) {
  read_fields(root, scene.settings);
  scene.has_length_scale = root.find("length_scale").has_value();
  for (const JsonValue value : root) {
    const std::string_view key = value.key();
    if (key == "dt") scene.dt = value.between(limits::least_dt, limits::most_dt);
    if (key == "steps") scene.steps = static_cast<std::int64_t>(value.whole(0, limits::steps));
    if (key == "substeps") scene.substeps = static_cast<int>(value.whole(1, limits::substeps));
    if (key == "hit_speed") scene.hit_speed = value.not_negative();
    if (key == "periodic") scene.periodic = read_periodic_box(value);
  }
}

/// Takes bodies, shapes, joints and the like one at a time, so that the file is never held whole.
class SceneReader {
 public:
  SceneReader(Scene& scene, LinkReader& links, TimelineReader& timeline, const std::filesystem::path& path)
      : scene_(scene), links_(links), timeline_(timeline), path_(path), shapes_(path.parent_path(), materials_) {}

  void read(const Slice& slice) {
    const JsonTree tree = read_json(path_, [this](const JsonValue& item) { return take_or_defer(item); });
    const JsonValue root(tree, 0);
    check_format(root);
    if (deferred_) std::rethrow_exception(deferred_);
    check_root_keys(root);
    read_settings(root, scene_);

    const std::vector<ShapeId> ids = shapes_.move_into(scene_);
    for (BodyDefinition& body : scene_.bodies) body.shape = ids[body.shape.index];
    materials_.apply_to(scene_);
    timeline_.complete_bodies(ids, materials_);
    const ShapesByName names = population_.tables.empty() ? ShapesByName{} : shapes_.by_name(ids);
    if (slice.count > 1 && links_.keep_within(scene_) && timeline_.keep_within(scene_)) population_.slice = slice;
    populate(scene_, std::move(population_), ids, names, materials_);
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
      scene_.bodies.push_back(read_body(item, shapes_, materials_));
      if (const auto name = item.find("name")) scene_.name_last_body(std::string(name->string()));
      if (auto change = read_equipment(item)) scene_.equipment.emplace_back(item.position(), std::move(*change));
    } else if (section == "shapes") {
      shapes_.define(item);
    } else if (section == "fill") {
      check_count(item, "fills");
      const WrittenFill& written = population_.fills.emplace_back(read_fill(item, shapes_, materials_));
      count_bodies(written.fill.count, item);
      count_kinds(kind_count_, written.mix, item);
    } else if (section == "tables") {
      check_count(item, "tables");
      population_.tables.push_back(read_table(item, path_.parent_path(), shapes_, materials_));
    } else if (section == "emitters") {
      check_count(item, "emitters");
      count_kinds(kind_count_, population_.emitters.emplace_back(read_emitter(item, shapes_, materials_)).mix, item);
    } else if (section == "sinks") {
      check_count(item, "sinks");
      scene_.sinks.push_back(read_sink(item));
    } else if (section == "regions") {
      check_count(item, "regions");
      scene_.regions.push_back(read_watched_region(item));
    } else if (section == "timeline") {
      timeline_.add(item, shapes_, materials_);
    } else if (section == "materials") {
      materials_.define(item);
    } else if (section == "material_pairs") {
      materials_.add_pair(item);
    } else if (section == "joints") {
      links_.add_joint(item);
    } else if (section == "disabled_pairs") {
      links_.add_disabled_pair(item);
    } else {
      return false;
    }
    return true;
  }

  static void check_count(const JsonValue& item, const char* what) {
    if (item.position() >= limits::fills)
      item.fail("a scene may have at most " + count_text(limits::fills) + " " + what);
  }

  void count_bodies(std::uint64_t more, const JsonValue& item) {
    body_count_ += more;
    if (body_count_ > limits::bodies) item.fail("a scene may have at most " + count_text(limits::bodies) + " bodies");
  }

  Scene& scene_;
  LinkReader& links_;
  TimelineReader& timeline_;
  const std::filesystem::path& path_;
  MaterialReader materials_;
  ShapeReader shapes_;
  Population population_;
  std::uint64_t kind_count_ = 0;
  std::uint64_t body_count_ = 0;
  bool has_version_ = false;
  std::exception_ptr deferred_;
};

}  // namespace

Scene load_scene(const std::filesystem::path& path, const Slice& slice) {
  Scene scene;
  try {
    refuse_other_formats(path);
    LinkReader links;
    TimelineReader timeline;
    SceneReader(scene, links, timeline, path).read(slice);
    links.move_into(scene);
    timeline.move_into(scene);
  } catch (const Error& error) {
    refuse_file(path, error);
  }
  scene.places.file = path.string();
  for (std::string& warning : scene.warnings) warning.insert(0, scene.places.file + ": ");
  return scene;
}

}  // namespace scree::tools
