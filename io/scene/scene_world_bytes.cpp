// The saved form of a `SceneWorld`: a signature, a version, one record of model/schema/codec.hpp, and a checksum.
#include <algorithm>
#include <cmath>

#include "model/schema/codec.hpp"
#include "model/schema/equipment.hpp"
#include "output/text.hpp"
#include "scene/scene_world.hpp"

namespace scree::tools {

using schema::Of;
using schema::version_1_fields;

void declare(Of<Region>, auto&& field, auto& r) { version_1_fields(field, r.min, r.max); }
void declare(Of<BodyKind>, auto&& field, auto& k) {
  version_1_fields(field, k.body, k.weight, k.random_orientation, k.velocity_spread, k.angular_velocity_spread);
}
void declare(Of<Emitter>, auto&& field, auto& e) {
  version_1_fields(field, e.name, e.region, e.cylinder_axis, e.seed, e.rate, e.start, e.stop, e.count, e.mix);
}
void declare(Of<RunningEmitter>, auto&& field, auto& e) {
  version_1_fields(field, e.emitter, e.rooms, e.summed_weights, e.emitted, e.mass, e.waiting, e.tries);
}
void declare(Of<Sink>, auto&& field, auto& s) {
  version_1_fields(field, s.name, s.region, s.outside, s.mask, s.count, s.mass);
}
void declare(Of<SceneWorld::Tag>, auto&& field, auto& t) { version_1_fields(field, t.body, t.id, t.emitter, t.number); }
void declare(Of<WrittenKeyframe>, auto&& field, auto& k) { version_1_fields(field, k.time, k.position, k.orientation); }
void declare(Of<BodyChange>, auto&& field, auto& c) {
  version_1_fields(field, c.velocity, c.angular_velocity, c.surface_velocity, c.force, c.torque, c.ends_trajectory,
                   c.trajectory, c.keyframes, c.held_force);
}
void declare(Of<Change>, auto&& field, auto& c) {
  version_1_fields(field, c.time, c.number, c.kind, c.target, c.is_of_added, c.added, c.name, c.to_body, c.motor,
                   c.axis, c.gravity);
}
void declare(Of<Timeline>, auto&& field, auto& t) { version_1_fields(field, t.changes, t.done, t.added); }
void declare(Of<WatchedRegion>, auto&& field, auto& w) {
  version_1_fields(field, w.name, w.region.min, w.region.max, w.region.cylinder_axis, w.region.mask, w.flow, w.passed);
}

/// Version 1 held the body's definition in an order of its own, and with no position.
void read_version_1(auto& in, BodyKind& kind) {
  BodyDefinition& body = kind.body;
  in(body.shape, body.motion, body.orientation, body.velocity, body.angular_velocity);
  in(body.density, body.mass, body.centre_of_mass, body.inertia);
  schema::declare_properties(
      [&](const schema::Field& field, auto& value) {
        if (field.tag < schema::first_tag_after_version_1) in(value);
      },
      body);
  in(body.particle, kind.weight, kind.random_orientation, kind.velocity_spread, kind.angular_velocity_spread);
}

namespace {

constexpr std::string_view signature = "scene";
constexpr std::uint32_t version = 2;

struct SavedBodies {
  std::uint64_t count = 0;
  bool is_plain = false;                ///< each id is the index of a handle, so the world holds them
  std::vector<SceneWorld::Tag> living;  ///< otherwise
};

[[noreturn]] void refuse(const std::string& cause) { throw Error("the saved ids, emitters and sinks " + cause); }

/// FNV-1a.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = 0xCBF29CE484222325;
  for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return sum;
}

/// Of the part between the version and the checksum.
schema::StringReader checked_contents(std::string_view bytes) {
  if (!bytes.starts_with(signature)) refuse("are missing");
  constexpr std::size_t tail_size = sizeof(std::uint64_t);
  if (bytes.size() < signature.size() + sizeof version + tail_size) refuse("are cut short");
  const std::string_view summed = bytes.substr(0, bytes.size() - tail_size);
  schema::StringReader contents{summed.substr(signature.size())};
  const auto found = schema::Decoder(contents).read<std::uint32_t>();
  if (found > version) {
    refuse("are version " + number_text(found) + ", and this program reads up to version " + number_text(version) +
           "; they need a newer Scree");
  }
  schema::StringReader tail{bytes.substr(summed.size())};
  if (schema::Decoder(tail).read<std::uint64_t>() != checksum(summed)) refuse("are damaged");
  if (found == 1) contents.found = schema::Layout::Version1WithLongLengths;
  return contents;
}

bool is_valid(const RunningEmitter& running) {
  const std::size_t kinds = running.emitter.mix.size();
  return kinds > 0 && running.rooms.size() == kinds && running.summed_weights.size() == kinds &&
         running.emitter.cylinder_axis.value_or(0) < 3 && running.emitter.rate > 0;
}

}  // namespace

