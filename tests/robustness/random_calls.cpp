#include "robustness/random_calls.hpp"

#include <array>

namespace scree {
namespace {

constexpr std::array<std::string_view, 4> force_labels{"", "wind", "lift", "a name that is longer than any may be"};

template <class Geometry>
Call adding_shape(const Geometry& geometry) {
  return {"add_shape", [=](Session& s) {
            s.shapes.push_back(s.world.add_shape(geometry));
            s.answers(s.shapes.back(), s.world.shape_properties(s.shapes.back()));
          }};
}

class CallMaker {
 public:
  CallMaker(RandomValues& random, const Session& session) : r_(random), known_(session) {}

  Call any() {
    const std::size_t luck = r_.below(100);
    if (luck < 6 || known_.shapes.size() < 3) return about_shapes();
    if (luck < 20) return about_bodies();
    if (luck < 32) return about_properties();
    if (luck < 42) return about_state();
    if (luck < 50) return about_joints();
    if (luck < 54) return about_the_world();
    if (luck < 64) return query();
    if (luck < 72) return about_characters();
    if (luck < 75) return about_packets();
    return stepping();
  }

 private:
  Call stepping() {
    const float dt = r_.one_in(4) ? r_.number(0.001F, 0.1F) : 1.0F / 60;
    const int substeps = r_.one_in(4) ? static_cast<int>(r_.below(8)) : World::default_substeps;
    switch (r_.below(20)) {
      case 0:
        return {"review", [](Session& s) { s.answers(review(s.world)); }};
      case 1:
        return {"a discarded step",
                [=](Session& s) {
                  TrialSteps trial(s.world);
                  s.answers(trial.attempt(dt, substeps));
                  try {
                    trial.discard();
                  } catch (const std::bad_alloc&) {
                    trial.discard();  // It is still pending.
                    throw;
                  }
                },
                Call::Tries};
      case 2:
        return {"an adaptive step",
                [=, limits = AdaptiveLimits{r_.number(0, 0.1F), 2}](Session& s) {
                  s.answers(TrialSteps(s.world).adapt(dt, limits, substeps).dt);
                },
                Call::Steps};
      default:
        return {"step", [=](Session& s) { s.world.step(dt, substeps); }, Call::Steps};
    }
  }

  Call about_packets() {
    if (r_.one_in(3)) {
      const MinimalState state{r_.place(), r_.orientation(), r_.vector(500), r_.vector(50)};
      return {"set_minimal_state", [=, id = body()](Session& s) {
                const MinimalState before = minimal_state(s.world, id);
                set_minimal_state(s.world, id, state);
                s.answers(before);
              }};
    }
    if (known_.packet.empty() || r_.one_in(2)) {
      const auto precision =
          r_.one_in(3) ? std::nullopt : std::optional(Precision{r_.number(0, 0.1F), r_.number(0, 0.1F)});
      return {"pack_states", [=, ids = bodies()](Session& s) {
                s.packet = pack_states(s.world, ids, precision);
                s.answers(s.packet);
              }};
    }
    return {"apply_states", [shift = static_cast<std::uint32_t>(r_.below(2))](Session& s) {
              const auto local = [&](BodyId id) {
                s.tripwire.pass();
                return BodyId{id.index + shift, id.generation};
              };
              s.answers(apply_states(s.world, s.packet, local).changed);
            }};
  }

  BodyId body() { return r_.one_of(known_.bodies); }
  ShapeId shape() { return r_.one_of(known_.shapes); }
  std::vector<BodyId> bodies() {
    return r_.several(3, [&] { return body(); });
  }

  /// A member of `World` that takes a body and then these values.
  template <class Member, class... Values>
  Call on_body(const char* name, Member member, Values... values) {
    return {name, [=, id = body()](Session& s) { (s.world.*member)(id, values...); }};
  }

  /// Likewise, with several bodies and mostly as many values.
  template <class Member, class Value>
  Call on_bodies(const char* name, Member member, const Value& value) {
    const std::vector<BodyId> ids = bodies();
    const std::vector<Value> values(ids.size() + (r_.one_in(20) ? 1 : 0), value);
    return {name, [=](Session& s) { (s.world.*member)(ids, values); }};
  }

