#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "parallel/buffer.hpp"
#include "scree/material.hpp"

namespace scree {

/// A hash table of materials, with linear probing. It holds no memory until it is used.
class KeyedMaterials {
 public:
  struct Item {
    std::uint64_t key;
    Material material;
  };

  explicit KeyedMaterials(Memory* memory) : items_(memory), places_(memory) {}

  /// Null if there is none.
  [[nodiscard]] const Material* find(std::uint64_t key) const;
  /// If this throws, the table is unchanged.
  void set(std::uint64_t key, const Material& material);
  void erase(std::uint64_t key) noexcept;
  /// By ascending key.
  [[nodiscard]] std::vector<Item> sorted() const;

  static constexpr auto state() { return std::tuple(&KeyedMaterials::items_, &KeyedMaterials::places_); }

 private:
  [[nodiscard]] std::size_t home_of(std::uint64_t key) const;
  /// Where the key is, or else the free place at which it would go. There must be places.
  [[nodiscard]] std::size_t place_of(std::uint64_t key) const;

  Buffer<Item> items_;
  Buffer<std::uint32_t> places_;  ///< indices into `items_`; a power of two of them, with at least half free
};

}  // namespace scree
