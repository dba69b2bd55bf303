// Two convex solids touch on a face of one, or else on a ridge of each. Faces are simply tried. Ridges are followed by
// Newton's method, which starts from the last step's normal and so needs one or two rounds.
//
// Overlapping solids have no nearest points. So each round first lifts B just clear along the best normal so far. The
// nearest points of the lifted pair give a normal that is no worse, and the same one only at a local optimum.
#include "collision/narrowphase/curved/normal_search.hpp"

#include <array>
#include <cstddef>

namespace scree::SCREE_ISA::curved {
namespace {

constexpr int most_rounds = 10;

// These are in units of the slop.
constexpr float clearance = 4;      ///< of the lifted pair
constexpr float face_lead = 0.25F;  ///< a face's normal is steady, so it wins against one that is this much better
constexpr float precision = 1.0F / 64;
constexpr float most_bending = 8;  ///< how far from a ridge's line its model is trusted in the last round

/// The nearest points of two ridges.
struct Nearest {
  WideVec3 on_a;
  WideVec3 on_b;
  WideVec3 gap;  ///< from the first to the second
  WideVec3 normal;
  Lanes squared_bending;  ///< of the two points' distances from their lines
};

/// Shrinks space along a vector k, by the factor √(1 + k²).
class Squash {
 public:
  Squash() = default;
  explicit Squash(const WideVec3& k) : along_(k) {
    const Lanes squared = 1.0F + length_squared(k);
    share_ = 1.0F / (squared + sqrt(squared));
  }

  void apply(WideVec3& v) const { v -= along_ * (dot(along_, v) * share_); }

 private:
  WideVec3 along_;
  Lanes share_;
};

/// A point can move along a bend at little cost. So the nearest points of two ridges a `distance` apart are those of
/// their lines, in a space that is squashed along each bend.
class RidgePair {
 public:
  RidgePair(const Ridge& a, std::size_t bends_a, const Ridge& b, std::size_t bends_b, const Lanes& distance)
      : a_(a), b_(b), bends_a_(bends_a), bends_b_(bends_b), per_distance_(1.0F / distance) {
    const Lanes per_root = sqrt(per_distance_);
    for (std::size_t i = 0; i < bends_a; ++i) add_squash(a.bends[i] * per_root);
    for (std::size_t i = 0; i < bends_b; ++i) add_squash(b.bends[i] * per_root);
  }

  [[nodiscard]] Nearest nearest(const WideVec3& lift) const {
    const WideVec3 first = squashed(a_.line.direction);
    const WideVec3 second = squashed(b_.line.direction);
    const WideVec3 apart = squashed(b_.line.origin + lift - a_.line.origin);
    const Lanes per_first = 1.0F / length_squared(first);
    const Lanes overlap = dot(first, second);
    // Seen along the first line, which keeps the precision that a determinant would lose for nearly parallel ones.
    const WideVec3 drift = second - first * (overlap * per_first);
    const Lanes ahead = dot(first, apart);
    const Lanes crossing = dot(drift, first * (ahead * per_first) - apart) / max(length_squared(drift), tiny);
    const Lanes s = a_.line.clamped((ahead + overlap * b_.line.clamped(crossing)) * per_first);
    const Lanes t = b_.line.clamped((overlap * s - dot(second, apart)) / length_squared(second));

    WideVec3 gap = apart + second * t - first * s;
    for (std::size_t i = count_; i-- > 0;) squashes_[i].apply(gap);
    const WideVec3 bent_a = bending(a_, bends_a_, gap);
    const WideVec3 bent_b = bending(b_, bends_b_, gap);
    return {a_.line.at(s) + bent_a, b_.line.at(t) - bent_b, gap, normal_along(gap, s, t),
            length_squared(bent_a) + length_squared(bent_b)};
  }

 private:
  void add_squash(const WideVec3& k) {
    squashes_[count_] = Squash(squashed(k));
    ++count_;
  }

  [[nodiscard]] WideVec3 squashed(WideVec3 v) const {
    for (std::size_t i = 0; i < count_; ++i) squashes_[i].apply(v);
    return v;
  }

