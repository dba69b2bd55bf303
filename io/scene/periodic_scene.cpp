#include "scene/periodic_scene.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/math/algebra.hpp"
#include "model/schema/periodic.hpp"
#include "output/text.hpp"
#include "scene/field_reader.hpp"

namespace scree::tools {
namespace {

constexpr std::string_view axis_letters = "xyz";

Vector3<bool> read_periodic_axes(const JsonValue& json) {
  constexpr const char* wanted = R"(some of the letters x, y and z, such as "xz")";
  if (!json.is(JsonKind::String) || json.string().empty()) json.fail_expecting(wanted);
  Vector3<bool> chosen;
  for (const char letter : json.string()) {
    const std::size_t axis = axis_letters.find(letter);
    if (axis == std::string_view::npos || component(chosen, axis)) json.fail_expecting(wanted);
    component(chosen, axis) = true;
  }
  return chosen;
}

int read_axis_letter(const JsonValue& json) { return json.choice({"x", "y", "z"})[0] - 'x'; }

/// One number is for every periodic axis that has no strain rate.
Vec3 read_pressure(const JsonValue& json, const PeriodicBox& box) {
  Vec3 pressure = json.is(JsonKind::Array) ? json.vector() : Vec3{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const bool is_strained = component(box.strain_rate, axis) != 0;
    if (!json.is(JsonKind::Array) && component(box.axes, axis) && !is_strained)
      component(pressure, axis) = json.positive();
    if (is_strained && component(pressure, axis) != 0)
      json.fail(std::string("must be 0 along ") + axis_letters[axis] + ", which has a strain_rate");
  }
  if (pressure == Vec3{} && !json.is(JsonKind::Array)) json.fail("has no axis to act on: each has a strain_rate");
  return pressure;
}

}  // namespace

PeriodicBox read_periodic_box(const JsonValue& json) {
  static const auto keys = keys_of<PeriodicBox>();
  json.expect_keys(keys);
  PeriodicBox box{.min = json.at("min").point(), .max = json.at("max").point()};
  for (const JsonValue value : json) {
    const std::string_view key = value.key();
    if (key == "axes") box.axes = read_periodic_axes(value);
    if (key == "shear_rate") box.shear_rate = value.real();
    if (key == "flow_axis") box.flow_axis = read_axis_letter(value);
    if (key == "gradient_axis") box.gradient_axis = read_axis_letter(value);
    if (key == "shear_offset") box.shear_offset = value.number();
    if (key == "strain_rate") box.strain_rate = value.vector();
    if (key == "isotropic") box.isotropic = value.boolean();
    if (key == "max_strain_rate") box.max_strain_rate = value.positive();
  }
  if (const auto pressure = json.find("pressure")) box.pressure = read_pressure(*pressure, box);
  try {
    World trial({.threads = 1});
    set_periodic_box(trial, box);
  } catch (const Error& error) {
    throw Error(json.place() + "." + error.what());
  }
  return box;
}

void check_fits_period(const Region& region, const PeriodicBox& box) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double length = component(region.size(), axis);
    const double side = component(box.max - box.min, axis);
    if (component(box.axes, axis) && length > side * (1 + 1e-9)) {
      throw Error("region: is " + rounded_text(length, 6) + " m long along " + axis_letters[axis] +
                  ", and must be no longer than the periodic box, which is " + rounded_text(side, 6) + " m");
    }
  }
}

void for_each_image_in(const Region& region, const PeriodicBox& box, const ConvexPart& part,
                       const std::function<void(const ConvexPart&)>& visit) {
  const Region bounds = bounds_of(part);
  if (!std::isfinite(length(bounds.size()))) return visit(part);
  // The gradient axis goes first, since a shift along it is also one along the flow.
  const std::array order{box.gradient_axis, box.flow_axis, 3 - box.gradient_axis - box.flow_axis};
  const auto shift_along = [&](const auto& go_on, std::size_t depth, const Position& shift) -> void {
    if (depth == order.size())
      return visit({part.shape, part.position + shift, part.orientation, part.scale, part.is_solid});
    const auto axis = static_cast<std::size_t>(order[depth]);
    if (!component(box.axes, axis)) return go_on(go_on, depth + 1, shift);
    const double side = component(box.max - box.min, axis);
    const double offset = component(bounds.centre() + shift - region.centre(), axis);
    for (const double step : {0, -1, 1}) {
      const double count = step - std::round(offset / side);
      if (2 * std::abs(offset + count * side) > component(bounds.size() + region.size(), axis)) continue;
      Position further = shift;
      component(further, axis) += count * side;
      if (depth == 0) component(further, static_cast<std::size_t>(box.flow_axis)) += count * box.shear_offset;
      go_on(go_on, depth + 1, further);
    }
  };
  shift_along(shift_along, 0, {});
}

}  // namespace scree::tools
