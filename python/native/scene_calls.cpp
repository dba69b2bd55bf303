// What a scene knows beyond its world.
#include "native/columns.hpp"
#include "run/open_scene.hpp"

namespace scree::python {
namespace {

using tools::OpenScene;

void progress(OpenScene& scene, const Arguments&, Results& out) {
  out.one("dt", scene.dt);
  out.one("substeps", scene.substeps);
  out.one("steps_done", scene.steps_done);
  out.one("steps_left", scene.steps_left);
  out.one("time", scene.time);
}

void warnings(OpenScene& scene, const Arguments&, Results& out) { out.texts("warning", scene.warnings); }

void bodies(OpenScene& scene, const Arguments&, Results& out) { out.column("body", scene.made.bodies()); }

void ids(OpenScene& scene, const Arguments& in, Results& out) {
  out.column("value", map_column<BodyId>(
                          in, "body", [&](BodyId body) { return static_cast<std::int64_t>(scene.made.id_of(body)); }));
}

void body_names(OpenScene& scene, const Arguments&, Results& out) {
  std::vector<BodyId> named;
  std::vector<std::string> names;
  for (const BodyId body : scene.made.bodies()) {
    std::string name = scene.made.name_of(body, scene.names);
    if (name.empty()) continue;
    named.push_back(body);
    names.push_back(std::move(name));
  }
  out.column("handle", named);
  out.texts("name", names);
}

void joints(OpenScene& scene, const Arguments&, Results& out) {
  out.column("handle", scene.made.joints());
  out.texts("name", scene.names.joints);
}

struct Tally {
  std::string name;
  std::uint64_t count = 0;
  double mass = 0;
};

void write_tallies(const std::vector<Tally>& tallies, Results& out) {
  std::vector<std::string> names(tallies.size());
  std::ranges::transform(tallies, names.begin(), &Tally::name);
  out.texts("name", names);
  out.write(tallies, [](const Tally& tally, auto& field) {
    field("count", tally.count);
    field("mass", tally.mass);
  });
}

void emitters(OpenScene& scene, const Arguments&, Results& out) {
  std::vector<Tally> tallies;
  for (const auto& each : scene.made.emitters()) tallies.push_back({each.emitter.name, each.emitted, each.mass});
  write_tallies(tallies, out);
}

void sinks(OpenScene& scene, const Arguments&, Results& out) {
  std::vector<Tally> tallies;
  for (const auto& sink : scene.made.sinks()) tallies.push_back({sink.name, sink.count, sink.mass});
  write_tallies(tallies, out);
}

void regions(OpenScene& scene, const Arguments&, Results& out) {
  const std::vector<tools::WatchedRegion>& all = scene.made.regions;
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &tools::WatchedRegion::name);
  out.texts("name", names);
  out.write(all, [](const tools::WatchedRegion& region, auto& field) {
    field("flow", region.flow);
    field("passed", region.passed);
  });
  write_measures(measure_regions(scene.made.world, tools::places_of(all)), out);
}

}  // namespace

CallsOn<OpenScene> scene_calls() {
  return {{"scene.progress", progress}, {"scene.warnings", warnings}, {"scene.bodies", bodies},
          {"scene.ids", ids},           {"scene.joints", joints},     {"scene.body_names", body_names},
          {"scene.emitters", emitters}, {"scene.sinks", sinks},       {"scene.regions", regions}};
}

}  // namespace scree::python
