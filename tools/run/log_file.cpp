#include "run/log_file.hpp"

#include <algorithm>
#include <set>

#include "run/measures.hpp"
#include "run/messages.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t most_watched = 256;
constexpr std::size_t load_columns = 6;

/// It goes by the names alone, which a run does not change, so that a resumed run has the same columns.
std::vector<std::size_t> ids_to_watch(const std::vector<std::string>& names) {
  std::vector<std::size_t> ids;
  for (std::size_t id = 0; id < names.size(); ++id) {
    if (!names[id].empty()) ids.push_back(id);
  }
  if (ids.size() > most_watched) std::erase_if(ids, [&](std::size_t id) { return names[id].ends_with(']'); });
  if (ids.size() > most_watched) {
    warn("--log: only the first " + count_text(most_watched) + " of " + count_text(ids.size()) +
         " named bodies get columns; --contacts has the forces on all");
    ids.resize(most_watched);
  }
  return ids;
}

class Header {
 public:
  /// Adds a column such as "floor.fx" for each suffix. `place` serves for a name that is empty or taken.
  void add(const std::string& name, const std::string& place, std::initializer_list<const char*> suffixes) {
    std::string stem = name.empty() ? place : name;
    while (!taken_.insert(stem + *suffixes.begin()).second) stem += "@" + place;
    for (const char* suffix : suffixes) append_fields(text_, stem + suffix);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_ =
      "step,time,bodies,awake,kinetic_energy,rotational_energy,potential_energy,total_energy,px,py,pz,lx,ly,lz,"
      "contacts,contact_points,max_overlap";
  std::set<std::string> taken_;
};

}  // namespace

std::string LogFile::choose_columns(const OpenScene& scene) {
  Header header;
  for (const std::size_t id : ids_to_watch(scene.names.bodies)) {
    header.add(scene.names.bodies[id], list_place("bodies", id), {".fx", ".fy", ".fz", ".tx", ".ty", ".tz"});
    watched_.push_back(scene.made.find(id));
  }
  for (std::size_t i = 0; const RunningEmitter& running : scene.made.emitters()) {
    header.add(running.emitter.name, list_place("emitters", i++), {".emitted", ".emitted_mass"});
  }
  for (std::size_t i = 0; const Sink& sink : scene.made.sinks()) {
    header.add(sink.name, list_place("sinks", i++), {".count", ".mass"});
  }
  return header.text();
}

void LogFile::write_rows(const OpenScene& scene) {
  const World& world = scene.made.world;
  const Totals totals = totals_of(scene.made);
  const double kinetic = totals.translation + totals.rotation;
  const std::vector<TouchingPair> pairs = touching_pairs(scene.made);
  float overlap = 0;
  for (const TouchingPair& pair : pairs) overlap = std::max(overlap, pair.overlap);

  std::string row = number_text(scene.steps_done);
  append_all(row, scene.time, totals.bodies, totals.awake, kinetic, totals.rotation, totals.potential,
             kinetic + totals.potential, totals.momentum, totals.angular_momentum, pairs.size(),
             contact_points(world).size(), overlap);
  for (const std::optional<BodyId>& body : watched_) {
    if (body && world.contains(*body)) {
      const ContactLoad load = contact_load(world, *body);
      append_all(row, load.force, load.torque);
    } else {
      row.append(load_columns, ',');
    }
  }
  for (const RunningEmitter& running : scene.made.emitters()) append_all(row, running.emitted, running.mass);
  for (const Sink& sink : scene.made.sinks()) append_all(row, sink.count, sink.mass);
  file().write(row += '\n');
}

}  // namespace scree::tools
