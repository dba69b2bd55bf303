#include "dynamics/contacts/degrees.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <utility>

#include "dynamics/contacts/contact_lanes.hpp"
#include "dynamics/contacts/supports.hpp"

namespace scree::SCREE_ISA {
namespace {

/// Buffers the counts of a few recent bodies, so that threads do not contend for the degree of a much-touched one.
template <class Commit>
class CountBuffer {
 public:
  explicit CountBuffer(const Commit& commit) : commit_(commit) {}

  void add(BodyIndex index) {
    Entry& entry = entries_[index % entries_.size()];
    if (entry.index != index && entry.count != 0) commit_(entry.index, std::exchange(entry.count, 0));
    entry = {index, entry.count + 1};
  }

  void flush() const {
    for (const Entry& entry : entries_) {
      if (entry.count != 0) commit_(entry.index, entry.count);
    }
  }

 private:
  struct Entry {
    BodyIndex index = none;
    std::uint32_t count = 0;
  };

  Commit commit_;
  std::array<Entry, 16> entries_{};
};

/// For `ContactList::proxy_bound`: how many of some more contacts of a body are beyond a limit. The first of them also
/// adds the most that can have come before it.
std::uint32_t excess_over(std::uint32_t limit, std::uint32_t before, std::uint32_t more) {
  if (before + more <= limit) return 0;
  return before > limit ? more : before + more - limit + Degree::most_inside + Degree::most_outside;
}

}  // namespace

SCREE_KERNEL void count_degrees(const Bodies& bodies, BodyIndex begin, BodyIndex end, ContactList& list,
                                std::span<Degree> degrees) {
  CountBuffer carried([&](BodyIndex index, std::uint32_t count) {
    std::atomic_ref(degrees[index].carried).fetch_add(count, std::memory_order_relaxed);
  });
  CountBuffer outside([&](BodyIndex index, std::uint32_t count) {
    const std::uint32_t before = std::atomic_ref(degrees[index].outside).fetch_add(count, std::memory_order_relaxed);
    list.proxy_bound += excess_over(Degree::most_outside, before, count);
  });
  // A side that does not count goes to its lane's spare place.
  std::array<std::uint32_t, Tiling::longest + lane_count> inside;
  std::fill_n(inside.begin(), end - begin + lane_count, 0);
  const Integers spare = Integers::counting_from(end);
  std::array<BodyIndex, 256> reached;
  BodyIndex* next_reached = reached.data();
  const auto count_reached = [&] {
    list.crossing += static_cast<std::uint32_t>(next_reached - reached.data());
    for (const BodyIndex index : std::span(reached.data(), next_reached)) outside.add(index);
    next_reached = reached.data();
  };

  // An owner's contacts are in a row. Most bodies have no second support, and need no closer look.
  BodyIndex supported = none;
  std::uint32_t first_support = none;
  const auto note_support = [&](BodyIndex body, std::uint32_t place) {
    if (std::exchange(supported, body) != body) {
      first_support = place;
    } else if (first_support != none) {
      judge_supports(bodies, list, std::exchange(first_support, none), degrees);
    }
  };

  for_each_eight(list.contacts, [&](const ContactLanes& contacts) {
    const Mask solved = contacts.touches() & contacts.lacks(Contact::LeftToCast);
    list.touching += static_cast<std::uint32_t>(std::popcount(bits(solved)));
    list.left_to_cast += static_cast<std::uint32_t>(std::popcount(bits(contacts.touches() & !solved)));
    const Mask is_dynamic = solved & contacts.lacks(Contact::Fixed);
    for (const Integers& side : {contacts.a, contacts.b}) {
      for (const BodyIndex index : select(is_dynamic & (side < end), side, spare).values()) ++inside[index - begin];
    }
    const Integers last = max(contacts.dynamic_a(), contacts.dynamic_b());
    next_reached = append_lanes(last, bits(solved & !(last < end)), next_reached);
    if (next_reached + lane_count > reached.data() + reached.size()) count_reached();
    if (const std::uint32_t supports = bits(solved & !is_dynamic); supports != 0) {
      const std::uint32_t owned = supports & bits(last < max(contacts.a, contacts.b));
      list.has_foreign_supports |= owned != supports;
      const PerLane<BodyIndex> owners = last.values();
      const std::uint32_t first = contacts.place.values()[0];
      for_each_lane(owned,
                    [&](std::size_t lane) { note_support(owners[lane], first + static_cast<std::uint32_t>(lane)); });
    }
    const Integers carrier = select(contacts.lacks(Contact::CarriesA), contacts.b, contacts.a);
    for_each_lane(bits(solved & !contacts.lacks(Contact::CarriesA | Contact::CarriesB)),
                  [&](std::size_t lane) { carried.add(carrier.values()[lane]); });
  });
  count_reached();
  carried.flush();
  outside.flush();
  for (BodyIndex index = begin; index < end; ++index) {
    degrees[index].inside = static_cast<std::uint16_t>(std::min(inside[index - begin], 0xFFFFU));
    list.proxy_bound += excess_over(Degree::most_inside, 0, inside[index - begin]);
  }
}

}  // namespace scree::SCREE_ISA
