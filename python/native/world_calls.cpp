// A world's settings, and what its last step reported.
#include "native/columns.hpp"

namespace scree::python {
namespace {

constexpr auto settings_fields = [](auto& settings, auto& field) {
  declared_fields(settings, field);
  field("threads", settings.threads);
  field("isa", settings.isa);
};

void summary(World& world, const Arguments&, Results& out) {
  const WorldSettings settings = world.settings();
  out.write(std::span(&settings, 1), settings_fields);
  if (settings.split_impulse) out.write(std::span(&*settings.split_impulse, 1), declared_fields);
  out.one<std::uint64_t>("body_count", world.body_count());
  out.one<std::uint64_t>("joint_count", joint_count(world));
}

void set_gravity(World& world, const Arguments& in, Results&) { world.set_gravity(read_settings(in).gravity); }
void set_integrator(World& world, const Arguments& in, Results&) { world.set_integrator(read_settings(in).integrator); }
void set_max_refinement(World& world, const Arguments& in, Results&) {
  world.set_max_refinement(read_settings(in).max_refinement);
}
void set_accuracy(World& world, const Arguments& in, Results&) { world.set_accuracy(read_settings(in).accuracy); }
void state_hash(World& world, const Arguments&, Results& out) { out.one("value", world.state_hash()); }
void set_aside(World& world, const Arguments&, Results& out) { out.column("body", world.set_aside()); }

void profile(World& world, const Arguments&, Results& out) {
  const StepProfile step = world.profile();
  out.one("seconds", step.seconds);
  out.one<std::uint64_t>("awake_bodies", step.awake_bodies);
  out.one<std::uint64_t>("pairs", step.pairs);
  out.one<std::uint64_t>("contacts", step.contacts);
  out.column("bodies_by_level", std::vector<std::uint64_t>(step.bodies_by_level.begin(), step.bodies_by_level.end()));
  out.one("deepest_overlap", step.deepest_overlap);
  out.one<std::uint64_t>("islands_held_back", step.islands_held_back);
  for (const PhaseTime& phase : step.phases) out.one(std::string("phase.").append(phase.name), phase.seconds);
}

void switch_reports(World& world, const Arguments& in, Results&) {
  Reports wanted = reports(world);
  Arguments::Reader field(in);
  field("contacts", wanted.contacts);
  field("bodies", wanted.bodies);
  field("hit_speed", wanted.hit_speed);
  set_reports(world, wanted);
}

void chosen_reports(World& world, const Arguments&, Results& out) {
  const Reports chosen = reports(world);
  out.one("contacts", chosen.contacts);
  out.one("bodies", chosen.bodies);
  if (chosen.hit_speed) out.one("hit_speed", *chosen.hit_speed);
}

void points(World& world, const Arguments& in, Results& out) {
  const auto own =
      in.has("body") ? contact_points(world, in.column<BodyId>("body").at(0)) : std::vector<ContactPoint>();
  out.write(in.has("body") ? std::span(own) : contact_points(world), [](const ContactPoint& point, auto& field) {
    field("a", point.a);
    field("b", point.b);
    field("point_a", point.point_a);
    field("point_b", point.point_b);
    field("local_a", point.local_a);
    field("local_b", point.local_b);
    field("normal", point.normal);
    field("separation", point.separation);
    field("normal_force", point.normal_force);
    field("friction_force", point.friction_force);
    field("friction_torque", point.friction_torque);
    field("material_a", point.material_a);
    field("material_b", point.material_b);
    field("child_a", point.child_a);
    field("child_b", point.child_b);
  });
}

void load(World& world, const Arguments& in, Results& out) {
  out.write(map_column<BodyId>(in, "body", [&](BodyId body) { return contact_load(world, body); }), load_fields);
}

/// Writes pairs of bodies or children as one column, two rows to a pair.
template <class Pair>
void write_pairs(std::string_view name, std::span<const Pair> pairs, Results& out) {
  std::vector<std::conditional_t<std::is_same_v<Pair, ChildPair>, std::uint32_t, BodyId>> rows;
  for (const auto& [first, second] : pairs) rows.insert(rows.end(), {first, second});
  out.column(name, rows);
}

void contacts(World& world, const Arguments&, Results& out) {
  const ContactEvents events = contact_events(world);
  write_pairs("began", events.began, out);
  write_pairs("ended", events.ended, out);
  out.write(events.hits, [](const HitEvent& hit, auto& field) {
    field("a", hit.a);
    field("b", hit.b);
    field("point", hit.point);
    field("normal", hit.normal);
    field("speed", hit.speed);
    field("child_a", hit.child_a);
    field("child_b", hit.child_b);
  });
}

void sensors(World& world, const Arguments&, Results& out) {
  const SensorEvents events = sensor_events(world);
  write_pairs("entered", events.entered, out);
  write_pairs("left", events.left, out);
}

template <EventChildren (*read)(const World&)>
void event_children(World& world, const Arguments&, Results& out) {
  const EventChildren children = read(world);
  write_pairs("began", children.began, out);
  write_pairs("ended", children.ended, out);
}

void body_changes(World& world, const Arguments&, Results& out) {
  const BodyEvents events = body_events(world);
  out.column("moved", events.moved);
  out.column("slept", events.slept);
  out.column("woken", events.woken);
}

}  // namespace

WorldSettings read_settings(const Arguments& in) {
  WorldSettings settings;
  Arguments::Reader field(in);
  settings_fields(settings, field);
  if (in.has("split_impulse.percent")) field.record("split_impulse.", settings.split_impulse.emplace());
  return settings;
}

Calls world_calls() {
  return {{"summary", summary},
          {"set_gravity", set_gravity},
          {"set_integrator", set_integrator},
          {"set_max_refinement", set_max_refinement},
          {"set_accuracy", set_accuracy},
          {"state_hash", state_hash},
          {"set_aside", set_aside},
          {"profile", profile},
          {"set_reports", switch_reports},
          {"reports", chosen_reports},
          {"contact_points", points},
          {"contact_load", load},
          {"contact_events", contacts},
          {"sensor_events", sensors},
          {"contact_event_children", event_children<contact_event_children>},
          {"sensor_event_children", event_children<sensor_event_children>},
          {"body_events", body_changes}};
}

}  // namespace scree::python
