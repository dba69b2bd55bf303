// GLSL 3.30. Positions are from the eye, along the world's axes, so that floats serve at any distance from the origin.
#pragma once

#include <string_view>

namespace scree::tools::view::shaders {

/// The block is `FrameUniforms` in renderer.cpp.
inline constexpr std::string_view shared = R"(#version 330 core
layout(std140, row_major) uniform Frame {
  mat4 to_clip;
  mat4 to_shadow;
  mat4 to_ground;  // x and z in grid cells, and y up
  mat4 to_view;
  vec3 sun;   float shadow_texel;
  vec3 up;    float unit;
  vec2 pixels; vec2 focal;
  float near; float far; float line_width; float fine;
};

const vec3 horizon = vec3(0.925, 0.929, 0.937);

vec3 sky(vec3 direction) {
  float height = dot(normalize(direction), up);
  return mix(horizon, height > 0.0 ? vec3(0.60, 0.73, 0.89) : vec3(0.70, 0.74, 0.80), smoothstep(0.0, 0.7, abs(height)));
}
)";

/// One triangle that covers the picture, as far away as can be.
inline constexpr std::string_view cover_vertex = R"(
out vec2 place;
void main() {
  place = vec2(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1);
  gl_Position = vec4(place, 1, 1);
}
)";

inline constexpr std::string_view sky_fragment = R"(
in vec2 place;
out vec4 result;
void main() { result = vec4(sky(vec3(place / focal, -1) * mat3(to_view)), 1); }
)";

/// The inputs after the first two are `Instance` in body_batches.hpp.
inline constexpr std::string_view body_vertex = R"(
layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec4 offset_and_stretch;
layout(location = 3) in vec4 orientation;
layout(location = 4) in vec3 scale;
layout(location = 5) in vec4 colour_and_pattern;
uniform bool for_shadow;
centroid out vec3 position;
centroid out vec3 normal;
centroid out vec3 local;
flat out vec3 size;
flat out vec3 colour;
flat out int pattern;

vec3 turned(vec3 v) { return v + 2.0 * cross(orientation.xyz, cross(orientation.xyz, v) + orientation.w * v); }

void main() {
  local = vertex;
  size = scale;
  position = offset_and_stretch.xyz + turned(vertex * scale + vec3(0, sign(vertex.y) * offset_and_stretch.w, 0));
  normal = turned(normalize(vertex_normal * (scale.x / scale)));
  colour = pow(colour_and_pattern.rgb, vec3(2.2));
  pattern = int(colour_and_pattern.a * 255.0 + 0.5);
  gl_Position = (for_shadow ? to_shadow : to_clip) * vec4(position, 1);
}
)";

inline constexpr std::string_view depth_fragment = "void main() {}";

/// The patterns are `Pattern` in body_batches.hpp.
inline constexpr std::string_view body_fragment = R"(
uniform sampler2DShadow shadow_map;
uniform bool is_glass;
centroid in vec3 position;
centroid in vec3 normal;
centroid in vec3 local;
flat in vec3 size;
flat in vec3 colour;
flat in int pattern;
out vec4 result;

float sunlight(vec3 n) {
  vec3 place = (to_shadow * vec4(position + n * (2.5 * shadow_texel), 1)).xyz;
  float inside = 1.0 - smoothstep(0.9, 1.0, max(abs(place.x), abs(place.y)));
  place = min(place * 0.5 + 0.5, 1.0);
  vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0));
  float lit = texture(shadow_map, place);
  if (fine > 0.0) {
    for (int i = 0; i < 8; ++i) {
      vec2 aside = vec2(cos(0.785 * i + 0.3), sin(0.785 * i + 0.3)) * (i % 2 == 0 ? 1.7 : 1.1);
      lit += texture(shadow_map, place + vec3(aside * texel, 0));
    }
    lit /= 9.0;
  }
  return mix(1.0, lit, inside);
}

// 1 on the lines between cells, which fade before they are too close to tell apart.
float grid(vec2 cells) {
  vec2 pixel = max(fwidth(cells), 1e-6);
  vec2 lines = (1.0 - min(abs(fract(cells + 0.5) - 0.5) / pixel, 1.0)) * (1.0 - smoothstep(0.03, 0.2, pixel));
  return max(lines.x, lines.y);
}

