#include "gltf/recorder.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>
#include <variant>

namespace scree::tools::gltf {
namespace {

constexpr std::uint64_t key_bytes = sizeof(Vec3) + sizeof(Quat);
/// The least JSON that a moving body's two channels take.
constexpr std::uint64_t track_bytes = 300;

/// The file's JSON, as text and lists that are still on the disk.
class JsonChunk {
 public:
  void add(std::string text) { parts_.emplace_back(std::move(text)); }
  void add(Spool& items) { parts_.emplace_back(&items); }

  /// glTF allows no empty array.
  void add_list(const std::string& before, Spool& items) {
    if (items.items() == 0) return;
    add(before + "[");
    add(items);
    add("]");
  }

  [[nodiscard]] std::uint64_t size() const {
    std::uint64_t sum = 0;
    for (const auto& part : parts_) sum += part.index() == 0 ? std::get<0>(part).size() : std::get<1>(part)->size();
    return sum;
  }

  void write(OutputFile& file) const {
    for (const auto& part : parts_) {
      if (part.index() == 0)
        file.write(std::get<0>(part));
      else
        std::get<1>(part)->copy_to(file);
    }
  }

 private:
  std::vector<std::variant<std::string, Spool*>> parts_;
};

std::string view_json(std::uint64_t offset, std::uint64_t length, const std::string& more) {
  return R"({"buffer":0,"byteOffset":)" + number_text(offset) + R"(,"byteLength":)" + number_text(length) + more + "}";
}

/// The views lie one after another, in the order of `View`.
std::string buffers_json(std::uint64_t vertices, std::uint64_t indices, std::uint64_t animation) {
  return R"(,"bufferViews":[)" + view_json(0, vertices, R"(,"byteStride":24,"target":34962)") + "," +
         view_json(vertices, indices, R"(,"target":34963)") +
         (animation == 0 ? "" : "," + view_json(vertices + indices, animation, "")) + R"(],"buffers":[{"byteLength":)" +
         number_text(vertices + indices + animation) + "}]";
}

std::string times_json(std::uint64_t offset, std::uint64_t count, float first, float last) {
  return accessor_json(AnimationView, offset, count, "SCALAR", json_array({first}), json_array({last}));
}

}  // namespace

/// Its view holds the frames' times, all translations, all rotations, and then the keys that show and hide bodies.
struct Recorder::Animation {
  Spool samplers;
  Spool channels;
  Spool visibility;
  std::uint64_t keys_done = 0;
  /// Bodies that came and went together, as most do, share the accessor of their times.
  Track last_timed;
  std::size_t last_times = 0;

