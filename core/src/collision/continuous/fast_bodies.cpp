// In each round, every fast body finds its next time of impact, in parallel. Impacts between two dynamic bodies are
// resolved in order of time, and the others in parallel. Bodies with a new path are cast again in the next round.
#include "collision/continuous/fast_bodies.hpp"

#include <algorithm>
#include <cmath>
#include <new>
#include <tuple>
#include <utility>

#include "collision/continuous/new_paths.hpp"
#include "collision/continuous/path_walk.hpp"
#include "collision/continuous/ricochets.hpp"
#include "collision/continuous/traced_paths.hpp"
#include "model/bodies/pair_size.hpp"
#include "model/bodies/validity.hpp"

namespace scree {
namespace {

/// A body that has had this many impacts in one step is stopped at the last.
constexpr std::uint32_t most_impacts = 32;
constexpr std::size_t casts_a_task = 32;

class Rounds {
 public:
  Rounds(const CastInputs& in, CastState& state, Team& team)
      : in_(in), bodies_(in.bodies), state_(state), team_(team), dt_(in.step.dt) {}

  /// Leaves in `fast_motions` those that have anything in their way. Returns whether it held any body back.
  bool run(std::span<FastMotion>& fast_motions) {
    state_.fast_bodies.clear();
    if (std::ranges::all_of(fast_motions, &FastMotion::is_cast)) return false;
    list_moving();
    const auto is_fast_bullet = [&](const FastMotion& motion) { return !motion.is_cast && is_bullet(motion.index); };
    has_bullets_ = any_free_bullet() || std::ranges::any_of(fast_motions, is_fast_bullet);
    if (!has_bullets_) fast_motions = drop_unobstructed(fast_motions);
    std::ranges::sort(fast_motions, {}, &FastMotion::index);
    add_fast_bodies(fast_motions);
    if (has_bullets_) trim_traced_paths(in_, fast_motions, state_, team_);
    for (round_ = 1; !state_.active.empty(); ++round_) {
      if (has_bullets_) list_moving();
      team_.for_ranges("sweep fast bodies", state_.active.size(), casts_a_task,
                       [&](std::size_t begin, std::size_t end, std::size_t worker) {
                         for (std::size_t i = begin; i < end; ++i) search(state_.active[i], worker, true);
                       });
      state_.active.erase_if([&](std::uint32_t fast_body) { return state_.hits[fast_body].other == none; });
      state_.postponed.clear();
      if (has_bullets_) wait_for_ricochets(bodies_, state_);
      if (has_bullets_) resolve_dynamic_impacts();
      resolve_fixed_impacts();
      state_.active.append(state_.postponed);
      if (has_bullets_ || !bodies_.sensors.empty()) note_waypoints(bodies_, round_, state_);
    }
    return commit_paths(in_, state_);
  }

 private:
  [[nodiscard]] bool has(BodyIndex index, unsigned traits) const { return bodies_.traits[index].has(traits); }
  /// In the parts of a step, a jointed bullet is left to the solver.
  [[nodiscard]] bool is_bullet(BodyIndex index) const {
    return has(index, Traits::Bullet) && (in_.index != nullptr || !in_.joints.holds(bodies_.poses[index].slot));
  }
  [[nodiscard]] bool is_free_bullet(BodyIndex index) const {
    return has(index, Traits::Bullet) && !has(index, Traits::Fixed) && !in_.joints.holds(bodies_.poses[index].slot);
  }
  [[nodiscard]] bool any_free_bullet() const {
    for (BodyIndex index = 0; bodies_.ever_seen.has(Traits::Bullet) && index < bodies_.awake_count; ++index) {
      if (is_free_bullet(index)) return true;
    }
    return false;
  }
  [[nodiscard]] std::uint32_t fast_body_at(BodyIndex index) const {
    return has_bullets_ && index < state_.fast_body_at.size() ? state_.fast_body_at[index] : none;
  }

  [[nodiscard]] FastBody as_fast_body(BodyIndex index) const {
    const Path path = Path::of(bodies_, index, dt_);
    return {.path = path, .velocity = path.velocity, .spin = path.spin, .slides = true};
  }

