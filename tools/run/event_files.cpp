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

}  // namespace

EventWriter::EventWriter(const SceneWorld& simulation, const SceneNames& names)
    : world_(simulation.world), names_(names) {
  for (std::uint32_t id = 0; id < simulation.bodies.size(); ++id) {
    const std::size_t index = simulation.bodies[id].index;
    if (index >= ids_.size()) ids_.resize(index + 1);
    ids_[index] = id;
  }
}

void EventWriter::append_body(std::string& row, BodyId body) const {
  if (body == BodyId{}) {
    row += ",,";
  } else {
    append_all(row, ids_[body.index], name_at(names_.bodies, ids_[body.index]));
  }
}

void EventWriter::write_event_header(OutputFile& file) {
  file.write("step,event,id_a,name_a,id_b,name_b,x,y,z,nx,ny,nz,speed,joint,joint_name,force,torque\n");
}

void EventWriter::write_events(OutputFile& file, std::int64_t step) const {
  constexpr std::size_t hit_columns = 7;
  constexpr std::size_t joint_columns = 4;
  std::string row;
  const auto start = [&](std::string_view event, BodyId a, BodyId b) {
    row = number_text(step);
    append_fields(row, event);
    append_body(row, a);
    append_body(row, b);
  };
  const auto finish = [&](std::size_t empty_columns) { file.write(row.append(empty_columns, ',') += '\n'); };
  const auto write = [&](std::string_view event, BodyId a, BodyId b) {
    start(event, a, b);
    finish(hit_columns + joint_columns);
  };

  const BodyEvents bodies = body_events(world_);
  const ContactEvents contacts = contact_events(world_);
  const SensorEvents sensors = sensor_events(world_);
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
  for (const JointEvent& event : joint_events(world_)) {
    start("joint_break", event.first, event.second);
    append_all(row.append(hit_columns, ','), event.user_data, name_at(names_.joints, event.user_data),
               length(event.reaction.force), length(event.reaction.torque));
    finish(0);
  }
  for (const BodyId body : bodies.slept) write("slept", body, {});
}

void EventWriter::write_contact_header(OutputFile& file) {
  file.write(
      "step,id_a,name_a,id_b,name_b,ax,ay,az,bx,by,bz,local_ax,local_ay,local_az,local_bx,local_by,local_bz,"
      "nx,ny,nz,separation,normal_force,fx,fy,fz,tx,ty,tz,material_a,material_b\n");
}

void EventWriter::write_contacts(OutputFile& file, std::int64_t step) const {
  std::string row;
  for (const ContactPoint& point : contact_points(world_)) {
    row = number_text(step);
    append_body(row, point.a);
    append_body(row, point.b);
    append_all(row, point.point_a, point.point_b, point.local_a, point.local_b, point.normal, point.separation,
               point.normal_force, point.friction_force, point.friction_torque,
               name_at(names_.materials, point.material_a), name_at(names_.materials, point.material_b));
    file.write(row += '\n');
  }
}

}  // namespace scree::tools
