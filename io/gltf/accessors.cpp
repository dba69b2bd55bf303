#include "gltf/accessors.hpp"

#include <tiny_gltf.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "gltf/format.hpp"
#include "output/text.hpp"

namespace scree::tools::gltf {
namespace {

/// The limit for an accessor with no buffer view, whose count cannot be checked against any bytes.
constexpr std::size_t most_implied_elements = 4'000'000;

template <class Component>
double load(const char* bytes, bool is_normalized) {
  Component value{};
  std::memcpy(&value, bytes, sizeof value);
  if (std::is_floating_point_v<Component> || !is_normalized) return value;
  return std::max(value / static_cast<double>(std::numeric_limits<Component>::max()), -1.0);
}

using Loader = double (*)(const char*, bool);

Loader loader_of(int component_type) {
  switch (component_type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return load<std::int8_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return load<std::uint8_t>;
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return load<std::int16_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return load<std::uint16_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return load<std::uint32_t>;
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return load<float>;
    default:
      return nullptr;
  }
}

int component_type_of(const JsonValue& holder, bool is_index) {
  const JsonValue value = holder.at("componentType");
  const int type = value.integer();
  const bool is_unsigned = type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE ||
                           type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ||
                           type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
  if (is_index && !is_unsigned) value.fail_expecting("5121, 5123 or 5125 for indices");
  if (loader_of(type) == nullptr) value.fail_expecting("5120, 5121, 5122, 5123, 5125 or 5126");
  return type;
}

std::size_t offset_of(const JsonValue& holder) {
  const auto offset = holder.find("byteOffset");
  return offset ? offset->whole(0, most_file_bytes) : 0;
}

}  // namespace

struct Accessors::Layout {
  const char* start = nullptr;
  std::size_t stride = 0;
  std::size_t component_size = 0;
  Loader load = nullptr;

  [[nodiscard]] double at(std::size_t element, std::size_t component = 0, bool is_normalized = false) const {
    return load(start + element * stride + component * component_size, is_normalized);
  }
};

Accessors::Accessors(Document& document)
    : document_(document),
      accessors_(document.root(), {"accessors"}),
      views_(document.root(), {"bufferViews"}),
      buffers_(document.root(), {"buffers"}) {}

bool Accessors::has_data(const JsonValue& reference) const {
  const JsonValue accessor = accessors_.at(reference);
  return accessor.find("bufferView") || accessor.find("sparse");
}

void Accessors::spend(std::uint64_t elements, const JsonValue& place) {
  spent_ += elements;
  if (spent_ > most_mesh_elements)
    place.fail("the colliders' meshes may have at most " + count_text(most_mesh_elements) + " vertices and indices");
}

/// `holder` has a "bufferView" and perhaps a "byteOffset". No product here can overflow, as each factor has 32 bits.
Accessors::Layout Accessors::locate(const JsonValue& holder, int component_type, std::size_t width, std::size_t count) {
  const JsonValue view = views_.at(holder.at("bufferView"));
  const JsonValue buffer = buffers_.at(view.at("buffer"));
  for (const std::string_view packing : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
    if (find_path(view, {"extensions", packing}) && !buffer.find("uri"))
      view.fail("a collider's mesh is packed by " + std::string(packing) + "; export it without compression");
  }
  const auto component_size =
      static_cast<std::size_t>(tinygltf::GetComponentSizeInBytes(static_cast<std::uint32_t>(component_type)));
  const std::size_t element_size = width * component_size;
  const auto given_stride = view.find("byteStride");
  const std::size_t stride = given_stride ? given_stride->whole(element_size, 252) : element_size;

  const std::size_t length = view.at("byteLength").whole(1, most_file_bytes);
  const std::size_t end = offset_of(holder) + (count - 1) * stride + element_size;
  if (end > length) {
    holder.fail("its " + count_text(count) + " elements end at byte " + count_text(end) + " of " + view.place() +
                ", which has " + count_text(length));
  }
  const std::string_view bytes = document_.bytes_of(buffer);
  if (offset_of(view) + length > bytes.size()) {
    view.fail("it ends at byte " + count_text(offset_of(view) + length) + " of " + buffer.place() + ", which has " +
              count_text(bytes.size()));
  }
  return {bytes.data() + offset_of(view) + offset_of(holder), stride, component_size, loader_of(component_type)};
}

/// `read` makes an element from a layout and a position in it.
template <class Element, class Read>
std::vector<Element> Accessors::gather(const JsonValue& accessor, std::size_t width, const Read& read) {
  const std::string wanted = width == 1 ? "SCALAR" : "VEC3";
  if (accessor.at("type").string() != wanted) accessor.at("type").fail_expecting(in_quotes(wanted));
  const int type = component_type_of(accessor, width == 1);
  const std::size_t count = accessor.at("count").whole(1, most_mesh_elements);
  const auto sparse = accessor.find("sparse");
  // With no view, it is zeros apart from its sparse values.
  const Layout dense = accessor.find("bufferView") ? locate(accessor, type, width, count) : Layout{};
  if (dense.start == nullptr && count > most_implied_elements) {
    accessor.at("count").fail("is " + count_text(count) + ", which is more than the " +
                              count_text(most_implied_elements) + " that an accessor with no bufferView may have");
  }
  spend(count, accessor.at("count"));

  std::vector<Element> elements(count);
  for (std::size_t i = 0; dense.start != nullptr && i < count; ++i) elements[i] = read(dense, i);
  if (!sparse) return elements;

  const std::size_t changed = sparse->at("count").whole(1, count);
  const JsonValue places = sparse->at("indices");
  const Layout where = locate(places, component_type_of(places, true), 1, changed);
  const Layout values = locate(sparse->at("values"), type, width, changed);
  for (std::size_t i = 0; i < changed; ++i) {
    const auto index = static_cast<std::size_t>(where.at(i));
    if (index >= count) places.fail("one is " + count_text(index) + ", and the accessor has " + count_text(count));
    elements[index] = read(values, i);
  }
  return elements;
}

std::vector<Vec3> Accessors::vectors(const JsonValue& reference) {
  const JsonValue accessor = accessors_.at(reference);
  const auto flag = accessor.find("normalized");
  const bool is_normalized = flag && flag->boolean();
  return gather<Vec3>(accessor, 3, [&](const Layout& layout, std::size_t i) {
    const Position v{layout.at(i, 0, is_normalized), layout.at(i, 1, is_normalized), layout.at(i, 2, is_normalized)};
    if (!std::isfinite(v.x + v.y + v.z)) accessor.fail("element " + count_text(i) + " is not finite");
    return vector_cast<float>(v);
  });
}

std::vector<std::uint32_t> Accessors::indices(const JsonValue& reference) {
  return gather<std::uint32_t>(accessors_.at(reference), 1, [](const Layout& layout, std::size_t i) {
    return static_cast<std::uint32_t>(layout.at(i));
  });
}

}  // namespace scree::tools::gltf
