#pragma once

#include <stdexcept>

namespace scree {

/// Thrown for a bad argument. The message reads "field: cause", and the world is as it was before the call.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace scree