  std::uint32_t add_fast_body(const FastBody& fast_body) {
    const auto number = static_cast<std::uint32_t>(state_.fast_bodies.size());
    state_.fast_bodies.push_back(fast_body);
    state_.hits.push_back({});
    if (has_bullets_) state_.fast_body_at[fast_body.path.index] = number;
    return number;
  }

  std::span<FastMotion> drop_unobstructed(std::span<FastMotion> fast_motions) const {
    if (in_.resting.statics().empty() && state_.moving.empty()) return {};
    team_.for_ranges("screen fast bodies", fast_motions.size(), 8 * casts_a_task,
                     [&](std::size_t begin, std::size_t end, std::size_t) {
                       for (FastMotion& fast_motion : fast_motions.subspan(begin, end - begin)) {
                         if (fast_motion.is_cast || !is_obstructed(Path::of(bodies_, fast_motion, dt_)))
                           fast_motion.index = none;
                       }
                     });
    return {fast_motions.begin(), std::remove_if(fast_motions.begin(), fast_motions.end(),
                                                 [](const FastMotion& motion) { return motion.index == none; })};
  }

  [[nodiscard]] bool is_obstructed(const Path& path) const {
    const ShapeRecord& shape = in_.shapes.records()[bodies_.poses[path.index].shape];
    const bool is_fast = shape.part_count > 1 || could_tunnel(bodies_, path, shape.parts[0], dt_);
    if (!is_fast && state_.moving.empty()) return false;
    double limit = dt_;
    const auto end_walk = [&](std::uint32_t, const Image&) { limit = -1; };
    if (is_fast) walk_along(path, bodies_, in_.resting.statics(), limit, end_walk);
    walk_along(path, bodies_, state_.moving, limit, end_walk);
    return limit < 0;
  }

  void add_fast_bodies(std::span<const FastMotion> fast_motions) {
    state_.hits.clear();
    state_.active.clear();
    if (has_bullets_) state_.fast_body_at.assign(in_.index != nullptr ? bodies_.size() : bodies_.awake_count, none);
    if (has_bullets_ && in_.index != nullptr) awake_ = &in_.index->trees_since(dt_).awake;
    for (const FastMotion& fast_motion : fast_motions) {
      const BodyIndex index = fast_motion.index;
      FastBody fast_body = as_fast_body(index);
      // A refined body is traced back from where it ended, so that an impact keeps all that its parts have done.
      if (fast_motion.is_cast) {
        add_fast_body(fast_body);
        continue;
      }
      fast_body.path = Path::of(bodies_, fast_motion, dt_);
      fast_body.slides = fast_motion.in_contact;
      fast_body.acceleration =
          scale(in_.step.gravity, bodies_.traits[index].linear_freedom()) * bodies_.inertias[index].gravity_scale;
      // Contacts cancel the part of gravity across the path of a sliding body, but not the part along it.
      if (const Vec3& way = fast_body.path.velocity; fast_body.slides)
        fast_body.acceleration = dot(way, way) > 0 ? way * (dot(fast_body.acceleration, way) / dot(way, way)) : Vec3{};
      state_.active.push_back(add_fast_body(fast_body));
    }
    // A slow bullet is not cast, but the fast bodies are cast against it.
    for (BodyIndex index = 0; has_bullets_ && index < bodies_.awake_count; ++index) {
      if (is_free_bullet(index) && fast_body_at(index) == none) add_fast_body(as_fast_body(index));
    }
  }

  /// Their tree goes along with the mean fast body, so that the paths of a swarm do not all overlap.
  void list_moving() {
    const std::span<const FastBody> fast = has_bullets_ ? std::span(state_.fast_bodies) : std::span<FastBody>();
    Position sum;
    for (const FastBody& fast_body : fast) sum += geometry::widen(fast_body.path.velocity);
    drift_ = fast.empty() ? Vec3{} : geometry::narrow(sum / static_cast<double>(fast.size()));
    lists_all_ = !fast.empty() && (awake_ == nullptr || 2 * fast.size() >= bodies_.awake_count);
    BoundsTree& tree = state_.moving;
    tree.clear();
    const auto add = [&](const Path& path) { tree.insert(path.index, less_drift(path).bounds(bodies_, dt_)); };
    for (BodyIndex index = 0; index < bodies_.awake_count; ++index) {
      if (has(index, Traits::Kinematic) || (lists_all_ && fast_body_at(index) == none))
        add(Path::of(bodies_, index, dt_));
    }
    for (const FastBody& fast_body : fast) add(fast_body.path);
    tree.tidy();
  }

