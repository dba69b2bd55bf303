#include "ranks/migration_packet.hpp"

#include <algorithm>
#include <map>

#include "state/checkpoint/continued.hpp"
#include "step/body_editor.hpp"

namespace scree::distributed {
namespace {

using checkpoint::Decoder;
using checkpoint::Encoder;
/// An end that has no id is the world.
using Ends = std::array<std::optional<GlobalId>, 2>;

/// Whether a link between two bodies goes in the packet with the first.
bool goes_with(const GlobalIdMap& ids, Slot slot, Slot other) {
  if (other == none) return true;
  if (ids[other].tenure == Tenure::Ghost) return false;
  return ids[slot].tenure == ids[other].tenure ? slot < other : ids[slot].tenure == Tenure::Own;
}

Ends ends_of(const GlobalIdMap& ids, const std::array<Slot, 2>& slots) {
  const auto end = [&](Slot slot) { return slot == none ? std::nullopt : std::optional(ids[slot].id); };
  return {end(slots[0]), end(slots[1])};
}

std::array<Slot, 2> slots_of(const GlobalIdMap& ids, const Ends& ends) {
  const auto slot = [&](const std::optional<GlobalId>& id) {
    if (id && ids.find(*id) == none) check::fail("bodies", "this rank has no " + title_of(*id));
    return id ? ids.find(*id) : none;
  };
  return {slot(ends[0]), slot(ends[1])};
}

Slot read_body(RankState& state, Decoder& in) {
  const auto id = in.read<GlobalId>();
  if (const Slot ghost = state.ids.find(id); ghost != none && state.ids[ghost].tenure == Tenure::Ghost)
    BodyEditor(state.local).remove(ghost);
  const Slot slot = checkpoint::add_body(state.world, in.read<checkpoint::SavedBody>());
  state.ids.enrol(slot, id);
  state.bodies.velocities.edit(state.bodies.slots[slot].index).rest_time =
      check::not_negative("rest_time", in.read<float>());
  return slot;
}

/// Returns whether all was read, which it is not if another solver wrote the last part.
bool read_packet(RankState& state, Decoder& in) {
  std::vector<Slot> slots;
  in.each("bodies", [&](std::size_t) { slots.push_back(read_body(state, in)); });
  std::vector<std::uint32_t> joints;
  std::vector<std::pair<std::uint32_t, checkpoint::SavedCoupling>> couplings;
  in.each("joints", [&](std::size_t) {
    const auto ends = in.read<Ends>();
    auto saved = in.read<checkpoint::SavedJoint>();
    saved.bodies = slots_of(state.ids, ends);
    joints.push_back(checkpoint::add_joint(state.local.joints, state.bodies, saved).index);
    if (saved.coupling) couplings.emplace_back(joints.back(), *saved.coupling);
  });
  for (auto& [follower, coupling] : couplings) {
    coupling.leader = coupling.leader < joints.size() ? joints[coupling.leader] : none;
    checkpoint::add_coupling(state.local.joints, state.bodies, follower, coupling);
  }
  in.each("disabled_pairs", [&](std::size_t) {
    const auto pair = in.read<std::array<GlobalId, 2>>();
    const auto [a, b] = slots_of(state.ids, {pair[0], pair[1]});
    state.world.set_pair_enabled(state.bodies.id_of(a), state.bodies.id_of(b), false);
  });

  if (in.read<std::uint32_t>() != checkpoint::continuation_revision) return false;
  JointStore& store = state.local.joints;
  for (const std::uint32_t joint : joints)
    checkpoint::visit_forces(store, joint, [&]<class T>(T& field) { field = in.read<T>(); });
  for (const Slot slot : slots) {
    const auto strain = in.read<float>();
    if (store.holds(slot)) store.strains.edit(slot) = strain;
  }
  for (const Slot slot : slots) checkpoint::read_demand(in, state.bodies, state.bodies.slots[slot].index);
  state.history.read(in);
  return true;
}

auto source_of(std::span<const std::byte>& rest) {
  return [&rest](std::span<std::byte> target) {
    const std::size_t count = std::min(target.size(), rest.size());
    std::ranges::copy(rest.first(count), target.begin());
    rest = rest.subspan(count);
    return count;
  };
}

}  // namespace

std::span<const Slot> Clusters::take(Slot slot) {
  members_.clear();
  const auto join = [&](Slot other) {
    if (other == none || is_taken_[other] || state_.ids[other].tenure != Tenure::Own) return;
    is_taken_[other] = true;
    members_.push_back(other);
  };
  join(slot);
  const JointStore& store = state_.local.joints;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    store.graph().for_each(members_[i], [&](BodyGraph::Edge joint, Slot other) {
      join(other);
      store.for_each_coupled(joint,
                             [&](std::uint32_t coupled) { std::ranges::for_each(store.joints[coupled].bodies, join); });
    });
    state_.bodies.filters.for_each_switched_off(members_[i], join);
  }
  return members_;
}

