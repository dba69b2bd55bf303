// Arrays of numbers in a file's buffers: strided, sparse or quantised.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gltf/document.hpp"

namespace scree::tools::gltf {

/// Nothing is allocated for an accessor until its count has been checked against its bytes and the budget.
class Accessors {
 public:
  explicit Accessors(Document& document);

  /// These three take the index of an accessor.
  std::vector<Vec3> vectors(const JsonValue& reference);
  std::vector<std::uint32_t> indices(const JsonValue& reference);
  /// False if it is all zeros, or its numbers are kept by an extension.
  [[nodiscard]] bool has_data(const JsonValue& reference) const;

  /// Counts vertices and indices towards `most_mesh_elements`, and fails at `place` past it.
  void spend(std::uint64_t elements, const JsonValue& place);

 private:
  struct Layout;

  Layout locate(const JsonValue& holder, int component_type, std::size_t width, std::size_t count);
  template <class Element, class Read>
  std::vector<Element> gather(const JsonValue& accessor, std::size_t width, const Read& read);

  Document& document_;
  List accessors_;
  List views_;
  List buffers_;
  std::uint64_t spent_ = 0;
};

}  // namespace scree::tools::gltf
