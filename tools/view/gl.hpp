// OpenGL objects that free themselves. The context must outlive them.
#pragma once

#if __has_include(<epoxy/gl.h>)
#include <epoxy/gl.h>
#else
#include <glad/gl.h>
#endif

#include <cstdint>
#include <span>
#include <string_view>

#include "view/options.hpp"

namespace scree::tools::view::gl {

enum class Kind : std::uint8_t { Buffer, VertexArray, Texture, Renderbuffer, Framebuffer, Program };

class Object {
 public:
  explicit Object(Kind kind);
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object();

  operator GLuint() const { return name_; }

 private:
  Kind kind_;
  GLuint name_ = 0;
};

/// Each source is put after the declarations that all shaders share. Throws if the driver refuses them.
struct Program : Object {
  Program(std::string_view vertex, std::string_view fragment);
};

/// Binds a buffer and replaces what it holds.
template <class T>
void upload(GLenum target, GLuint buffer, std::span<const T> items, GLenum usage) {
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(items.size_bytes()), items.data(), usage);
}

/// Feeds a shader's input from the bound buffer: floats, or bytes that stand for 0 to 1.
void attribute(GLuint location, GLint count, GLenum type, std::size_t stride, std::size_t offset, bool per_instance);

/// Sizes a texture and attaches it to the bound framebuffer.
void attach_texture(GLuint texture, GLenum attachment, Size size);
/// The same for a renderbuffer.
void attach_renderbuffer(GLuint renderbuffer, GLenum attachment, Size size, int samples);

/// The texture units, which `Program` gives to the samplers of these names.
enum Unit : std::uint8_t { ShadowMap, Depths, Shade };
void bind_texture(Unit unit, GLuint texture);

}  // namespace scree::tools::view::gl
