// The bytes of a packet. docs/state.md defines them.
#pragma once

#include <span>
#include <vector>

#include "state/network/coded_state.hpp"

namespace scree {

struct PackedBody {
  BodyId body;
  CodedState state;
};

class PacketWriter {
 public:
  explicit PacketWriter(const std::optional<Precision>& precision);

  /// Indices must ascend.
  void add(const PackedBody& packed);
  Packet finish() &&;

 private:
  Packet bytes_;
  bool is_exact_;
  PackedBody last_;
};

/// Throws Error("packet: cause") for one that is damaged. It allocates nothing.
class PacketReader {
 public:
  explicit PacketReader(std::span<const std::byte> packet);

  [[nodiscard]] const std::optional<Precision>& precision() const { return precision_; }
  std::optional<PackedBody> next();

 private:
  template <class Number>
  Number fixed();
  std::uint64_t varying();
  std::int64_t count();
  CodedState::Scaled scaled();
  CodedState exact_state();
  CodedState rounded_state();

  std::span<const std::byte> rest_;
  std::optional<Precision> precision_;
  PackedBody last_;
  bool is_first_ = true;
};

}  // namespace scree
