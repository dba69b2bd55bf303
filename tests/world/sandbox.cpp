#include "world/sandbox.hpp"

#include <iterator>

namespace scree {
namespace {

constexpr double spacing = 1.5;

bool is_sane(const BodyState& state) {
  const auto [x, y, z, w] = state.orientation;
  return length(state.position) < 1e5 && length(state.velocity) < 1e3 && length(state.angular_velocity) < 1e3 &&
         std::abs(x * x + y * y + z * z + w * w - 1) < 1e-4;
}

}  // namespace

Sandbox::Sandbox(World& world, int side, std::uint64_t seed)
    : world_(world), side_(side), random_(seed), specimens_(add_specimens(world)) {
  add_floor(world);
  add_bin(world, static_cast<float>(side * spacing / 2), 20);
  other_bodies_ = world.body_count();
}

Vec3 Sandbox::random_vector(double size) { return vector_cast<float>(random_.in_ball() * size); }

Position Sandbox::random_place() {
  const double half_width = (side_ - 1) * spacing / 2;
  return Position{0, 3, 0} + random_.in_box({half_width, 2, half_width});
}

Material Sandbox::random_material() {
  return {static_cast<float>(random_.uniform()), random_.below(4) == 0 ? 0.5F : 0, random_.below(4) == 0 ? 0.1F : 0};
}

AxisLocks Sandbox::random_locks() {
  const auto sometimes = [&] { return random_.below(4) == 0; };
  return {{sometimes(), sometimes(), sometimes()}, {sometimes(), sometimes(), sometimes()}};
}

BodyDefinition Sandbox::random_body(const Position& position) {
  BodyDefinition body{.shape = specimens_[random_.below(specimen_count)].shape,
                      .position = position,
                      .orientation = random_.orientation(),
                      .velocity = random_vector(2),
                      .angular_velocity = random_vector(2),
                      .material = random_material(),
                      .user_data = random_.bits()};
  const std::uint64_t oddity = random_.below(40);
  if (oddity < 2) body.velocity = {};
  if (oddity == 0) body.angular_velocity = {};
  if (oddity < 2) body.motion = oddity == 0 ? Motion::Static : Motion::Kinematic;
  if (oddity == 2) body.locks = random_locks();
  if (oddity == 3) body.damping = {0.5F, 2};
  if (oddity == 4) body.gravity_scale = 2;
  if (oddity == 5) body.centre_of_mass = random_vector(0.15);
  if (oddity == 6) body.inertia = InertiaTensor{20, 30, 40, 5, -3, 2};
  if (oddity == 7) body.density = 5000.0F;
  return body;
}

void Sandbox::pour(int layers) {
  std::vector<BodyDefinition> definitions;
  for (const Position& point : lattice(side_, layers, spacing)) definitions.push_back(random_body(point));
  const auto added = world_.add_bodies(definitions);
  for (std::size_t i = 0; i < added.size(); ++i) model_.emplace(added[i], definitions[i]);
}

void Sandbox::edit() {
  const std::uint64_t choice = random_.below(8);
  if (choice == 0 || model_.empty()) {
    const BodyDefinition definition = random_body(random_place());
    EXPECT_TRUE(model_.emplace(world_.add_body(definition), definition).second) << "a handle was given out twice";
    return;
  }
  const auto chosen = std::next(model_.begin(), static_cast<std::ptrdiff_t>(random_.below(model_.size())));
  if (choice == 1) {
    world_.remove_body(chosen->first);
    removed_.push_back(chosen->first);
    model_.erase(chosen);
    return;
  }
  BodyDefinition modelled = chosen->second;
  change(chosen->first, modelled);
  chosen->second = modelled;
}

void Sandbox::change(BodyId body, BodyDefinition& modelled) {
  constexpr std::array motions{Motion::Dynamic, Motion::Dynamic, Motion::Dynamic, Motion::Kinematic, Motion::Static};
  const Vec3 push = random_vector(300);
  const Position point = world_.position(body) + widen(random_vector(0.3));
  switch (random_.below(13)) {
    case 0:
      modelled.position = random_place();
      return world_.set_pose(body, modelled.position, random_.orientation());
    case 1:
      return world_.set_velocity(body, modelled.motion == Motion::Dynamic ? random_vector(5) : Vec3{});
    case 2:
      return world_.set_shape(body, modelled.shape = specimens_[random_.below(specimen_count)].shape);
    case 3:
      modelled.position = world_.position(body);
      return world_.set_motion(body, modelled.motion = motions[random_.below(motions.size())]);
    case 4:
      return world_.set_mass_properties(body, {400, random_vector(0.1), {30, 40, 50, 4, 0, -2}});
    case 5:
      return world_.set_material(body, modelled.material = random_material());
    case 6:
      return world_.set_damping(body, modelled.damping = {static_cast<float>(random_.uniform()), 1});
    case 7:
      return world_.set_gravity_scale(body, modelled.gravity_scale = static_cast<float>(random_.uniform(0, 2)));
    case 8:
      return world_.set_locks(body, modelled.locks = random_locks());
    case 9:
      return world_.set_user_data(body, modelled.user_data = random_.bits());
    case 10:
      return world_.apply_force_at(body, push * 10, point);
    case 11:
      return world_.apply_impulse_at(body, push, point);
    default:
      return world_.wake(body);
  }
}

void Sandbox::expect_as_modelled() const {
  ASSERT_EQ(world_.body_count(), model_.size() + other_bodies_);
  for (const BodyId body : removed_) ASSERT_FALSE(world_.contains(body));
  for (const auto& [body, modelled] : model_) {
    ASSERT_TRUE(world_.contains(body));
    ASSERT_TRUE(world_.shape(body) == modelled.shape && world_.motion(body) == modelled.motion &&
                world_.material(body) == modelled.material && world_.damping(body) == modelled.damping &&
                world_.gravity_scale(body) == modelled.gravity_scale && world_.locks(body) == modelled.locks &&
                world_.user_data(body) == modelled.user_data)
        << "body " << body.index << " has a property that it was not given";
    const BodyState state = world_.state(body);
    ASSERT_TRUE(is_sane(state)) << "body " << body.index << " is at " << state.position << ", moving at "
                                << state.velocity << " and spinning at " << state.angular_velocity;
    if (modelled.motion == Motion::Static) {
      ASSERT_EQ(state.position, modelled.position);
    }
    if (modelled.motion != Motion::Dynamic) {
      ASSERT_EQ(world_.is_awake(body), modelled.motion == Motion::Kinematic);
    }
  }
}

}  // namespace scree
