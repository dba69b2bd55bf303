// A world's periodic box and its stress.
#include "model/schema/periodic.hpp"
#include "native/columns.hpp"

namespace scree::python {
namespace {

void change_periodic_box(World& world, const Arguments& in, Results&) {
  std::optional<PeriodicBox> box;
  Arguments::Reader field(in);
  if (in.has("min")) declared_fields(box.emplace(), field);
  set_periodic_box(world, box);
}

void describe_periodic_box(World& world, const Arguments&, Results& out) {
  if (const std::optional<PeriodicBox> box = periodic_box(world)) out.write(std::span(&*box, 1), declared_fields);
}

void describe_periodic_stress(World& world, const Arguments&, Results& out) {
  const auto rows_of = [](const Symmetric3<double>& m) {
    return std::array{Position{m.xx, m.xy, m.xz}, Position{m.xy, m.yy, m.yz}, Position{m.xz, m.yz, m.zz}};
  };
  const std::optional<PeriodicStress> stress = periodic_stress(world);
  if (!stress) return;
  out.column("total", rows_of(stress->total()));
  out.column("contact", rows_of(stress->contact));
  out.column("kinetic", rows_of(stress->kinetic));
}

void periodic_offsets(World& world, const Arguments& in, Results& out) {
  const std::vector<Position> from = in.column<Position>("origin");
  std::vector<Position> to = in.column<Position>("point");
  for_each_row(to.size(), [&](std::size_t i) { to[i] = periodic_offset(world, from[i], to[i]); });
  out.column("value", to);
}

void periodic_flows(World& world, const Arguments& in, Results& out) {
  out.column("value",
             map_column<Position>(in, "point", [&](const Position& point) { return periodic_flow(world, point); }));
}

}  // namespace

Calls periodic_calls() {
  return {{"set_periodic_box", change_periodic_box},
          {"periodic_box", describe_periodic_box},
          {"periodic_stress", describe_periodic_stress},
          {"periodic_offset", periodic_offsets},
          {"periodic_flow", periodic_flows}};
}

}  // namespace scree::python
