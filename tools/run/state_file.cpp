#include "run/state_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "output/text.hpp"

namespace scree::tools {
namespace {

/// Calls `visit(body, state)` for every body, holding only a block of states at a time.
template <class Visitor>
void for_each_state(const SceneWorld& simulation, const Visitor& visit) {
  std::array<BodyState, 512> states;
  const std::span<const BodyId> bodies = simulation.bodies();
  for (std::size_t first = 0; first < bodies.size(); first += states.size()) {
    const std::size_t count = std::min(states.size(), bodies.size() - first);
    simulation.world.read_states(bodies.subspan(first, count), std::span(states).first(count));
    for (std::size_t i = 0; i < count; ++i) visit(bodies[first + i], states[i]);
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
  for_each_state(scene.made, [&](BodyId body, const BodyState& state) {
    row = start;
    append_number(row, scene.made.id_of(body));
    row.append(",").append(csv_field(scene.made.name_of(body, scene.names)));
    for_each_number(state, [&](auto number) { append_number(row += ',', number); });
    file().write(row += '\n');
  });
}

void check_states_are_finite(const OpenScene& scene) {
  for_each_state(scene.made, [&](BodyId body, const BodyState& state) {
    bool is_finite = true;
    for_each_number(state, [&](auto number) { is_finite &= std::isfinite(number); });
    if (is_finite) return;
    const std::string name = scene.made.name_of(body, scene.names);
    throw std::runtime_error("the simulation broke down: by step " + number_text(scene.steps_done) +
                             " the state of body " + number_text(scene.made.id_of(body)) +
                             (name.empty() ? "" : " (" + in_quotes(name) + ")") +
                             " is not finite; look for extreme speeds, masses or sizes, or use a smaller dt");
  });
}

}  // namespace scree::tools
