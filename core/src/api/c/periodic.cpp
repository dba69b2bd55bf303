// Periodic boundaries in the C API.
#include "scree/periodic.hpp"

#include "api/c/values.hpp"
#include "api/c/worlds.hpp"

namespace scree::c {
namespace {

scree_periodic_box box_to_c(const PeriodicBox& box) {
  return {.axes = {box.axes.x, box.axes.y, box.axes.z},
          .isotropic = box.isotropic,
          .min = to_c(box.min),
          .max = to_c(box.max),
          .shear_offset = box.shear_offset,
          .shear_rate = box.shear_rate,
          .flow_axis = box.flow_axis,
          .gradient_axis = box.gradient_axis,
          .strain_rate = to_c(box.strain_rate),
          .pressure = to_c(box.pressure),
          .max_strain_rate = box.max_strain_rate.value_or(SCREE_AUTO)};
}

PeriodicBox box_from_c(const scree_periodic_box& box) {
  return {.min = from_c(box.min),
          .max = from_c(box.max),
          .axes = {box.axes[0], box.axes[1], box.axes[2]},
          .shear_rate = box.shear_rate,
          .flow_axis = box.flow_axis,
          .gradient_axis = box.gradient_axis,
          .shear_offset = box.shear_offset,
          .strain_rate = from_c(box.strain_rate),
          .pressure = from_c(box.pressure),
          .isotropic = box.isotropic,
          .max_strain_rate = if_given(box.max_strain_rate)};
}

scree_stress_tensor tensor_to_c(const Symmetric3<double>& m) { return {m.xx, m.yy, m.zz, m.xy, m.xz, m.yz}; }

}  // namespace
}  // namespace scree::c

using namespace scree;
using namespace scree::c;

scree_status scree_periodic_box_init(scree_periodic_box* box, size_t size) {
  return initialise("box", box, size, box_to_c({}));
}

scree_status scree_set_periodic_box(scree_world* world, const scree_periodic_box* box) {
  return with_world(world, [&](World& w) {
    set_periodic_box(w, box != nullptr ? std::optional(box_from_c(read("box", box, box_to_c({})))) : std::nullopt);
  });
}

scree_status scree_get_periodic_box(const scree_world* world, scree_periodic_box* box, size_t size) {
  return with_world(world, [&](const World& w) {
    Results("box", box, size).set(0, box_to_c(periodic_box(w).value_or(PeriodicBox{.axes = {}})));
  });
}

scree_status scree_get_periodic_stress(const scree_world* world, scree_periodic_stress* stress, size_t size) {
  return with_world(world, [&](const World& w) {
    const std::optional<PeriodicStress> found = periodic_stress(w);
    if (!found) check::fail("stress", "was not measured in the last step", ErrorCode::Unsuitable);
    Results("stress", stress, size)
        .set(0, {tensor_to_c(found->total()), tensor_to_c(found->contact), tensor_to_c(found->kinetic)});
  });
}

scree_status scree_get_periodic_offset(const scree_world* world, scree_position from, scree_position to,
                                       scree_position* offset) {
  return with_world(
      world, [&](const World& w) { required("offset", offset) = to_c(periodic_offset(w, from_c(from), from_c(to))); });
}

scree_status scree_get_periodic_flow(const scree_world* world, scree_position point, scree_vec3* velocity) {
  return with_world(world,
                    [&](const World& w) { required("velocity", velocity) = to_c(periodic_flow(w, from_c(point))); });
}
