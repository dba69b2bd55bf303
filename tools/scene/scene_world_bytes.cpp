// The saved form of a `SceneWorld`: a signature, a version, the fields in the order of `transfer`, and a checksum.
// Numbers are little-endian, a list starts with its length in 64 bits, and an optional value with a byte of 0 or 1.
// Checkpoints hold these bytes, so a change needs a new version, and the old ones must still be read.
#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <type_traits>

#include "output/text.hpp"
#include "scene/scene_world.hpp"

namespace scree::tools {
namespace {

constexpr std::string_view signature = "scene";
constexpr std::uint32_t version = 1;

[[noreturn]] void refuse(const std::string& cause) { throw Error("the saved ids, emitters and sinks " + cause); }

/// FNV-1a.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = 0xCBF29CE484222325;
  for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return sum;
}

template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 8, std::uint64_t, std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint8_t>>;

template <class T, class... Kinds>
constexpr bool is_any = (std::same_as<std::remove_const_t<T>, Kinds> || ...);

/// Hands a record's fields to a `Writer` or a `Reader`.
template <class Archive, class T>
void fields(Archive& archive, T& it) {
  if constexpr (is_any<T, Vec3, Position, Vector3<bool>>) {
    archive(it.x, it.y, it.z);
  } else if constexpr (is_any<T, Quat>) {
    archive(it.x, it.y, it.z, it.w);
  } else if constexpr (is_any<T, BodyId, ShapeId, JointId>) {
    archive(it.index, it.generation);
  } else if constexpr (is_any<T, Region>) {
    archive(it.min, it.max);
  } else if constexpr (is_any<T, InertiaTensor>) {
    archive(it.xx, it.yy, it.zz, it.xy, it.xz, it.yz);
  } else if constexpr (is_any<T, BodyDefinition>) {
    archive(it.shape, it.motion, it.orientation, it.velocity, it.angular_velocity);
    archive(it.density, it.mass, it.centre_of_mass, it.inertia);
    archive(it.material.friction, it.material.restitution, it.material.rolling_friction, it.material.id);
    archive(it.damping.linear, it.damping.angular, it.gravity_scale, it.locks.linear, it.locks.angular, it.user_data);
    archive(it.filter.category, it.filter.mask, it.filter.group, it.surface_velocity, it.sensor, it.bullet,
            it.particle);
  } else if constexpr (is_any<T, BodyKind>) {
    archive(it.body, it.weight, it.random_orientation, it.velocity_spread, it.angular_velocity_spread);
  } else if constexpr (is_any<T, Emitter>) {
    archive(it.name, it.region, it.cylinder_axis, it.seed, it.rate, it.start, it.stop, it.count, it.mix);
  } else if constexpr (is_any<T, RunningEmitter>) {
    archive(it.emitter, it.rooms, it.summed_weights, it.emitted, it.mass, it.waiting, it.tries);
  } else if constexpr (is_any<T, Sink>) {
    archive(it.name, it.region, it.outside, it.mask, it.count, it.mass);
  } else {
    archive(it.body, it.id, it.emitter, it.number);
  }
}

struct Writer {
  std::string bytes;

  template <class... Values>
  void operator()(const Values&... values) {
    (write(values), ...);
  }

  template <class T>
  void write(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      const std::uint64_t bits = std::bit_cast<BitsOf<T>>(value);
      for (std::size_t i = 0; i < sizeof(T); ++i) bytes += static_cast<char>(bits >> (8 * i));
    } else if constexpr (requires { value.has_value(); }) {
      write(value.has_value());
      if (value) write(*value);
    } else if constexpr (requires { value.begin(); }) {
      write(std::uint64_t{value.size()});
      for (const auto& item : value) write(item);
    } else {
      fields(*this, value);
    }
  }
};

struct Reader {
  std::string_view bytes;

  template <class... Values>
  void operator()(Values&... values) {
    (read(values), ...);
  }

