// No expression here has two random draws or two edits, since compilers would take them in different orders.
#include "robustness/every_feature.hpp"

#include <array>
#include <bitset>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "robustness/transcript.hpp"
#include "scene/random.hpp"
#include "scree/snapshot.hpp"

namespace scree {
namespace {

constexpr float frame = 1.0F / 60;
constexpr int steps = 96;
constexpr std::uint32_t ice = 1;
constexpr std::uint32_t rubber = 2;
constexpr Material icy{.friction = 0.05F, .id = ice};
constexpr Material rubbery{.friction = 1, .restitution = 0.6F, .rolling_friction = 0.05F, .id = rubber};

enum Happening : std::uint8_t { Blow, Parting, Visit, Sleep, Waking, Breaking, SettingAside, Standing, Count };

/// What the script keeps beside the world. It goes into the checkpoint as bytes, so it has no padding.
struct Notes {
  Transcript transcript;
  std::uint64_t happened = 0;
  ShapeId probe;
  ShapeId rock;
  ShapeId hills;
  BodyId first_piled;
  BodyId pallet;
  BodyId pusher;
  BodyId doomed;
  BodyId bullet;
  JointId hinge;
};

CustomConvex egg(ShapeId /*added_as*/ = {}) {
  return {[](const Vec3& direction) { return direction * 0.3F + Vec3{0, direction.y > 0 ? 0.15F : -0.1F, 0}; }};
}

/// A vortex with drag, and NaN for whatever rises above 60 m.
void swirl(const FieldSample& sample) {
  for (std::size_t i = 0; i < sample.bodies.size(); ++i) {
    const BodyState& state = sample.states[i];
    const Vec3 round = cross(Vec3{0, 0.05F + sample.time, 0}, vector_cast<float>(state.position));
    sample.forces[i] = (round - state.velocity * 0.1F) * sample.masses[i];
    sample.torques[i] = state.angular_velocity * (-0.01F * sample.masses[i]);
    if (state.position.y > 60) sample.forces[i].y = std::numeric_limits<float>::quiet_NaN();
  }
}

/// Surfaces that hold only from above, and grip less the faster they slip.
void ratchet(std::span<PendingContact> contacts) {
  for (PendingContact& contact : contacts) {
    contact.enabled = contact.normal.y > 0 && contact.separation > -0.1F;
    contact.friction /= 1 + length(contact.velocity);
  }
}

class Builder {
 public:
  Builder(World& world, Notes& notes) : world_(world), notes_(notes) {}

  void build() {
    set_reports(world_, {.contacts = true, .bodies = true});
    world_.set_pair_material(ice, rubber, Material{.friction = 0.3F, .restitution = 0.2F});
    add_scenery();
    add_pile();
    add_machines();
    add_oddities();
    add_hooked_cart();
  }

 private:
  template <class Geometry>
  BodyId add(const Geometry& geometry, BodyDefinition body) {
    body.shape = world_.add_shape(geometry);
    return world_.add_body(body);
  }

  void add_scenery() {
    add(Plane{}, {.motion = Motion::Static});
    HeightField hills{.columns = 9, .rows = 9, .spacing_x = 0.8F, .materials = {icy, rubbery}};
    for (int i = 0; i < 81; ++i) hills.heights.push_back(static_cast<float>(random_.uniform(0, 0.3)));
    for (int i = 0; i < 128; ++i) hills.triangle_materials.push_back(static_cast<std::uint8_t>(i % 2));
    notes_.hills = world_.shape(add(hills, {.motion = Motion::Static, .position = {-3, 0, 0}}));
    for (const double x : {-22.0, -20.0}) add(Box{{1, 0.2F, 1}}, {.motion = Motion::Static, .position = {x, 0.2, -9}});
    add(Cylinder{0.3F, 0.2F},
        {.position = {-22, 0.7, -9}, .orientation = normalized(Quat{1, 0, 0, 1}), .velocity = {3, 0, 0.2F}});
    add(wedge_, {.motion = Motion::Static, .position = {3, 0, 3}});
    add(wedge_, {.position = {12, 1, 6}});
    add(Box{{2, 0.1F, 1}}, {.motion = Motion::Static, .position = {3, 0.1, -3}, .surface_velocity = {1, 0, 0}});
    notes_.pusher = add(Box{{0.1F, 1, 3}}, {.motion = Motion::Kinematic,
                                            .position = {7, 1, 0},
                                            .velocity = {-0.5F, 0, 0},
                                            .angular_velocity = {0, 0.2F, 0}});
    add(Cylinder{2, 0.5F}, {.motion = Motion::Static, .position = {0, 0.5, 0}, .sensor = true});
  }