  Call about_shapes() {
    const float a = r_.size();
    const float b = r_.size();
    const Vec3 extents{a, b, r_.size()};
    switch (r_.below(14)) {
      case 0:
      case 1:
        return adding_shape(Sphere{a});
      case 2:
        return adding_shape(Box{extents});
      case 3:
        return adding_shape(Capsule{a, b});
      case 4:
        return adding_shape(Cylinder{a, b});
      case 5:
        return adding_shape(Cone{a, b});
      case 6:
        return adding_shape(Ellipsoid{extents});
      case 7:
        return adding_shape(Plane{r_.vector(1), r_.number(-4, -2)});
      case 8:
        return adding_shape(Hull{r_.several(20, [&] { return r_.vector(0.6F); })});
      case 9:
        return adding_shape(r_.mesh());
      case 10:
        return adding_shape(r_.height_field());
      case 11:
        return adding_shape(Compound{r_.several(4, [&] { return r_.child(shape()); })});
      case 12:
        return adding_shape(custom_egg(known_.tripwire));
      default:
        return {"remove_shape", [id = shape()](Session& s) { s.world.remove_shape(id); }};
    }
  }

  Call about_bodies() {
    const bool is_crowded = known_.world.body_count() > 40;
    switch (r_.below(4) + (is_crowded || r_.one_in(5) ? 3 : 0)) {
      case 0:
      case 1:
      case 2:
        return {"add_body", [body = r_.body(shape())](Session& s) { s.bodies.push_back(s.world.add_body(body)); }};
      case 3:
        return {"add_bodies", [all = r_.several(4, [&] { return r_.body(shape()); })](Session& s) {
                  for (const BodyId added : s.world.add_bodies(all)) s.bodies.push_back(added);
                }};
      case 4:
        return {"remove_bodies", [ids = bodies()](Session& s) { s.world.remove_bodies(ids); }};
      default:
        return on_body("remove_body", &World::remove_body);
    }
  }

  Call about_properties() {
    switch (r_.below(17)) {
      case 15:
        return on_body("set_enabled", &World::set_enabled, r_.one_in(2));
      case 16:
        return {"put_to_sleep", [ids = bodies()](Session& s) { s.world.put_to_sleep(ids); }};
      case 0:
        return on_body("set_shape", &World::set_shape, shape());
      case 1:
        return on_body("set_motion", &World::set_motion, r_.choice<Motion>(3));
      case 2:
        return on_body("set_motion", &World::set_motion, Motion::Dynamic);
      case 3:
        return on_body("set_mass_properties", &World::set_mass_properties, r_.mass_properties());
      case 4:
        return on_body("set_material", &World::set_material, r_.material());
      case 5:
        return on_body("set_damping", &World::set_damping, Damping{r_.number(0, 9), r_.number(0, 9)});
      case 6:
        return on_body("set_gravity_scale", &World::set_gravity_scale, r_.number(-1, 2));
      case 7:
        return on_body("set_locks", &World::set_locks, r_.locks());
      case 8:
        return on_body("set_filter", &World::set_filter, r_.one_in(2) ? r_.filter() : CollisionFilter{});
      case 9:
        return on_body("set_surface_velocity", &World::set_surface_velocity, r_.vector(2));
      case 10:
        return on_body("set_sensor", &World::set_sensor, r_.one_in(3));
      case 11:
        return on_body("set_bullet", &World::set_bullet, r_.one_in(2));
      case 12:
        return on_body("set_pair_enabled", &World::set_pair_enabled, body(), r_.one_in(3));
      case 13:
        return on_body("set_user_data", &World::set_user_data, r_.below(9));
      default:
        return {"reading properties", [id = body()](Session& s) {
                  const World& w = s.world;
                  s.answers(w.shape(id), w.motion(id), w.mass_properties(id), w.material(id).friction,
                            w.material(id).id, w.damping(id).angular, w.gravity_scale(id), w.locks(id).angular,
                            w.user_data(id), w.filter(id).mask, w.surface_velocity(id), w.is_sensor(id),
                            w.is_bullet(id), w.is_particle(id), w.collides_as_hull(id), w.is_awake(id),
                            force_names(w, id));
                  if (reports(w).contacts) s.answers(contact_load(w, id));
                }};
    }
  }

