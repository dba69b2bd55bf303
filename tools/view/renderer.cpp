#include "view/renderer.hpp"

#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <new>
#include <stdexcept>

#include "view/shaders.hpp"

namespace scree::tools::view {
namespace {

/// Of a matrix: it gives `along` · position + `plus`.
struct Row {
  Vec3 along;
  float plus = 0;
};
using Matrix = std::array<Row, 4>;
constexpr Row last_row{{}, 1};

/// The block `Frame` in shaders.hpp.
struct FrameUniforms {
  Matrix to_clip;
  Matrix to_shadow;
  Matrix to_ground;
  Matrix to_view;
  Vec3 sun;
  float shadow_texel = 0;  ///< m
  Vec3 up;
  float unit = 0;  ///< the length scale
  std::array<float, 2> pixels{};
  std::array<float, 2> focal{};
  float near = 0;
  float far = 0;
  float line_width = 0;
  float fine = 0;
};

std::array<Vec3, 3> axes_of(const Quat& q) {
  return {rotate(q, {1, 0, 0}), rotate(q, {0, 1, 0}), rotate(q, {0, 0, 1})};
}

void set_lens(FrameUniforms& frame, const Camera& camera, const Extent& extent, Size size) {
  const auto to_scene = static_cast<float>(length(extent.centre - camera.eye()));
  frame.far = 8 * std::max(camera.distance, to_scene + length(extent.half));
  frame.near = std::max(camera.distance / 50, frame.far / 1e5F);
  frame.focal = {Camera::focal_length / size.aspect(), Camera::focal_length};
  frame.pixels = {static_cast<float>(size.width), static_cast<float>(size.height)};
  frame.line_width = std::max(1.0F, frame.pixels[1] / 900);
  const auto [right, above, back] = axes_of(camera.orientation());
  const float depth = frame.near - frame.far;
  frame.to_view = {{{right}, {above}, {back}, last_row}};
  frame.to_clip = {{{right * frame.focal[0]},
                    {above * frame.focal[1]},
                    {back * ((frame.far + frame.near) / depth), frame.far / depth * 2 * frame.near},
                    {-back}}};
}

/// The shadow map covers what is near the target. It moves by whole texels and grows in steps, so edges do not crawl.
void set_sun(FrameUniforms& frame, const Camera& camera, int side) {
  const Quat sun = camera.ground * axis_angle({0, 1, 0}, 1.3F) * axis_angle({1, 0, 0}, -0.8F);
  const auto [right, above, back] = axes_of(sun);
  const float wanted = camera.distance * std::max(0.8F, 1.5F / frame.focal[0]);
  const float reach = std::exp2(std::ceil(4 * std::log2(wanted)) / 4);
  frame.sun = back;
  frame.shadow_texel = 2 * reach / static_cast<float>(side);
  const auto row = [&](const Vec3& axis, float half_range) {
    const Position exact = vector_cast<double>(axis);
    const double middle = std::round(dot(exact, camera.target) / frame.shadow_texel) * frame.shadow_texel;
    return Row{axis / half_range, static_cast<float>(dot(exact, camera.eye()) - middle) / half_range};
  };
  frame.to_shadow = {row(right, reach), row(above, reach), row(-back, 4 * reach), last_row};
}

/// A cell is the power of ten that is nearest to twice the length scale.
void set_grid(FrameUniforms& frame, const Camera& camera) {
  const double cell = std::pow(10, std::round(std::log10(2 * frame.unit)));
  const std::array<Vec3, 3> axes = axes_of(camera.ground);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    frame.to_ground[i] = {axes[i] / static_cast<float>(cell),
                          static_cast<float>(std::fmod(dot(vector_cast<double>(axes[i]), camera.eye()) / cell, 10))};
  }
}

void set_uniform(const gl::Program& program, const char* name, int value) {
  glUseProgram(program);
  glUniform1i(glGetUniformLocation(program, name), value);
}

int driver_limit(GLenum name) {
  GLint limit = 0;
  glGetIntegerv(name, &limit);
  return limit;
}

}  // namespace

