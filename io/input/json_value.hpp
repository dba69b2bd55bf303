// Typed access to parsed JSON. Whatever is amiss throws an `Error` that reads "bodies[12].shape.radius: cause".
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/suggest.hpp"
#include "scree/math.hpp"

namespace scree::tools {

enum class JsonKind : std::uint8_t { Null, Boolean, Number, String, Array, Object };

/// Values in the order of the file, in flat arrays, so that reading the millionth body allocates nothing.
struct JsonTree {
  struct Text {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };
  struct Node {
    JsonKind kind = JsonKind::Null;
    bool is_unsigned = false;    ///< written as plain digits, so `whole` is exact where `number` may not be
    std::uint32_t parent = 0;    ///< the root, node 0, is its own parent
    std::uint32_t position = 0;  ///< within the parent
    std::uint32_t size = 0;      ///< of an array or object, counting items that were dropped
    std::uint32_t end = 0;       ///< one past its last descendant; 0 while it is still being read
    Text key;
    Text text;
    double number = 0;  ///< 0 or 1 for a boolean
    std::uint64_t whole = 0;
  };

  std::vector<Node> nodes;
  std::string characters;

  [[nodiscard]] std::string_view view(Text text) const { return {characters.data() + text.start, text.size}; }
  [[nodiscard]] std::uint32_t end_of(std::uint32_t node) const {
    return nodes[node].end != 0 ? nodes[node].end : static_cast<std::uint32_t>(nodes.size());
  }
};

/// A view of one node. Iterating gives an array's items or an object's members.
class JsonValue {
 public:
  struct Iterator {
    const JsonTree* tree;
    std::uint32_t index;

    JsonValue operator*() const { return {*tree, index}; }
    void operator++() { index = tree->end_of(index); }
    bool operator==(const Iterator&) const = default;
  };

  JsonValue(const JsonTree& tree, std::uint32_t index) : tree_(&tree), index_(index) {}

  [[nodiscard]] Iterator begin() const { return {tree_, index_ + 1}; }
  [[nodiscard]] Iterator end() const { return {tree_, tree_->end_of(index_)}; }
  [[nodiscard]] bool is(JsonKind kind) const { return node().kind == kind; }
  [[nodiscard]] std::size_t size() const { return node().size; }
  [[nodiscard]] std::size_t position() const { return node().position; }
  [[nodiscard]] std::string_view key() const { return tree_->view(node().key); }
  [[nodiscard]] JsonValue parent() const { return {*tree_, node().parent}; }
  /// Such as "bodies[12].shape"; empty for the root.
  [[nodiscard]] std::string place() const;
  /// Bytes that are equal for two values exactly if they hold the same things in the same order.
  void append_fingerprint(std::string& bytes) const;

  [[noreturn]] void fail(const std::string& cause) const;
  /// Fails with "must be `wanted`, got" and this value.
  [[noreturn]] void fail_expecting(const std::string& wanted) const;
  JsonValue expect(JsonKind kind) const;

  /// Checks that this is an object, with no key twice and none but these. There may be up to 64.
  void expect_keys(Words keys) const;
  void expect_keys(std::initializer_list<std::string_view> keys) const { expect_keys({keys.begin(), keys.size()}); }
  [[nodiscard]] std::optional<JsonValue> find(std::string_view key) const;
  /// A member that must be there.
  [[nodiscard]] JsonValue at(std::string_view key) const;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string_view string() const;
  /// A string that is one of these.
  [[nodiscard]] std::string_view choice(Words choices) const;
  [[nodiscard]] std::string_view choice(std::initializer_list<std::string_view> choices) const {
    return choice({choices.begin(), choices.size()});
  }
  [[nodiscard]] std::uint64_t whole(std::uint64_t least, std::uint64_t most) const;
  [[nodiscard]] std::int32_t integer() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] float real() const;
  [[nodiscard]] float positive() const;
  [[nodiscard]] float not_negative() const;
  [[nodiscard]] float between(float least, float most) const;
  [[nodiscard]] Position point() const;
  [[nodiscard]] Vec3 vector() const;
  [[nodiscard]] Vec3 positive_vector() const;
  [[nodiscard]] Vector3<bool> flags() const;
  /// The items of an array of two. `wanted` describes it, for the error.
  [[nodiscard]] std::array<JsonValue, 2> pair(const char* wanted) const;
  /// Checked as `World` would, but left as it was written.
  [[nodiscard]] Quat rotation() const;

 private:
  [[nodiscard]] const JsonTree::Node& node() const { return tree_->nodes[index_]; }
  template <class T>
  Vector3<T> triple(T (JsonValue::*read)() const, const char* wanted) const;

  const JsonTree* tree_;
  std::uint32_t index_;
};

/// `parent`'s place continued by a member's key, which is quoted unless it is a plain word.
std::string member_place(const std::string& parent, std::string_view key);

}  // namespace scree::tools
