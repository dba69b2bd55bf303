#pragma once

#include <stdexcept>

#include "scree/export.hpp"

namespace scree {

/// Thrown for a bad argument. The message reads "field: cause", and the world is as it was before the call.
class SCREE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace scree
