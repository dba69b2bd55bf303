// The C structs that never change. Each has the layout of a C++ one, so arrays of them are passed on without a copy.
#pragma once

#include <bit>
#include <optional>

#include "c/boundary.hpp"
#include "scree/body.hpp"
#include "scree/joints.hpp"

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
SCREE_TWINS(scree_material, Material);
SCREE_TWINS(scree_collision_filter, CollisionFilter);
SCREE_TWINS(scree_damping, Damping);
SCREE_TWINS(scree_axis_locks, AxisLocks);
SCREE_TWINS(scree_body_state, BodyState);
SCREE_TWINS(scree_mass_properties, MassProperties);
SCREE_TWINS(scree_compound_child, Compound::Child);
SCREE_TWINS(scree_joint_motor, JointMotor);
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

}  // namespace scree::c
