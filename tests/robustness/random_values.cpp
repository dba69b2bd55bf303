#include "robustness/random_values.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace scree {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

}  // namespace

CustomConvex custom_egg(Tripwire& tripwire) {
  return {[&tripwire](const Vec3& direction) {
    if (!(std::abs(length(direction) - 1) < 1e-4F)) throw std::logic_error("a custom shape was given a bad direction");
    tripwire.pass();
    return direction * 0.3F + Vec3{0, direction.y > 0 ? 0.2F : -0.1F, 0};
  }};
}

ForceField well(Tripwire& tripwire, bool faulty) {
  return [&tripwire, faulty](const FieldSample& sample) {
    tripwire.pass();
    for (std::size_t i = 0; i < sample.bodies.size(); ++i) {
      const BodyState& state = sample.states[i];
      if (!std::isfinite(length(state.position) + length(vector_cast<double>(state.velocity))))
        throw std::logic_error("a force field was given a state that is not finite");
      sample.forces[i] = vector_cast<float>(state.position) * -sample.masses[i];
      if (faulty && sample.bodies[i].index % 16 == 5) sample.forces[i].x = not_a_number;
    }
  };
}

ContactHook one_way(Tripwire& tripwire) {
  return [&tripwire](std::span<PendingContact> contacts) {
    tripwire.pass();
    for (PendingContact& contact : contacts) {
      contact.enabled = contact.normal.y > -0.5F;
      contact.friction /= 2;
    }
  };
}

float RandomValues::number(float low, float high) {
  constexpr std::array refused{not_a_number, infinity, -infinity, 3e38F, -1.0F};
  constexpr std::array extreme{0.0F, 1e-44F, 1e-30F, 1e-17F, 1e-9F, 1e-4F, 1e3F, 1e6F, 1e9F, 1e13F, 1e17F, 1e18F};
  const std::size_t luck = below(1000);
  if (luck >= 997) return refused[below(refused.size())];
  if (luck >= extremes_) return static_cast<float>(random_.uniform(low, high));
  const float value = extreme[below(extreme.size())];
  return low < 0 && one_in(2) ? -value : value;
}

Quat RandomValues::orientation() {
  if (one_in(50)) return {number(-1, 1), 0, 0, number(-1, 1)};
  return one_in(3) ? Quat{} : random_.orientation();
}

Material RandomValues::material() {
  return {number(0, 1), one_in(3) ? number(0, 1) : 0, one_in(4) ? number(0, 0.2F) : 0,
          static_cast<std::uint32_t>(below(3))};
}

CollisionFilter RandomValues::filter() {
  return {static_cast<std::uint32_t>(below(4)), static_cast<std::uint32_t>(below(4)), static_cast<int>(below(3)) - 1};
}

AxisLocks RandomValues::locks() { return {{one_in(3), one_in(3), one_in(3)}, {one_in(2), one_in(2), one_in(2)}}; }

MassProperties RandomValues::mass_properties() {
  return {number(10, 500), vector(0.2F), {number(5, 50), number(5, 50), number(5, 50), number(-2, 2)}};
}

BodyDefinition RandomValues::body(ShapeId shape) {
  const auto [position, turn, velocity, spin] = state();
  BodyDefinition body{shape, one_in(4) ? choice<Motion>(3) : Motion::Dynamic, position, turn};
  body.particle = one_in(10);
  if (body.particle && one_in(2)) body.shape = {};
  if (body.motion != Motion::Static && !one_in(3)) body.velocity = velocity;
  if (body.motion != Motion::Static && !body.particle && one_in(2)) body.angular_velocity = spin;
  const MassProperties mass = mass_properties();
  if (body.particle || one_in(4)) body.mass = mass.mass;
  if (one_in(20)) body.density = number(100, 5000);
  if (one_in(10)) body.centre_of_mass = mass.centre_of_mass;
  if (one_in(10)) body.inertia = mass.inertia;
  if (one_in(2)) body.material = material();
  if (one_in(8)) body.damping = {number(0, 3), number(0, 3)};
  if (one_in(8)) body.gravity_scale = number(-1, 2);
  if (one_in(8)) body.locks = locks();
  if (one_in(8)) body.filter = filter();
  if (one_in(12)) body.surface_velocity = vector(2);
  body.sensor = one_in(12);
  body.bullet = one_in(6);
  body.enabled = !one_in(12);
  body.can_sleep = !one_in(12);
  body.user_data = random_.bits();
  body.hooked = body.user_data % 4 == 0;
  return body;
}