  /// Enough for several tiles, with a pallet that has so many contacts that it is split.
  void add_pile() {
    Hull rock;
    for (int i = 0; i < 24; ++i) rock.points.push_back(vector_cast<float>(random_.in_ball() * 0.42));
    const ShapeId ball = world_.add_shape(Sphere{0.3F});
    const ShapeId brick = world_.add_shape(Box{{0.3F, 0.2F, 0.25F}});
    notes_.rock = world_.add_shape(rock);
    notes_.probe = world_.add_shape(Compound{{{ball, {0.1F, 0, 0}}, {brick, {-0.1F, 0, 0}, {0, 0.6F, 0, 0.8F}}}});
    const std::array shapes{ball,
                            ball,
                            ball,
                            ball,
                            brick,
                            brick,
                            brick,
                            notes_.rock,
                            notes_.probe,
                            world_.add_shape(Capsule{0.2F, 0.2F}),
                            world_.add_shape(Cylinder{0.3F, 0.25F}),
                            world_.add_shape(Cone{0.3F, 0.3F}),
                            world_.add_shape(Ellipsoid{{0.4F, 0.3F, 0.2F}}),
                            world_.add_shape(egg())};
    std::vector<BodyDefinition> bodies;
    for (int i = 0; i < 12 * 12 * 4; ++i) {
      BodyDefinition body{
          .shape = shapes[random_.below(shapes.size())],
          .position = vector_cast<double>(Vector3<int>{i % 12 - 6, i / 144 + 1, i / 12 % 12 - 6}) * 0.85,
          .orientation = random_.orientation()};
      if (i % 7 == 0) body.material = i % 2 == 0 ? icy : rubbery;
      if (i % 31 == 1) body.damping = {0.5F, 2};
      if (i % 37 == 2) body.locks = {{false, false, true}, {true, false, false}};
      if (i % 41 == 3) body.centre_of_mass = Vec3{0.05F, 0, 0.02F};
      if (i % 43 == 4) body.gravity_scale = 2;
      if (i % 47 == 5) body.filter.group = -1;
      bodies.push_back(body);
    }
    notes_.first_piled = world_.add_bodies(bodies).front();
    notes_.pallet = add(Box{{3, 0.1F, 3}}, {.position = {-20, 0.1, 0}});
    for (int i = 0; i < 49; ++i) {
      world_.add_body(
          {.shape = brick,
           .position = vector_cast<double>(Vector3<int>{i % 7, 0, i / 7}) * 0.8 + Position{-22.4, 0.4, -2.4}});
    }
  }

  void add_machines() {
    const JointMotor motor{1, 500};
    const JointSpring spring{2000, 50};
    const std::array<JointKind, 9> kinds{
        HingeJoint{{0, 0, 1}, {-1, 9}, motor},
        BallJoint{},
        BallJoint{.pose_drive = {axis_angle({0, 1, 0}, 0.5F), 900, 50, 400}},
        BallJoint{.cone = 0.5F, .twist = {-0.2F, 0.2F}},
        SliderJoint{.limits = {-0.2F, 0.2F}, .spring = spring},
        FixedJoint{},
        DistanceJoint{.limits = JointLimits{0, 0.6F}},
        GenericJoint{.linear = {{{{-0.1F, 0.1F}, {}, spring}}}, .angular = {{{{}, motor}, {{-0.3F, 0.3F}}}}},
        BallJoint{}};
    BodyId last;
    Position place{20, 7, 0};
    for (const JointKind& kind : kinds) {
      const BodyId link = add(Box{{0.25F, 0.1F, 0.15F}}, {.position = place + Position{0.35, 0, 0}});
      JointDefinition joint{.first = last, .second = link, .anchor = place, .kind = kind};
      if (std::holds_alternative<DistanceJoint>(kind)) joint.second_anchor = place + Position{0.3, 0, 0};
      if (&kind == &kinds.back()) joint.break_force = 20;
      const JointId added = add_joint(world_, joint);
      if (last == BodyId{}) notes_.hinge = added;
      last = link;
      place.x += 0.7;
    }
  }

