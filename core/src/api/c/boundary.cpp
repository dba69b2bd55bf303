#include "api/c/boundary.hpp"

#include <array>
#include <cstring>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace scree::c {
namespace {

/// An array, so that running out of memory can be reported too.
thread_local std::array<char, 1024> last_error{};
thread_local scree_error_code last_code = SCREE_ERROR_NONE;

static_assert(static_cast<int>(ErrorCode::BadValue) == SCREE_ERROR_BAD_VALUE &&
              static_cast<int>(ErrorCode::InputOutput) == SCREE_ERROR_INPUT_OUTPUT);

scree_status failure(scree_status status, std::string_view message, scree_error_code code = SCREE_ERROR_NONE) noexcept {
  last_code = code;
  std::size_t length = std::min(message.size(), last_error.size() - 1);
  const auto continues_a_character = [&](std::size_t i) { return (static_cast<unsigned char>(message[i]) >> 6U) == 2; };
  while (length > 0 && length < message.size() && continues_a_character(length)) --length;
  last_error[message.copy(last_error.data(), length)] = '\0';
  return status;
}

}  // namespace

scree_status report_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return failure(SCREE_BAD_INPUT, error.what(), static_cast<scree_error_code>(error.code()));
  } catch (const CallbackFailure& error) {
    return failure(SCREE_CALLBACK_FAILED, error.message);
  } catch (const std::bad_alloc&) {
    return failure(SCREE_OUT_OF_MEMORY, "memory: there is not enough");
  } catch (const std::length_error&) {
    return failure(SCREE_OUT_OF_MEMORY, "memory: there is not enough");
  } catch (const std::system_error& error) {
    return failure(SCREE_WRITE_FAILED, error.what(), SCREE_ERROR_INPUT_OUTPUT);
  } catch (const std::exception& error) {
    return failure(SCREE_UNEXPECTED, error.what());
  } catch (...) {
    return failure(SCREE_UNEXPECTED, "callback: it threw something that is not a std::exception");
  }
}

void check_array(const char* name, const void* first, std::size_t count, std::size_t element_size) {
  if (first == nullptr && count != 0) check::fail(name, "must not be null");
  if (count > PTRDIFF_MAX / element_size) check::fail(name, "cannot have " + std::to_string(count) + " elements");
}

void check_choice(const char* name, std::int32_t value, std::int32_t last) {
  if (value >= 0 && value <= last) return;
  check::fail(name, "must be one of its constants, 0 to " + std::to_string(last) + ", got " + std::to_string(value));
}

std::size_t checked_size(const char* name, std::size_t size, Layout ours) {
  constexpr std::size_t largest = 4096;
  if (size != 0 && size <= largest && size % ours.alignment == 0) return size;
  check::fail(name, "must be sizeof the struct, which is " + std::to_string(ours.size) + " in this release, got " +
                        std::to_string(size));
}

void read_struct(const void* theirs, void* ours, Layout layout) {
  std::uint32_t size = 0;
  std::memcpy(&size, theirs, sizeof size);
  if (size == 0) check::fail("struct_size", "is 0; begin with the struct's _init function");
  const std::span bytes(static_cast<const std::byte*>(theirs), checked_size("struct_size", size, layout));
  const std::size_t known = std::min(bytes.size(), layout.size);
  // Ignoring a field that a newer caller has set would silently change the simulation.
  if (std::ranges::any_of(bytes.subspan(known), [](std::byte byte) { return byte != std::byte{}; })) {
    check::fail("struct_size",
                "the struct sets a field beyond the " + std::to_string(layout.size) + " bytes that this release knows");
  }
  std::memcpy(ours, theirs, known);
}

void write_struct(const void* ours, Layout layout, void* theirs, std::size_t size) {
  const std::size_t known = std::min(size, layout.size);
  std::memcpy(theirs, ours, known);
  std::memset(static_cast<std::byte*>(theirs) + known, 0, size - known);
}

void check_stride(std::size_t size, std::size_t& stride) {
  if (stride == 0) stride = size;
  if (size == stride) return;
  check::fail("struct_size", "must be " + std::to_string(stride) + " like the first, got " + std::to_string(size));
}

}  // namespace scree::c

const char* scree_last_error() { return scree::c::last_error.data(); }

scree_error_code scree_last_error_code() { return scree::c::last_code; }
