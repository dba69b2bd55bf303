#include "collision/broadphase/pair_tree.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <tuple>

#include "base/math/algebra.hpp"

namespace scree {
namespace {

using Entry = PairTree::Entry;
using FilterSummary = PairTree::FilterSummary;

/// The place at mid-step, and then the displacement from there to the end. Entries that are close in all six stay
/// close.
using PhasePoint = std::array<float, 6>;

PhasePoint phase_of(const Entry& entry) {
  const Vec3 middle = entry.start * 0.5F + entry.end * 0.5F;
  const Vec3 onward = entry.end * 0.5F - entry.start * 0.5F;
  return {middle.x, middle.y, middle.z, onward.x, onward.y, onward.z};
}

float smallest_side(const Entry& entry) {
  return std::min({2 * entry.radius, extent(entry.box, 0), extent(entry.box, 1), extent(entry.box, 2)});
}

// Moves the `count` lowest entries to the front, by the coordinate of `PhasePoint` that is most spread out. Filters
// come first if the entries are in different layers, or are so close that they all overlap.
void partition_entries(std::span<Entry> entries, std::size_t count) {
  PhasePoint least = phase_of(entries[0]);
  PhasePoint greatest = least;
  float smallest = smallest_side(entries[0]);
  bool has_layers = false;
  for (const Entry& entry : entries) {
    const PhasePoint phase = phase_of(entry);
    for (std::size_t i = 0; i < phase.size(); ++i) {
      least[i] = std::min(least[i], phase[i]);
      greatest[i] = std::max(greatest[i], phase[i]);
    }
    smallest = std::min(smallest, smallest_side(entry));
    has_layers = has_layers || entry.filter.first_layer != entries[0].filter.first_layer;
  }
  std::size_t widest = 0;
  for (std::size_t i = 1; i < least.size(); ++i) {
    if (greatest[i] - least[i] > greatest[widest] - least[widest]) widest = i;
  }

  const float sign = widest < 3 ? 1 : -1;
  const auto place = [&, axis = widest % 3](const Entry& entry) {
    return std::pair(along(entry.end, axis) + sign * along(entry.start, axis), entry.start.x);
  };
  const auto order_by = [&](const auto& rank) {
    std::ranges::nth_element(entries, entries.subspan(count).begin(), {}, rank);
  };
  if (has_layers) {
    order_by([&](const Entry& entry) { return std::pair(entry.filter.first_layer, place(entry)); });
  } else if (greatest[widest] - least[widest] <= smallest) {
    order_by([&](const Entry& entry) {
      const FilterSummary& filter = entry.filter;
      return std::tuple(filter.all_fixed, filter.categories, filter.masks, filter.common_group, place(entry));
    });
  } else {
    order_by(place);
  }
}

// Splits a run of `size` entries, a power of two, and then its halves down to runs of `least`. Fewer may be there.
void partition_run(std::span<Entry> entries, std::size_t size, std::size_t least) {
  if (size <= least) return;
  const std::size_t half = size / 2;
  if (entries.size() <= half) return partition_run(entries, half, least);
  partition_entries(entries, half);
  partition_run(entries.first(half), half, least);
  partition_run(entries.subspan(half), half, least);
}

/// Grows as the order of the entries becomes a worse one.
double scatter_of(std::span<const Entry> entries) {
  double sum = 0;
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const Vec3 apart = abs(entries[i].start - entries[i - 1].start) + abs(entries[i].end - entries[i - 1].end);
    sum += apart.x + apart.y + apart.z;
  }
  return sum;
}

FilterSummary joined_filters(const FilterSummary& a, const FilterSummary& b) {
  return {std::min(a.first_layer, b.first_layer),
          std::max(a.last_layer, b.last_layer),
          a.categories | b.categories,
          a.masks | b.masks,
          a.common_group == b.common_group ? a.common_group : 0,
          a.all_fixed && b.all_fixed};
}

/// An unused slot holds NaNs, which `joined` ignores in its second box.
Bounds box_around_slots(const BoxBlock& block) {
  Bounds box = block.get(0);
  for (std::size_t slot = 1; slot < BoxBlock::width; ++slot) box = joined(box, block.get(slot));
  return box;
}

Bounds box_around_sphere(const Vec3& centre, float radius) {
  const Vec3 half{radius, radius, radius};
  return {centre - half, centre + half};
}

}  // namespace