  void add_oddities() {
    notes_.doomed = add(Sphere{0.1F}, {.position = {-20, 0.7, 0}, .mass = 1e-3F});
    notes_.bullet = add(Sphere{0.05F}, {.position = {-12, 0.05, 0.3}, .bullet = true});
    const ShapeId wedge = world_.add_shape(wedge_);
    const ShapeId pair = world_.add_shape(Compound{{{wedge}, {world_.add_shape(Sphere{0.3F}), {0.8F, 0.4F, 0}}}});
    for (int i = 0; i < 3; ++i)
      world_.add_body({.shape = i == 1 ? pair : wedge, .position = {-20 + 0.2 * i, 0.1 + i, 8}});
    add(Sphere{}, {.position = {1e6, 59, 1e6}, .velocity = {0, 30, 0}});
    for (int i = 0; i < 20; ++i) {
      const BodyDefinition particle{.position = random_.in_ball() + Position{0, 6, 0}, .mass = 1.0F, .particle = true};
      i % 2 == 0 ? world_.add_body(particle) : add(Sphere{0.1F}, particle);
    }
  }

  void add_hooked_cart() {
    set_contact_hook(world_, ratchet);
    add(Box{{3, 0.02F, 3}}, {.motion = Motion::Static, .position = {0, 2, 20}, .hooked = true});
    add(Box{{3, 0.01F, 3}}, {.motion = Motion::Static, .position = {0, 3, 20}, .sensor = true});
    const ShapeId block = world_.add_shape(Box{{0.2F, 0.1F, 0.2F}});
    const Compound cart{{{block, {-0.2F, 0, 0}, {}, icy},
                         {block, {0.2F, 0, 0}, {}, rubbery, CollisionFilter{.category = 2}},
                         {.shape = block, .position = {0, -0.5F, 0}, .sensor = true}}};
    add(cart, {.position = {0, 1, 20}, .velocity = {0.5F, 7, 0}, .angular_velocity = {1, 9, 0}});
    add(Sphere{0.05F}, {.position = {0, 9, 20}, .velocity = {1, -200, 0}, .bullet = true});
  }

  World& world_;
  Notes& notes_;
  tools::Random random_{1};
  const Mesh wedge_{{{-1, 0, -1}, {1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0.4F, -1}, {1, 0.4F, 1}},
                    {{0, 2, 5}, {0, 5, 4}, {1, 4, 5}, {1, 5, 3}, {0, 4, 1}, {2, 3, 5}}};
};

class Script {
 public:
  Script(World& world, std::vector<Character>& characters, Notes& notes)
      : world_(world), characters_(characters), notes_(notes) {}

  void play(int first, int end) {
    for (int step = first; step < end; ++step) {
      edit(step);
      if (step % 16 == 9) take_a_wrong_turn();
      if (step % 16 == 3) exchange_packets(step);
      step % 16 == 13 ? advance_on_trial() : advance();
      observe();
      if (step % 8 == 0) ask(step);
    }
  }

 private:
  void advance() {
    move_characters(world_, characters_, frame);
    world_.step(frame);
  }

  void advance_on_trial() {
    move_characters(world_, characters_, frame);
    TrialSteps trial(world_);
    notes_.transcript(trial.attempt(4 * frame));
    trial.discard();
    notes_.transcript(trial.adapt(frame, {.most_halvings = 1}).review);
  }

