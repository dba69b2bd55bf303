#pragma once

#include <string>
#include <vector>

#include "view/body_batches.hpp"

namespace scree::tools::view {

/// Draws into a picture of its own, so that a screenshot does not depend on the window or on what covers it.
class Renderer {
 public:
  Renderer();

  /// Call this when the scene is replaced.
  void forget_scene() { bodies_.forget_shapes(); }
  /// Leaves the picture bound, for the panel to be drawn over it.
  void draw(const Sandbox& sandbox, const Drawing& overlays, const Camera& camera, const Look& look, Size size);
  /// Copies the picture to the window.
  void present() const;
  /// The bytes of a PNG file.
  [[nodiscard]] std::string png() const;

 private:
  struct Stroke {
    Vec3 from;
    Vec3 to;
    Colour colour;
  };

  void resize(Size size, bool fine);
  void draw_shadows() const;
  void shade_corners() const;
  void draw_overlays(const Drawing& overlays, const Position& eye, bool x_ray);
  void cover_with(const gl::Program& program) const;
  void copy(GLuint from, GLuint to, GLbitfield what) const;

  BodyBatches bodies_;
  gl::Program body_program_;
  gl::Program shadow_program_;
  gl::Program sky_program_;
  gl::Program occlusion_program_;
  gl::Program shade_program_;
  gl::Program stroke_program_;
  gl::Object uniforms_{gl::Kind::Buffer};
  gl::Object no_vertices_{gl::Kind::VertexArray};
  gl::Object stroke_array_{gl::Kind::VertexArray};
  gl::Object stroke_buffer_{gl::Kind::Buffer};
  std::vector<Stroke> strokes_;

  Size size_;
  bool fine_ = false;
  int shadow_side_ = 0;
  gl::Object shadows_{gl::Kind::Framebuffer};
  gl::Object shadow_map_{gl::Kind::Texture};
  gl::Object canvas_{gl::Kind::Framebuffer};  ///< with several samples a pixel
  gl::Object canvas_colours_{gl::Kind::Renderbuffer};
  gl::Object canvas_depths_{gl::Kind::Renderbuffer};
  gl::Object depth_copy_{gl::Kind::Framebuffer};
  gl::Object depths_{gl::Kind::Texture};
  gl::Object picture_{gl::Kind::Framebuffer};  ///< holds the occlusion until the canvas is finished
  gl::Object picture_colours_{gl::Kind::Texture};
};

}  // namespace scree::tools::view
