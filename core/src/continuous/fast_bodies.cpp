// It goes in rounds. Every mover finds its next meeting, in parallel. Those between two dynamic bodies are resolved in
// order of time, and the others in parallel. Whatever has a new path then looks again.
#include "continuous/fast_bodies.hpp"

#include <algorithm>
#include <new>
#include <tuple>
#include <utility>

#include "bodies/soundness.hpp"
#include "broadphase/tree_walk.hpp"

namespace scree {
namespace {

/// A body that has had this many impacts in one step stays at the last.
constexpr std::uint32_t most_impacts = 32;
constexpr std::size_t movers_a_task = 32;

/// Returns false, and leaves the body where it is, if the path is not sound there.
bool move_to(Bodies& bodies, const Path& path, Row row, double time) {
  Pose& pose = bodies.poses[row];
  const Quat orientation = path.orientation_at(time);
  const Position origin = path.centre_at(time) - geometry::widen(rotate(orientation, pose.centre));
  if (!is_sound_place(origin) || !is_sound_turn(orientation)) return false;
  pose.orientation = orientation;
  pose.origin = origin;
  return true;
}

bool is_sound(const Mover& mover) {
  return is_sound_rate(mover.velocity) && is_sound_rate(mover.spin) && is_sound_rate(mover.path.velocity) &&
         is_sound_place(mover.path.centre);
}

class Rounds {
 public:
  Rounds(const SweepInputs& in, FastBodies& state, Team& team)
      : in_(in), bodies_(in.bodies), state_(state), team_(team), dt_(in.step.dt) {}

  /// Leaves in `departures` those that have anything in their way. Returns whether it held any body back.
  bool run(std::span<Departure>& departures) {
    state_.movers.clear();
    if (std::ranges::all_of(departures, &Departure::is_swept)) return false;
    list_moving();
    const bool has_bullets = in_.index != nullptr && std::ranges::any_of(departures, [&](const Departure& d) {
                               return !d.is_swept && has(d.row, Traits::Bullet);
                             });
    if (!has_bullets) departures = without_clear_runs(departures);
    std::ranges::sort(departures, {}, &Departure::row);
    enrol(departures, has_bullets);
    for (round_ = 1; !state_.active.empty(); ++round_) {
      if (has_bullets) list_moving();
      team_.for_ranges("sweep fast bodies", state_.active.size(), movers_a_task,
                       [&](std::size_t begin, std::size_t end, std::size_t) {
                         for (std::size_t i = begin; i < end; ++i) search(state_.active[i]);
                       });
      state_.active.erase_if([&](std::uint32_t mover) { return state_.meetings[mover].other == none; });
      if (awake_ != nullptr) strike_dynamic_bodies();
      strike_fixed_bodies();
    }
    return commit();
  }

 private:
  [[nodiscard]] bool has(Row row, unsigned traits) const { return bodies_.traits[row].has(traits); }
  [[nodiscard]] std::uint32_t mover_at(Row row) const { return awake_ != nullptr ? state_.mover_at[row] : none; }

  [[nodiscard]] Mover unhurried(Row row) const {
    const Path path = Path::of(bodies_, row, dt_);
    return {.path = path, .velocity = path.velocity, .spin = path.spin, .slides = true};
  }

  std::uint32_t add_mover(const Mover& mover) {
    const auto index = static_cast<std::uint32_t>(state_.movers.size());
    state_.movers.push_back(mover);
    state_.meetings.push_back({});
    if (awake_ != nullptr) state_.mover_at[mover.path.row] = index;
    return index;
  }

  std::span<Departure> without_clear_runs(std::span<Departure> departures) const {
    if (in_.resting.statics().empty() && state_.moving.empty()) return {};
    team_.for_ranges("screen fast bodies", departures.size(), 8 * movers_a_task,
                     [&](std::size_t begin, std::size_t end, std::size_t) {
                       for (Departure& departure : departures.subspan(begin, end - begin)) {
                         const baseline::Beam beam = beam_along(Path::of(bodies_, departure, dt_));
                         double limit = dt_;
                         for (const BoundsTree* tree : {&in_.resting.statics(), &std::as_const(state_.moving)})
                           baseline::walk_in_order(*tree, beam, limit, [&](std::uint32_t) { limit = -1; });
                         if (limit >= 0 || departure.is_swept) departure.row = none;
                       }
                     });
    return {departures.begin(),
            std::remove_if(departures.begin(), departures.end(), [](const Departure& d) { return d.row == none; })};
  }

  [[nodiscard]] baseline::Beam beam_along(const Path& path) const {
    const double reach = bodies_.poses[path.row].reach;
    return {path.centre_at(path.since), {reach, reach, reach}, geometry::widen(path.velocity)};
  }