void Bundles::add(std::span<const Slot> cluster) {
  constexpr std::size_t bodies_per_packet = 4096;
  if (cluster.empty()) return;
  if (lists.empty() || lists.back().size() >= bodies_per_packet) lists.emplace_back();
  lists.back().insert(lists.back().end(), cluster.begin(), cluster.end());
}

Bytes pack(RankState& state, History& history, std::span<const Slot> slots) {
  const GlobalIdMap& ids = state.ids;
  const JointStore& store = state.local.joints;
  std::vector<std::uint32_t> joints;
  std::vector<std::array<GlobalId, 2>> switched_off;
  for (const Slot slot : slots) {
    store.graph().for_each(slot, [&](BodyGraph::Edge joint, Slot other) {
      if (goes_with(ids, slot, other)) joints.push_back(joint);
    });
    state.bodies.filters.for_each_switched_off(slot, [&](Slot other) {
      if (goes_with(ids, slot, other)) switched_off.push_back({ids[slot].id, ids[other].id});
    });
  }
  std::map<std::uint32_t, std::uint32_t> place_of;
  for (std::uint32_t place = 0; place < joints.size(); ++place) {
    if (store.joints[joints[place]].coupled) place_of[joints[place]] = place;
  }
  return encode([&](Encoder& out) {
    out.count(slots.size());
    for (const Slot slot : slots) {
      out(ids[slot].id, checkpoint::describe_body(state.local, slot),
          state.bodies.velocities[state.bodies.slots[slot].index].rest_time);
    }
    out.count(joints.size());
    for (const std::uint32_t joint : joints) {
      checkpoint::SavedJoint saved = checkpoint::describe_joint(store, joint);
      if (saved.coupling) {
        // A joint with no dynamic body is in no cluster, and its coupling does nothing.
        const auto leader = place_of.find(saved.coupling->leader);
        if (leader == place_of.end()) {
          saved.coupling.reset();
        } else {
          saved.coupling->leader = leader->second;
        }
      }
      out(ends_of(ids, store.joints[joint].bodies), saved);
    }
    out(switched_off, checkpoint::continuation_revision);
    for (const std::uint32_t joint : joints)
      checkpoint::visit_forces(store, joint, [&](const auto& field) { out(field); });
    for (const Slot slot : slots) out(store.holds(slot) ? store.strains[slot] : 0.0F);
    for (const Slot slot : slots) checkpoint::write_demand(out, state.bodies.demands[state.bodies.slots[slot].index]);
    history.write(out, slots);
  });
}

void unpack_from(RankState& state, checkpoint::Source source) {
  checkpoint::FrameReader frames(source);
  Decoder in(frames);
  const bool is_read = read_packet(state, in);
  if (frames.skip_rest() && is_read) throw checkpoint::Refusal("is damaged: it holds more than it lists");
}

void unpack(RankState& state, std::span<const std::byte> bytes) { unpack_from(state, source_of(bytes)); }

Bytes encode(FunctionRef<void(Encoder&)> write) {
  Bytes bytes;
  const auto sink = [&](std::span<const std::byte> more) { bytes.insert(bytes.end(), more.begin(), more.end()); };
  checkpoint::FrameWriter frames(sink);
  Encoder out(frames);
  write(out);
  frames.finish();
  return bytes;
}

void decode(std::span<const std::byte> bytes, FunctionRef<void(Decoder&)> read) {
  const auto source = source_of(bytes);
  checkpoint::FrameReader frames(source);
  Decoder in(frames);
  read(in);
}

}  // namespace scree::distributed
