#include "model/bodies/spatial_order.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <span>
#include <utility>

#include "parallel/radix_sort.hpp"

namespace scree {
namespace {

constexpr int bits_per_axis = 10;
constexpr std::size_t grain = 1024;

/// The Hilbert curve as a state machine, after Hamilton, "Compact Hilbert Indices" (2006). A state is the corner at
/// which the curve enters a cube and the axis along which it leaves; an entry holds the next state and three digits.
constexpr std::array<std::uint8_t, std::size_t{24}* 8> hilbert_table = [] {
  const auto gray = [](unsigned i) { return i ^ (i >> 1U); };
  const auto turn_left = [](unsigned corner, unsigned by) { return ((corner << by) | (corner >> (3 - by))) & 7U; };
  constexpr std::array<unsigned, 8> exit_axis{0, 1, 1, 2, 2, 1, 1, 0};
  std::array<std::uint8_t, std::size_t{24} * 8> table{};
  for (unsigned state = 0; state < 24; ++state) {
    const unsigned entry = state % 8;
    const unsigned turn = (state / 8 + 1) % 3;
    for (unsigned digit = 0; digit < 8; ++digit) {
      const unsigned octant = turn_left(gray(digit), turn) ^ entry;
      const unsigned next_entry = entry ^ turn_left(digit == 0 ? 0 : gray((digit - 1) & ~1U), turn);
      const unsigned next_axis = (turn + exit_axis[digit]) % 3;
      table[state * 8 + octant] = static_cast<std::uint8_t>((next_axis * 8 + next_entry) * 8 + digit);
    }
  }
  return table;
}();

/// The grid wraps around, so no body can stretch it. Far regions that share cells cost a little locality and no more.
std::uint32_t hilbert_index(const Position& cell) {
  const auto wrap = [](double coordinate) {
    constexpr double far = 4e15;
    return std::abs(coordinate) < far ? static_cast<std::uint32_t>(static_cast<std::int64_t>(coordinate + far)) : 0U;
  };
  const std::array<std::uint32_t, 3> at{wrap(cell.x), wrap(cell.y), wrap(cell.z)};
  std::uint32_t index = 0;
  unsigned entry = 0;
  for (int bit = bits_per_axis - 1; bit >= 0; --bit) {
    const unsigned octant = ((at[0] >> bit) & 1U) | ((at[1] >> bit) & 1U) << 1U | ((at[2] >> bit) & 1U) << 2U;
    entry = hilbert_table[(entry & ~7U) | octant];
    index = index << 3U | (entry & 7U);
  }
  return index;
}

float typical_radius(const Bodies& bodies) {
  std::array<float, 33> sample{};
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sample[i] = bodies.poses[i * bodies.awake_count / sample.size()].bounding_radius;
  }
  std::ranges::sort(sample);
  return sample[sample.size() / 2];
}

/// Stops counting once a cluster has more than `most`.
void count_members(UnionFind& clusters, std::uint32_t most, std::span<std::uint16_t> sizes, Team& team) {
  const std::size_t count = sizes.size();
  team.for_ranges("clear clusters", count, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    std::fill(&sizes[begin], sizes.data() + end, 0);
  });
  team.for_ranges("count clusters", count, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (auto index = static_cast<BodyIndex>(begin); index < end; ++index) {
      const std::atomic_ref size(sizes[clusters.find(index)]);
      if (size.load(std::memory_order_relaxed) <= most) size.fetch_add(1, std::memory_order_relaxed);
    }
  });
}

/// Moves every array's records to their new indices through `spare`, which holds a copy of one array at a time.
void permute(Bodies& bodies, std::span<const std::uint64_t> keys, std::span<Pose* const> spare, Team& team) {
  bodies.for_each_array([&]<class Record>(Tracked<Record>& array) {
    static_assert(sizeof(Record) <= sizeof(Pose));
    const auto copy_at = [&](std::size_t begin) { return reinterpret_cast<Record*>(spare[begin / grain]); };
    team.for_ranges("gather bodies", keys.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t) {
      std::transform(&keys[begin], keys.data() + end, copy_at(begin),
                     [&](std::uint64_t key) { return array[static_cast<BodyIndex>(key)]; });
    });
    team.for_ranges("place bodies", keys.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t) {
      std::copy_n(copy_at(begin), end - begin, array.edit(begin, end - begin).data());
    });
  });
  team.for_ranges("renumber bodies", keys.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t index = begin; index < end; ++index)
      bodies.slots.edit(bodies.poses[index].slot).index = static_cast<BodyIndex>(index);
  });
}

}  // namespace

void SpatialOrder::record_step(Tiling tiles, std::size_t new_index_changes, std::size_t pairs, std::size_t crossings) {
  // The pairs of a sorted world say little of those that come later: at first they may all be with one large body,
  // which is in the last tile. So later pairs are expected to cross at the usual rate.
  constexpr double usual_share = 0.15;
  const double excess = static_cast<double>(crossings) - usual_share * static_cast<double>(pairs);
  if (std::exchange(sorted, false)) {
    fresh_excess = excess;
  } else {
    index_changes += new_index_changes;
    // The broad phase looks at more pairs than are left of them here, and suffers from disorder even if few touch.
    const double looked_at_each = 1.5 + 0.25 * tiles.size / (static_cast<double>(pairs) + 50);
    needless_crossings += std::max(0.0, excess - fresh_excess) * looked_at_each;
  }
}

bool SpatialOrder::is_due(Tiling tiles, std::size_t new_index_changes) const {
  if (tiles.count() < 2) return false;
  // Sorting one body costs about as much as this many contacts do by lying on a border.
  constexpr double crossings_per_body = 3;
  return index_changes + new_index_changes > tiles.size / 4 || needless_crossings > crossings_per_body * tiles.size;
}

void sort_awake_bodies(Bodies& bodies, UnionFind& clusters, Arena& arena, Team& team) {
  const std::size_t count = bodies.awake_count;
  const float radius = typical_radius(bodies);
  const double cells_per_metre = 0.5 / radius;
  const std::span<Pose*> spare = arena.allocate<Pose*>((count + grain - 1) / grain);
  const std::span<std::uint64_t> keys = arena.allocate_large<std::uint64_t>(count);
  const std::span<std::uint16_t> sizes = arena.allocate_large<std::uint16_t>(count);
  constexpr std::uint32_t fewest_together = 8;  // A smaller cluster seldom lies on a border anyway.
  const std::uint32_t most_together = std::max(bodies.tiles().length() / 2, 128U);
  count_members(clusters, most_together, sizes, team);

  team.for_ranges("order bodies", count, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
    spare[begin / grain] = arena.allocate<Pose>(end - begin).data();
    for (std::size_t index = begin; index < end; ++index) {
      const Pose& pose = bodies.poses[index];
      const bool last = pose.bounding_radius > 8 * radius || bodies.traits[index].has(Traits::Kinematic);
      const BodyIndex root = clusters.find(static_cast<BodyIndex>(index));
      const bool together = sizes[root] >= fewest_together && sizes[root] <= most_together;
      const std::uint64_t place = hilbert_index(bodies.poses[together ? root : index].origin * cells_per_metre) |
                                  (last ? 1U << 3 * bits_per_axis : 0);
      keys[index] = place << 32U | index;
    }
  });
  permute(bodies, radix_sort(team, keys, 32, 32 + 3 * bits_per_axis + 1, arena), spare, team);
  bodies.index_changes += count;
}

}  // namespace scree