// 1 on the edges of a box or a square.
float box_edge() {
  vec3 gaps = (1.0 - abs(local)) / max(fwidth(local), 1e-6);
  if (pattern == 4) gaps.y = 0.0;
  float middle = max(min(gaps.x, gaps.y), min(max(gaps.x, gaps.y), gaps.z));
  float pixel = length(position) / (focal.y * pixels.y);
  return (1.0 - smoothstep(0.5, 1.5, middle)) * smoothstep(3.0, 16.0, max(size.x, max(size.y, size.z)) / pixel);
}

void main() {
  vec3 n = normalize(gl_FrontFacing ? normal : -normal);
  vec3 to_eye = normalize(-position);
  vec2 cells = (to_ground * vec4(position, 1)).xz;
  float lines = max(0.5 * grid(cells), grid(cells / 10.0)) * smoothstep(0.5, 0.9, dot(n, up));
  float edge = box_edge();
  float band = 1.0 - smoothstep(-1.0, 1.0, (abs(local.x) - 0.16) / max(fwidth(local.x), 1e-6));
  float paint = pattern == 1 ? 0.2 * band : pattern == 2 ? 0.35 * edge : pattern == 3 ? 0.2 * lines : 0.0;
  vec3 albedo = colour * (1.0 - paint);

  float direct = max(dot(n, sun), 0.0) * (is_glass ? 1.0 : sunlight(n));
  vec3 ambient = mix(vec3(0.30, 0.27, 0.25), vec3(0.44, 0.50, 0.62), dot(n, up) * 0.5 + 0.5) +
                 0.16 * max(dot(n, to_eye), 0.0);
  float gleam = pattern == 3 ? 0.0 : 0.22 * pow(max(dot(n, normalize(sun + to_eye)), 0.0), 48.0);
  vec3 light = albedo * ambient + (albedo + gleam) * vec3(1.26, 1.12, 0.90) * direct;
  light /= pow(1.0 + pow(light, vec3(4)), vec3(0.25));  // Highlights roll off, and do not clip.
  float haze = smoothstep(0.12, 0.9, length(position) / far);
  result = vec4(mix(pow(light, vec3(1.0 / 2.2)), sky(position), haze), 1);

  if (is_glass) {
    bool has_outline = pattern == 2 || pattern == 4;
    float outline = has_outline ? edge : 0.0;
    float slant = 1.0 - abs(dot(n, to_eye));
    result = vec4(result.rgb * mix(vec3(0.62, 0.78, 0.92), vec3(0.45, 0.55, 0.68), outline),
                  ((has_outline ? 0.04 : 0.08) * (1.0 + 3.0 * slant * slant) + 0.22 * outline) * (1.0 - haze));
  }
}
)";

/// How much of the sky the nearby surfaces hide from each pixel. Each of 4 × 4 pixels looks in other directions.
inline constexpr std::string_view occlusion_fragment = R"(
uniform sampler2D depths;
out vec4 result;

vec3 seen_at(ivec2 pixel) {
  float depth = pixel == clamp(pixel, ivec2(0), ivec2(pixels) - 1) ? texelFetch(depths, pixel, 0).r : 1.0;
  return vec3(((vec2(pixel) + 0.5) / pixels * 2.0 - 1.0) / focal, -1) * (near * far / (far - depth * (far - near)));
}

