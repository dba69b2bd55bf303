#include "run/log_file.hpp"

#include <algorithm>
#include <set>

#include "run/measures.hpp"
#include "run/messages.hpp"
#include "run/periodic_output.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t most_watched = 256;
constexpr std::size_t load_columns = 6;
constexpr std::size_t region_numbers = 12;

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

/// The columns of a body that is not there are empty.
void append_loads(std::string& row, std::span<const double> counts, std::span<const double> loads) {
  for (std::size_t i = 0; i < loads.size(); ++i)
    counts[i / load_columns] > 0 ? append_fields(row, static_cast<float>(loads[i])) : row.push_back(',');
}

void append_regions(std::string& row, std::span<const double> numbers) {
  for (; !numbers.empty(); numbers = numbers.subspan(region_numbers)) {
    const double grains = numbers[0];
    const double contacts = numbers[1];
    append_all(row, static_cast<float>(numbers[2]), static_cast<float>(grains > 0 ? contacts / grains : 0));
    for (const double number : numbers.subspan(3, region_numbers - 3)) append_fields(row, static_cast<float>(number));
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
  const std::initializer_list<const char*> loads{".fx", ".fy", ".fz", ".tx", ".ty", ".tz"};
  for (const std::size_t id : watched_) header.add(scene.names.bodies[id], list_place("bodies", id), loads);
  const std::vector<Change>& changes = scene.made.timeline.changes;
  for (std::size_t i = 0; i < changes.size() && watched_added_.size() < most_watched; ++i) {
    if (changes[i].name.empty()) continue;
    watched_added_.push_back(i);
    header.add(changes[i].name, list_place("timeline", changes[i].number), loads);
  }
  for (std::size_t i = 0; const RunningEmitter& running : scene.made.emitters()) {
    header.add(running.emitter.name, list_place("emitters", i++), {".emitted", ".emitted_mass"});
  }
  for (std::size_t i = 0; const Sink& sink : scene.made.sinks()) {
    header.add(sink.name, list_place("sinks", i++), {".count", ".mass"});
  }
  for (std::size_t i = 0; const WatchedRegion& region : scene.made.regions) {
    header.add(region.name, list_place("regions", i++),
               {".solid_fraction", ".coordination", ".sxx", ".syy", ".szz", ".sxy", ".sxz", ".syz", ".flow_x",
                ".flow_y", ".flow_z"});
  }
  const LogSums& saved = scene.log_sums;
  if (saved.until_step == scene.steps_done && saved.sums.size() == sample_size(scene)) sums_ = saved;
  std::string text = header.text();
  for (int level = 0; level <= deepest_level; ++level) text += ",level_" + number_text(level);
  return text + ",deepest_overlap,islands_held_back" + periodic_header(scene.made.world);
}

std::vector<std::optional<BodyId>> LogFile::find_watched(const OpenScene& scene) const {
  std::vector<std::optional<BodyId>> bodies;
  for (const std::size_t id : watched_) bodies.push_back(scene.processes->find(scene.made, id));
  for (const std::size_t change : watched_added_) {
    const std::optional<std::uint64_t> id = scene.made.timeline.id_added_by(change);
    bodies.push_back(id ? scene.processes->find(scene.made, *id) : std::nullopt);
  }
  return bodies;
}

std::size_t LogFile::sample_size(const OpenScene& scene) const {
  return (watched_.size() + watched_added_.size()) * load_columns + scene.made.regions.size() * region_numbers +
         periodic_sample(scene.made.world).size();
}

std::vector<double> LogFile::sample(const OpenScene& scene) const {
  const SceneWorld& made = scene.made;
  std::vector<double> numbers;
  for (const std::optional<BodyId>& body : find_watched(scene)) {
    const auto [force, torque] = body ? contact_load(made.world, *body) : ContactLoad{};
    numbers.insert(numbers.end(), {force.x, force.y, force.z, torque.x, torque.y, torque.z});
  }
  const auto is_ghost = [&](BodyId body) { return scene.processes->is_ghost(body); };
  for (std::size_t i = 0;
       const RegionMeasures& measures : measure_regions(made.world, places_of(made.regions), is_ghost)) {
    const auto [xx, yy, zz, xy, xz, yz] = measures.stress.value_or(Symmetric3<double>{});
    // Every process has the whole flow.
    const Vector3<double> flow = made.regions[i++].flow * (scene.processes->is_root() ? 1.0 : 0.0);
    numbers.insert(numbers.end(), {measures.grains, measures.contacts, measures.solid_fraction, xx, yy, zz, xy, xz, yz,
                                   flow.x, flow.y, flow.z});
  }
  scene.processes->sum(numbers);
  for (const double number : periodic_sample(made.world)) numbers.push_back(number);
  return numbers;
}

// A row leaves the sums alone, so that a run which is stopped and resumed there gives the rows of an unbroken one.
void LogFile::after_step(const OpenScene& scene) {
  if (sample_size(scene) == 0) return;
  if (sums_.sums.empty() || (scene.steps_done - 1) % every_ == 0) {
    sums_.seconds = 0;
    sums_.sums.assign(sample_size(scene), 0);
  }
  for (std::size_t i = 0; const double number : sample(scene)) sums_.sums[i++] += number * scene.dt;
  sums_.seconds += scene.dt;
  sums_.until_step = scene.steps_done;
}

void LogFile::note_progress(OpenScene& scene) const {
  CsvOutput::note_progress(scene);
  scene.log_sums = sums_;
}

void LogFile::make_rows(const OpenScene& scene, const Processes::Write& write) {
  const Totals totals = totals_of(scene.made, *scene.processes);
  const double kinetic = totals.translation + totals.rotation;
  const std::span<const ContactPoint> points = contact_points(scene.made.world);
  float overlap = 0;
  for (const ContactPoint& point : points) overlap = std::max(overlap, -point.separation);
  overlap = scene.processes->largest_magnitude(overlap);
  std::array counts{static_cast<double>(count_touching_pairs(scene.made.world)), static_cast<double>(points.size())};
  scene.processes->sum(counts);

  std::string row = number_text(scene.steps_done);
  append_all(row, scene.time, totals.bodies, totals.awake, kinetic, totals.rotation, totals.potential,
             kinetic + totals.potential, totals.momentum, totals.angular_momentum,
             static_cast<std::uint64_t>(counts[0]), static_cast<std::uint64_t>(counts[1]), overlap);
  std::vector<double> means = sums_.seconds > 0 ? sums_.sums : sample(scene);
  for (double& mean : means) mean /= sums_.seconds > 0 ? sums_.seconds : 1;
  std::vector<double> copies;
  for (const std::optional<BodyId>& body : find_watched(scene)) copies.push_back(body ? 1 : 0);
  scene.processes->sum(copies);
  append_loads(row, copies, std::span(means).first(copies.size() * load_columns));
  for (const RunningEmitter& running : scene.made.emitters()) append_all(row, running.emitted, running.mass);
  for (const Sink& sink : scene.made.sinks()) append_all(row, sink.count, sink.mass);
  append_regions(row,
                 std::span(means).subspan(copies.size() * load_columns, scene.made.regions.size() * region_numbers));
  for (const std::uint64_t bodies : scene.levels.bodies) append_all(row, bodies);
  append_all(row, scene.levels.deepest_overlap, scene.levels.islands_held_back);
  row += periodic_fields(scene.made.world, std::span(means).last(periodic_sample(scene.made.world).size()));
  write(row += '\n');
}

}  // namespace scree::tools