  Call about_state() {
    const BodyState state = r_.state();
    const Vec3 push = r_.vector(2000);
    const std::string_view label = force_labels[r_.one_in(10) ? r_.below(4) : 1 + r_.below(2)];
    switch (r_.below(19)) {
      case 18:
        return on_body("set_target_pose", &World::set_target_pose, state.position, state.orientation);
      case 0:
        return on_body("set_pose", &World::set_pose, state.position, state.orientation);
      case 1:
        return on_body("set_velocity", &World::set_velocity, state.velocity);
      case 2:
        return on_body("set_angular_velocity", &World::set_angular_velocity, state.angular_velocity);
      case 3:
        return on_body("set_state", &World::set_state, state);
      case 4:
        return on_bodies("set_states", &World::set_states, state);
      case 5:
        return on_body("apply_force", &World::apply_force, push);
      case 6:
        return on_body("apply_force_at", &World::apply_force_at, push, state.position);
      case 7:
        return on_body("apply_torque", &World::apply_torque, push);
      case 8:
        return on_body("apply_impulse", &World::apply_impulse, push);
      case 9:
        return on_body("apply_impulse_at", &World::apply_impulse_at, push, state.position);
      case 10:
        return on_body("apply_angular_impulse", &World::apply_angular_impulse, push);
      case 11:
        return on_bodies("apply_forces", &World::apply_forces, push);
      case 12:
        return on_bodies("apply_torques", &World::apply_torques, push);
      case 13:
        return on_bodies("apply_impulses", &World::apply_impulses, push);
      case 14:
        return on_bodies("apply_angular_impulses", &World::apply_angular_impulses, push);
      case 15:
        return on_body("wake", &World::wake);
      case 16:
        return {"remove_force", [=, id = body()](Session& s) { s.answers(remove_force(s.world, id, label)); }};
      default:
        return {"set_force", [=, id = body(), force = LastingForce{push, r_.vector(50), r_.one_in(2)}](Session& s) {
                  set_force(s.world, id, label, force);
                }};
    }
  }

  JointDefinition joint() {
    const BodyId first = body();
    return r_.joint(first, body());
  }

  Call about_joints() {
    const JointId id = r_.one_of(known_.joints);
    const JointAxis axis = r_.one_in(4) ? r_.choice<JointAxis>(7) : JointAxis::Main;
    switch (r_.below(8)) {
      case 0:
      case 1:
        return {"add_joint", [one = joint()](Session& s) { s.joints.push_back(add_joint(s.world, one)); }};
      case 2:
        return {"add_joints", [all = r_.several(2, [&] { return joint(); })](Session& s) {
                  for (const JointId added : add_joints(s.world, all)) s.joints.push_back(added);
                }};
      case 3:
        return {"remove_joint", [=](Session& s) { remove_joint(s.world, id); }};
      case 4:
        return {"set_joint_limits", [=, to = r_.limits()](Session& s) { set_joint_limits(s.world, id, to, axis); }};
      case 5:
        return {"set_joint_motor", [=, to = r_.motor()](Session& s) { set_joint_motor(s.world, id, to, axis); }};
      case 6:
        return {"set_joint_spring", [=, to = r_.spring()](Session& s) { set_joint_spring(s.world, id, to, axis); }};
      default:
        return {"reading a joint", [=](Session& s) {
                  s.answers(joint_position(s.world, id, axis), joint_anchors(s.world, id), joint_reaction(s.world, id));
                }};
    }
  }

  Call about_the_world() {
    switch (r_.below(6)) {
      case 0:
        return {"set_gravity", [to = Vec3{0, r_.number(-20, -1), 0}](Session& s) { s.world.set_gravity(to); }};
      case 1:
        return {"set_integrator", [to = r_.choice<Integrator>(3)](Session& s) { s.world.set_integrator(to); }};
      case 2:
        return {"set_tracing", [on = r_.one_in(2)](Session& s) { s.world.set_tracing(on); }};
      case 3:
        return {"set_reports", [to = Reports{!r_.one_in(4), !r_.one_in(4), r_.number(0, 2)}](Session& s) {
                  set_reports(s.world, to);
                }};
      case 4:
        return {"set_pair_material", [a = r_.material().id, to = r_.material(), on = !r_.one_in(3)](Session& s) {
                  s.world.set_pair_material(a, to.id, on ? std::optional(to) : std::nullopt);
                }};
      default:
        return {"set_force_field", [on = r_.one_in(2), faulty = r_.one_in(3)](Session& s) {
                  set_force_field(s.world, on ? well(s.tripwire, faulty) : ForceField{});
                  set_contact_hook(s.world, on || faulty ? one_way(s.tripwire) : ContactHook{});
                  s.has_faulty_field = faulty;
                }};
    }
  }

