#include "dynamics/islands/islands.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "simd/prefetch.hpp"

namespace scree {

void Islands::find_pieces(std::span<const Contact> contacts, std::span<const JointLink> links, BodyIndex first,
                          BodyIndex end, std::span<BodyPair>& crossings) {
  const std::span<std::uint16_t> parents(&pieces_[first], end - first);
  std::iota(parents.begin(), parents.end(), std::uint16_t{0});
  BodyPair* crossing = crossings.data();
  // No branch could predict which pairs leave the tile. So each is written down, and one that leaves joins its owner
  // to itself.
  const auto join = [&](BodyIndex owner, BodyIndex partner) {
    const std::uint32_t leaves = partner >= end ? 1 : 0;
    *crossing = {owner, partner};
    crossing += leaves;
    unite_flat(
        [&](std::uint32_t i) -> auto& { return parents[i]; }, owner - first,
        partner - first - (partner - owner) * leaves);
  };
  for (const Contact& contact : contacts) {
    prefetch(&contact + 32);
    const BodyIndex owner = contact.owner();
    const std::uint32_t joins = (contact.touches() ? 1U : 0U) & (contact.has(Contact::Fixed) ? 0U : 1U);
    join(owner, owner ^ (contact.a ^ contact.b) * joins);
  }
  for (const JointLink& link : links) join(std::ranges::min(link.hosts), std::ranges::max(link.hosts));

  for (std::uint32_t i = 0; i < parents.size(); ++i) {
    parents[i] = parents[parents[i]];
    sets.place(first + i, first + parents[i]);
  }
  crossings = {crossings.data(), crossing};
  std::fill_n(&leads_out_[first], end - first, 0);
  for (BodyPair& pair : crossings) {
    pair.a = first + pieces_[pair.a];
    leads_out_[pair.a] = 1;
  }
}

void Islands::find(std::span<const ContactList> lists, const JointList& joints, const Tiling& tiles, Team& team) {
  const auto room_for = [&](std::uint32_t tile) {
    return lists[tile].crossing + lists[tile].left_to_cast + joints.links_of(tile).size() + 1;
  };
  std::size_t room = 0;
  for (std::uint32_t tile = 0; tile < tiles.count(); ++tile) room += room_for(tile);
  const Arena::Scope scope(arena_);
  std::span<BodyPair> pairs = arena_.allocate_large<BodyPair>(room);
  const std::span<std::span<BodyPair>> crossings = arena_.allocate_large<std::span<BodyPair>>(tiles.count());
  for (std::uint32_t tile = 0; tile < tiles.count(); ++tile)
    crossings[tile] = std::exchange(pairs, pairs.subspan(room_for(tile))).first(room_for(tile));
  sets.make_room(tiles.size);
  pieces_.resize(tiles.size);
  leads_out_.resize(tiles.size);

  team.for_tiles("find pieces of islands", tiles, [&](std::uint32_t tile, std::size_t) {
    find_pieces(lists[tile].contacts, joints.links_of(tile), tiles.begin(tile), tiles.end(tile), crossings[tile]);
  });
  any_crossing_ = !std::ranges::all_of(crossings, std::ranges::empty);
  if (any_crossing_) {
    team.for_tiles("join islands", tiles, [&](std::uint32_t tile, std::size_t) {
      for (const auto& [piece, partner] : crossings[tile]) sets.unite(piece, partner);
    });
  }
}

}  // namespace scree
