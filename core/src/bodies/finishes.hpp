#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>

#include "bodies/body_records.hpp"
#include "parallel/buffer.hpp"

namespace scree {

/// The bodies' finishes by slot, the table of materials, and the pairs of materials that do not mix in the usual way.
/// Unused, it holds nothing.
class Finishes {
 public:
  struct Pair {
    std::uint64_t ids;  ///< the lower in the high half
    Material material;
  };

  explicit Finishes(Memory* memory) : finishes_(memory), materials_(memory), pairs_(memory) {}

  [[nodiscard]] Finish of(Slot slot) const { return slot < finishes_.size() ? finishes_[slot] : Finish{}; }
  /// After this, `set` cannot fail for slots below `slots`. For the default finish it never does.
  void reserve(std::size_t slots) { finishes_.grow_to(slots, {}); }
  void set(Slot slot, const Finish& finish) {
    if (slot < finishes_.size()) finishes_[slot] = finish;
  }

  void define(const Material& material);
  [[nodiscard]] std::optional<Material> find(std::uint32_t id) const;
  [[nodiscard]] std::span<const Material> materials() const { return materials_; }

  void set_pair(std::uint32_t a, std::uint32_t b, const std::optional<Material>& material);
  [[nodiscard]] std::span<const Pair> pairs() const { return pairs_; }
  /// The coefficients of a contact between two materials.
  [[nodiscard]] Material mix(const Material& a, const Material& b) const;

  static constexpr auto state() { return std::tuple(&Finishes::finishes_, &Finishes::materials_, &Finishes::pairs_); }

 private:
  Buffer<Finish> finishes_;
  Buffer<Material> materials_;  ///< by ascending id
  Buffer<Pair> pairs_;          ///< ascending
};

}  // namespace scree
