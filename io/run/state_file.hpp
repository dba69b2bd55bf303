// The bodies' states, as the CSV of --state.
#pragma once

#include <string_view>

#include "run/csv_output.hpp"

namespace scree::tools {

inline constexpr std::string_view state_header = "step,id,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz";

/// Calls `visit` with each number, in the order of the columns and in its own type.
template <class Visitor>
void for_each_number(const BodyState& state, const Visitor& visit) {
  const auto& [position, q, velocity, spin] = state;
  for (const double number : {position.x, position.y, position.z}) visit(number);
  for (const float number : {q.x, q.y, q.z, q.w, velocity.x, velocity.y, velocity.z, spin.x, spin.y, spin.z})
    visit(number);
}

/// Replaces `row` with a body's cells under `state_header`.
void start_state_row(const OpenScene& scene, BodyId body, std::string& row);

class StateFile : public CsvOutput {
 public:
  using CsvOutput::CsvOutput;

 private:
  std::string choose_columns(const OpenScene& /*scene*/) override { return std::string(state_header); }
  void make_rows(const OpenScene& scene, const Processes::Write& write) override;
};

}  // namespace scree::tools
