#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include "parallel/tracked.hpp"
#include "scree/events.hpp"

namespace scree {

/// The children that go with the pairs of bodies which began and ended in the last step.
class ChildLog {
 public:
  /// The children with which a pair began to touch. It is kept only if either is not the first.
  struct Origin {
    BodyPairEvent pair;
    ChildPair children;

    friend auto operator<=>(const Origin&, const Origin&) = default;
  };

  explicit ChildLog(Memory* memory)
      : origins_(memory), began_(memory), ended_(memory), forces_(memory), joining_(memory) {}

  /// After this, `record` needs no memory for so many events.
  void reserve(std::size_t began, std::size_t ended, bool has_compounds);
  /// The pairs must ascend. `points` may be left empty if no body is a compound.
  void record(std::span<const BodyPairEvent> began, std::span<const BodyPairEvent> ended,
              std::span<const ContactPoint> points);

  [[nodiscard]] EventChildren events() const { return {began_, ended_}; }
  [[nodiscard]] ChildPair origin_of(const BodyPairEvent& pair) const;
  void forget(std::span<const std::uint32_t> slots);
  /// Fills a new log. Pairs must ascend.
  void add(const Origin& origin) {
    if (origin.children != ChildPair{}) origins_.push_back(origin);
  }

  static constexpr auto state() { return std::tuple(&ChildLog::origins_, &ChildLog::began_, &ChildLog::ended_); }

 private:
  Tracked<Origin> origins_;  ///< ascending
  Buffer<ChildPair> began_;
  Buffer<ChildPair> ended_;

  // Working memory.
  Buffer<float> forces_;  ///< the greatest at any point of each pair that began
  Buffer<Origin> joining_;
};

}  // namespace scree