  [[nodiscard]] WideVec3 bending(const Ridge& ridge, std::size_t bends, const WideVec3& gap) const {
    WideVec3 sum{0.0F, 0.0F, 0.0F};
    for (std::size_t i = 0; i < bends; ++i) sum += ridge.bends[i] * (dot(ridge.bends[i], gap) * per_distance_);
    return sum;
  }

  /// The gap is short, so its direction is noisy. A line that lies flat is exactly at right angles to the normal.
  [[nodiscard]] WideVec3 normal_along(WideVec3 gap, const Lanes& s, const Lanes& t) const {
    const Lanes noise = length(gap) * 1e-4F;
    const auto flat_direction = [&](const Line& line, const Lanes& at) {
      const Mask is_inside = (at > line.from) & (at < line.to);
      const Mask is_level = (abs(dot(gap, line.direction)) < noise) & (line.from < line.to);
      return line.direction * select(is_inside | is_level, 1.0F, 0.0F);
    };
    const WideVec3 first = flat_direction(a_.line, s);
    const WideVec3 second = flat_direction(b_.line, t);
    const WideVec3 across = second - first * dot(first, second);
    const Lanes squared_sine = length_squared(across);
    gap -= first * dot(gap, first) + across * select(squared_sine > 1e-3F, dot(gap, across) / squared_sine, 0.0F);
    return gap * (1.0F / length(gap));
  }

  const Ridge& a_;
  const Ridge& b_;
  std::size_t bends_a_;
  std::size_t bends_b_;
  Lanes per_distance_;
  std::array<Squash, 4> squashes_;
  std::size_t count_ = 0;
};

class NormalSearch {
 public:
  NormalSearch(const PartPairs& pairs, const Solid& a, const Solid& b)
      : pairs_(pairs), a_(a), b_(b), radius_(primitives::sizes_of(pairs.b).radius) {}

  Normal run() {
    const Mask has_hint = length_squared(pairs_.hint) > 0.5F;
    const WideVec3 first = all(has_hint) ? pairs_.hint : select(has_hint, pairs_.hint, a_.towards_origin());
    const Mask none = uniform(false);
    best_ = {first, gap_along(first), {0.0F, 0.0F, 0.0F}, none, none, none};
    note_if_apart();
    if (!any(is_open())) return best_;

    face_ = {first, -no_point};
    last_ = {b_.centre(), a_.centre(), {0.0F, 0.0F, 0.0F}, first, 0.0F};
    has_points_ = none;
    if (a_.has_faces()) try_face(a_, a_.best_side(b_, first), b_, 1);
    if (b_.has_faces()) try_face(b_, -first, a_, -1);
    if (any(is_open())) follow_ridges();

    // Two faces may overlap where neither's top line does. Their contact points will tell.
    take(is_open() & (face_.distance > best_.gap - face_lead * pairs_.slop), face_);
    return best_;
  }

 private:
  using Axis = primitives::Axis;

  [[nodiscard]] Mask is_open() const { return !(best_.stays_apart | best_.on_face | best_.on_ridges); }

  [[nodiscard]] Lanes gap_along(const WideVec3& normal) const {
    return -b_.extent(-normal) - a_.extent(normal) - radius_;
  }

  void take(const Mask& lanes, const Axis& axis) {
    best_.direction = select(lanes, axis.normal, best_.direction);
    best_.gap = select(lanes, axis.distance, best_.gap);
  }

  void note_if_apart() {
    best_.stays_apart = best_.stays_apart | (best_.gap > primitives::report_limit(pairs_, best_.direction));
  }

