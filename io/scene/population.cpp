#include "scene/population.hpp"

#include <algorithm>
#include <map>

#include "output/text.hpp"
#include "scene/limits.hpp"
#include "scene/shape_properties.hpp"
#include "scene/surfaces.hpp"

namespace scree::tools {
namespace {

std::string item_place(const char* list, std::size_t index) { return list + ("[" + number_text(index) + "]"); }

/// Calls `act` for each item of a list in the file, and puts the item's place before the key that an `Error` names.
template <class Item, class Action>
void for_each_item(const char* list, std::vector<Item>& items, const Action& act) {
  for (std::size_t index = 0; index < items.size(); ++index) {
    try {
      act(items[index]);
    } catch (const Error& error) {
      throw Error(item_place(list, index) + "." + error.what());
    }
  }
}

template <class Action>
void for_each_kind(Population& population, const Action& act) {
  for (WrittenFill& fill : population.fills) std::ranges::for_each(fill.mix, act, &WrittenKind::kind);
  for (WrittenEmitter& emitter : population.emitters) std::ranges::for_each(emitter.mix, act, &WrittenKind::kind);
}

std::vector<ShapeProperties> properties_for(const Scene& scene, Population& population) {
  std::vector<BodyDefinition> kinds;
  for_each_kind(population, [&](const BodyKind& kind) { kinds.push_back(kind.body); });
  return shape_properties_of(scene, kinds);
}

/// A query, which finds room for an emitted body, takes no height field.
void replace_height_fields(Scene& scene, std::vector<WrittenEmitter>& emitters) {
  std::map<std::uint32_t, ShapeId> meshes;
  for (WrittenEmitter& emitter : emitters) {
    for (WrittenKind& written : emitter.mix) {
      ShapeId& shape = written.kind.body.shape;
      if (!std::holds_alternative<HeightField>(scene.shapes[shape.index])) continue;
      const auto [mesh, is_new] = meshes.try_emplace(shape.index);
      if (is_new) {
        mesh->second = scene.add_shape(mesh_of(scene.shapes[shape.index]));
        scene.places.shapes.push_back(scene.places.shapes[shape.index]);
      }
      shape = mesh->second;
    }
  }
}

void make_mixes(Scene& scene, Population& population) {
  replace_height_fields(scene, population.emitters);
  MixMaker maker(scene, properties_for(scene, population));
  for_each_item("fill", population.fills, [&](WrittenFill& written) { written.fill.mix = maker.make(written.mix); });
  for_each_item("emitters", population.emitters, [&](WrittenEmitter& written) {
    written.emitter.mix = maker.make(written.mix);
    if (written.mass_rate) written.emitter.rate = *written.mass_rate / maker.mean_mass(written.mix);
  });
}

/// With no sink, all that is emitted stays. With one, it still takes a step to remove a body.
void check_emitted_count(const Scene& scene, std::uint64_t bodies, std::vector<WrittenEmitter>& emitters) {
  const double duration = static_cast<double>(scene.steps) * scene.dt;
  for_each_item("emitters", emitters, [&](const WrittenEmitter& written) {
    const Emitter& emitter = written.emitter;
    const bool ends = emitter.count != Emitter::countless || emitter.stop != Emitter::endless;
    const double until = !scene.sinks.empty() ? emitter.start + scene.dt : ends ? Emitter::endless : duration;
    const std::uint64_t due = emitter.due_before(until);
    if (due > limits::bodies - bodies) {
      const char* const key = due == emitter.count && ends ? "count" : written.mass_rate ? "mass_rate" : "rate";
      throw Error(std::string(key) + ": " + (scene.sinks.empty() ? "with no sink, this" : "in one step, this") +
                  " would take the scene past its limit of " + count_text(limits::bodies) + " bodies");
    }
    if (scene.sinks.empty()) bodies += due;
  });
}

/// Fills and emitters name their bodies alike, and each emitter, sink and region has its columns in a log.
void check_names(const Scene& scene, const Population& population) {
  std::map<std::string, std::string> places;
  const auto claim = [&](const std::string& name, const std::string& place) {
    const auto [earlier, is_new] = places.try_emplace(name, place);
    if (!is_new && !name.empty())
      throw Error(place + ".name: " + in_quotes(name) + " is already used by " + earlier->second);
  };
  for (std::size_t i = 0; i < population.fills.size(); ++i)
    places.try_emplace(population.fills[i].fill.name, item_place("fill", i));
  for (std::size_t i = 0; i < population.emitters.size(); ++i)
    claim(population.emitters[i].emitter.name, item_place("emitters", i));
  places.clear();
  for (std::size_t i = 0; i < scene.sinks.size(); ++i) claim(scene.sinks[i].name, item_place("sinks", i));
  places.clear();
  for (std::size_t i = 0; i < scene.regions.size(); ++i) claim(scene.regions[i].name, item_place("regions", i));
}

void add_fills(Scene& scene, std::vector<WrittenFill>& fills, const Slice& slice) {
  if (fills.empty()) return;
  std::vector<BodyDefinition> kinds;
  for (const WrittenFill& written : fills) {
    for (const BodyKind& kind : written.fill.mix) kinds.push_back(kind.body);
  }
  const std::vector<ShapeProperties> properties = shape_properties_of(scene, kinds);
  for_each_item("fill", fills,
                [&](const WrittenFill& written) { check_fill_may_fit(scene, written.fill, properties); });
  Filler filler(scene, properties, slice);
  for_each_item("fill", fills, [&](const WrittenFill& written) {
    scene.places.fill_starts.push_back(scene.bodies.size());
    filler.add(written.fill);
  });
}

}  // namespace

void populate(Scene& scene, Population population, std::span<const ShapeId> shape_ids, const ShapesByName& shapes,
              const MaterialReader& materials) {
  check_names(scene, population);
  for_each_kind(population, [&](BodyKind& kind) {
    kind.body.shape = shape_ids[kind.body.shape.index];
    materials.complete(kind.body.material);
  });
  if (!population.fills.empty() || !population.emitters.empty()) make_mixes(scene, population);

  std::uint64_t filled = 0;
  for (const WrittenFill& written : population.fills) filled += written.fill.count;
  for (BodyTable& table : population.tables) {
    if (table.updates) continue;
    if (table.has_shape) table.body.shape = shape_ids[table.body.shape.index];
    materials.complete(table.body.material);
    apply_table(table, limits::bodies - filled - scene.bodies.size(), shapes, materials, scene);
  }
  check_emitted_count(scene, scene.bodies.size() + filled, population.emitters);
  add_fills(scene, population.fills,
            std::ranges::any_of(population.tables, &BodyTable::updates) ? Slice{} : population.slice);
  for (const BodyTable& table : population.tables) {
    if (table.updates) apply_table(table, 0, shapes, materials, scene);
  }
  for (WrittenEmitter& written : population.emitters) scene.emitters.push_back(std::move(written.emitter));
}

}  // namespace scree::tools