  [[nodiscard]] Path less_drift(Path path) const {
    path.centre -= geometry::widen(drift_) * path.anchor;
    path.velocity -= drift_;
    return path;
  }

  /// Finds a fast body's next impact. The other fast bodies may be left out, since they find theirs with it.
  void search(std::uint32_t number, std::size_t worker, bool with_fast_bodies) {
    const FastBody& fast_body = state_.fast_bodies[number];
    const Path& path = fast_body.path;
    TimeOfImpact& earliest = state_.hits[number] = {.time = dt_};
    double limit = dt_ - path.since;
    // A body that has been stopped is in the way of others, which may have been cast while it was still moving.
    const bool is_stopped = fast_body.impacts >= most_impacts;
    if (is_stopped && !(has_bullets_ && is_valid(fast_body))) return;
    const auto is_wanted = [&](BodyIndex index) {
      const std::uint32_t other = fast_body_at(index);
      return other == none ? !is_stopped
                           : with_fast_bodies && (!is_stopped || state_.fast_bodies[other].impacts < most_impacts);
    };
    // Each cast runs to the end of the step, so that the result does not depend on the tree's order.
    const auto test = [&](BodyIndex index, const Image& image) {
      if (index == path.index || !is_wanted(index) || !bodies_.may_collide(path.index, index)) return;
      if (image.is_shifted && !has_images(bodies_, index)) return;
      const Path other =
          fast_body_at(index) != none ? state_.fast_bodies[fast_body_at(index)].path : Path::of(bodies_, index, dt_);
      const TimeOfImpact hit = state_.scratch[worker].cast(in_, fast_body, other, image);
      const auto rank = [](const TimeOfImpact& of) { return std::tuple(of.time, of.other, order_of(of.image)); };
      if (rank(hit) < rank(earliest)) earliest = hit;
      limit = earliest.time - path.since;
    };
    const bool meets_all = has_bullets_ && is_bullet(path.index);
    walk_along(path, bodies_, in_.resting.statics(), limit,
               [&](Slot slot, const Image& image) { test(bodies_.slots[slot].index, image); });
    walk_along(less_drift(path), bodies_, state_.moving, limit, [&](BodyIndex index, const Image& image) {
      if (meets_all || has(index, Traits::Kinematic) || (fast_body_at(index) != none && is_bullet(index)))
        test(index, image);
    });
    if (!meets_all || awake_ == nullptr) return;
    for (const BoundsTree* tree : {awake_, &in_.resting.sleepers()}) {
      if (tree == awake_ && lists_all_) continue;
      walk_along(path, bodies_, *tree, limit, [&](Slot slot, const Image& image) {
        const BodyIndex index = bodies_.slots[slot].index;
        if (fast_body_at(index) == none && !has(index, Traits::Kinematic)) test(index, image);
      });
    }
  }

  Impact resolve(std::uint32_t number, FastBody& other, std::size_t worker) {
    FastBody& fast_body = state_.fast_bodies[number];
    const TimeOfImpact& hit = state_.hits[number];
    const std::pair before(fast_body.path, other);
    const Impact impact = state_.scratch[worker].solver.resolve(bodies_, in_.shapes, in_.resting.statics(), in_.step,
                                                                hit, fast_body, other);
    if (!is_valid(fast_body) || !is_valid(other)) [[unlikely]] {
      // The impact is undone. The body stops short of it, with a velocity that gets it held back.
      fast_body = {.path = before.first, .velocity = {invalid_speed, 0, 0}};
      stop(fast_body, fast_body.path.since);
      other = before.second;
      return {};
    }
    // Either of the two may have found the impact. It counts against the bullet, since very many may strike one body.
    const bool is_target = !is_bullet(fast_body.path.index) && !has(other.path.index, Traits::Fixed);
    ++(is_target ? other : fast_body).impacts;
    // Both stop, or the one that went on would hit the stopped one again and again.
    const bool must_stop =
        std::max(fast_body.impacts, other.impacts) >= most_impacts || leaves_joint(other.path, before.second.path);
    for (FastBody* target : {&fast_body, &other}) {
      target->changed_in = round_;
      if (!has(other.path.index, Traits::Fixed)) target->last_wall = {};
      if (!must_stop) continue;
      if (target->path.inertia) target->spin = target->path.spin;  // A tumbling body keeps the spin that it has here.
      stop(*target, target->path.since);
    }
    return impact;
  }

