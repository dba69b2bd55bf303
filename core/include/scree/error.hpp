#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "scree/export.hpp"

namespace scree {

/// The kinds of failure that a host may want to handle differently. A later release may add more at the end.
enum class ErrorCode : std::uint8_t {
  BadValue = 1,  ///< an argument is out of range, or disagrees with another
  StaleHandle,   ///< a handle names nothing in this world: its object was removed, or it is empty
  Unsuitable,    ///< the call does not suit this kind of object, or the state that it is in
  LimitPassed,   ///< there is more of something than Scree can hold; see docs/limits.md
  BadFile,       ///< a file or a packet is damaged, is of another kind, or is from a newer release
  InputOutput,   ///< a file is missing or cannot be read. A failure to write throws `std::system_error`.
};

/// Thrown when a call is refused. The message reads "field: cause", and the world is as it was before the call.
class SCREE_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ErrorCode code = ErrorCode::BadValue)
      : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace scree