  /// The world takes back what it sent a step ago.
  void exchange_packets(int step) {
    const Packet packet = pack_states(world_, step < 32 ? std::optional(Precision{}) : std::nullopt);
    FixedStepper clock(frame);
    clock.advance(world_, 1.5 * frame);
    const DrawnPose drawn = clock.pose(world_, notes_.first_piled);
    notes_.transcript(packet, drawn.position, drawn.orientation, minimal_state(world_, notes_.first_piled));
    notes_.transcript(apply_states(world_, packet).changed);
  }

  void edit(int step) {
    const BodyId piled{notes_.first_piled.index + static_cast<std::uint32_t>(step) * 5, 1};
    if (step % 12 == 2) world_.remove_body(piled);
    if (step % 12 == 3) world_.add_body({.shape = notes_.rock, .position = {0, 9, 0}, .velocity = {0, -90, 5}});
    if (step % 12 == 4) world_.apply_impulse_at(piled, {100, 200, 0}, {0, 1, 0});
    if (step % 12 == 5) set_force(world_, piled, "drive", {{900, 0, 0}, {0, 5, 0}, true});
    if (step == 6) world_.set_shape(piled, notes_.rock);
    if (step == 7) world_.set_mass_properties(piled, {80, {0, 0.1F, 0}, {4, 5, 6, 1}});
    if (step == 8) world_.set_pair_enabled(piled, notes_.first_piled, false);
    if (step == 9 || step == 33) world_.set_enabled(notes_.first_piled, step == 33);
    if (step == 11) world_.put_to_sleep(notes_.pallet);
    if (step == 56) world_.set_can_sleep(piled, false);
    if (step >= 40 && step < 50)
      world_.set_target_pose(notes_.pusher, {7 - 0.01 * step, 1, 0}, {0, 0.002F * static_cast<float>(step), 0, 1});
    if (step == 10) world_.apply_force(notes_.doomed, {0, -1e18F, 0});
    if (step == 20) set_joint_motor(world_, notes_.hinge, {-2, 900});
    if (step == 24) {
      const std::vector<JointId> joints = all_joints(world_);
      const auto slider = std::ranges::find_if(joints, [&](JointId joint) {
        return std::holds_alternative<SliderJoint>(joint_definition(world_, joint).kind);
      });
      set_joint_coupling(world_, *slider, JointCoupling{notes_.hinge, 0.1});
      set_joint_servo(world_, notes_.hinge, {-0.5F, 9000, 2});
    }
    if (step == 34) world_.reset_bodies(std::array{piled, joint_definition(world_, notes_.hinge).second});
    if (step == 30 || step == 60)
      world_.set_state(notes_.bullet, {.position = {-12, 0.6, 0.3}, .velocity = {900, 0, 0}});
    if (step == 41) world_.set_heights(notes_.hills, {5, 3, 3, 2, {-0.2F, 0.1F, -0.3F, 0, 0.05F, -0.1F}});
    if (step == 46) set_force_field(world_, swirl);
    if (step == 52) world_.set_integrator(Integrator::Verlet);
    if (step == 62) world_.set_integrator(Integrator::ExplicitEuler);
    if (step == 70) characters_[0].physical_velocity.y += 4;
    if (step == 80) set_force_field(world_, {});
  }

  void take_a_wrong_turn() {
    const Snapshot snapshot(world_, characters_);
    world_.remove_body(notes_.pallet);
    advance();
    notes_.transcript(world_.state_hash());
    snapshot.restore(world_);
    characters_.assign(snapshot.characters().begin(), snapshot.characters().end());
  }

