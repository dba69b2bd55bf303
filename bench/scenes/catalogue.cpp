#include "bench/scenes/catalogue.hpp"

#include <algorithm>
#include <array>

#include "bench/scenes/awkward_scenes.hpp"
#include "bench/scenes/cliff_scenes.hpp"
#include "bench/scenes/copies.hpp"
#include "bench/scenes/crowd_scenes.hpp"
#include "bench/scenes/jointed_scenes.hpp"
#include "bench/scenes/scenery_scenes.hpp"
#include "bench/scenes/shape_scenes.hpp"
#include "bench/scenes/standard_scenes.hpp"
#include "bench/scenes/table.hpp"
#include "input/suggest.hpp"
#include "output/text.hpp"

namespace scree::tools::bench {
namespace {

template <Workload (*Make)()>
Workload copied(std::size_t bodies) {
  return copies_of(Make(), bodies);
}

constexpr std::string_view standard = "standard";
constexpr std::string_view shape_group = "shapes";
constexpr std::string_view features = "features";
constexpr std::string_view cliffs = "cliffs";
constexpr std::array groups{standard, shape_group, features, cliffs};

constexpr auto catalogue = std::to_array<BuiltIn>({
    {"pyramids", standard, "resting pyramids of 55 cubes: many small islands", 10'780, pyramids},
    {"wall", standard, "a pyramid of cubes, 100 high: one deep island", 5'050, copied<wall>},
    {"spheres", standard, "spheres of three sizes fall into a bin", 20'480, spheres},
    {"rubble", standard, "boxes, spheres, capsules and hulls fall into a bin", 10'240, rubble},
    {"gas", standard, "elastic spheres fly in a closed box", 50'653, gas},
    {"drum", standard, "cubes tumble in a turning drum", 5'120, copied<drum>},
    {"hulls", shape_group, "columns of hulls with 32 corners collapse", 5'120, copied<hulls>},
    {"junkyard", shape_group, "rocks rain into a yard, and a post ploughs through them", 10'584, copied<junkyard>},
    {"washer", shape_group, "small cubes tumble in a ribbed ring of 40 hulls", 8'000, copied<washer>},
    {"barrels", shape_group, "cylinders fall into a bin", 5'290, barrels},
    {"jacks", shape_group, "compounds of three crossed bars fall into a bin", 3'072, jacks},
    {"trees", shape_group, "trunks of 22 hulls fall on a mesh of 240,000 triangles", 50, trees},
    {"terrain", features, "mixed bodies fall onto a mesh of 200,000 triangles", 10'000, terrain},
    {"rays", features, "a step is a million rays into settled rubble", 10'240, rays},
    {"ragdolls", features, "1,000 ragdolls fall in a heap", 11'000, ragdolls},
    {"net", features, "a ball-jointed grid swings from one edge", 10'000, net},
    {"layer", cliffs, "gas, one sphere deep", 50'625, layer, "gas"},
    {"column", cliffs, "gas in an upright tube, 4 spheres wide", 50'656, column, "gas"},
    {"mixed_sizes", cliffs, "gas with diameters from 1 m to 100 m", 50'653, mixed_sizes, "gas"},
    {"flung", cliffs, "gas with one sphere 1,000 km away", 50'653, flung, "gas"},
    {"turned_spheres", cliffs, "spheres, turned 45 degrees about two axes", 20'480, turned_spheres, "spheres"},
    {"turned_pyramids", cliffs, "pyramids, turned likewise", 10'780, turned_pyramids, "pyramids"},
    {"statics", cliffs, "pyramids on a floor of 10,000 static tiles", 10'780, statics, "pyramids"},
    {"static_tray", cliffs, "cubes rest on a static tray", 5'000, static_tray},
    {"tray", cliffs, "cubes rest on a dynamic tray", 5'000, tray, "static_tray"},
    {"churn", cliffs, "spheres, with 1% replaced before each step", 20'480, churn, "spheres"},
    {"awake", cliffs, "pyramids, with 1% of them on moving platforms", 101'695, awake},
    {"asleep", cliffs, "the same, with the other 99% asleep", 101'695, asleep, "awake"},
    {"convoy", cliffs, "a cloud of spheres moves as one at 5 km/s", 50'653, convoy, "gas"},
    {"convoys", cliffs, "three such clouds slide through each other", 50'653, convoys, "gas"},
    {"one_group", cliffs, "cubes of one group are all in one place", 10'000, one_group, "gas"},
    {"masks", cliffs, "the same, kept apart by their masks", 10'000, masks, "gas"},
    {"kinematics", cliffs, "gas, and 10,130 kinematic cubes in one place", 50'653, kinematics, "gas"},
    {"environments", cliffs, "pyramids in one place, each with its own group and floor", 10'780, environments,
     "pyramids"},
    {"planes", cliffs, "spheres, inside a ring of 1,000 planes", 20'480, planes, "spheres"},
    {"sinks", cliffs, "gas, above 1,000 sinks", 50'653, sinks, "gas"},
    {"material_pairs", cliffs, "spheres, with 45,150 pairs of materials", 20'480, material_pairs, "spheres"},
    {"slabs", cliffs, "a compound of 2,500 cubes rests on another", 2, copied<slabs>, "static_tray"},
    {"bullets", cliffs, "bullets strike one dynamic plate", 2'026, bullets, "tray"},
    {"hail", cliffs, "bullets and plain spheres strike a floor at once", 10'000, hail, "bullets"},
    {"mixers", cliffs, "beads are each struck by a spinning paddle", 2'500, mixers, "gas"},
    {"bullet_convoy", cliffs, "a convoy of bullets", 1'000, bullet_convoy, "convoy"},
    {"sensors", cliffs, "sensors are all in one place", 4'000, sensors, "gas"},
    {"triggers", cliffs, "gas, above 10,130 static sensors", 50'653, triggers, "gas"},
    {"takeoff", cliffs, "spheres leave a field of static tiles at 5 km/s", 10'000, takeoff, "convoy"},
    {"rods", cliffs, "rods hang aslant, side by side", 2'025, rods, "gas"},
    {"straw", cliffs, "rods fall across each other, 16 deep", 1'024, straw, "rubble"},
    {"clumps", cliffs, "compounds of 100 spheres spin on each other", 200, clumps, "rubble"},
    {"fine_mesh", cliffs, "cylinders each stand on 600 triangles", 100, fine_mesh, "static_tray"},
    {"small", cliffs, "a world of 100 pieces of rubble", 100, copied<small_world>, "rubble"},
});

}  // namespace

std::span<const BuiltIn> built_ins() { return catalogue; }

const BuiltIn* find_built_in(std::string_view name) {
  for (const BuiltIn& scene : catalogue) {
    if (scene.name == name) return &scene;
  }
  return nullptr;
}

std::vector<std::string> expand_groups(std::span<const std::string> names) {
  std::vector<std::string> expanded;
  const auto add = [&](std::string_view name) {
    if (std::find(expanded.begin(), expanded.end(), name) == expanded.end()) expanded.emplace_back(name);
  };
  for (const std::string& name : names) {
    if (std::ranges::find(groups, name) == groups.end()) add(name);
    for (const BuiltIn& scene : catalogue) {
      if (scene.group != name) continue;
      if (!scene.counterpart.empty()) add(scene.counterpart);
      add(scene.name);
    }
  }
  return expanded;
}

std::string suggest_built_in(std::string_view name) {
  std::vector<std::string_view> names(groups.begin(), groups.end());
  for (const BuiltIn& scene : catalogue) names.push_back(scene.name);
  const std::string hint = suggestion(name, names);
  return hint.empty() ? "; --help lists them" : hint;
}

std::string catalogue_text() {
  Table table{.title = "Built-in scenes (the name of a group runs all of it):",
              .columns = {{"Name", true}, {"Group", true}, {"Bodies"}, {"What it is", true}}};
  for (const BuiltIn& scene : catalogue) {
    table.rows.push_back(
        {std::string(scene.name), std::string(scene.group), count_text(scene.bodies), std::string(scene.description)});
  }
  return plain_text(table);
}

}  // namespace scree::tools::bench
