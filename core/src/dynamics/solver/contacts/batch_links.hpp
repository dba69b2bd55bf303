// What the lanes of a batch stand for. A batch holds eight constraints that share no body.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "dynamics/contacts/contact.hpp"
#include "dynamics/solver/context.hpp"
#include "model/bodies/body_lanes.hpp"
#include "simd/streaming.hpp"

namespace scree::SCREE_ISA {

/// A body for each lane. Its records are 16 to 64 bytes and x86 can scale an index by up to 8 for free, so indices are
/// kept multiplied by 8.
class BodyIndices {
 public:
  void set(std::size_t lane, std::uint32_t body) { scaled_[lane] = body * 8; }
  std::uint32_t operator[](std::size_t lane) const { return scaled_[lane] / 8; }

  template <class Record>
  Record* in(Record* records, std::size_t lane) const {
    static_assert(sizeof(Record) % 8 == 0);
    using Byte = std::conditional_t<std::is_const_v<Record>, const std::byte, std::byte>;
    return reinterpret_cast<Record*>(reinterpret_cast<Byte*>(records) + scaled_[lane] * (sizeof(Record) / 8));
  }

 private:
  PerLane<std::uint32_t> scaled_;
};

template <class Record, class Field>
Quad gather(const Buffer<Record>& records, Field Record::*field, const BodyIndices& bodies) {
  forget_loads();
  return gather([&, first = records.data()](std::size_t lane) { return &(bodies.in(first, lane)->*field); });
}

inline WideVec3 gather_offsets(const Bodies& bodies, const BodyIndices& from, const BodyIndices& to) {
  forget_loads();
  const Pose* const poses = bodies.poses.data();
  return xyz(gather_differences([&](std::size_t lane) { return &from.in(poses, lane)->origin; },
                                [&](std::size_t lane) { return &to.in(poses, lane)->origin; }));
}

template <class Record, class Field>
void scatter(Buffer<Record>& records, Field Record::*field, const BodyIndices& bodies, const Quad& quad) {
  scatter([&, first = records.data()](std::size_t lane) { return &(bodies.in(first, lane)->*field); }, quad);
}

/// Which solver bodies and contacts a batch's lanes stand for. Spare lanes repeat the first, and write what it writes.
/// Against a static or kinematic body, the dynamic one is `b` whichever it is in the contact, and `a` is unused.
struct BatchLinks {
  BodyIndices a;
  BodyIndices b;
  PerLane<Contact*> contacts;

  [[nodiscard]] PerLane<BodyIndex> indices(BodyIndex Contact::*side) const {
    PerLane<BodyIndex> result;
    for (std::size_t lane = 0; lane < lane_count; ++lane) result[lane] = contacts[lane]->*side;
    return result;
  }

  /// False from the first spare lane on, and past the last lane.
  [[nodiscard]] bool uses(std::size_t lane) const {
    return lane == 0 || (lane < lane_count && contacts[lane] != contacts[0]);
  }

  [[nodiscard]] Mask lanes_with(unsigned flags) const {
    return lanes_where([&](std::size_t lane) { return contacts[lane]->has(flags); });
  }

  void prefetch_contacts() const {
    for (const Contact* contact : contacts) {
      prefetch(contact);
      prefetch(&contact->flags);
    }
  }

  /// Gives a lane's address, for `gather` and `scatter`.
  [[nodiscard]] auto field(Vec3 Contact::*member) const {
    return [this, member](std::size_t lane) { return &(contacts[lane]->*member); };
  }
  [[nodiscard]] Quad read(Vec3 Contact::*member) const {
    forget_loads();
    return gather(field(member));
  }
};

/// The bodies that a batch's contacts name, which are not always its solver bodies. They are looked up a batch ahead of
/// their use.
struct BodySources {
  BodyIndices a;
  BodyIndices b;
};

}  // namespace scree::SCREE_ISA