  void observe() {
    transcribe_step(world_, notes_.transcript);
    notes_.transcript(characters_, contact_load(world_, notes_.pallet), joint_position(world_, notes_.hinge),
                      joint_reaction(world_, notes_.hinge));
    const auto note = [&](Happening what, bool happened) { notes_.happened |= std::uint64_t{happened} << what; };
    note(Blow, !contact_events(world_).hits.empty());
    note(Parting, !contact_events(world_).ended.empty());
    note(Visit, !sensor_events(world_).entered.empty());
    note(Sleep, !body_events(world_).slept.empty());
    note(Waking, !body_events(world_).woken.empty());
    note(Breaking, !joint_events(world_).empty());
    note(SettingAside, !world_.set_aside().empty());
    note(Standing, characters_[0].ground.has_value());
  }

  void ask(int step) {
    tools::Random random(static_cast<std::uint64_t>(step));
    std::vector<Ray> rays(300);
    for (Ray& ray : rays) ray = {random.in_box({6, 1, 6}) + Position{0, 4, 0}, vector_cast<float>(random.in_ball())};
    std::vector<std::optional<Hit>> hits(rays.size());
    cast_ray(world_, rays, hits);
    notes_.transcript(hits);
    for (const Ray& ray : std::span(rays).first(4)) {
      const PlacedShape placed{notes_.probe, ray.origin - Position{0, 3, 0}, random.orientation()};
      const QueryFilter odd{.accept = [](BodyId body) { return body.index % 2 == 1; }};
      notes_.transcript(cast_ray_any(world_, ray), cast_ray_all(world_, ray, odd), closest_point(world_, {ray.origin}),
                        cast_shape(world_, {placed, ray.direction}), overlap_shape(world_, placed),
                        overlap_box(world_, {placed.position, ray.origin + Position{1, 0, 1}}));
    }
  }

  World& world_;
  std::vector<Character>& characters_;
  Notes& notes_;
};

/// Split impulse is chosen when a world is made, so it needs one of its own.
std::uint64_t play_with_split_impulse(WorldSettings settings) {
  settings.split_impulse = SplitImpulse{};
  settings.length_scale = 0.5F;
  World world(settings);
  Notes notes;
  Builder(world, notes).build();
  for (int step = 0; step < 10; ++step) world.step(3 * frame, 6);
  return world.state_hash();
}

std::uint64_t finish(World& world, std::vector<Character>& characters, Notes& notes) {
  Script(world, characters, notes).play(steps / 2, steps);
  if (notes.happened != (1U << Count) - 1)
    throw std::logic_error("only these happenings took place: " + std::bitset<Count>(notes.happened).to_string());
  return notes.transcript.value();
}

}  // namespace

std::uint64_t play_every_feature(const ResumeOptions& execution, std::ostream& checkpoint) {
  const WorldSettings settings{.threads = execution.threads, .isa = execution.isa, .executor = execution.executor};
  Notes notes;
  notes.transcript(play_with_split_impulse(settings));
  notes.transcript(play_with_grains(settings));
  World world(settings);
  Builder(world, notes).build();
  std::vector<Character> characters;
  for (int i = 0; i < 10; ++i) {
    characters.push_back({.position = {i - 4.5, 0.95, 7}, .controlled_velocity = {0.3F, 0, -2}});
    characters.back().forces.set("wind", {{40, 0, 0}, i % 2 == 0});
    if (i % 3 != 2) attach_body(world, characters.back());
  }
  Script(world, characters, notes).play(0, steps / 2);
  static_assert(std::has_unique_object_representations_v<Notes>);
  write_checkpoint(checkpoint, world, {characters, {reinterpret_cast<const char*>(&notes), sizeof(notes)}});
  return finish(world, characters, notes);
}

std::uint64_t resume_every_feature(ResumeOptions execution, std::istream& checkpoint) {
  execution.field = swirl;
  execution.contact_hook = ratchet;
  execution.custom_shape = egg;
  auto [world, characters, attachment] = read_checkpoint(checkpoint, execution);
  Notes notes;
  if (attachment.size() != sizeof(notes)) throw std::logic_error("the checkpoint is not from this scene");
  std::memcpy(static_cast<void*>(&notes), attachment.data(), sizeof(notes));
  return finish(world, characters, notes);
}

}  // namespace scree
