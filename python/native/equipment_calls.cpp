// Trajectories, walls that hold a force, and the measures of regions.
#include "model/schema/equipment.hpp"
#include "native/columns.hpp"

namespace scree::python {
namespace {

BodyId only_body(const Arguments& in) { return in.column<BodyId>("body").at(0); }

void start_trajectory(World& world, const Arguments& in, Results&) {
  const auto times = in.list<double>("times");
  const auto positions = in.list<Position>("positions");
  const auto orientations = in.list<Quat>("orientations");
  if (in.has("positions")) check_same_count("positions", positions.size(), times.size(), "times");
  if (in.has("orientations")) check_same_count("orientations", orientations.size(), times.size(), "times");
  const BodyId body = only_body(in);
  std::vector<Keyframe> keyframes;
  for (std::size_t i = 0; i < times.size(); ++i) {
    keyframes.push_back({times[i], positions.empty() ? world.position(body) : positions[i],
                         orientations.empty() ? world.orientation(body) : orientations[i]});
  }
  set_trajectory(world, body, in.read<Trajectory>(declared_fields).at(0), keyframes);
}

void stop_trajectory(World& world, const Arguments& in, Results&) { end_trajectory(world, only_body(in)); }

void start_holding(World& world, const Arguments& in, Results&) {
  hold_force(world, only_body(in), in.read<HeldForce>(declared_fields).at(0));
}

template <bool (*test)(const World&, BodyId)>
void test_bodies(World& world, const Arguments& in, Results& out) {
  struct Answer {
    bool value = false;
  };
  out.write(map_column<BodyId>(in, "body", [&](BodyId body) { return Answer{test(world, body)}; }),
            [](const Answer& answer, auto& field) { field("value", answer.value); });
}

std::vector<SampleRegion> read_regions(const Arguments& in) {
  return in.read<SampleRegion>([](SampleRegion& region, Arguments::Reader& field) {
    field("low", region.min);
    field("high", region.max);
    field("cylinder", region.cylinder_axis);
    field("mask", region.mask);
  });
}

void measure(World& world, const Arguments& in, Results& out) {
  write_measures(measure_regions(world, read_regions(in)), out);
}

void passed(World& world, const Arguments& in, Results& out) {
  out.column("value", mass_passed(world, read_regions(in), in.list<BodyId>("body"), in.list<Position>("earlier")));
}

}  // namespace

void write_measures(std::span<const RegionMeasures> all, Results& out) {
  out.write(all, [](const RegionMeasures& measures, auto& field) {
    constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
    const auto [xx, yy, zz, xy, xz, yz] =
        measures.stress.value_or(Symmetric3<double>{unknown, unknown, unknown, unknown, unknown, unknown});
    field("grains", measures.grains);
    field("mass", measures.mass);
    field("solid_fraction", measures.solid_fraction);
    field("coordination", measures.coordination());
    field("stress_x", Position{xx, xy, xz});
    field("stress_y", Position{xy, yy, yz});
    field("stress_z", Position{xz, yz, zz});
  });
}

Calls equipment_calls() {
  return {{"set_trajectory", start_trajectory},
          {"end_trajectory", stop_trajectory},
          {"has_trajectory", test_bodies<has_trajectory>},
          {"hold_force", start_holding},
          {"holds_force", test_bodies<holds_force>},
          {"measure_regions", measure},
          {"mass_passed", passed}};
}

}  // namespace scree::python
