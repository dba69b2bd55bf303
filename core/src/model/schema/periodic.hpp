// The fields of a periodic box: tag, name, unit and range. See model/schema/field.hpp.
#pragma once

#include "model/schema/field.hpp"
#include "scree/periodic.hpp"

namespace scree::schema {

constexpr void declare(Of<PeriodicBox>, auto&& field, auto&... box) {
  field({1, "min", "m"}, box.min...);
  field({2, "max", "m"}, box.max...);
  field({3, "axes"}, box.axes...);
  field({4, "shear_rate", "1/s"}, box.shear_rate...);
  field({5, "flow_axis", "", {0, 2}}, box.flow_axis...);
  field({6, "gradient_axis", "", {0, 2}}, box.gradient_axis...);
  field({7, "shear_offset", "m"}, box.shear_offset...);
  field({8, "strain_rate", "1/s"}, box.strain_rate...);
  field({9, "pressure", "Pa"}, box.pressure...);
  field({10, "isotropic"}, box.isotropic...);
  field({11, "max_strain_rate", "1/s", positive}, box.max_strain_rate...);
}

}  // namespace scree::schema
