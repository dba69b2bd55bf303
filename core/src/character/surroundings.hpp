// The triangles and parts near one character for one move, in world axes and measured from where it starts.
//
// The capsule is round and its contacts are nearest points, so its normal never jumps at an edge. And whatever lies
// wholly behind a surface that it touches cannot be reached, and is passed over. So seams in a floor or a wall are not
// felt.
#pragma once

#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "character/limits.hpp"
#include "collision/geometry/convex.hpp"
#include "collision/narrowphase/surfaces.hpp"
#include "model/bodies/world_view.hpp"
#include "model/settings/tolerances.hpp"
#include "scree/character.hpp"

namespace scree::character {

/// The characters of one call, as they were before it.
struct Crowd {
  struct Member {
    Slot slot;
    std::size_t index;
  };

  /// The character whose body this is, or null.
  [[nodiscard]] const Character* owner_of(Slot slot) const;

  std::span<const Character> characters;
  std::span<const Member> members;  ///< those with bodies, by slot
};

/// How much thinner than a character its body is. The gap keeps that kinematic body off what the character pushes.
inline float body_inset(const Capsule& shape) { return shape.radius / 32; }

/// A character's settings, and the values derived from them.
struct Figure {
  Figure(const CharacterSettings& chosen, const Tolerances& tolerances);

  [[nodiscard]] Vector level(const Vector& v) const { return v - up * dot(v, up); }
  [[nodiscard]] bool can_walk_on(const Vector& normal) const { return dot(normal, up) >= least_rise; }
  [[nodiscard]] geometry::Convex at(const Vector& position) const {
    return {.part = &part, .frame = {position, axes}, .radius = part.radius};
  }

  const CharacterSettings& settings;
  Vector up;
  Basis<double> axes;
  Part part;
  double least_rise;  ///< the cosine of the slope limit
  double gradient;    ///< its tangent, within reason
  float size;         ///< m: its height, up to the length scale
  double touch;       ///< m: a gap no wider is a contact
  double precision;   ///< m
  // m/s: those of `Tolerances`, for its size.
  double least_speed;
  double resting_speed;
  double bounce_speed;
};

struct Neighbour {
  enum class Kind : std::uint8_t { Fixed, Dynamic, Character };

  /// The mean velocity, through the move, of what starts at a point. It follows the chord, so a rider keeps its radius.
  [[nodiscard]] Vector velocity_at(const Vector& point, double dt) const {
    const Vector arm = point - centre;
    return velocity + (rotate(turn, arm) - arm) / dt;
  }

  Slot slot = 0;
  BodyIndex index = 0;
  Kind kind = Kind::Fixed;
  bool turns = false;
  double inverse_mass = 0;
  Vector centre;  ///< of mass
  Vector velocity;
  Basis<double> turn = geometry::Frame{}.axes;  ///< through the whole move
  Vector recoil;                                ///< the velocity that the character's impacts have added
  Image image;                                  ///< in periodic space
};

struct Obstacle {
  geometry::Convex solid;  ///< as it starts
  std::uint32_t neighbour = 0;
  std::uint32_t piece = 0;
  Vector drift;  ///< its velocity, without the recoil
  Vector shift;  ///< how far it has moved
  /// The last separating plane, which spares most of the work: the gap is at least normal · (position - shift) -
  /// offset.
  Vector normal;
  double offset = 0;
  Vector point;                          ///< on its surface as it starts, if it was touched then
  std::optional<ContactSurface> hooked;  ///< the contact hook's answer, with the obstacle as A

  [[nodiscard]] double least_gap(const Vector& position) const { return dot(normal, position - shift) - offset; }
};

struct Contact {
  std::uint32_t obstacle = 0;
  double gap = 0;
  Vector normal;
  Vector point;
  /// The normal to stand on, or zero. On the edge of a step it is the tread's.
  Vector footing;