template <class Visit, class Self, class Bodies>
void SceneWorld::declare_saved(const Visit& field, Self& self, Bodies& bodies) {
  version_1_fields(field, bodies.count, bodies.is_plain, self.next_id_, self.seconds_, bodies.living, self.removed_,
                   self.removed_before_, self.joints_, self.emitters_, self.sinks_, self.emitted_, self.sunk_);
  field({130}, self.timeline);
  field({131}, self.regions);
}

std::string SceneWorld::save() const {
  const auto is_alive = [&](BodyId body) { return world.contains(body); };
  SavedBodies saved{.count = world.body_count()};
  saved.is_plain = tags_.empty() && saved.count == bodies_.size() && std::ranges::all_of(bodies_, is_alive);
  for (const BodyId body : saved.is_plain ? std::span<const BodyId>() : bodies()) {
    if (is_alive(body)) saved.living.push_back(tag_of(body));
  }
  schema::StringWriter writer{std::string(signature)};
  schema::Encoder out(writer);
  out(version);
  out.record([&](const auto& field) { declare_saved(field, *this, saved); });
  out(checksum(writer.bytes));
  return std::move(writer.bytes);
}

SceneWorld SceneWorld::load(World saved, std::string_view bytes) {
  schema::StringReader reader = checked_contents(bytes);
  SceneWorld loaded(std::move(saved));
  SavedBodies bodies;
  try {
    schema::Decoder(reader).record([&](const auto& field) { declare_saved(field, loaded, bodies); });
  } catch (const schema::Refusal& refusal) {
    throw Error(std::string(refusal.what()) + ", among the saved ids, emitters and sinks");
  }
  if (bodies.count != loaded.bodies_.size()) refuse("belong to another world");
  if (!reader.rest.empty() || (bodies.is_plain && !bodies.living.empty())) refuse("are damaged");
  if (!bodies.is_plain) {
    loaded.tags_.assign(loaded.bodies_.empty() ? 1 : std::size_t{loaded.bodies_.back().index} + 1, {});
    loaded.bodies_.clear();
  }
  for (const Tag& tag : bodies.living) {
    if (!loaded.world.contains(tag.body) || loaded.tags_[tag.body.index].body == tag.body)
      refuse("belong to another world");
    loaded.tags_[tag.body.index] = tag;
    loaded.bodies_.push_back(tag.body);
  }
  loaded.check_loaded();
  return loaded;
}

/// A checksum guards against accidents. Bytes that were made to pass it must still do no harm.
void SceneWorld::check_loaded() const {
  bool is_good = std::ranges::all_of(emitters_, is_valid) && std::isfinite(seconds_) &&
                 std::ranges::is_sorted(removed_, {}, &Tag::body) &&
                 std::ranges::is_sorted(removed_before_, {}, &Tag::body);
  for (const std::vector<Tag>* tags : {&tags_, &removed_, &removed_before_}) {
    for (const Tag& tag : *tags) is_good &= tag.emitter == no_emitter || tag.emitter < emitters_.size();
  }
  for (const auto& [id, change] : timeline.added) is_good &= change < timeline.changes.size();
  for (const Change& change : timeline.changes) is_good &= change.kind <= Change::Kind::Gravity;
  std::uint64_t least = 0;
  for (const BodyId body : bodies_) {
    const std::uint64_t id = id_of(body);
    is_good &= id >= least && id < next_id_;
    least = id + 1;
  }
  if (!is_good) refuse("are damaged");
}

}  // namespace scree::tools