  void add_channel(std::uint32_t node, const std::string& path, std::size_t input, std::size_t output) {
    const std::size_t sampler =
        samplers.append_item(R"({"input":)" + number_text(input) + R"(,"output":)" + number_text(output) +
                             (path == "scale" ? R"(,"interpolation":"STEP"})" : "}"));
    channels.append_item(R"({"sampler":)" + number_text(sampler) + R"(,"target":{"node":)" + number_text(node) +
                         R"(,"path":")" + path + R"("}})");
  }
};

Recorder::Recorder(const std::filesystem::path& target, std::uint64_t most_bytes)
    : target_(target),
      most_bytes_(most_bytes),
      nodes_(target),
      accessors_(target),
      times_(target),
      looks_(target, accessors_),
      keys_(target),
      tracks_(target) {}

/// Keys are floats, so a scene that is far out hangs from a node that is as far.
void Recorder::choose_origin(const SceneWorld& scene) {
  constexpr double grid = 4096;
  const auto nearest = [](double value) { return std::round(value / grid) * grid + 0.0; };
  Position sample = scene.emitters().empty() ? Position{} : scene.emitters().front().emitter.region.min;
  const auto moving =
      std::ranges::find_if(scene.bodies(), [&](BodyId body) { return scene.world.motion(body) != Motion::Static; });
  if (moving != scene.bodies().end()) sample = scene.world.position(*moving);
  origin_ = {nearest(sample.x), nearest(sample.y), nearest(sample.z)};
}

Recorder::Key Recorder::key_of(const World& world, BodyId body, Living& living) const {
  const BodyState state = world.state(body);
  const Position offset = state.position - origin_;
  const Quat q = normalized(state.orientation);
  const Quat last = living.rotation;
  const float agreement = q.x * last.x + q.y * last.y + q.z * last.z + q.w * last.w;
  if (!(length(offset) <= std::numeric_limits<float>::max()) || !std::isfinite(agreement))
    throw std::runtime_error(target_.string() + ": the pose of body " + number_text(living.id) + " is not finite");
  // Some players blend the numbers as they are, and would take the long way from q to -q.
  living.rotation = agreement < 0 ? Quat{-q.x, -q.y, -q.z, -q.w} : q;
  return {living.track.node, vector_cast<float>(offset), living.rotation};
}

Recorder::Living Recorder::enrol(const SceneWorld& scene, const SceneNames& names, BodyId body) {
  const RecordedMeshes::Look look = looks_.look_of(scene.world, body);
  Living living{.id = scene.id_of(body),
                .moves = scene.world.motion(body) != Motion::Static,
                .rotation = scene.world.orientation(body),
                .track = {.node = static_cast<std::uint32_t>(nodes_.items()),
                          .first_frame = frames_,
                          .first_time = time_,
                          .scale = look.scale}};
  const auto [node, translation, q] = key_of(scene.world, body, living);
  const std::string name = scene.name_of(body, names);
  nodes_.append_item(R"({"name":)" + json_string(name.empty() ? "body " + number_text(living.id) : name) +
                     R"(,"mesh":)" + number_text(look.mesh) + R"(,"translation":)" + json_array(translation) +
                     R"(,"rotation":)" + json_array({q.x, q.y, q.z, q.w}) + R"(,"scale":)" +
                     json_array(frames_ == 0 ? look.scale : Vec3{}) + R"(,"extras":{"id":)" + number_text(living.id) +
                     "}}");
  return living;
}

void Recorder::add_frame(const SceneWorld& scene, const SceneNames& names, double seconds) {
  if (frames_ == 0) {
    start_ = seconds;
    choose_origin(scene);
  } else {
    // Times must strictly increase, even after millions of frames, when two may round to the same float.
    time_ = std::max(static_cast<float>(seconds - start_), std::nextafter(time_, std::numeric_limits<float>::max()));
  }
  times_.append(bytes_of(time_));

  // Both lists are by ascending id, and a new body's is above all the others.
  const std::span<const BodyId> bodies = scene.bodies();
  std::size_t kept = 0;
  for (Living& living : living_) {
    if (kept < bodies.size() && scene.id_of(bodies[kept]) == living.id) {
      living_[kept++] = living;
    } else {
      living.track.gone_time = time_;
      tracks_.add(living.track);
    }
  }
  living_.resize(kept);
  for (const BodyId body : bodies.subspan(kept)) living_.push_back(enrol(scene, names, body));

  moving_ = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    Living& living = living_[i];
    if (!living.moves) continue;
    keys_.add(key_of(scene.world, bodies[i], living));
    living.track.last_time = time_;
    ++living.track.keys;
    ++moving_;
  }
  ++frames_;
  check_room_for(0);
}

void Recorder::check_room_for(std::uint64_t more_frames) const {
  const std::uint64_t so_far = nodes_.size() + accessors_.size() + times_.size() + looks_.vertices.size() +
                               looks_.indices.size() + keys_.size() * key_bytes +
                               (tracks_.size() + moving_) * track_bytes;
  check_size(static_cast<double>(so_far) +
             static_cast<double>(more_frames) * static_cast<double>(moving_ * key_bytes + sizeof time_));
}

void Recorder::check_size(double bytes) const {
  if (bytes <= static_cast<double>(most_bytes_)) return;
  const auto gibibytes = [](double count) { return rounded_text(count / 0x1p30, 3) + " GiB"; };
  throw Error(target_.string() + ": the recording needs at least " + gibibytes(bytes) + ", and a .glb holds " +
                  gibibytes(static_cast<double>(most_bytes_)) + "; record fewer frames, with --every or --steps",
              ErrorCode::LimitPassed);
}

