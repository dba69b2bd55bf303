#include "view/gl.hpp"

#include <array>
#include <stdexcept>
#include <string>
#include <utility>

#include "view/shaders.hpp"

namespace scree::tools::view::gl {
namespace {

void attach_shader(GLuint program, GLenum stage, std::string_view source) {
  const std::string text = std::string(shaders::shared) + std::string(source);
  const char* start = text.c_str();
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &start, nullptr);
  glCompileShader(shader);
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  std::array<char, 2000> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program, shader);
  glDeleteShader(shader);
  if (compiled == GL_FALSE) throw std::runtime_error(std::string("the OpenGL driver refused a shader: ") + log.data());
}

GLenum format_for(GLenum attachment) { return attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH_COMPONENT24 : GL_RGBA8; }

}  // namespace

Object::Object(Kind kind) : kind_(kind) {
  switch (kind) {
    case Kind::Buffer:
      glGenBuffers(1, &name_);
      break;
    case Kind::VertexArray:
      glGenVertexArrays(1, &name_);
      break;
    case Kind::Texture:
      glGenTextures(1, &name_);
      break;
    case Kind::Renderbuffer:
      glGenRenderbuffers(1, &name_);
      break;
    case Kind::Framebuffer:
      glGenFramebuffers(1, &name_);
      break;
    case Kind::Program:
      name_ = glCreateProgram();
  }
}

Object::~Object() {
  switch (kind_) {
    case Kind::Buffer:
      glDeleteBuffers(1, &name_);
      break;
    case Kind::VertexArray:
      glDeleteVertexArrays(1, &name_);
      break;
    case Kind::Texture:
      glDeleteTextures(1, &name_);
      break;
    case Kind::Renderbuffer:
      glDeleteRenderbuffers(1, &name_);
      break;
    case Kind::Framebuffer:
      glDeleteFramebuffers(1, &name_);
      break;
    case Kind::Program:
      glDeleteProgram(name_);
  }
}

Program::Program(std::string_view vertex, std::string_view fragment) : Object(Kind::Program) {
  attach_shader(*this, GL_VERTEX_SHADER, vertex);
  attach_shader(*this, GL_FRAGMENT_SHADER, fragment);
  glLinkProgram(*this);
  GLint linked = GL_FALSE;
  glGetProgramiv(*this, GL_LINK_STATUS, &linked);
  if (linked == GL_FALSE) {
    std::array<char, 2000> log{};
    glGetProgramInfoLog(*this, log.size(), nullptr, log.data());
    throw std::runtime_error(std::string("the OpenGL driver could not link the shaders: ") + log.data());
  }
  glUseProgram(*this);
  for (const auto& [name, unit] : {std::pair("shadow_map", ShadowMap), {"depths", Depths}, {"shade", Shade}})
    glUniform1i(glGetUniformLocation(*this, name), static_cast<GLint>(unit));
}

void attribute(GLuint location, GLint count, GLenum type, std::size_t stride, std::size_t offset, bool per_instance) {
  glEnableVertexAttribArray(location);
  glVertexAttribPointer(location, count, type, type == GL_FLOAT ? GL_FALSE : GL_TRUE, static_cast<GLsizei>(stride),
                        reinterpret_cast<const void*>(offset));  // NOLINT(performance-no-int-to-ptr)
  glVertexAttribDivisor(location, per_instance ? 1 : 0);
}

void attach_texture(GLuint texture, GLenum attachment, Size size) {
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format_for(attachment)), size.width, size.height, 0,
               attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH_COMPONENT : GL_RGBA, GL_FLOAT, nullptr);
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, GL_LINEAR);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
  glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, 0);
}

void attach_renderbuffer(GLuint renderbuffer, GLenum attachment, Size size, int samples) {
  glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
  glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format_for(attachment), size.width, size.height);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
}

void bind_texture(Unit unit, GLuint texture) {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, texture);
  glActiveTexture(GL_TEXTURE0);
}

}  // namespace scree::tools::view::gl