  void enrol(std::span<const Departure> departures, bool has_bullets) {
    state_.meetings.clear();
    state_.active.clear();
    if (has_bullets) {
      state_.mover_at.assign(bodies_.size(), none);
      awake_ = &in_.index->trees_since(dt_).awake;
    }
    for (const Departure& departure : departures) {
      const Row row = departure.row;
      Mover mover = unhurried(row);
      mover.path = Path::of(bodies_, departure, dt_);
      mover.slides = departure.in_contact;
      mover.is_refined = departure.is_swept;
      mover.acceleration =
          scale(in_.step.gravity, bodies_.traits[row].linear_freedom()) * bodies_.inertias[row].gravity_scale;
      // Supports take up gravity across the way that a body is going. Along it, gravity does its work all the same.
      if (const Vec3& way = mover.path.velocity; mover.slides)
        mover.acceleration = dot(way, way) > 0 ? way * (dot(mover.acceleration, way) / dot(way, way)) : Vec3{};
      const std::uint32_t index = add_mover(mover);
      if (!departure.is_swept) state_.active.push_back(index);
    }
  }

  void list_moving() {
    BoundsTree& tree = state_.moving;
    tree.clear();
    for (Row row = 0; row < bodies_.awake_count; ++row) {
      if (has(row, Traits::Kinematic)) tree.insert(row, Path::of(bodies_, row, dt_).bounds(bodies_, dt_));
    }
    for (const Mover& mover : awake_ != nullptr ? std::span(state_.movers) : std::span<Mover>())
      tree.insert(mover.path.row, mover.path.bounds(bodies_, dt_));
    tree.tidy();
  }

  void search(std::uint32_t index) {
    const Mover& mover = state_.movers[index];
    const Path& path = mover.path;
    Meeting& earliest = state_.meetings[index] = {.time = dt_};
    if (mover.impacts >= most_impacts) return;
    const baseline::Beam beam = beam_along(path);
    double limit = dt_ - path.since;
    // Each body is swept to the end of the step, so that the result does not follow the order of a tree.
    const auto test = [&](Row row) {
      if (row == path.row || !bodies_.may_collide(path.row, row)) return;
      const Path other = mover_at(row) != none ? state_.movers[mover_at(row)].path : Path::of(bodies_, row, dt_);
      Meeting meeting{.time = dt_};
      find_meeting(bodies_, in_.shapes, in_.step.tolerances, mover, other, meeting);
      if (std::tie(meeting.time, meeting.other) < std::tie(earliest.time, earliest.other)) earliest = meeting;
      limit = earliest.time - path.since;
    };
    const bool is_bullet = has(path.row, Traits::Bullet) && awake_ != nullptr;
    baseline::walk_in_order(in_.resting.statics(), beam, limit, [&](Slot slot) { test(bodies_.slots[slot].row); });
    baseline::walk_in_order(state_.moving, beam, limit, [&](Row row) {
      if (is_bullet || has(row, Traits::Kinematic | Traits::Bullet)) test(row);
    });
    if (!is_bullet) return;
    for (const BoundsTree* tree : {awake_, &in_.resting.sleepers()}) {
      baseline::walk_in_order(*tree, beam, limit, [&](Slot slot) {
        const Row row = bodies_.slots[slot].row;
        if (mover_at(row) == none && !has(row, Traits::Kinematic)) test(row);
      });
    }
  }

  Impact strike(std::uint32_t index, Mover& other, std::size_t worker) {
    Mover& mover = state_.movers[index];
    const Meeting& meeting = state_.meetings[index];
    const std::pair before(mover.path, other);
    const Impact impact = state_.scratch[worker].strike(bodies_, in_.shapes, in_.step, meeting, mover, other);
    if (!is_sound(mover) || !is_sound(other)) [[unlikely]] {
      // The blow is not dealt. The mover stops short of it, with a velocity that has it held back.
      const Path& path = before.first;
      mover = {.path = {path.row, path.since, path.since, path.centre_at(path.since), path.orientation_at(path.since)},
               .velocity = {unsound_speed, 0, 0},
               .impacts = most_impacts,
               .struck_in = round_};
      other = before.second;
      return {};
    }
    ++mover.impacts;
    // One that went on would run into the one that waits, again and again.
    const bool must_wait = std::max(mover.impacts, other.impacts) >= most_impacts;
    for (Mover* struck : {&mover, &other}) {
      struck->struck_in = round_;
      if (!must_wait || struck->is_refined) continue;
      struck->impacts = most_impacts;
      // It waits where it is, with the spin that it has there.
      if (struck->path.inertia) struck->spin = struck->path.spin;
      struck->path.inertia.reset();
      struck->path.velocity = struck->path.spin = {};
    }
    return impact;
  }