Renderer::Renderer()
    : body_program_(shaders::body_vertex, shaders::body_fragment),
      shadow_program_(shaders::body_vertex, shaders::depth_fragment),
      sky_program_(shaders::cover_vertex, shaders::sky_fragment),
      occlusion_program_(shaders::cover_vertex, shaders::occlusion_fragment),
      shade_program_(shaders::cover_vertex, shaders::shade_fragment),
      stroke_program_(shaders::stroke_vertex, shaders::stroke_fragment) {
  set_uniform(shadow_program_, "for_shadow", 1);
  glBindVertexArray(stroke_array_);
  glBindBuffer(GL_ARRAY_BUFFER, stroke_buffer_);
  gl::attribute(0, 3, GL_FLOAT, sizeof(Stroke), offsetof(Stroke, from), true);
  gl::attribute(1, 3, GL_FLOAT, sizeof(Stroke), offsetof(Stroke, to), true);
  gl::attribute(2, 4, GL_UNSIGNED_BYTE, sizeof(Stroke), offsetof(Stroke, colour), true);
}

void Renderer::resize(Size size, bool fine) {
  if (size == size_ && fine == fine_) return;
  const int largest = std::min(driver_limit(GL_MAX_TEXTURE_SIZE), driver_limit(GL_MAX_RENDERBUFFER_SIZE));
  shadow_side_ = std::min(largest, !fine ? 1024 : size.height > 600 ? 4096 : 2048);
  const int samples = fine ? std::min(4, driver_limit(GL_MAX_SAMPLES)) : 0;
  const auto set_up = [&](GLuint framebuffer, bool has_colours, const auto& attach) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    attach();
    glDrawBuffer(has_colours ? GL_COLOR_ATTACHMENT0 : GL_NONE);
    glReadBuffer(has_colours ? GL_COLOR_ATTACHMENT0 : GL_NONE);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE && glGetError() == GL_NO_ERROR) return;
    throw std::runtime_error("OpenGL has no room for a picture of " + std::to_string(size.width) + "x" +
                             std::to_string(size.height) + " pixels; try a smaller --size, or --plain");
  };
  set_up(shadows_, false, [&] {
    gl::attach_texture(shadow_map_, GL_DEPTH_ATTACHMENT, {shadow_side_, shadow_side_});
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  });
  set_up(canvas_, true, [&] {
    gl::attach_renderbuffer(canvas_colours_, GL_COLOR_ATTACHMENT0, size, samples);
    gl::attach_renderbuffer(canvas_depths_, GL_DEPTH_ATTACHMENT, size, samples);
  });
  set_up(depth_copy_, false, [&] { gl::attach_texture(depths_, GL_DEPTH_ATTACHMENT, size); });
  set_up(picture_, true, [&] { gl::attach_texture(picture_colours_, GL_COLOR_ATTACHMENT0, size); });
  size_ = size;
  fine_ = fine;
}

void Renderer::cover_with(const gl::Program& program) const {
  glUseProgram(program);
  glBindVertexArray(no_vertices_);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Renderer::copy(GLuint from, GLuint to, GLbitfield what) const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
  glBlitFramebuffer(0, 0, size_.width, size_.height, 0, 0, size_.width, size_.height, what, GL_NEAREST);
  glBindFramebuffer(GL_FRAMEBUFFER, to);
}

void Renderer::draw_shadows() const {
  glBindFramebuffer(GL_FRAMEBUFFER, shadows_);
  glViewport(0, 0, shadow_side_, shadow_side_);
  glClear(GL_DEPTH_BUFFER_BIT);
  glUseProgram(shadow_program_);
  // Whatever is too near the sun to be in the map's range still casts its shadow.
  glEnable(GL_DEPTH_CLAMP);
  glEnable(GL_POLYGON_OFFSET_FILL);
  glPolygonOffset(1.5F, 4);
  bodies_.draw(BodyBatches::Pass::Shadows);
  glDisable(GL_POLYGON_OFFSET_FILL);
  glDisable(GL_DEPTH_CLAMP);
}

void Renderer::shade_corners() const {
  glDisable(GL_DEPTH_TEST);
  copy(canvas_, depth_copy_, GL_DEPTH_BUFFER_BIT);
  glBindFramebuffer(GL_FRAMEBUFFER, picture_);
  gl::bind_texture(gl::Depths, depths_);
  cover_with(occlusion_program_);

  glBindFramebuffer(GL_FRAMEBUFFER, canvas_);
  gl::bind_texture(gl::Shade, picture_colours_);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ZERO, GL_SRC_COLOR);
  cover_with(shade_program_);
  glEnable(GL_DEPTH_TEST);
}

