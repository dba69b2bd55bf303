#pragma once

#include "model/schema/model.hpp"

namespace scree::tools {

/// Calls visit(field, value) for each declared field of a material but its id.
template <class AMaterial, class Visit>
void for_each_material_number(AMaterial& material, const Visit& visit) {
  schema::for_each_field(
      [&]<class T>(const schema::Field& field, T& value) {
        if constexpr (!std::is_integral_v<T>) visit(field, value);
      },
      material);
}

}  // namespace scree::tools