  /// Whether a struck body, which has been sent on as if it were free, would be torn from its joints by the step's end.
  [[nodiscard]] bool leaves_joint(const Path& path, const Path& solved) const {
    const Pose& pose = bodies_.poses[path.index];
    return !has(path.index, Traits::Fixed) && in_.joints.holds(pose.slot) &&
           distance_between(bodies_, path, solved, dt_) >
               Tolerances::standing_margin(pair_size(in_.step.tolerances, pose, pose));
  }

  /// Holds a body where it is at `time` for the rest of the step. It keeps its velocity for the next.
  void stop(FastBody& fast_body, double time) const {
    const Path& path = fast_body.path;
    fast_body.path = {path.index, time, time, path.centre_at(time), path.orientation_at(time)};
    fast_body.impacts = most_impacts;
    fast_body.changed_in = round_;
  }

  void resolve_dynamic_impacts() {
    Buffer<std::uint32_t>& due = state_.due;
    due.clear();
    for (const std::uint32_t number : state_.active) {
      if (!has(state_.hits[number].other, Traits::Fixed)) due.push_back(number);
    }
    std::ranges::sort(due, {}, [&](std::uint32_t number) { return std::pair(state_.hits[number].time, number); });
    for (const std::uint32_t number : due) {
      // If its path has changed since the search, or the other's is about to, the body is cast again.
      if (state_.fast_bodies[number].changed_in == round_) continue;
      const BodyIndex index = state_.hits[number].other;
      const std::uint32_t other =
          fast_body_at(index) != none ? fast_body_at(index) : add_fast_body(as_fast_body(index));
      const bool is_struck_again = state_.fast_bodies[other].changed_in == round_;
      if (is_struck_again && !renew_impact(number, other)) continue;
      const bool other_is_due = state_.hits[other].other != none;
      if (other_is_due && state_.hits[other].time < state_.hits[number].time) continue;
      state_.struck.resize(state_.fast_bodies.size());
      state_.struck[number] = {state_.fast_bodies[number].path};
      if (!is_struck_again) state_.struck[other] = {state_.fast_bodies[other].path};
      const Impact impact = resolve(number, state_.fast_bodies[other], 0);
      if (in_.step.report_contacts) state_.impacts.push_back(impact);
      if (is_struck_again) backdate(other, number);
      const bool was_undone = state_.fast_bodies[other].changed_in != round_;
      if (!other_is_due && !is_struck_again && !was_undone) state_.active.push_back(other);
    }
  }

  /// A body that is struck many times would take a round for each impact. But while its new path hardly differs from
  /// the one that was searched, it can stand for that one from the start, and the impacts keep their order. Returns
  /// whether this is so, to within what `striker` can tell.
  bool backdate(std::uint32_t number, std::uint32_t striker) {
    Path& path = state_.fast_bodies[number].path;
    const Path& searched = state_.struck[number].searched;
    const Pose& pose = bodies_.poses[path.index];
    const Pose& other = bodies_.poses[state_.fast_bodies[striker].path.index];
    const float tolerance = 8 * pair_slop(in_.step.tolerances, in_.shapes, pose, other);
    const auto is_close = [&](double time) { return distance_between(bodies_, path, searched, time) <= tolerance; };
    if (state_.fast_bodies[number].impacts >= most_impacts || !is_close(searched.since) ||
        !is_close(state_.hits[striker].time))
      return false;
    path.since = searched.since;
    return true;
  }

  /// For an impact on a body that has already been struck in this round. Returns whether it can still be resolved.
  bool renew_impact(std::uint32_t number, std::uint32_t other) {
    if (!backdate(other, number)) return false;
    if (!std::exchange(state_.struck[other].is_recast, true)) search(other, 0, false);
    const Image& image = state_.hits[number].image;
    const TimeOfImpact hit =
        state_.scratch[0].cast(in_, state_.fast_bodies[number], state_.fast_bodies[other].path, image);
    // One that only grazed the old path may miss the new, or meet it much later.
    const double delay = std::abs(hit.time - state_.hits[number].time);
    const float speed =
        length(state_.fast_bodies[number].path.velocity - image.carry(state_.fast_bodies[other].path.velocity));
    const Pose& pose = bodies_.poses[state_.fast_bodies[number].path.index];
    if (hit.other == none || delay * speed > in_.shapes.records()[pose.shape].inner_radius / 2) return false;
    state_.hits[number] = hit;
    return true;
  }