void Recorder::animate(const Track& track, Animation& animation) {
  const std::uint64_t translations = times_.size();
  const std::uint64_t rotations = translations + keys_.size() * sizeof(Vec3);
  const auto add_values = [&](std::uint64_t offset, std::uint64_t count, std::string_view type) {
    return accessors_.append_item(accessor_json(AnimationView, offset, count, type));
  };
  if (track.keys > 0) {
    if (track.first_frame != animation.last_timed.first_frame || track.keys != animation.last_timed.keys) {
      animation.last_timed = track;
      animation.last_times = accessors_.append_item(
          times_json(track.first_frame * sizeof time_, track.keys, track.first_time, track.last_time));
    }
    const std::uint64_t first = std::exchange(animation.keys_done, animation.keys_done + track.keys);
    animation.add_channel(track.node, "translation", animation.last_times,
                          add_values(translations + first * sizeof(Vec3), track.keys, "VEC3"));
    animation.add_channel(track.node, "rotation", animation.last_times,
                          add_values(rotations + first * sizeof(Quat), track.keys, "VEC4"));
  }

  // A node cannot come or go, but one with no size is not seen.
  std::vector<float> times{track.first_time};
  std::vector<Vec3> scales{track.scale};
  if (track.first_frame > 0) {
    times.insert(times.begin(), 0);
    scales.insert(scales.begin(), Vec3{});
  }
  if (track.gone_time > 0) {
    times.push_back(track.gone_time);
    scales.emplace_back();
  }
  if (times.size() == 1) return;
  const auto next_offset = [&] { return translations + keys_.size() * key_bytes + animation.visibility.size(); };
  const std::size_t input = accessors_.append_item(times_json(next_offset(), times.size(), 0, times.back()));
  animation.visibility.append(bytes_of(std::span(times)));
  animation.add_channel(track.node, "scale", input, add_values(next_offset(), scales.size(), "VEC3"));
  animation.visibility.append(bytes_of(std::span(scales)));
}

void Recorder::write(OutputFile& file) {
  for (const Living& living : living_) tracks_.add(living.track);
  Animation animation{Spool(target_), Spool(target_), Spool(target_)};
  tracks_.for_each([&](const Track& track) { animate(track, animation); });
  const bool is_animated = animation.channels.items() > 0;
  const std::uint64_t animation_size =
      is_animated ? times_.size() + keys_.size() * key_bytes + animation.visibility.size() : 0;
  const std::uint64_t binary_size = looks_.vertices.size() + looks_.indices.size() + animation_size;

  Spool roots(target_);
  while (roots.items() < nodes_.items()) roots.append_item(number_text(roots.items()));
  const bool has_origin = origin_ != Position{} && roots.items() > 0;
  JsonChunk json;
  json.add(R"({"asset":{"version":"2.0","generator":"Scree"},"scene":0,"scenes":[{"name":"Scree")");
  if (has_origin) {
    json.add(R"(,"nodes":[)" + number_text(roots.items()) + R"(]}],"nodes":[)");
    json.add(nodes_);
    json.add(R"(,{"name":"origin","translation":)" + json_array(origin_));
    json.add_list(R"(,"children":)", roots);
    json.add("}]");
  } else {
    json.add_list(R"(,"nodes":)", roots);
    json.add("}]");
    json.add_list(R"(,"nodes":)", nodes_);
  }
  json.add_list(R"(,"meshes":)", looks_.meshes);
  json.add_list(R"(,"materials":)", looks_.materials);
  json.add_list(R"(,"accessors":)", accessors_);
  json.add_list(R"(,"animations":[{"name":"Scree","samplers":)", animation.samplers);
  json.add_list(R"(,"channels":)", animation.channels);
  if (is_animated) json.add("}]");
  if (binary_size > 0) json.add(buffers_json(looks_.vertices.size(), looks_.indices.size(), animation_size));
  json.add("}");
  json.add(std::string((4 - json.size() % 4) % 4, ' '));

  const std::uint64_t size =
      sizeof(GlbHeader) + sizeof(ChunkHeader) + json.size() + (binary_size > 0 ? sizeof(ChunkHeader) + binary_size : 0);
  check_size(static_cast<double>(size));
  file.write(bytes_of(GlbHeader{.length = static_cast<std::uint32_t>(size)}));
  file.write(bytes_of(ChunkHeader{static_cast<std::uint32_t>(json.size()), ChunkHeader::json}));
  json.write(file);
  if (binary_size == 0) return;
  file.write(bytes_of(ChunkHeader{static_cast<std::uint32_t>(binary_size), ChunkHeader::binary}));
  looks_.vertices.copy_to(file);
  looks_.indices.copy_to(file);
  if (!is_animated) return;
  times_.copy_to(file);
  keys_.for_each([&](const Key& key) { file.write(bytes_of(key.translation)); });
  keys_.for_each([&](const Key& key) { file.write(bytes_of(key.rotation)); });
  animation.visibility.copy_to(file);
}

}  // namespace scree::tools::gltf