void PairTree::add(std::uint32_t id, const Bounds& box, const Collider& collider) {
  for_each_entry(id, box, collider, [&](Entry entry) {
    if (arrivals_ == places_.size()) {
      places_.reserve(places_.size() + 1);
      entries_.push_back(entry);
      places_.push_back(arrivals_);
      builds_to_keep_order_ = 0;
    }
    entry.arrival = arrivals_;
    Entry& earlier = entries_[places_[arrivals_++]];
    if (earlier.id != entry.id || earlier.filter != entry.filter) builds_to_keep_order_ = 0;
    earlier = entry;
  });
}

void PairTree::build(Team& team) {
  constexpr std::size_t nodes_a_task = 128;
  if (builds_to_keep_order_ > 0 && arrivals_ == entries_.size() && scatter_of(entries_) <= 1.5 * ordered_scatter_) {
    --builds_to_keep_order_;
  } else {
    order_entries(team);
  }
  nodes_.clear();
  levels_ = 0;
  for (std::size_t children = entries_.size(); children > (levels_ == 0 ? 0 : 1); ++levels_) {
    const std::size_t count = (children + width - 1) / width;
    starts_[levels_] = nodes_.size();
    nodes_.extend(count);
    team.for_ranges("fill pair tree", count, nodes_a_task, [&](std::size_t begin, std::size_t end, std::size_t) {
      for (std::size_t index = begin; index < end; ++index) fill_node(levels_, index, children);
    });
    children = count;
  }
}

void PairTree::order_entries(Team& team) {
  constexpr std::size_t entries_a_task = 1024;
  constexpr std::size_t most_builds = 32;
  for (std::uint32_t gone = arrivals_; gone < places_.size(); ++gone) entries_[places_[gone]].arrival = gone;
  entries_.erase_if([&](const Entry& entry) { return entry.arrival >= arrivals_; });
  // The threads may fail to start, and leave the entries in any order.
  places_.resize(arrivals_);
  std::iota(places_.begin(), places_.end(), 0U);
  builds_to_keep_order_ = 0;
  const std::span<Entry> all = entries_;
  for (std::size_t size = std::max(std::bit_ceil(all.size()), entries_a_task); size >= entries_a_task; size /= 2) {
    team.for_ranges("split pair tree", all.size(), size, [&](std::size_t begin, std::size_t end, std::size_t) {
      partition_run(all.subspan(begin, end - begin), size, size == entries_a_task ? width : size / 2);
    });
  }
  for (std::uint32_t place = 0; place < all.size(); ++place) places_[all[place].arrival] = place;
  ordered_scatter_ = scatter_of(all);
  builds_to_keep_order_ = most_builds;
}

void PairTree::fill_node(std::size_t level, std::size_t index, std::size_t children) {
  constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
  Node& filled = nodes_[starts_[level] + index];
  const auto set = [&](std::size_t slot, const Bounds& box, const Bounds& at_start, const Bounds& at_end) {
    filled.boxes.set(slot, box);
    filled.at_start.set(slot, at_start);
    filled.at_end.set(slot, at_end);
  };
  for (std::size_t slot = 0; slot < width; ++slot) {
    const std::size_t child = index * width + slot;
    if (child >= children) {
      const Bounds nowhere = box_around_sphere({}, not_a_number);
      set(slot, nowhere, nowhere, nowhere);
      filled.filters[slot] = filled.filters[0];
    } else if (level == 0) {
      const Entry& entry = entries_[child];
      set(slot, entry.box, box_around_sphere(entry.start, entry.radius), box_around_sphere(entry.end, entry.radius));
      filled.filters[slot] = entry.filter;
    } else {
      const Node& below = node(level - 1, child);
      set(slot, box_around_slots(below.boxes), box_around_slots(below.at_start), box_around_slots(below.at_end));
      filled.filters[slot] = below.filters[0];
      for (const FilterSummary& filter : below.filters)
        filled.filters[slot] = joined_filters(filled.filters[slot], filter);
    }
  }
}

}  // namespace scree
