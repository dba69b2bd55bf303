// A .gltf or .glb file as JSON and buffers. Errors name the place and the cause; the caller adds the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/json_value.hpp"

namespace scree::tools::gltf {

/// Follows keys down through objects, for as long as they are there.
std::optional<JsonValue> find_path(const JsonValue& start, std::initializer_list<std::string_view> keys);

/// The items of a member that is an array, or none if it is left out.
std::vector<JsonValue> items_of(const JsonValue& object, std::string_view key);

/// An array whose items are referred to by index.
class List {
 public:
  /// The array at the end of the keys. It is empty if it is left out.
  List(const JsonValue& root, std::initializer_list<std::string_view> keys);

  [[nodiscard]] const std::vector<JsonValue>& items() const { return items_; }
  /// Fails at `reference` unless it is the index of an item.
  [[nodiscard]] std::size_t index_of(const JsonValue& reference) const;
  [[nodiscard]] JsonValue at(const JsonValue& reference) const { return items_[index_of(reference)]; }

 private:
  std::string_view name_;
  std::vector<JsonValue> items_;
};

class Document {
 public:
  explicit Document(const std::filesystem::path& path);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  [[nodiscard]] JsonValue root() const { return {tree_, 0}; }
  /// The bytes of an item of "buffers". They are read when first asked for, so a file that holds only visual data may
  /// be missing.
  std::string_view bytes_of(const JsonValue& buffer);
  /// Those that `bytes_of` has opened.
  [[nodiscard]] const std::vector<std::filesystem::path>& buffer_files() const { return buffer_files_; }

 private:
  std::string_view split_chunks();
  std::string fetch(const JsonValue& uri, std::size_t length);

  std::filesystem::path folder_;
  std::string file_;
  std::optional<std::string_view> binary_chunk_;
  JsonTree tree_;
  std::map<std::size_t, std::string> buffers_;
  std::vector<std::filesystem::path> buffer_files_;
};

}  // namespace scree::tools::gltf
