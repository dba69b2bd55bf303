#include "run/event_files.hpp"

#include <algorithm>

#include "run/measures.hpp"

namespace scree::tools {
namespace {

/// Appends the id and the name, which are both empty for no body.
void append_body(std::string& row, const OpenScene& scene, BodyId body) {
  if (body == BodyId{}) {
    row += ",,";
  } else {
    append_all(row, scene.made.id_of(body), scene.made.name_of(body, scene.names));
  }
}

void append_contact(std::string& rows, const OpenScene& scene, const ContactPoint& found) {
  const ContactPoint point = in_order_of_ids(scene.made, found);
  append_number(rows, scene.steps_done);
  append_body(rows, scene, point.a);
  append_body(rows, scene, point.b);
  append_all(rows, point.point_a, point.point_b, point.local_a, point.local_b, point.normal, point.separation,
             point.normal_force, point.friction_force, point.friction_torque,
             name_at(scene.names.materials, point.material_a), name_at(scene.names.materials, point.material_b),
             point.child_a, point.child_b);
  rows += '\n';
}

}  // namespace

std::string EventFile::choose_columns(const OpenScene& /*scene*/) {
  return "step,event,id_a,name_a,id_b,name_b,x,y,z,nx,ny,nz,speed,joint,joint_name,force,torque,child_a,child_b";
}

void EventFile::after_step(const OpenScene& scene) {
  const World& world = scene.made.world;
  constexpr std::size_t hit_columns = 7;
  constexpr std::size_t joint_columns = 4;
  constexpr std::size_t child_columns = 2;
  std::string row;
  const auto start = [&](std::string_view event, BodyId a, BodyId b) {
    row = number_text(scene.steps_done);
    append_fields(row, event);
    append_body(row, scene, a);
    append_body(row, scene, b);
  };
  const auto finish = [&](std::size_t empty_columns) { add_rows(row.append(empty_columns, ',') += '\n'); };
  const auto finish_with = [&](std::size_t empty_columns, const ChildPair& children) {
    append_all(row.append(empty_columns, ','), children.a, children.b);
    finish(0);
  };
  const auto write = [&](std::string_view event, BodyId a, BodyId b) {
    start(event, a, b);
    finish(hit_columns + joint_columns + child_columns);
  };
  const auto write_pairs = [&](std::string_view event, std::span<const BodyPairEvent> pairs,
                               std::span<const ChildPair> children) {
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const ContactPoint ordered = in_order_of_ids(
          scene.made, {.a = pairs[i].a, .b = pairs[i].b, .child_a = children[i].a, .child_b = children[i].b});
      start(event, ordered.a, ordered.b);
      finish_with(hit_columns + joint_columns, {ordered.child_a, ordered.child_b});
    }
  };
  const auto write_visits = [&](std::string_view event, std::span<const SensorEvent> visits,
                                std::span<const ChildPair> children) {
    for (std::size_t i = 0; i < visits.size(); ++i) {
      start(event, visits[i].sensor, visits[i].visitor);
      finish_with(hit_columns + joint_columns, children[i]);
    }
  };

  const BodyEvents bodies = body_events(world);
  const ContactEvents contacts = contact_events(world);
  const SensorEvents sensors = sensor_events(world);
  for (const BodyId body : scene.made.emitted()) write("emitted", body, {});
  for (const BodyId body : bodies.woken) write("woken", body, {});
  write_pairs("contact_begin", contacts.began, contact_event_children(world).began);
  for (const HitEvent& hit : contacts.hits) {
    const ContactPoint point = in_order_of_ids(
        scene.made, {.a = hit.a, .b = hit.b, .normal = hit.normal, .child_a = hit.child_a, .child_b = hit.child_b});
    start("hit", point.a, point.b);
    append_all(row, hit.point, point.normal, hit.speed);
    finish_with(joint_columns, {point.child_a, point.child_b});
  }
  write_pairs("contact_end", contacts.ended, contact_event_children(world).ended);
  write_visits("sensor_enter", sensors.entered, sensor_event_children(world).began);
  write_visits("sensor_leave", sensors.left, sensor_event_children(world).ended);
  for (const JointEvent& event : joint_events(world)) {
    start(event.cause == JointEvent::Cause::Broke ? "joint_break" : "joint_removed", event.first, event.second);
    append_all(row.append(hit_columns, ','), event.user_data, name_at(scene.names.joints, event.user_data),
               length(event.reaction.force), length(event.reaction.torque));
    finish(child_columns);
  }
  for (const BodyId body : bodies.slept) write("slept", body, {});
  for (const BodyId body : world.set_aside()) write("set_aside", body, {});
  for (const BodyId body : scene.made.sunk()) write("sunk", body, {});
}

std::string ContactFile::choose_columns(const OpenScene& /*scene*/) {
  return "step,id_a,name_a,id_b,name_b,ax,ay,az,bx,by,bz,local_ax,local_ay,local_az,local_bx,local_by,local_bz,"
         "nx,ny,nz,separation,normal_force,fx,fy,fz,tx,ty,tz,material_a,material_b,child_a,child_b";
}

void ContactFile::make_rows(const OpenScene& scene, const Processes::Write& write) {
  const std::span<const ContactPoint> points = contact_points(scene.made.world);
  // The points of a pair go together, as one piece. The key keeps the order of ids below 2³⁰.
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [low, high] = std::minmax({scene.made.id_of(points[i].a), scene.made.id_of(points[i].b)});
    order.emplace_back(((low << 32U) + high) % (std::uint64_t{1} << 62U), i);
  }
  std::ranges::sort(order);
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i <= order.size(); ++i) {
    if (i == 0 || i == order.size() || order[i].first != order[i - 1].first) starts.push_back(i);
  }
  const auto key = [&](std::size_t pair) { return order[starts[pair]].first; };
  const auto make = [&](std::size_t pair, std::string& rows) {
    rows.clear();
    for (std::size_t i = starts[pair]; i < starts[pair + 1]; ++i) append_contact(rows, scene, points[order[i].second]);
  };
  scene.processes->merge({starts.size() - 1, key, make}, write);
}

}  // namespace scree::tools