  template <class T>
  T next() {
    if (bytes.size() < sizeof(T)) refuse("are cut short");
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < sizeof(T); ++i) bits |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
    bytes.remove_prefix(sizeof(T));
    if (is_any<T, bool> && bits > 1) refuse("are damaged");
    return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
  }

  template <class T>
  void read(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      value = next<T>();
    } else if constexpr (requires { value.has_value(); }) {
      if (next<bool>()) read(value.emplace());
    } else if constexpr (requires { value.begin(); }) {
      // A list grows only as its items arrive, so a false length takes no memory.
      for (auto left = next<std::uint64_t>(); left > 0; --left) {
        value.push_back({});
        read(value.back());
      }
    } else {
      fields(*this, value);
    }
  }
};

/// The part between the version and the checksum.
std::string_view checked_contents(std::string_view bytes) {
  if (!bytes.starts_with(signature)) refuse("are missing");
  Reader reader{bytes.substr(signature.size())};
  if (const auto found = reader.next<std::uint32_t>(); found > version) {
    refuse("are version " + number_text(found) + ", and this program reads up to version " + number_text(version) +
           "; they need a newer Scree");
  }
  constexpr std::size_t tail = sizeof(std::uint64_t);
  if (reader.bytes.size() < tail) refuse("are cut short");
  const std::size_t end = bytes.size() - tail;
  if (Reader{bytes.substr(end)}.next<std::uint64_t>() != checksum(bytes.substr(0, end))) refuse("are damaged");
  return reader.bytes.substr(0, reader.bytes.size() - tail);
}

bool is_sound(const RunningEmitter& running) {
  const std::size_t kinds = running.emitter.mix.size();
  return kinds > 0 && running.rooms.size() == kinds && running.summed_weights.size() == kinds &&
         running.emitter.cylinder_axis.value_or(0) < 3 && running.emitter.rate > 0;
}

}  // namespace

template <class Archive, class Self>
void SceneWorld::transfer(Archive& archive, Self& self, std::vector<Tag>& living) {
  archive(self.next_id_, self.seconds_, living, self.removed_, self.removed_before_);
  archive(self.joints_, self.emitters_, self.sinks_, self.emitted_, self.sunk_);
}

std::string SceneWorld::save() const {
  // While ids are the indices of handles, the world holds them.
  const auto is_alive = [&](BodyId body) { return world.contains(body); };
  const bool is_plain = tags_.empty() && world.body_count() == bodies_.size() && std::ranges::all_of(bodies_, is_alive);
  std::vector<Tag> living;
  for (const BodyId body : is_plain ? std::span<const BodyId>() : bodies()) {
    if (is_alive(body)) living.push_back(tag_of(body));
  }
  Writer writer{std::string(signature)};
  writer(version, std::uint64_t{world.body_count()}, is_plain);
  transfer(writer, *this, living);
  writer(checksum(writer.bytes));
  return std::move(writer.bytes);
}

SceneWorld SceneWorld::load(World saved, std::string_view bytes) {
  Reader reader{checked_contents(bytes)};
  SceneWorld loaded(std::move(saved));
  if (reader.next<std::uint64_t>() != loaded.bodies_.size()) refuse("belong to another world");
  const auto is_plain = reader.next<bool>();
  std::vector<Tag> living;
  transfer(reader, loaded, living);
  if (!reader.bytes.empty() || (is_plain && !living.empty())) refuse("are damaged");
  if (!is_plain) {
    loaded.tags_.assign(loaded.bodies_.empty() ? 1 : std::size_t{loaded.bodies_.back().index} + 1, {});
    loaded.bodies_.clear();
  }
  for (const Tag& tag : living) {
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
  bool is_good = std::ranges::all_of(emitters_, is_sound) && std::isfinite(seconds_) &&
                 std::ranges::is_sorted(removed_, {}, &Tag::body) &&
                 std::ranges::is_sorted(removed_before_, {}, &Tag::body);
  for (const std::vector<Tag>* tags : {&tags_, &removed_, &removed_before_}) {
    for (const Tag& tag : *tags) is_good &= tag.emitter == no_emitter || tag.emitter < emitters_.size();
  }
  std::uint64_t least = 0;
  for (const BodyId body : bodies_) {
    const std::uint64_t id = id_of(body);
    is_good &= id >= least && id < next_id_;
    least = id + 1;
  }
  if (!is_good) refuse("are damaged");
}

}  // namespace scree::tools
