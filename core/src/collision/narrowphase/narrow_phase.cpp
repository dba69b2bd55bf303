#include "collision/narrowphase/narrow_phase.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "collision/narrowphase/contact_surfaces.hpp"
#include "collision/narrowphase/culling.hpp"
#include "collision/narrowphase/ghost_pairs.hpp"
#include "collision/narrowphase/image_pairs.hpp"
#include "collision/narrowphase/manifolds.hpp"
#include "collision/narrowphase/part_pairs.hpp"
#include "collision/narrowphase/pending_contacts.hpp"
#include "dynamics/contacts/contact_image.hpp"
#include "dynamics/contacts/degrees.hpp"

namespace scree::SCREE_ISA {
namespace {

void flag_moving_images(const Bodies& bodies, const ContactList& list) {
  for (Contact& contact : list.contacts) {
    if (contact.touches() && image_of(bodies, contact, list.manifold_of(contact)).velocity != Vec3{})
      contact.flags |= Contact::MovingImage;
  }
}

/// Appends the pending contacts that are kept to a list that has this many contacts and manifolds so far.
void append_kept(const NarrowInputs& in, const NarrowScratch& scratch, ContactList list, std::size_t& contacts,
                 std::uint32_t& manifolds) {
  const std::span<const Contact> pending = scratch.pending;
  Contact* contact = list.contacts.data() + contacts;
  std::uint32_t manifold = manifolds;
  for (std::size_t i = 0; i < pending.size(); ++i) {
    if (scratch.kept[i] != nullptr) {
      *contact = pending[i];
      pending[i].copy_manifold(scratch.kept[i], &list.manifolds[manifold]);
      (contact++)->manifold = manifold;
      manifold += pending[i].manifold_places();
    } else if (pending[i].kind == ContactKind::Balls) {
      *contact++ = pending[i];
    }
  }
  manifolds = manifold;
  const std::size_t first = std::exchange(contacts, static_cast<std::size_t>(contact - list.contacts.data()));
  if (list.surfaces.empty()) return;
  list.contacts = list.contacts.subspan(first, contacts - first);
  list.surfaces = list.surfaces.subspan(first, contacts - first);
  write_surfaces(in, scratch, list);
}

ContactList publish(const NarrowInputs& in, std::span<const NarrowScratch> slices, ContactStore& out) {
  std::size_t balls = 0;
  std::size_t manifolds = 0;
  std::size_t wide = 0;
  unsigned flags = 0;
  for (const NarrowScratch& slice : slices) {
    const std::span<const Contact> pending = slice.pending;
    for (std::size_t i = 0; i < pending.size(); ++i) {
      balls += pending[i].kind == ContactKind::Balls ? 1 : 0;
      manifolds += slice.kept[i] != nullptr ? 1 : 0;
      wide += pending[i].is_wide() ? 1 : 0;
      flags |= pending[i].flags;
    }
  }
  const ContactList list = out.allocate_next_list(balls + manifolds, manifolds + wide,
                                                  (flags & Contact::Overridden) != 0, in.step.report_contacts);
  std::ranges::fill(list.accumulated, AccumulatedImpulse{});
  std::size_t contacts_so_far = 0;
  std::uint32_t manifolds_so_far = 0;
  for (const NarrowScratch& slice : slices) append_kept(in, slice, list, contacts_so_far, manifolds_so_far);
  if (in.bodies.space.is_driven()) flag_moving_images(in.bodies, list);
  return list;
}

void collide_pairs(const NarrowInputs& in, const BoundsTree& statics, NarrowScratch& scratch) {
  list_pending_contacts(in, scratch.awake_pairs, scratch.resting_pairs, scratch, &statics);
  find_manifolds(in, scratch);
  smooth_seams(in, statics, scratch);
  apply_contact_hook(in, scratch);
}

/// A world of one tile may still have much to collide, if its bodies have many parts. It is then cut into slices of
/// bodies, each a task. Their number follows from the bodies alone, and not from the threads.
std::size_t slices_for(const NarrowInputs& in) {
  constexpr std::size_t parts_a_slice = 128;
  constexpr std::size_t most_slices = 8;
  if (in.bodies.tiles().count() != 1 || !in.bodies.ever_seen.has(Traits::Compound)) return 1;
  std::size_t more_parts = 0;
  for (BodyIndex index = 0; index < in.bodies.awake_count; ++index) {
    if (!in.bodies.traits[index].has(Traits::Fixed)) more_parts += in.shape_of(index).part_count - 1;
  }
  return std::clamp<std::size_t>(std::min<std::size_t>(more_parts / parts_a_slice, in.bodies.awake_count / 2), 1,
                                 most_slices);
}

void collide_in_slices(const NarrowInputs& in, const BoundsTree& statics, const NarrowScratch& whole,
                       std::span<NarrowScratch> slices, Team& team) {
  team.for_each("collide slices", slices.size(), [&](std::size_t slice, std::size_t) {
    for (Buffer<BodyPair> NarrowScratch::*list : {&NarrowScratch::awake_pairs, &NarrowScratch::resting_pairs}) {
      const auto start_of = [&](std::size_t number) {
        return std::ranges::lower_bound(whole.*list, in.bodies.awake_count * number / slices.size(), {}, &BodyPair::a);
      };
      (slices[slice].*list).clear();
      (slices[slice].*list).append({start_of(slice), start_of(slice + 1)});
    }
    collide_pairs(in, statics, slices[slice]);
  });
}

Overlap deepest_pending(const Bodies& bodies, const NarrowScratch& scratch) {
  Overlap deepest;
  for (std::size_t i = 0; i < scratch.pending.size(); ++i) {
    const Contact& contact = scratch.pending[i];
    if (!contact.touches()) continue;
    const Pose& a = bodies.poses[contact.a];
    const Pose& b = bodies.poses[contact.b];
    const float separation = contact.kind == ContactKind::Balls
                                 ? length(vector_cast<float>(bodies.space.shortest(b.origin - a.origin))) -
                                       a.bounding_radius - b.bounding_radius
                                 : contact.least_separation(*scratch.kept[i]);
    const Overlap overlap{-separation, std::min(a.slot, b.slot), std::max(a.slot, b.slot)};
    if (overlap.is_deeper_than(deepest)) deepest = overlap;
  }
  return deepest;
}

}  // namespace

PairCounts find_contacts(const NarrowInputs& in, std::span<const Bounds> boxes, SweepAndPrune& sweep,
                         const RestingSearch& static_bodies, std::span<NarrowScratch> scratch,
                         std::pmr::vector<NarrowScratch>& slices, ContactStore& out, Bodies& owners, Team& team) {
  const Tiling tiles = in.bodies.tiles();
  std::atomic<std::size_t> awake{0};
  std::atomic<std::size_t> crossing{0};
  std::atomic<std::size_t> resting{0};
  out.start_next_lists(tiles, in.reordered, team);
  const BoundsTree& statics = *static_bodies.tree;
  // Returns whether any pair has a ghost.
  const auto find_pairs = [&](std::uint32_t tile, std::size_t worker) {
    NarrowScratch& mine = scratch[worker];
    mine.awake_pairs.clear();
    append_pairs(sweep, boxes, tile, worker, mine.awake_pairs);
    find_resting_pairs(in.bodies, in.step, boxes, static_bodies, tile, mine.resting_pairs);
    cull_by_spheres(in, mine.awake_pairs);
    cull_by_boxes(in, mine.resting_pairs);
    if (in.bodies.space.is_on()) {
      add_awake_image_pairs(in, boxes, tile, mine.image_pairs, mine.awake_pairs);
      add_resting_image_pairs(in, boxes, statics, tile, mine.image_pairs, mine.resting_pairs);
    }
    cull_by_filters(in.bodies, mine.awake_pairs);
    cull_by_filters(in.bodies, mine.resting_pairs);
    // The pairs that the culls drop depend on how the broad phase found them, so they must not count.
    awake += mine.awake_pairs.size();
    resting += mine.resting_pairs.size();
    crossing += static_cast<std::size_t>(
        std::ranges::count_if(mine.awake_pairs, [end = tiles.end(tile)](const BodyPair& p) { return p.b >= end; }));

    cull_by_parts(in, mine.awake_pairs);
    cull_by_parts(in, mine.resting_pairs);
    RankBoundary* const boundary = in.step.boundary;
    if (boundary != nullptr) cull_ghost_pairs(in.bodies, *boundary, mine.resting_pairs);
    return boundary != nullptr && cull_ghost_pairs(in.bodies, *boundary, mine.awake_pairs);
  };
  const auto finish = [&](std::uint32_t tile, std::span<const NarrowScratch> collided, bool has_ghosts) {
    ContactList list = publish(in, collided, out);
    if (has_ghosts) flag_boundary_contacts(tile, list.contacts, *in.step.boundary);
    count_degrees(in.bodies, tiles.begin(tile), tiles.end(tile), list, out.next_degrees());
    out.finish_next_list(tile, list, owners);
    team.note_bytes(2 * list.bytes());
  };
  if (const std::size_t count = slices_for(in); count > 1) {
    while (slices.size() < count) slices.emplace_back(slices.get_allocator().resource());
    const bool has_ghosts = find_pairs(0, 0);
    collide_in_slices(in, statics, scratch[0], std::span(slices).first(count), team);
    finish(0, std::span(slices).first(count), has_ghosts);
  } else {
    team.for_tiles("collide", tiles, [&](std::uint32_t tile, std::size_t worker) {
      const bool has_ghosts = find_pairs(tile, worker);
      collide_pairs(in, statics, scratch[worker]);
      finish(tile, scratch.subspan(worker, 1), has_ghosts);
    });
  }
  out.adopt_next_lists(owners, team);
  judge_foreign_supports(in.bodies, out, scratch[0].foreign_supports);
  return {awake, crossing, resting};
}

void find_disturbed_sleepers(const NarrowInputs& in, std::span<const Bounds> boxes,
                             const RestingSearch& sleeping_bodies, std::span<NarrowScratch> scratch,
                             Buffer<Slot>& disturbed, Team& team) {
  disturbed.clear();
  std::mutex mutex;
  team.for_each("find sleepers", in.bodies.tiles().count(), [&](std::size_t block, std::size_t worker) {
    NarrowScratch& mine = scratch[worker];
    Buffer<BodyPair>& pairs = mine.resting_pairs;
    const auto tile = static_cast<std::uint32_t>(block);
    find_resting_pairs(in.bodies, in.step, boxes, sleeping_bodies, tile, pairs);
    const auto is_parked = [&](const BodyPair& pair) { return in.bodies.is_parked(pair.a); };
    pairs.erase_if(is_parked);
    cull_by_spheres(in, pairs);
    if (in.bodies.space.is_on()) {
      add_resting_image_pairs(in, boxes, *sleeping_bodies.tree, tile, mine.image_pairs, pairs);
      pairs.erase_if(is_parked);
    }
    cull_by_filters(in.bodies, pairs);
    if (pairs.empty()) return;
    list_pending_contacts(in, pairs, {}, mine);
    find_manifolds(in, mine);
    apply_contact_hook(in, mine);

    const std::scoped_lock lock(mutex);
    for (const Contact& contact : mine.pending) {
      if (contact.touches()) disturbed.push_back(contact.partner);
    }
  });
}

Overlap deepest_overlap(const NarrowInputs& in, std::span<const Bounds> boxes, SweepAndPrune& sweep,
                        const std::array<const RestingSearch*, 2>& resting_bodies, std::span<NarrowScratch> scratch,
                        Team& team) {
  Overlap deepest;
  std::mutex mutex;
  team.for_each("find overlaps", in.bodies.tiles().count(), [&](std::size_t block, std::size_t worker) {
    const auto tile = static_cast<std::uint32_t>(block);
    NarrowScratch& mine = scratch[worker];
    const auto measure = [&](Buffer<BodyPair>& pairs) {
      cull_by_filters(in.bodies, pairs);
      list_pending_contacts(in, pairs, {}, mine);
      find_manifolds(in, mine);
      apply_contact_hook(in, mine);
      const Overlap found = deepest_pending(in.bodies, mine);
      const std::scoped_lock lock(mutex);
      if (found.is_deeper_than(deepest)) deepest = found;
    };
    mine.awake_pairs.clear();
    append_pairs(sweep, boxes, tile, worker, mine.awake_pairs);
    cull_by_spheres(in, mine.awake_pairs);
    if (in.bodies.space.is_on()) add_awake_image_pairs(in, boxes, tile, mine.image_pairs, mine.awake_pairs);
    measure(mine.awake_pairs);
    for (const RestingSearch* search : resting_bodies) {
      find_resting_pairs(in.bodies, in.step, boxes, *search, tile, mine.resting_pairs);
      cull_by_spheres(in, mine.resting_pairs);
      if (in.bodies.space.is_on())
        add_resting_image_pairs(in, boxes, *search->tree, tile, mine.image_pairs, mine.resting_pairs);
      measure(mine.resting_pairs);
    }
  });
  return deepest;
}

}  // namespace scree::SCREE_ISA