  /// `sense` is 1 if the face is A's, and -1 if it is B's.
  void try_face(const Solid& owner, const WideVec3& up, const Solid& other, float sense) {
    const Face face = owner.top_face(up);
    const Axis axis{face.normal * Lanes(sense), -other.extent(-face.normal) - dot(face.centre, face.normal) - radius_};
    const Mask is_hopeful = is_open() & (axis.distance > best_.gap - face_lead * pairs_.slop);
    if (!any(is_hopeful)) return;
    face_ = better_of(is_hopeful & (axis.distance > face_.distance), axis, face_);

    const Line line = other.top_line(-face.normal, pairs_.slop);
    const Line over = face.clip(line, face.normal, precision * pairs_.slop);
    const Lanes rise = dot(over.direction, face.normal);
    const Lanes lowest = dot(over.origin - face.centre, face.normal) + min(rise * over.from, rise * over.to) - radius_;
    const Mask is_proven =
        is_hopeful & face.is_known & over.exists() & (lowest < axis.distance + face_lead * pairs_.slop);
    const Mask is_best = is_hopeful & (axis.distance > best_.gap - precision * pairs_.slop);
    take(is_proven | is_best, axis);
    best_.on_face = best_.on_face | is_proven;
    note_if_apart();
    if (!any(is_best & is_open())) return;

    // The contact is on the face's edge, and the normal does not say where. It is likely to be where the line leaves.
    const Lanes lower_end = select(rise > 0.0F, line.from, line.to);
    const WideVec3 exit = line.at(select(over.exists(), select(rise > 0.0F, over.from, over.to), lower_end));
    const WideVec3 across =
        normalized(face.normal - line.direction * select(over.exists() & (abs(rise) < 0.9F), rise, 0.0F));
    last_.normal = select(is_best, across * Lanes(sense), last_.normal);
    last_.on_a = select(is_best, exit, last_.on_a);
    last_.on_b = select(is_best, exit, last_.on_b);
    has_points_ = has_points_ | is_best;
  }

  void follow_ridges() {
    const Lanes tolerance = precision * pairs_.slop + (a_.magnitude() + b_.magnitude()) * 3e-7F;
    const Lanes bending_limit = most_bending * pairs_.slop;
    for (int round = 0; round < most_rounds && any(is_open()); ++round) {
      const Ridge ridge_a = a_.ridge({last_.normal, last_.on_a, last_.gap, has_points_});
      const Ridge ridge_b = b_.ridge({-last_.normal, last_.on_b, -last_.gap, has_points_});
      const Lanes distance = max(best_.gap + radius_, clearance * pairs_.slop);
      const Lanes lift = distance - (best_.gap + radius_);
      last_ = RidgePair(ridge_a, a_.bend_count(), ridge_b, b_.bend_count(), distance).nearest(best_.direction * lift);
      // Ridges that cross exactly have no normal.
      last_.normal = select(length_squared(last_.normal) > 0.5F, last_.normal, best_.direction);

      const Axis axis{last_.normal, gap_along(last_.normal)};
      const Lanes excess = dot(last_.on_b - last_.on_a, last_.normal) - radius_ - axis.distance;
      const Lanes aside = length_squared(last_.normal - best_.direction) * (lift * lift);
      const Mask is_curvature_guessed = round == 0 ? a_.tapers() | b_.tapers() : uniform(false);
      const Mask is_proven = is_open() & (abs(excess) < tolerance) & (aside < tolerance * tolerance) &
                             (last_.squared_bending < bending_limit * bending_limit) &
                             (axis.distance > best_.gap - face_lead * pairs_.slop) & !is_curvature_guessed;
      take(is_proven | (is_open() & (axis.distance > best_.gap - tolerance)), axis);
      best_.on_b = select(is_proven, last_.on_b, best_.on_b);
      best_.on_ridges = best_.on_ridges | is_proven;
      note_if_apart();
      has_points_ = uniform(true);
    }
  }

  const PartPairs& pairs_;
  const Solid& a_;
  const Solid& b_;
  Lanes radius_;
  Normal best_;
  Nearest last_;
  Mask has_points_;  ///< whether those of `last_` are more than a guess
  Axis face_;        ///< the best that has been tried
};

}  // namespace

SCREE_CALLED_KERNEL Normal find_normal(const PartPairs& pairs, const Solid& a, const Solid& b) {
  return NormalSearch(pairs, a, b).run();
}

}  // namespace scree::SCREE_ISA::curved
