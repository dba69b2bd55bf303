#include "run/state_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "output/text.hpp"

namespace scree::tools {
namespace {

/// Calls `visit(id, state)` for every body, holding only a block of states at a time.
template <class Visitor>
void for_each_state(const SceneWorld& simulation, const Visitor& visit) {
  std::array<BodyState, 512> states;
  const std::span<const BodyId> bodies = simulation.bodies;
  for (std::size_t first = 0; first < bodies.size(); first += states.size()) {
    const std::size_t count = std::min(states.size(), bodies.size() - first);
    simulation.world.read_states(bodies.subspan(first, count), std::span(states).first(count));
    for (std::size_t i = 0; i < count; ++i) visit(first + i, states[i]);
  }
}

/// Calls `visit` with each number, in the order of the columns and in its own type.
template <class Visitor>
void for_each_number(const BodyState& state, const Visitor& visit) {
  const auto& [position, q, velocity, spin] = state;
  for (const double number : {position.x, position.y, position.z}) visit(number);
  for (const float number : {q.x, q.y, q.z, q.w, velocity.x, velocity.y, velocity.z, spin.x, spin.y, spin.z})
    visit(number);
}

}  // namespace

void StateFile::begin(const OpenScene& /*scene*/) {
  file().write("step,id,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n");
}

void StateFile::write_frame(const OpenScene& scene) {
  const std::string start = number_text(scene.steps_done) + ",";
  std::string row;
  for_each_state(scene.made, [&](std::size_t id, const BodyState& state) {
    row = start;
    append_number(row, id);
    row.append(",").append(csv_field(name_at(scene.names.bodies, id)));
    for_each_number(state, [&](auto number) { append_number(row += ',', number); });
    file().write(row += '\n');
  });
}

void check_states_are_finite(const OpenScene& scene) {
  for_each_state(scene.made, [&](std::size_t id, const BodyState& state) {
    bool is_finite = true;
    for_each_number(state, [&](auto number) { is_finite &= std::isfinite(number); });
    if (is_finite) return;
    const std::string_view name = name_at(scene.names.bodies, id);
    throw std::runtime_error("the simulation broke down: by step " + number_text(scene.steps_done) +
                             " the state of body " + number_text(id) +
                             (name.empty() ? "" : " (" + in_quotes(name) + ")") +
                             " is not finite; look for extreme speeds, masses or sizes, or use a smaller dt");
  });
}

}  // namespace scree::tools
