// Sorts a world's bodies into a few meshes, each drawn many times by one call.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "view/gl.hpp"

namespace scree::tools::view {

class BodyBatches {
 public:
  enum class Pass : std::uint8_t { Shadows, Solids, Glass };

  BodyBatches();

  /// Call this when the next world is another one, whose handles name other shapes.
  void forget_shapes() { figures_.clear(); }
  /// Floors reach as far as `far`, in metres.
  void gather(const Sandbox& sandbox, const Colouring& colouring, const Camera& camera, Size size, float far);
  /// With a program in use that has `shaders::body_vertex`.
  void draw(Pass pass) const;

 private:
  /// What the shader paints on a body: a band that shows a ball turning, edges of a box or a square, or a grid.
  enum class Pattern : std::uint8_t { None, Band, Edges, Grid, Outline };

  struct Instance {
    Vec3 offset;        ///< from the eye
    float stretch = 0;  ///< how far each half moves along y, away from the other: it makes a capsule of any length
    Quat orientation;
    Vec3 scale;
    Colour colour;  ///< with the pattern in place of alpha
  };

  /// One mesh, with its solid and its glass instances in this frame.
  struct Batch {
    explicit Batch(const TriangleMesh& mesh);

    gl::Object array{gl::Kind::VertexArray};
    gl::Object vertices{gl::Kind::Buffer};
    gl::Object triangles{gl::Kind::Buffer};
    gl::Object instances{gl::Kind::Buffer};
    GLsizei index_count = 0;
    std::vector<Instance> solid;
    std::vector<Instance> glass;
  };

  /// Segments around a circle, for bodies that look small, middling and large.
  static constexpr std::array<int, 3> details{8, 16, 40};

  /// All the shapes that differ only in size. Each level of detail is made when first needed.
  struct Model {
    ShapeKind kind = ShapeKind::Sphere;
    std::array<std::unique_ptr<Batch>, details.size()> batches;
  };

  /// How one shape is drawn.
  struct Figure {
    std::uint32_t generation = 0;
    std::shared_ptr<Model> model;
    Vec3 scale;
    float stretch = 0;
    float radius = 0;
    Vec3 plane_normal;
    Vec3 plane_point;
  };

  std::shared_ptr<Model> model_for(ShapeKind kind, std::uint64_t key);
  const Figure& figure_of(const World& world, ShapeId shape);
  Batch& batch_of(const World& world, ShapeId shape, const Figure& figure, float pixels);
  /// Makes an instance of the unit square, and returns whether it is a floor.
  static bool lay_plane(const Sandbox& sandbox, const Figure& figure, const Position& eye, float far,
                        Instance& instance);

  World stock_;  ///< holds the capsule and the plane that all others are drawn as
  std::unordered_map<std::uint64_t, std::shared_ptr<Model>> models_;
  std::vector<Figure> figures_;  ///< by the index in a shape's handle
  Figure shapeless_;
  std::vector<std::pair<const Model*, Batch*>> in_use_;
  std::vector<BodyState> states_;
  std::vector<Colour> colours_;
};

}  // namespace scree::tools::view