void Renderer::draw_overlays(const Drawing& overlays, const Position& eye, bool x_ray) {
  enum Form : std::uint8_t { Line, Arrow, Point };
  const auto add = [&](const Position& from, const Position& to, Colour colour) {
    strokes_.push_back({vector_cast<float>(from - eye), vector_cast<float>(to - eye), colour});
  };
  const auto flush = [&](Form form) {
    if (strokes_.empty()) return;
    set_uniform(stroke_program_, "form", form);
    glBindVertexArray(stroke_array_);
    gl::upload<Stroke>(GL_ARRAY_BUFFER, stroke_buffer_, strokes_, GL_STREAM_DRAW);
    for (const bool hidden : {true, false}) {
      if (hidden && !x_ray) continue;
      glDepthFunc(hidden ? GL_GREATER : GL_LEQUAL);
      glUniform1f(glGetUniformLocation(stroke_program_, "opacity"), !hidden ? 1.0F : form == Arrow ? 0.7F : 0.35F);
      glDrawArraysInstanced(GL_TRIANGLES, 0, form == Arrow ? 9 : 6, static_cast<GLsizei>(strokes_.size()));
    }
    strokes_.clear();
  };
  for (const auto& [from, to, colour] : overlays.lines) add(from, to, colour);
  flush(Line);
  for (const auto& [position, colour] : overlays.points) add(position, position, colour);
  flush(Point);
  for (const auto& [from, to, colour] : overlays.arrows) add(from, to, colour);
  flush(Arrow);
}

void Renderer::draw(const Sandbox& sandbox, const Drawing& overlays, const Camera& camera, const Look& look,
                    Size size) {
  resize(size, look.fine);
  FrameUniforms frame{.up = camera.up(), .unit = sandbox.world().settings().length_scale, .fine = fine_ ? 1.0F : 0.0F};
  set_lens(frame, camera, sandbox.extent(), size);
  set_sun(frame, camera, shadow_side_);
  set_grid(frame, camera);
  gl::upload<FrameUniforms>(GL_UNIFORM_BUFFER, uniforms_, {&frame, 1}, GL_STREAM_DRAW);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, uniforms_);
  bodies_.gather(sandbox, look.colouring, camera, size, frame.far);

  glEnable(GL_DEPTH_TEST);
  glDepthFunc(GL_LEQUAL);
  glDepthMask(GL_TRUE);
  draw_shadows();

  glBindFramebuffer(GL_FRAMEBUFFER, canvas_);
  glViewport(0, 0, size.width, size.height);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  gl::bind_texture(gl::ShadowMap, shadow_map_);
  set_uniform(body_program_, "is_glass", 0);
  bodies_.draw(BodyBatches::Pass::Solids);
  cover_with(sky_program_);
  if (fine_) shade_corners();

  glDepthMask(GL_FALSE);
  glEnable(GL_BLEND);
  glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
  set_uniform(body_program_, "is_glass", 1);
  bodies_.draw(BodyBatches::Pass::Glass);
  draw_overlays(overlays, camera.eye(), look.x_ray);
  glDisable(GL_BLEND);
  copy(canvas_, picture_, GL_COLOR_BUFFER_BIT);
}

void Renderer::present() const {
  copy(picture_, 0, GL_COLOR_BUFFER_BIT);
  // Some compositors would let the desktop show through wherever blending has left alpha below 1.
  glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_TRUE);
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

std::string Renderer::png() const {
  constexpr int channels = 3;
  std::vector<std::uint8_t> pixels(std::size_t{channels} * size_.width * size_.height);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, picture_);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size_.width, size_.height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
  if (const GLenum error = glGetError(); error != GL_NO_ERROR)
    throw std::runtime_error("OpenGL could not draw the picture: error " + std::to_string(error));

  std::string bytes;
  const auto append = [](void* to, void* data, int count) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), static_cast<std::size_t>(count));
  };
  stbi_flip_vertically_on_write(1);
  if (stbi_write_png_to_func(append, &bytes, size_.width, size_.height, channels, pixels.data(), 0) == 0)
    throw std::bad_alloc();
  return bytes;
}

}  // namespace scree::tools::view
