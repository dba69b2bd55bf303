// The public calls that pack, track and apply states.
#include <algorithm>

#include "api/world/access.hpp"
#include "base/math/digest.hpp"
#include "parallel/float_mode.hpp"
#include "state/network/packet.hpp"

namespace scree {
namespace {

std::string name_of(BodyId body) {
  return "body " + std::to_string(body.index) + "." + std::to_string(body.generation);
}

CodedState encode_or_fail(const Bodies& bodies, BodyId body, const std::optional<Precision>& precision) {
  const std::optional<CodedState> coded = encode(bodies, bodies.slots[body.index].index, precision);
  if (!coded)
    check::fail("precision", "is too fine for " + name_of(body) + ", which is too far out or too fast",
                ErrorCode::LimitPassed);
  return *coded;
}

std::uint64_t digest_of(BodyId body, const CodedState& state) {
  Digest digest;
  const auto add = [&](const auto& numbers) {
    for (const std::int64_t number : numbers) digest.add(static_cast<std::uint64_t>(number));
  };
  add(state.position);
  add(state.orientation);
  add(state.linear.counts);
  add(state.angular.counts);
  add(std::array<std::int64_t, 4>{state.linear.exponent, state.angular.exponent, state.holds_momenta ? 1 : 0,
                                  body.generation});
  return digest.value();
}

}  // namespace

Packet pack_states(const World& world, std::span<const BodyId> bodies, const std::optional<Precision>& precision) {
  const FloatGuard guard;
  const Bodies& all = view_of(world).bodies;
  if (precision) checked(*precision);
  check_each("bodies", bodies.size(), [&](std::size_t i) { check::body(all, bodies[i]); });
  std::vector<BodyId> sorted(bodies.begin(), bodies.end());
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());

  PacketWriter writer(precision);
  for (const BodyId body : sorted) writer.add({body, encode_or_fail(all, body, precision)});
  return std::move(writer).finish();
}

Packet pack_states(const World& world, const std::optional<Precision>& precision) {
  return pack_states(world, world.bodies(), precision);
}

ChangeTracker::ChangeTracker(const std::optional<Precision>& precision) : precision_(precision) {
  const FloatGuard guard;
  if (precision) checked(*precision);
}

std::vector<BodyId> ChangeTracker::changes(const World& world) {
  const FloatGuard guard;
  const Bodies& bodies = view_of(world).bodies;
  std::vector<BodyId> changed;
  std::vector<std::uint64_t> digests(bodies.slots.size());
  for (const BodyId body : world.bodies()) {
    digests[body.index] = digest_of(body, encode_or_fail(bodies, body, precision_));
    if (body.index >= digests_.size() || digests[body.index] != digests_[body.index]) changed.push_back(body);
  }
  digests_ = std::move(digests);
  return changed;
}

AppliedStates apply_states(World& world, std::span<const std::byte> packet,
                           const std::function<BodyId(BodyId)>& local) {
  const FloatGuard guard;
  const Bodies& bodies = view_of(world).bodies;
  PacketReader reader(packet);
  AppliedStates applied;
  std::vector<BodyId> targets;
  std::vector<BodyState> states;
  while (const std::optional<PackedBody> packed = reader.next()) {
    const BodyId body = local ? local(packed->body) : packed->body;
    if (!bodies.contains(body)) {
      applied.unknown.push_back(packed->body);
      continue;
    }
    const BodyIndex index = bodies.slots[body.index].index;
    if (encode(bodies, index, reader.precision()) == packed->state) continue;
    try {
      states.push_back(
          check::state(decode(bodies, index, packed->state, reader.precision()), motion_of(bodies, index)));
    } catch (const Error& error) {
      check::fail("packet", name_of(packed->body) + ": " + error.what(), error.code());
    }
    targets.push_back(body);
  }
  world.set_states(targets, states);
  applied.changed = targets.size();
  return applied;
}

}  // namespace scree