  /// Only the solver knows how a jointed or a wedged body responds to a fixed one, so it waits for the next step.
  /// Returns the time from which it does.
  [[nodiscard]] std::optional<double> time_to_wait(const FastBody& fast_body, const TimeOfImpact& hit) const {
    const Path& path = fast_body.path;
    const Pose& pose = bodies_.poses[path.index];
    // One that has sunk in has had its wait. If it waited on, its joints would open, and then drag it through.
    if (hit.start == TimeOfImpact::Start::Clear && in_.joints.holds(pose.slot)) return hit.time;

    constexpr float most_agreement = -0.4F;  // of the sides of a groove of 66°
    if (dot(hit.normal, fast_body.last_wall.normal) > most_agreement) return std::nullopt;
    const Vec3 velocity = path.velocity - hit.image.carry(bodies_.velocities[hit.other].linear);
    const float gap = Tolerances::standing_margin(pair_size(in_.step.tolerances, pose, bodies_.poses[hit.other]));
    if (dot(velocity, fast_body.last_wall.normal) * (hit.time - path.since) > gap) return std::nullopt;
    // It must not be left as deep as a cast lets it sink, since friction would hold it there.
    const float approach = -dot(velocity, hit.normal);
    return approach > 0 ? std::max(hit.time - hit.depth / approach, path.since) : path.since;
  }

  void resolve_fixed_impacts() {
    Buffer<std::uint32_t>& due = state_.due;
    due.clear();
    for (const std::uint32_t number : state_.active) {
      if (state_.fast_bodies[number].changed_in != round_ && has(state_.hits[number].other, Traits::Fixed))
        due.push_back(number);
    }
    const std::span<Impact> reports = state_.impacts.extend(in_.step.report_contacts ? due.size() : 0);
    team_.for_ranges("strike", due.size(), casts_a_task, [&](std::size_t begin, std::size_t end, std::size_t worker) {
      for (std::size_t i = begin; i < end; ++i) {
        FastBody& fast_body = state_.fast_bodies[due[i]];
        const TimeOfImpact& hit = state_.hits[due[i]];
        if (const std::optional<double> time = time_to_wait(fast_body, hit)) {
          fast_body.spin = spin_when_stopped(bodies_, fast_body, *time);
          // It does not fall while it waits.
          fast_body.velocity -= fast_body.acceleration * static_cast<float>(dt_ - *time);
          stop(fast_body, *time);
          if (!reports.empty()) reports[i] = {};
          continue;
        }
        fast_body.last_wall = {hit.point, hit.normal, hit.other, hit.time > fast_body.path.since};
        FastBody obstacle = as_fast_body(hit.other);
        const Impact impact = resolve(due[i], obstacle, worker);
        if (!reports.empty()) reports[i] = impact;
      }
    });
  }

  const CastInputs& in_;
  Bodies& bodies_;
  CastState& state_;
  Team& team_;
  float dt_;
  std::uint32_t round_ = 0;
  bool lists_all_ = false;  ///< whether so many are fast that the tree of moving bodies takes the other awake ones too
  Vec3 drift_;              ///< the velocity of the tree of moving bodies, which is zero unless there is a bullet
  bool has_bullets_ = false;           ///< that are fast, or have no joint
  const BoundsTree* awake_ = nullptr;  ///< only if so, and in a whole step
};

}  // namespace

bool cast_fast_bodies(const CastInputs& in, FastMotions& fast_motions, CastState& state, Team& team) {
  state.impacts.clear();
  state.waypoints.clear();
  std::span<FastMotion> fast(fast_motions.room.data(), fast_motions.count);
  if (fast.empty()) return false;
  const auto put_back = [&] {
    state.impacts.clear();
    state.waypoints.clear();
    for (const FastMotion& fast_motion : fast)
      if (fast_motion.index != none && !fast_motion.is_cast)
        move_along(in.bodies, Path::of(in.bodies, fast_motion, in.step.dt), fast_motion.index, 0);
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
