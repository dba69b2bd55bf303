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

/// The columns of a body that is gone are empty.
void append_loads(std::string& row, const OpenScene& scene, std::span<const std::size_t> ids) {
  std::vector<double> sums;
  for (const std::size_t id : ids) {
    const std::optional<BodyId> body = scene.processes->find(scene.made, id);
    const auto [force, torque] = body ? contact_load(scene.made.world, *body) : ContactLoad{};
    sums.insert(sums.end(), {body ? 1.0 : 0.0, force.x, force.y, force.z, torque.x, torque.y, torque.z});
  }
  scene.processes->sum(sums);
  for (std::size_t first = 0; first < sums.size(); first += 1 + load_columns) {
    for (std::size_t column = 1; column <= load_columns; ++column)
      sums[first] > 0 ? append_fields(row, static_cast<float>(sums[first + column])) : row.push_back(',');
  }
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
  watched_ = ids_to_watch(scene.names.bodies);
  for (const std::size_t id : watched_) {
    header.add(scene.names.bodies[id], list_place("bodies", id), {".fx", ".fy", ".fz", ".tx", ".ty", ".tz"});
  }
  for (std::size_t i = 0; const RunningEmitter& running : scene.made.emitters()) {
    header.add(running.emitter.name, list_place("emitters", i++), {".emitted", ".emitted_mass"});
  }
  for (std::size_t i = 0; const Sink& sink : scene.made.sinks()) {
    header.add(sink.name, list_place("sinks", i++), {".count", ".mass"});
  }
  std::string text = header.text();
  for (int level = 0; level <= deepest_level; ++level) text += ",level_" + number_text(level);
  return text + ",deepest_overlap,islands_held_back";
}

void LogFile::make_rows(const OpenScene& scene, const Processes::Write& write) {
  const Totals totals = totals_of(scene.made, *scene.processes);
  const double kinetic = totals.translation + totals.rotation;
  const std::vector<TouchingPair> pairs = touching_pairs(scene.made);
  float overlap = 0;
  for (const TouchingPair& pair : pairs) overlap = std::max(overlap, pair.overlap);
  overlap = scene.processes->largest_magnitude(overlap);
  std::array counts{static_cast<double>(pairs.size()), static_cast<double>(contact_points(scene.made.world).size())};
  scene.processes->sum(counts);

  std::string row = number_text(scene.steps_done);
  append_all(row, scene.time, totals.bodies, totals.awake, kinetic, totals.rotation, totals.potential,
             kinetic + totals.potential, totals.momentum, totals.angular_momentum,
             static_cast<std::uint64_t>(counts[0]), static_cast<std::uint64_t>(counts[1]), overlap);
  append_loads(row, scene, watched_);
  for (const RunningEmitter& running : scene.made.emitters()) append_all(row, running.emitted, running.mass);
  for (const Sink& sink : scene.made.sinks()) append_all(row, sink.count, sink.mass);
  for (const std::uint64_t bodies : scene.levels.bodies) append_all(row, bodies);
  append_all(row, scene.levels.deepest_overlap, scene.levels.islands_held_back);
  write(row += '\n');
}

}  // namespace scree::tools
