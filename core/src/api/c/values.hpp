// Conversions between C and C++ values. A C struct that never changes has the layout of its C++ twin, so arrays of
// them are passed on without a copy.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "api/c/boundary.hpp"
#include "model/schema/model.hpp"
#include "scree/equipment.hpp"

namespace scree::c {

template <class C>
struct CppTwin;
template <class Cpp>
struct CTwin;

#define SCREE_TWINS(C, Cpp)                                              \
  static_assert(sizeof(C) == sizeof(Cpp) && alignof(C) == alignof(Cpp)); \
  template <>                                                            \
  struct CppTwin<C> : std::type_identity<Cpp> {};                        \
  template <>                                                            \
  struct CTwin<Cpp> : std::type_identity<C> {}

SCREE_TWINS(scree_vec3, Vec3);
SCREE_TWINS(scree_position, Position);
SCREE_TWINS(scree_quat, Quat);
SCREE_TWINS(scree_inertia, InertiaTensor);
SCREE_TWINS(scree_shape_id, ShapeId);
SCREE_TWINS(scree_body_id, BodyId);
SCREE_TWINS(scree_joint_id, JointId);
SCREE_TWINS(scree_collision_filter, CollisionFilter);
SCREE_TWINS(scree_damping, Damping);
SCREE_TWINS(scree_axis_locks, AxisLocks);
SCREE_TWINS(scree_body_state, BodyState);
SCREE_TWINS(scree_target_pose, TargetPose);
SCREE_TWINS(scree_keyframe, Keyframe);
SCREE_TWINS(scree_mass_properties, MassProperties);
SCREE_TWINS(scree_joint_motor, JointMotor);
SCREE_TWINS(scree_joint_frame, JointFrame);
SCREE_TWINS(scree_load, JointReaction);

template <class C>
auto from_c(const C& value) {
  return std::bit_cast<typename CppTwin<C>::type>(value);
}

template <class Cpp>
auto to_c(const Cpp& value) {
  return std::bit_cast<typename CTwin<Cpp>::type>(value);
}

template <class C>
auto from_c(const char* name, const C* first, std::size_t count) {
  return array_of(name, reinterpret_cast<const typename CppTwin<C>::type*>(first), count);
}

template <class C>
auto from_c(const char* name, C* first, std::size_t count) {
  return array_of(name, reinterpret_cast<typename CppTwin<C>::type*>(first), count);
}

template <class Cpp>
void list_twins(const char* name, std::span<const Cpp> values, typename CTwin<Cpp>::type* room, std::size_t capacity,
                std::size_t* count) {
  Results(name, room, sizeof *room, capacity).list(values, to_c<Cpp>, count);
}

// ---- SCREE_AUTO

constexpr scree_vec3 auto_vec3{SCREE_AUTO, SCREE_AUTO, SCREE_AUTO};

inline std::optional<float> if_given(float value) { return value != SCREE_AUTO ? std::optional(value) : std::nullopt; }

/// A vector that is only partly given counts as given, and then fails the check of its range.
template <class C>
auto if_given(const C& value, const C& not_given) {
  return from_c(value) != from_c(not_given) ? std::optional(from_c(value)) : std::nullopt;
}

// ---- Materials. `Material` may grow and `scree_material` may not, so the world's table supplies the rest.

inline Material material_of(const World& world, const scree_material& given) {
  Material material = world.find_material(given.id).value_or(Material{.id = given.id});
  material.friction = if_given(given.friction).value_or(material.friction);
  material.restitution = if_given(given.restitution).value_or(material.restitution);
  material.rolling_friction = if_given(given.rolling_friction).value_or(material.rolling_friction);
  return material;
}

inline scree_material to_c(const Material& material) {
  return {material.friction, material.restitution, material.rolling_friction, material.id};
}

// ---- Declared records, whose C structs have members of the same names. An optional field is one float or several.

template <class C>
C all_auto() {
  std::array<float, sizeof(C) / sizeof(float)> numbers{};
  numbers.fill(SCREE_AUTO);
  return std::bit_cast<C>(numbers);
}

struct FieldFromC {
  const World& world;

  template <class Cpp, class C>
  void operator()(const schema::Field& field, Cpp& to, const C& from) const {
    if constexpr (std::is_same_v<Cpp, Material>) {
      to = material_of(world, from);
    } else if constexpr (std::is_enum_v<Cpp>) {
      to = choice<Cpp>(field.name.data(), from, static_cast<std::int32_t>(schema::names_of(to).size()) - 1);
    } else if constexpr (schema::Optional<Cpp>) {
      using Value = typename Cpp::value_type;
      if (std::bit_cast<Value>(from) != all_auto<Value>()) to = std::bit_cast<Value>(from);
    } else {
      static_assert(!std::is_scalar_v<C> || std::is_same_v<C, Cpp>);
      to = std::bit_cast<Cpp>(from);
    }
  }
};

struct FieldToC {
  template <class Cpp, class C>
  void operator()(const schema::Field& /*field*/, const Cpp& from, C& to) const {
    if constexpr (std::is_same_v<Cpp, Material>) {
      to = to_c(from);
    } else if constexpr (std::is_scalar_v<Cpp>) {
      to = static_cast<C>(from);
    } else if constexpr (schema::Optional<Cpp>) {
      to = from ? std::bit_cast<C>(*from) : all_auto<C>();
    } else {
      static_assert(sizeof to == sizeof from);
      std::memcpy(&to, &from, sizeof to);
    }
  }
};

/// `record` holds the defaults, and whatever its declaration leaves out.
template <class Cpp, class C>
Cpp record_from_c(const World& world, const C& given, Cpp record = {}) {
  schema::for_each_field(FieldFromC{world}, record, given);
  return record;
}

template <class C, class Cpp>
C record_to_c(const Cpp& record, C result = {}) {
  schema::for_each_field(FieldToC{}, record, result);
  return result;
}

}  // namespace scree::c
