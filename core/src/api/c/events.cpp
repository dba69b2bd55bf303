#include "scree/events.hpp"

#include "api/c/worlds.hpp"

using namespace scree;
using namespace scree::c;

namespace {

constexpr scree_reports default_reports{.hit_speed = SCREE_AUTO};

std::span<const BodyId> bodies_that(const World& world, scree_body_event_kind kind) {
  check_choice("kind", kind, SCREE_BODY_SET_ASIDE);
  if (kind == SCREE_BODY_SET_ASIDE) return world.set_aside();
  const BodyEvents events = body_events(world);
  return kind == SCREE_BODY_MOVED ? events.moved : kind == SCREE_BODY_SLEPT ? events.slept : events.woken;
}

scree_hit_event hit_event_of(const HitEvent& hit) {
  return {to_c(hit.a), to_c(hit.b), to_c(hit.point), to_c(hit.normal), hit.speed, hit.child_a, hit.child_b};
}

scree_joint_event joint_event_of(const JointEvent& event) {
  return {.joint = to_c(event.joint),
          .first = to_c(event.first),
          .second = to_c(event.second),
          .cause = static_cast<scree_joint_event_cause>(event.cause),
          .reaction = to_c(event.reaction),
          .user_data = event.user_data};
}

scree_contact_point contact_point_of(const ContactPoint& point) {
  return {.a = to_c(point.a),
          .b = to_c(point.b),
          .point_a = to_c(point.point_a),
          .point_b = to_c(point.point_b),
          .local_a = to_c(point.local_a),
          .local_b = to_c(point.local_b),
          .normal = to_c(point.normal),
          .separation = point.separation,
          .normal_force = point.normal_force,
          .friction_force = to_c(point.friction_force),
          .friction_torque = to_c(point.friction_torque),
          .material_a = point.material_a,
          .material_b = point.material_b,
          .child_a = point.child_a,
          .child_b = point.child_b};
}

}  // namespace

scree_status scree_reports_init(scree_reports* reports, size_t size) {
  return initialise("reports", reports, size, default_reports);
}

scree_status scree_set_reports(scree_world* world, const scree_reports* reports) {
  return with_world(world, [&](World& w) {
    const scree_reports given = read("reports", reports, default_reports);
    set_reports(w, {.contacts = given.contacts, .bodies = given.bodies, .hit_speed = if_given(given.hit_speed)});
  });
}

scree_status scree_get_reports(const scree_world* world, scree_reports* reports, size_t size) {
  return with_world(world, [&](const World& w) {
    const Reports chosen = scree::reports(w);
    Results("reports", reports, size)
        .set(
            0,
            {.contacts = chosen.contacts, .bodies = chosen.bodies, .hit_speed = chosen.hit_speed.value_or(SCREE_AUTO)});
  });
}

scree_status scree_get_pair_events(const scree_world* world, scree_pair_event_kind kind, scree_body_pair* pairs,
                                   size_t capacity, size_t* count) {
  return with_world(world, [&](const World& w) {
    check_choice("kind", kind, SCREE_SENSOR_LEFT);
    const Results results("pairs", pairs, sizeof *pairs, capacity);
    const auto pair_of = [](const auto& event) { return std::bit_cast<scree_body_pair>(event); };
    if (kind == SCREE_CONTACT_BEGAN) results.list(contact_events(w).began, pair_of, count);
    if (kind == SCREE_CONTACT_ENDED) results.list(contact_events(w).ended, pair_of, count);
    if (kind == SCREE_SENSOR_ENTERED) results.list(sensor_events(w).entered, pair_of, count);
    if (kind == SCREE_SENSOR_LEFT) results.list(sensor_events(w).left, pair_of, count);
  });
}

scree_status scree_get_pair_event_children(const scree_world* world, scree_pair_event_kind kind,
                                           scree_child_pair* children, size_t capacity, size_t* count) {
  return with_world(world, [&](const World& w) {
    check_choice("kind", kind, SCREE_SENSOR_LEFT);
    const Results results("children", children, sizeof *children, capacity);
    const auto pair_of = [](const ChildPair& pair) { return scree_child_pair{pair.a, pair.b}; };
    if (kind == SCREE_CONTACT_BEGAN) results.list(contact_event_children(w).began, pair_of, count);
    if (kind == SCREE_CONTACT_ENDED) results.list(contact_event_children(w).ended, pair_of, count);
    if (kind == SCREE_SENSOR_ENTERED) results.list(sensor_event_children(w).began, pair_of, count);
    if (kind == SCREE_SENSOR_LEFT) results.list(sensor_event_children(w).ended, pair_of, count);
  });
}

scree_status scree_get_body_events(const scree_world* world, scree_body_event_kind kind, scree_body_id* bodies,
                                   size_t capacity, size_t* count) {
  return with_world(world,
                    [&](const World& w) { list_twins("bodies", bodies_that(w, kind), bodies, capacity, count); });
}

scree_status scree_get_hit_events(const scree_world* world, scree_hit_event* events, size_t size, size_t capacity,
                                  size_t* count) {
  return with_world(world, [&](const World& w) {
    Results("events", events, size, capacity).list(contact_events(w).hits, hit_event_of, count);
  });
}

scree_status scree_get_joint_events(const scree_world* world, scree_joint_event* events, size_t size, size_t capacity,
                                    size_t* count) {
  return with_world(world, [&](const World& w) {
    Results("events", events, size, capacity).list(joint_events(w), joint_event_of, count);
  });
}

scree_status scree_get_contact_points(const scree_world* world, scree_contact_point* points, size_t size,
                                      size_t capacity, size_t* count) {
  return with_world(world, [&](const World& w) {
    Results("points", points, size, capacity).list(contact_points(w), contact_point_of, count);
  });
}

scree_status scree_set_contact_hook(scree_world* world, scree_contact_hook hook) {
  return with_world(world, [&](World& w) { set_contact_hook(w, hook_of(hook)); });
}

scree_status scree_get_contact_points_of(const scree_world* world, scree_body_id body, scree_contact_point* points,
                                         size_t size, size_t capacity, size_t* count) {
  return with_world(world, [&](const World& w) {
    Results("points", points, size, capacity).list(contact_points(w, from_c(body)), contact_point_of, count);
  });
}

scree_status scree_get_contact_load(const scree_world* world, scree_body_id body, scree_load* load) {
  return with_world(world, [&](const World& w) {
    required("load", load) = std::bit_cast<scree_load>(contact_load(w, from_c(body)));
  });
}
