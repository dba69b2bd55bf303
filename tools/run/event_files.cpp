#include "run/event_files.hpp"

#include "output/text.hpp"

namespace scree::tools {
namespace {

template <class Number>
void append_fields(std::string& row, Number number) {
  append_number(row += ',', number);
}

template <class Number>
void append_fields(std::string& row, const Vector3<Number>& vector) {
  for (const Number number : {vector.x, vector.y, vector.z}) append_fields(row, number);
}

void append_fields(std::string& row, std::string_view text) { row.append(",").append(csv_field(text)); }

template <class... Values>
void append_all(std::string& row, const Values&... values) {
  (append_fields(row, values), ...);
}

/// Appends the id and the name, which are both empty for no body.
void append_body(std::string& row, const OpenScene& scene, BodyId body) {
  if (body == BodyId{}) {
    row += ",,";
  } else {
    append_all(row, scene.made.id_of(body), std::string_view(scene.made.name_of(body, scene.names)));
  }
}

}  // namespace

void EventFile::begin(const OpenScene& /*scene*/) {
  file().write("step,event,id_a,name_a,id_b,name_b,x,y,z,nx,ny,nz,speed,joint,joint_name,force,torque\n");
}

void EventFile::after_step(const OpenScene& scene) {
  const World& world = scene.made.world;
  constexpr std::size_t hit_columns = 7;
  constexpr std::size_t joint_columns = 4;
  std::string row;
  const auto start = [&](std::string_view event, BodyId a, BodyId b) {
    row = number_text(scene.steps_done);
    append_fields(row, event);
    append_body(row, scene, a);
    append_body(row, scene, b);
  };
  const auto finish = [&](std::size_t empty_columns) { file().write(row.append(empty_columns, ',') += '\n'); };
  const auto write = [&](std::string_view event, BodyId a, BodyId b) {
    start(event, a, b);
    finish(hit_columns + joint_columns);
  };

  const BodyEvents bodies = body_events(world);
  const ContactEvents contacts = contact_events(world);
  const SensorEvents sensors = sensor_events(world);
  for (const BodyId body : bodies.woken) write("woken", body, {});
  for (const auto& [a, b] : contacts.began) write("contact_begin", a, b);
  for (const HitEvent& hit : contacts.hits) {
    start("hit", hit.a, hit.b);
    append_all(row, hit.point, hit.normal, hit.speed);
    finish(joint_columns);
  }
  for (const auto& [a, b] : contacts.ended) write("contact_end", a, b);
  for (const auto& [sensor, visitor] : sensors.entered) write("sensor_enter", sensor, visitor);
  for (const auto& [sensor, visitor] : sensors.left) write("sensor_leave", sensor, visitor);
  for (const JointEvent& event : joint_events(world)) {
    start("joint_break", event.first, event.second);
    append_all(row.append(hit_columns, ','), event.user_data, name_at(scene.names.joints, event.user_data),
               length(event.reaction.force), length(event.reaction.torque));
    finish(0);
  }
  for (const BodyId body : bodies.slept) write("slept", body, {});
}

void ContactFile::begin(const OpenScene& /*scene*/) {
  file().write(
      "step,id_a,name_a,id_b,name_b,ax,ay,az,bx,by,bz,local_ax,local_ay,local_az,local_bx,local_by,local_bz,"
      "nx,ny,nz,separation,normal_force,fx,fy,fz,tx,ty,tz,material_a,material_b\n");
}

void ContactFile::write_frame(const OpenScene& scene) {
  std::string row;
  for (const ContactPoint& point : contact_points(scene.made.world)) {
    row = number_text(scene.steps_done);
    append_body(row, scene, point.a);
    append_body(row, scene, point.b);
    append_all(row, point.point_a, point.point_b, point.local_a, point.local_b, point.normal, point.separation,
               point.normal_force, point.friction_force, point.friction_torque,
               name_at(scene.names.materials, point.material_a), name_at(scene.names.materials, point.material_b));
    file().write(row += '\n');
  }
}

}  // namespace scree::tools