  /// Asks one query, and then the same as a batch.
  template <class Result, class Query, class Ask>
  Call asking(const char* name, const Query& query, const Ask& ask) {
    QueryFilter filter{r_.one_in(4) ? 2U : ~0U, !r_.one_in(5), !r_.one_in(5), r_.one_in(2), body()};
    if (r_.one_in(2)) {
      filter.accept = [&tripwire = known_.tripwire](BodyId id) {
        tripwire.pass();
        return id.index % 3 != 0;
      };
    }
    return {name, [=](Session& s) {
              std::array<Result, 1> results{};
              s.answers(ask(s.world, query, filter));
              ask(s.world, std::span(&query, 1), std::span<Result>(results), filter);
              s.answers(results);
            }};
  }

  Call query() {
    using Nearest = std::optional<Hit>;
    const float reach = r_.one_in(2) ? Ray{}.max_distance : r_.number(0, 8);
    const Ray ray{r_.place(), r_.one_in(4) ? Vec3{0, -1, 0} : r_.vector(1), reach};
    const PlacedShape placed{shape(), ray.origin, r_.orientation()};
    switch (r_.below(7)) {
      case 0:
        return asking<Nearest>("cast_ray", ray, [](const auto&... all) { return cast_ray(all...); });
      case 1:
        return asking<std::uint8_t>("cast_ray_any", ray, [](const auto&... all) { return cast_ray_any(all...); });
      case 2:
        return asking<std::vector<Hit>>("cast_ray_all", ray, [](const auto&... all) { return cast_ray_all(all...); });
      case 3:
        return asking<Nearest>("cast_shape", ShapeCast{placed, ray.direction, reach},
                               [](const auto&... all) { return cast_shape(all...); });
      case 4:
        return asking<std::vector<BodyId>>("overlap_shape", placed,
                                           [](const auto&... all) { return overlap_shape(all...); });
      case 5:
        return asking<Nearest>("closest_point", PointProbe{ray.origin, reach},
                               [](const auto&... all) { return closest_point(all...); });
      default:
        return asking<std::vector<BodyId>>("overlap_box",
                                           WorldBox{ray.origin, ray.origin + Position{r_.size(), 2, r_.size()}},
                                           [](const auto&... all) { return overlap_box(all...); });
    }
  }

  Call about_characters() {
    const std::size_t count = known_.characters.size();
    if (count == 0 || r_.one_in(8)) {
      return {"a new character", [which = r_.below(3), made = r_.character()](Session& s) {
                if (which >= s.characters.size()) return s.characters.push_back(made);
                const BodyId kept = s.characters[which].body;
                s.characters[which] = made;
                if (s.world.contains(kept)) s.characters[which].body = kept;
              }};
    }
    const std::size_t which = r_.below(count);
    switch (r_.below(8)) {
      case 0:
        return {"attach_body", [=](Session& s) { attach_body(s.world, s.characters[which]); }};
      case 1:
        return {"detach_body", [=](Session& s) { detach_body(s.world, s.characters[which]); }};
      case 2:
        return {"a character's force", [=, force = CharacterForces::Force{r_.vector(300), r_.one_in(2)}](Session& s) {
                  s.characters[which].forces.set("push", force);
                }};
      default:
        return {"move_characters", [dt = r_.number(0.01F, 0.03F)](Session& s) {
                  move_characters(s.world, s.characters, dt);
                  s.answers(s.characters);
                }};
    }
  }

  RandomValues& r_;
  const Session& known_;
};

}  // namespace

Call random_call(RandomValues& random, const Session& session) { return CallMaker(random, session).any(); }

}  // namespace scree