// Towards the neighbour that is more likely to be on the same surface.
vec3 tangent(ivec2 pixel, vec3 here, ivec2 way) {
  vec3 ahead = seen_at(pixel + way) - here;
  vec3 behind = here - seen_at(pixel - way);
  return abs(ahead.z) < abs(behind.z) ? ahead : behind;
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec3 here = seen_at(pixel);
  vec3 n = normalize(cross(normalize(tangent(pixel, here, ivec2(1, 0))), normalize(tangent(pixel, here, ivec2(0, 1)))));
  float pixel_size = -here.z * 2.0 / (focal.y * pixels.y);
  float reach = clamp(1.3 * unit / pixel_size, 5.0, 0.1 * pixels.y);
  float phase = float((pixel.x % 4 * 4 + pixel.y % 4) * 7 % 16) / 16.0;
  float hidden = 0.0;
  for (int i = 0; i < 10; ++i) {
    float angle = 2.39996 * i + 6.28318 * phase;
    vec2 aside = vec2(cos(angle), sin(angle)) * (1.5 + reach * (i + phase) / 10.0);
    vec3 to_other = (seen_at(pixel + ivec2(round(aside))) - here) / (reach * pixel_size);
    hidden += max(dot(normalize(to_other), n) - 0.12, 0.0) * (1.0 - smoothstep(1.0, 2.5, length(to_other)));
  }
  result = vec4(hidden / 10.0 * (1.0 - smoothstep(0.12, 0.5, -here.z / far)));
}
)";

/// The mean over 4 × 4 pixels, as a factor on what has been drawn.
inline constexpr std::string_view shade_fragment = R"(
uniform sampler2D shade;
out vec4 result;
void main() {
  float hidden = 0.0;
  for (int i = 0; i < 4; ++i) hidden += texture(shade, (gl_FragCoord.xy + vec2(i % 2, i / 2) * 2.0 - 1.5) / pixels).r;
  result = vec4(pow(vec3(max(1.0 - 0.36 * hidden, 0.3)), vec3(1.0, 1.0, 0.92)), 1);
}
)";

/// A line, an arrow or a point, of a fixed width on the screen: a quadrilateral, and a triangle for any head.
inline constexpr std::string_view stroke_vertex = R"(
layout(location = 0) in vec3 from;
layout(location = 1) in vec3 to;
layout(location = 2) in vec4 stroke_colour;
uniform int form;  // 0 for a line, 1 for an arrow and 2 for a point
flat out vec4 colour;
out vec2 within_point;

const vec2 corners[9] = vec2[](vec2(0, -1), vec2(1, -1), vec2(1, 1), vec2(0, -1), vec2(1, 1), vec2(0, 1),
                               vec2(1, -3.2), vec2(2, 0), vec2(1, 3.2));

void main() {
  colour = stroke_colour;
  within_point = vec2(0);
  // A little nearer than it is, so that what lies on a surface shows.
  vec4 a = to_clip * vec4(from * 0.998, 1);
  vec4 b = to_clip * vec4(to * 0.998, 1);
  float least = near * 1.01;
  if (max(a.w, b.w) < least) {
    gl_Position = vec4(0, 0, 2, 1);
    return;
  }
  if (a.w < least) a = mix(a, b, (least - a.w) / (b.w - a.w));
  if (b.w < least) b = mix(b, a, (least - b.w) / (a.w - b.w));
  vec3 tail = a.xyz / a.w;
  vec3 tip = b.xyz / b.w;
  vec2 corner = corners[gl_VertexID];
  if (form == 2) {
    within_point = vec2(corner.x * 2.0 - 1.0, corner.y);
    gl_Position = vec4(tail.xy + within_point * 8.0 * line_width / pixels, tail.z, 1);
    return;
  }
  vec2 span = (tip.xy - tail.xy) * pixels / 2.0;
  float span_length = max(length(span), 1e-4);
  float head = form == 1 ? min(12.0 * line_width, 0.45 * span_length) : 0.0;
  float half_width = form == 1 ? (gl_VertexID < 6 ? max(head / 8.0, 0.5 * line_width) : head / 8.0) : 0.7 * line_width;
  vec3 place = mix(tail, tip, corner.x == 2.0 ? 1.0 : corner.x * (1.0 - head / span_length));
  gl_Position = vec4(place.xy + vec2(-span.y, span.x) / span_length * corner.y * half_width * 2.0 / pixels, place.z, 1);
}
)";

inline constexpr std::string_view stroke_fragment = R"(
uniform float opacity;
flat in vec4 colour;
in vec2 within_point;
out vec4 result;
void main() {
  float radius = length(within_point);
  result = vec4(colour.rgb * (radius > 0.7 ? 0.35 : 1.0), radius > 1.0 ? 0.0 : colour.a * opacity);
}
)";

}  // namespace scree::tools::view::shaders
