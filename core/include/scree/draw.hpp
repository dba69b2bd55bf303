// What any renderer needs to show a world: triangles for shapes, colours for bodies, and lines for what is invisible.
// It is all worked out between steps, and costs a step nothing. See docs/viewer.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "scree/world.hpp"

namespace scree {

// ---- Shapes

/// A height field is a `Mesh`. A compound of one child is that child's kind, if that describes it fully.
enum class ShapeKind : std::uint8_t {
  Sphere,
  Ellipsoid,
  Box,
  Cylinder,
  Cone,
  Capsule,
  Plane,
  Hull,
  Custom,
  Mesh,
  Compound,
};

/// A shape's kind, and the box around it in its own frame.
struct ShapeOutline {
  ShapeKind kind = ShapeKind::Sphere;
  Vec3 centre;
  Vec3 half_extents;  ///< infinite for a plane; a capsule's radius is x, and its half height y − x
};

/// Whether every shape of this kind is `unit_mesh(kind)` scaled by its half extents, so that one mesh serves them all.
constexpr bool has_unit_mesh(ShapeKind kind) { return kind <= ShapeKind::Cone; }

/// Triangles are anticlockwise as seen from outside. Those of a `Mesh` keep their winding, and should be drawn from
/// both sides.
struct TriangleMesh {
  std::vector<Vec3> vertices;
  std::vector<Vec3> normals;  ///< of unit length, one for each vertex; a vertex on a sharp edge is repeated
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

struct Tessellation {
  int segments = 24;  ///< around a circle: 4 to 1,024, rounded up to a multiple of 4
  /// m: half the side of the square that stands for a plane. 100 length scales if not given.
  std::optional<float> plane_extent;
};

[[nodiscard]] SCREE_API ShapeOutline shape_outline(const World& world, ShapeId shape);
/// In the shape's frame. Triangles with no area, and so the holes of a height field, are left out.
[[nodiscard]] SCREE_API TriangleMesh tessellate(const World& world, ShapeId shape, const Tessellation& detail = {});
/// The shape of that kind that fills the cube from −1 to 1.
[[nodiscard]] SCREE_API TriangleMesh unit_mesh(ShapeKind kind, const Tessellation& detail = {});

// ---- Colours

/// sRGB.
struct Colour {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
  std::uint8_t alpha = 255;

  friend constexpr bool operator==(const Colour&, const Colour&) = default;
};

/// Static bodies are grey in every scheme.
enum class ColourBy : std::uint8_t {
  Body,          ///< a colour that stays with the body
  Speed,         ///< from blue at rest, through green and yellow, to red
  Island,        ///< the same for dynamic bodies that contacts or joints connect
  SolverColour,  ///< by the last of the solver's colours that has a contact of the body; pale if none has
  Sleep,         ///< orange if awake, and blue if asleep
  Level,         ///< of refinement in the last step: pale at 0, then from blue at 1 to red at 6
  Size,          ///< from blue for the smallest dynamic body to red for the largest, on a logarithmic scale
  Material,      ///< by `Material::id`; pale for 0
  Force,         ///< by the sum of its contacts' normal forces: from blue at none to red at three times the mean
};

struct Colouring {
  ColourBy by = ColourBy::Body;
  std::optional<float> top_speed;  ///< m/s: the speed that is red. 10 length scales a second if not given.
};

SCREE_API void colour_bodies(const World& world, const Colouring& colouring, std::span<const BodyId> bodies,
                             std::span<Colour> colours);

// ---- Overlays

struct DrawnPoint {
  Position position;
  Colour colour;
};

struct DrawnLine {
  Position from;
  Position to;
  Colour colour;
};

struct Drawing {
  std::vector<DrawnPoint> points;
  std::vector<DrawnLine> lines;
  std::vector<DrawnLine> arrows;  ///< the head is at `to`
};

/// Contacts and impulses need `Reports::contacts`.
struct Overlays {
  bool accelerations = false;  ///< red arrows from centres of mass: the mean over the last step
  bool impulses = false;       ///< green arrows: what each contact point and joint gave in the last step
  bool contacts = false;       ///< yellow points, with their normals
  bool boxes = false;          ///< the axis-aligned box around each body
  bool joints = false;         ///< anchors, their axes, and lines to the bodies

  /// Metres of arrow for 1 m/s². If not given, 10 m/s² are one length scale.
  std::optional<float> acceleration_scale;
  /// Metres of arrow for 1 N·s. If not given, what a dynamic body of the mean mass gains in a step at 10 m/s² is one
  /// length scale.
  std::optional<float> impulse_scale;
  /// m: longer arrows are cut to this. 4 length scales if not given.
  std::optional<float> longest_arrow;
};

/// Draws overlays. It remembers how the last step began, which a world does not.
class SCREE_API DebugDraw {
 public:
  /// Call this just before `world.step(dt)`. Without it there are no arrows.
  void before_step(const World& world, float dt);
  /// The result lasts until the next call.
  const Drawing& draw(const World& world, const Overlays& overlays);

 private:
  float dt_ = 0;
  std::vector<std::uint32_t> generations_;  ///< these two by the index in a body's handle
  std::vector<Vec3> velocities_;
  Drawing drawing_;
};

}  // namespace scree