  [[nodiscard]] bool is_ground() const { return footing != Vector{}; }
};

/// Deepest first.
using Contacts = ShortList<Contact, most_limits / 2>;

class Surroundings {
 public:
  Surroundings(const WorldView& view, const Crowd& crowd, const Character& character, const Figure& figure, double dt,
               Memory* memory);

  /// Finds what may be met from `start`, by a character that moves at no more than `speed` until something hits it.
  void gather(const Position& start, double speed);
  [[nodiscard]] const Position& origin() const { return origin_; }
  /// How far from the origin the obstacles have been gathered.
  [[nodiscard]] double range() const { return range_; }

  Contacts contacts_at(const Vector& position);
  /// The part of a path that is clear, from 0 to 1, while the obstacles move for `seconds`. The contacts must be those
  /// at its start, and allow it.
  [[nodiscard]] double clear_part(const Vector& from, const Vector& path, const Contacts& contacts,
                                  double seconds = 0) const;

  void let_pass(double seconds);
  /// For when all the time has passed. It makes turning platforms exact, and reserves half of the gap to each other
  /// character, which is about to walk too.
  void stand_still(const Vector& position);

  [[nodiscard]] const Obstacle& obstacle_of(const Contact& contact) const { return obstacles_[contact.obstacle]; }
  Neighbour& body_of(const Contact& contact) { return neighbours_[obstacle_of(contact).neighbour]; }
  [[nodiscard]] const Neighbour& body_of(const Contact& contact) const {
    return neighbours_[obstacle_of(contact).neighbour];
  }
  [[nodiscard]] Vector velocity_of(const Contact& contact) const { return velocity_of(obstacle_of(contact)); }
  /// The velocity of the body's surface, with that of a conveyor.
  [[nodiscard]] Vector surface_velocity(const Contact& contact) const;
  [[nodiscard]] Material material_of(const Contact& contact) const;
  /// The coefficients between the character and the surface.
  [[nodiscard]] Material mixture_at(const Contact& contact) const;
  /// From the body's centre of mass.
  [[nodiscard]] Vector arm_of(const Contact& contact) const;
  /// The speed that the body gains along a direction, for each unit that the character loses to it there.
  [[nodiscard]] double mass_ratio(const Contact& contact, const Vector& direction) const;

 private:
  [[nodiscard]] Vector velocity_of(const Obstacle& obstacle) const {
    return obstacle.drift + neighbours_[obstacle.neighbour].recoil;
  }
  [[nodiscard]] bool collides_with(BodyIndex index) const;
  [[nodiscard]] Neighbour neighbour_for(BodyIndex index, const Image& image) const;
  [[nodiscard]] double speed_nearby(const Neighbour& body) const;
  void add_pieces(std::uint32_t neighbour, const Vector& half_extents);
  [[nodiscard]] BodyParts parts() const { return {view_.bodies, view_.shapes}; }
  bool hook_keeps(Obstacle& obstacle, const BodyPart& part) const;
  double measure(Obstacle& obstacle, const Vector& position, double enough) const;
  [[nodiscard]] bool is_hidden(const Obstacle& obstacle, const Contacts& contacts) const;
  void find_footing(Contacts& contacts, const Vector& position) const;
  [[nodiscard]] Vector tread_beside(const Contact& contact, const Vector& position) const;
  void leave_by_face(Contact& contact, const Vector& position) const;
  void part_twins(Contact& contact, const Vector& position) const;
  void centre_point(Contact& contact, const Vector& position) const;

  const WorldView& view_;
  const Crowd& crowd_;
  const Figure& figure_;
  BodyId own_body_;
  Vec3 own_velocity_;
  double dt_;
  Position origin_;
  double range_ = 0;
  bool is_still_ = false;
  std::pmr::vector<Neighbour> neighbours_;
  std::pmr::vector<Obstacle> obstacles_;  ///< by body and piece, whatever the shape of the trees
  std::pmr::vector<Contact> touching_;
};

}  // namespace scree::character
