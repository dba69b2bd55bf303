#include "input/json_value.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "output/bytes.hpp"
#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

std::string kind_text(JsonKind kind) {
  constexpr std::array names{"null", "true or false", "a number", "a string", "an array", "an object"};
  return names.at(static_cast<std::size_t>(kind));
}

/// 0xFF occurs nowhere in UTF-8, so it marks the end.
void append_terminated(std::string& bytes, std::string_view text) { bytes.append(text).push_back('\xFF'); }

}  // namespace

std::string member_place(const std::string& parent, std::string_view key) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  if (key.empty() || key.size() > 60 || key.find_first_not_of(plain) != std::string_view::npos) {
    return parent + "[" + in_quotes(key) + "]";
  }
  return parent + (parent.empty() ? "" : ".") + std::string(key);
}

std::string JsonValue::place() const {
  if (index_ == 0) return "";
  if (parent().is(JsonKind::Object)) return member_place(parent().place(), key());
  return parent().place() + "[" + number_text(position()) + "]";
}

void JsonValue::append_fingerprint(std::string& bytes) const {
  append_bytes(bytes, node().kind);
  if (is(JsonKind::String)) {
    append_terminated(bytes, string());
  } else if (is(JsonKind::Array) || is(JsonKind::Object)) {
    append_bytes(bytes, node().size);
    for (const JsonValue item : *this) {
      append_terminated(bytes, item.key());
      item.append_fingerprint(bytes);
    }
  } else {
    append_bytes(bytes, node().number);
  }
}

void JsonValue::fail(const std::string& cause) const { throw Error(index_ == 0 ? cause : place() + ": " + cause); }

void JsonValue::fail_expecting(const std::string& wanted) const {
  std::string got = kind_text(node().kind);
  if (is(JsonKind::Boolean)) got = boolean() ? "true" : "false";
  if (is(JsonKind::Number)) got = node().is_unsigned ? number_text(node().whole) : number_text(node().number);
  if (is(JsonKind::String)) got = "the string " + in_quotes(string());
  if (is(JsonKind::Array) && node().end != 0) got = "an array of " + count_text(size());
  fail("must be " + wanted + ", got " + got);
}

JsonValue JsonValue::expect(JsonKind kind) const {
  if (!is(kind)) fail_expecting(kind_text(kind));
  return *this;
}

void JsonValue::expect_keys(Words keys) const {
  std::uint64_t seen = 0;
  for (const JsonValue member : expect(JsonKind::Object)) {
    const auto known = std::find(keys.begin(), keys.end(), member.key());
    if (known == keys.end()) member.fail("unknown key" + suggestion(member.key(), keys));
    const std::uint64_t bit = std::uint64_t{1} << (known - keys.begin());
    if ((seen & bit) != 0) member.fail("the key is given twice");
    seen |= bit;
  }
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  for (const JsonValue member : expect(JsonKind::Object)) {
    if (member.key() == key) return member;
  }
  return std::nullopt;
}

JsonValue JsonValue::at(std::string_view key) const {
  const std::optional<JsonValue> member = find(key);
  if (!member) throw Error(member_place(place(), key) + ": is missing");
  return *member;
}

bool JsonValue::boolean() const { return expect(JsonKind::Boolean).node().number != 0; }

std::string_view JsonValue::string() const { return tree_->view(expect(JsonKind::String).node().text); }

std::string_view JsonValue::choice(Words choices) const {
  const std::string_view word = string();
  if (std::find(choices.begin(), choices.end(), word) == choices.end()) {
    fail("unknown value " + in_quotes(word) + suggestion(word, choices));
  }
  return word;
}

std::uint64_t JsonValue::whole(std::uint64_t least, std::uint64_t most) const {
  const double written = node().number;
  // Past 2^53, a number such as 1e19 may not be the one that was meant.
  const bool is_exact = is(JsonKind::Number) && written >= 0 && written <= 0x1p53 && written == std::floor(written);
  if (node().is_unsigned || is_exact) {
    const std::uint64_t value = node().is_unsigned ? node().whole : static_cast<std::uint64_t>(written);
    if (value >= least && value <= most) return value;
  }
  fail_expecting("a whole number from " + count_text(least) + " to " + count_text(most));
}

std::int32_t JsonValue::integer() const {
  using Limits = std::numeric_limits<std::int32_t>;
  const double written = node().number;
  if (!is(JsonKind::Number) || written != std::floor(written) || written < Limits::min() || written > Limits::max()) {
    fail_expecting("a whole number from -2,147,483,648 to 2,147,483,647");
  }
  return static_cast<std::int32_t>(written);
}

double JsonValue::number() const {
  const double value = expect(JsonKind::Number).node().number;
  if (std::abs(value) > std::numeric_limits<float>::max()) fail(number_text(value) + " is too large");
  return value;
}

float JsonValue::real() const { return static_cast<float>(number()); }

float JsonValue::positive() const {
  if (number() <= 0) fail_expecting("positive");
  if (real() < std::numeric_limits<float>::min()) fail(number_text(number()) + " is too small");
  return real();
}

float JsonValue::not_negative() const {
  if (number() < 0) fail_expecting("zero or more");
  return real();
}

float JsonValue::between(float least, float most) const {
  if (real() < least || real() > most) fail_expecting("from " + number_text(least) + " to " + number_text(most));
  return real();
}

template <class T>
Vector3<T> JsonValue::triple(T (JsonValue::*read)() const, const char* wanted) const {
  if (!is(JsonKind::Array) || size() != 3) fail_expecting(wanted);
  std::array<T, 3> values{};
  for (const JsonValue item : *this) values[item.position()] = (item.*read)();
  return {values[0], values[1], values[2]};
}

Position JsonValue::point() const { return triple(&JsonValue::number, "three numbers [x, y, z]"); }

Vec3 JsonValue::vector() const { return vector_cast<float>(point()); }

Vec3 JsonValue::positive_vector() const { return triple(&JsonValue::positive, "three numbers [x, y, z]"); }

Vector3<bool> JsonValue::flags() const { return triple(&JsonValue::boolean, "three of true or false [x, y, z]"); }

std::array<JsonValue, 2> JsonValue::pair(const char* wanted) const {
  if (!is(JsonKind::Array) || size() != 2) fail_expecting(wanted);
  return {JsonValue(*tree_, index_ + 1), JsonValue(*tree_, tree_->end_of(index_ + 1))};
}

Quat JsonValue::rotation() const {
  if (!is(JsonKind::Array) || size() != 4) fail_expecting("a quaternion of four numbers [x, y, z, w]");
  std::array<float, 4> values{};
  double squared = 0;
  for (const JsonValue item : *this) {
    values[item.position()] = item.real();
    squared += item.number() * item.number();
  }
  const double norm = std::sqrt(squared);
  if (std::abs(norm - 1) > 0.1) fail("must be a unit quaternion, got one of length " + rounded_text(norm, 6));
  return {values[0], values[1], values[2], values[3]};
}

}  // namespace scree::tools