Compound::Child RandomValues::child(ShapeId shape) {
  Compound::Child child{shape, vector(0.6F), orientation()};
  const Vec3& at = child.position;
  if (at.x > 0.2F) child.material = Material{.friction = 0.1F, .id = 1};
  if (at.y > 0.3F) child.filter = CollisionFilter{.category = 2, .mask = 3};
  child.sensor = at.z > 0.3F;
  return child;
}

Mesh RandomValues::mesh() {
  Mesh mesh{.vertices = several(12, [&] { return vector(1.5F); })};
  const auto corner = [&] {
    return static_cast<std::uint32_t>(below(mesh.vertices.size() + (one_in(100) ? 9 : 0) + mesh.vertices.empty()));
  };
  mesh.triangles = several(16, [&] { return std::array{corner(), corner(), corner()}; });
  if (one_in(3)) {
    mesh.materials = {material(), material()};
    while (mesh.triangle_materials.size() < mesh.triangles.size())
      mesh.triangle_materials.push_back(static_cast<std::uint8_t>(below(one_in(100) ? 256 : 2)));
  }
  return mesh;
}

HeightField RandomValues::height_field() {
  HeightField field{.columns = static_cast<std::uint32_t>(below(7)), .rows = static_cast<std::uint32_t>(below(7))};
  field.heights.resize(std::size_t{field.columns} * field.rows);
  for (float& height : field.heights) height = number(0, 0.5F);
  if (one_in(20)) field.columns = field.rows = 0xFFFFFFFF;
  field.spacing_x = number(0.3F, 2);
  field.spacing_z = number(0.3F, 2);
  return field;
}

JointLimits RandomValues::limits() { return one_in(3) ? JointLimits{} : JointLimits{number(-1, 0), number(0, 1)}; }

JointMotor RandomValues::motor() {
  return one_in(2) ? JointMotor{} : JointMotor{number(-3, 3), one_in(8) ? infinity : number(0, 5000)};
}

JointSpring RandomValues::spring() {
  return one_in(2) ? JointSpring{} : JointSpring{number(0, 1e4F), number(0, 100), number(-1, 1)};
}

JointKind RandomValues::joint_kind() {
  const auto axis = [&] { return one_in(2) ? GenericAxis{} : GenericAxis{limits(), motor(), spring()}; };
  switch (below(7)) {
    case 0:
      return BallJoint{};
    case 1:
      return BallJoint{vector(1), number(0.1F, 3), limits()};
    case 2:
      return HingeJoint{vector(1), limits(), motor(), spring()};
    case 3:
      return SliderJoint{vector(1), limits(), motor(), spring()};
    case 4:
      return FixedJoint{};
    case 5:
      return DistanceJoint{one_in(2) ? std::optional(JointLimits{0, number(1, 4)}) : std::nullopt, motor(), spring()};
    default:
      return GenericJoint{vector(1), vector(1), {axis(), axis(), axis()}, {axis(), axis(), axis()}};
  }
}

JointDefinition RandomValues::joint(BodyId first, BodyId second) {
  JointDefinition joint{one_in(5) ? BodyId{} : first, second, place(), {}, joint_kind()};
  if (one_in(8) || std::holds_alternative<DistanceJoint>(joint.kind)) joint.second_anchor = place();
  if (one_in(3)) joint.break_force = number(100, 1e5F);
  if (one_in(6)) joint.break_torque = number(100, 1e5F);
  joint.collide_connected = one_in(3);
  return joint;
}

Character RandomValues::character() {
  Character character{.position = place(), .controlled_velocity = vector(3), .physical_velocity = vector(3)};
  if (one_in(2)) return character;
  character.settings = {{size(), size()}, one_in(3) ? vector(1) : Vec3{0, 1, 0},
                        number(20, 200),  number(0, 2),
                        number(0, 1.5F),  size(),
                        size(),           number(0, 0.02F),
                        number(0, 2000),  number(0, 2),
                        number(0, 2),     material()};
  return character;
}

}  // namespace scree