  /// A jointed body answers a blow with all that it is joined to, which only the solver knows. So it waits at the
  /// meeting, with its velocity, and the solver takes the impact next. One that is already deep in cannot wait.
  void halt(Mover& mover, double time) const {
    const Path& path = mover.path;
    mover.path = {path.row, time, time, path.centre_at(time), path.orientation_at(time)};
    mover.impacts = most_impacts;
    mover.struck_in = round_;
  }

  void strike_dynamic_bodies() {
    Buffer<std::uint32_t>& due = state_.due;
    due.clear();
    for (const std::uint32_t index : state_.active) {
      if (!has(state_.meetings[index].other, Traits::Fixed)) due.push_back(index);
    }
    std::ranges::sort(due, {}, [&](std::uint32_t index) { return std::pair(state_.meetings[index].time, index); });
    for (const std::uint32_t index : due) {
      const Meeting meeting = state_.meetings[index];
      const std::uint32_t other =
          mover_at(meeting.other) != none ? mover_at(meeting.other) : add_mover(unhurried(meeting.other));
      const bool other_is_due = state_.meetings[other].other != none;
      // Either path may have changed since the search, or be about to. The mover then looks again.
      if (state_.movers[index].struck_in == round_ || state_.movers[other].struck_in == round_ ||
          (other_is_due && state_.meetings[other].time < meeting.time))
        continue;
      const Impact impact = strike(index, state_.movers[other], 0);
      if (in_.step.report_contacts) state_.impacts.push_back(impact);
      if (!other_is_due) state_.active.push_back(other);
    }
  }

  void strike_fixed_bodies() {
    Buffer<std::uint32_t>& due = state_.due;
    due.clear();
    for (const std::uint32_t index : state_.active) {
      if (state_.movers[index].struck_in != round_ && has(state_.meetings[index].other, Traits::Fixed))
        due.push_back(index);
    }
    const std::span<Impact> reports = state_.impacts.extend(in_.step.report_contacts ? due.size() : 0);
    team_.for_ranges("strike", due.size(), movers_a_task, [&](std::size_t begin, std::size_t end, std::size_t worker) {
      for (std::size_t i = begin; i < end; ++i) {
        Mover& mover = state_.movers[due[i]];
        if (!state_.meetings[due[i]].is_deep && in_.joints.holds(bodies_.poses[mover.path.row].slot)) {
          halt(mover, state_.meetings[due[i]].time);
          if (!reports.empty()) reports[i] = {};
          continue;
        }
        Mover obstacle = unhurried(state_.meetings[due[i]].other);
        const Impact impact = strike(due[i], obstacle, worker);
        if (!reports.empty()) reports[i] = impact;
      }
    });
  }

  bool commit() {
    state_.impacts.erase_if([](const Impact& impact) { return impact.contact.a == BodyId{}; });
    state_.due.clear();
    state_.due.reserve(state_.movers.size());
    state_.movers.erase_if([](const Mover& mover) { return mover.struck_in == 0; });
    // Waking a body changes rows.
    for (const Mover& mover : state_.movers) state_.due.push_back(bodies_.poses[mover.path.row].slot);
    bool any_held_back = false;
    for (const Slot slot : state_.due) in_.resting.wake(slot);
    for (std::size_t i = 0; i < state_.movers.size(); ++i) {
      const Mover& mover = state_.movers[i];
      const Row row = bodies_.slots[state_.due[i]].row;
      if (move_to(bodies_, mover.path, row, dt_) && is_sound(mover)) {
        bodies_.velocities[row].linear = mover.velocity;
        bodies_.velocities[row].angular = mover.spin;
      } else {
        bodies_.velocities[row].rest_time = held_back;
        any_held_back = true;
      }
    }
    return any_held_back;
  }

  const SweepInputs& in_;
  Bodies& bodies_;
  FastBodies& state_;
  Team& team_;
  float dt_;
  std::uint32_t round_ = 0;
  const BoundsTree* awake_ = nullptr;  ///< only if there is a fast bullet
};

}  // namespace

bool sweep_fast_bodies(const SweepInputs& in, Departures& departures, FastBodies& state, Team& team) {
  state.impacts.clear();
  std::span<Departure> fast(departures.room.data(), departures.count);
  if (fast.empty()) return false;
  const auto put_back = [&] {
    state.impacts.clear();
    for (const Departure& departure : fast)
      if (departure.row != none && !departure.is_swept)
        move_to(in.bodies, Path::of(in.bodies, departure, in.step.dt), departure.row, 0);
  };
  try {
    return Rounds(in, state, team).run(fast);
  } catch (const std::bad_alloc&) {
    put_back();
    return false;
  } catch (...) {
    put_back();
    throw;
  }
}

}  // namespace scree
