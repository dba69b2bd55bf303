// The demands that come from a pair of bodies: rocking, passing, overloading and bouncing.
#include <array>
#include <atomic>

#include "base/math/algebra.hpp"
#include "dynamics/contacts/contact_image.hpp"
#include "dynamics/refinement/measure.hpp"
#include "simd/prefetch.hpp"

namespace scree {
namespace {

/// Each `note` returns whether it has put a demand in excess.
class ContactMeter {
 public:
  ContactMeter(const MeasureInputs& in, std::span<std::uint8_t> activities, Bodies& bodies)
      : in_(in), step_(in.step), limits_(in.step), activities_(activities), bodies_(bodies) {}

  [[nodiscard]] bool measure(const ContactList& list, unsigned wanted) const {
    struct Suspect {
      const Contact* contact;
      unsigned activities;
    };
    std::array<Suspect, 128> suspects;
    bool excess = false;
    for (std::size_t first = 0; first < list.contacts.size(); first += suspects.size()) {
      // They are listed with no branch, so that their manifolds can be fetched together.
      std::size_t count = 0;
      for (const Contact& contact :
           list.contacts.subspan(first, std::min(suspects.size(), list.contacts.size() - first))) {
        prefetch(&contact + 32);
        suspects[count] = {&contact, activities_at(contact, wanted)};
        count += suspects[count].activities != 0 ? 1 : 0;
      }
      for (const auto& [contact, activities] : std::span(suspects).first(count)) {
        if (contact->manifold != none) prefetch(&list.manifolds[contact->manifold]);
        prefetch(&bodies_.poses[contact->a]);
        prefetch(&bodies_.poses[contact->b]);
      }
      for (const auto& [contact, activities] : std::span(suspects).first(count))
        excess |= note(activities, *contact, list);
    }
    return excess;
  }

 private:
  /// Those of the `wanted` activities that could matter at a contact.
  [[nodiscard]] unsigned activities_at(const Contact& contact, unsigned wanted) const {
    const auto only_if = [](bool condition, unsigned flags) { return flags * static_cast<unsigned>(condition); };
    const unsigned both = activity_of(contact.a) | activity_of(contact.b);
    const unsigned on_pivot = only_if(contact.kind <= ContactKind::TwoPoints, both & MayRock);
    const unsigned ignored = only_if((on_pivot | (contact.flags & Contact::Fixed)) == 0, Turning);
    const unsigned found = (both & wanted & ~ignored) | only_if(contact.has(Contact::OnBoundary), Travelling);
    return only_if(contact.touches(), only_if(!contact.has(Contact::Refined), found));
  }

  [[nodiscard]] bool note(unsigned activities, const Contact& contact, const ContactList& list) const {
    bool excess = false;
    if ((activities & Turning) != 0) excess |= note_rocking(contact, list);
    if ((activities & Travelling) != 0) excess |= note_passing(contact, list);
    if ((activities & Sinking) != 0) excess |= note_overload(contact);
    if ((activities & Spinning) != 0) excess |= note_bounce(contact);
    if ((activities & JointedBullet) != 0) excess |= note_jointed_bullet(contact);
    return excess;
  }

  [[nodiscard]] std::atomic_ref<std::uint8_t> shared_activity(BodyIndex index) const {
    return std::atomic_ref(activities_[std::min<std::size_t>(index, activities_.size() - 1)]);
  }
  [[nodiscard]] unsigned activity_of(BodyIndex index) const {
    return shared_activity(index).load(std::memory_order_relaxed);
  }
  [[nodiscard]] bool is(Activity activity, BodyIndex index) const { return (activity_of(index) & activity) != 0; }

  [[nodiscard]] bool raise(float Demand::*field, BodyIndex index, float value) const {
    Demand found;
    found.*field = value;
    raise_shared(field, index, value, bodies_);
    return limits_.excess_of(found).any();
  }

  /// A contact's Jacobians are from the start of the step, so its force lags. Where a curved surface holds a body in
  /// stable equilibrium, the lag would amplify its rocking, and a turntable would push its rider outwards.
  [[nodiscard]] bool note_rocking(const Contact& contact, const ContactList& list) const {
    if (!(contact.normal_force > 0 || (contact.is_wide() && contact.compression > 0))) return false;
    bool excess = false;
    for (const auto& [index, other] : {std::pair(contact.a, contact.b), std::pair(contact.b, contact.a)}) {
      if (!is(Turning, index)) continue;
      const bool rides = bodies_.traits[other].has(Traits::Kinematic) && bodies_.velocities[other].angular != Vec3{};
      if (!rides && !may_rock(index, other, contact, list)) continue;
      std::atomic_ref(bodies_.demands.edit(index).rocking).store(is_rocking, std::memory_order_relaxed);
      std::atomic_ref(bodies_.any_demand).store(true, std::memory_order_relaxed);
      // Its other contacts could add nothing. Every thread that writes this writes the same.
      shared_activity(index).store(static_cast<std::uint8_t>(activity_of(index) & ~unsigned{Turning | MayRock}),
                                   std::memory_order_relaxed);
      excess = step_.substeps > 1;
    }
    return excess;
  }

  /// A centred sphere is in neutral balance on anything, and so is a centred capsule or lying cylinder on the flat.
  [[nodiscard]] bool may_rock(BodyIndex index, BodyIndex other, const Contact& contact, const ContactList& list) const {
    if (contact.kind == ContactKind::Balls) return false;
    const Manifold& manifold = list.manifolds[contact.manifold];
    const Traits traits = bodies_.traits[index];
    const bool is_roller = in_.is_roller(bodies_, index);
    if (is_roller && traits.kind != PartKind::Capsule && is_on_rim(index, contact, manifold)) return true;
    if (contact.kind == ContactKind::FourPoints) return false;
    const bool is_other_curved = in_.shape_of(bodies_, other).has_curve;
    if (!is_other_curved && !is(Curved, index)) return hangs_from(index, contact, manifold);
    if (!is(Curved, index) && !traits.has(Traits::Loaded) && !in_.joints.holds(bodies_.poses[index].slot))
      return rests_on(index, contact, manifold);
    if (traits.kind == PartKind::Sphere) return traits.has(Traits::OffCentre | Traits::Placed);
    const bool rolls = is_roller && (traits.kind == PartKind::Capsule || contact.kind == ContactKind::TwoPoints);
    return !rolls || (is_other_curved && bodies_.traits[other].has(Traits::Fixed));
  }

  /// Whether a cylinder neither lies nor stands. A thin one's manifold may then still have points that do not touch.
  [[nodiscard]] bool is_on_rim(BodyIndex index, const Contact& contact, const Manifold& manifold) const {
    const Vec3 normal = rotate(bodies_.poses[contact.a].orientation, manifold.normal);
    const float lean = std::abs(unrotate(bodies_.poses[index].orientation, normal).y);
    return lean > 0.01F && lean < 0.9999F;
  }

  /// Whether a contact bears about half of a body's weight, or more. Flat faces can rock on one or two round supports,
  /// but not on three, and not on a ball that only leans against them.
  [[nodiscard]] bool rests_on(BodyIndex index, const Contact& contact, const Manifold& manifold) const {
    constexpr float least_share = 0.45F;
    const float force = contact.normal_force + (contact.is_wide() ? WideManifold::of(manifold).forces[1] : 0);
    const Vec3 normal = rotate(bodies_.poses[contact.a].orientation, manifold.normal);
    const float lift = dot(normal, step_.gravity) * (index == contact.a ? force : -force);
    return lift * bodies_.velocities[index].inverse_mass >= least_share * length_squared(step_.gravity);
  }

  /// Whether a contact above a body's centre bears a good part of its weight, so that it may swing there.
  [[nodiscard]] bool hangs_from(BodyIndex index, const Contact& contact, const Manifold& manifold) const {
    constexpr float least_share = 0.3F;
    const Quat& frame = bodies_.poses[contact.a].orientation;
    const Pose& pose = bodies_.poses[index];
    const Vec3 point = index == contact.b ? manifold.first.position : manifold.offset + manifold.first.position;
    if (dot(rotate(frame, point) - rotate(pose.orientation, pose.centre), step_.gravity) >= 0) return false;
    const float force = contact.normal_force + (contact.is_wide() ? WideManifold::of(manifold).forces[1] : 0);
    const float on_b = -dot(rotate(frame, manifold.normal) * force + contact.friction, step_.gravity);
    const float lift = index == contact.b ? on_b : -on_b;
    return lift * bodies_.velocities[index].inverse_mass > least_share * length_squared(step_.gravity);
  }

  /// One body that goes past another turns the line between them, as if it had turned itself. Two balls are exempt,
  /// since their contact is worked out for the moment at which they meet.
  [[nodiscard]] bool note_passing(const Contact& contact, const ContactList& list) const {
    if (contact.kind == ContactKind::Balls || contact.has(Contact::Fixed | Contact::LeftToCast)) return false;
    const Vec3 velocity = image_of(bodies_, contact, list.manifold_of(contact))
                              .carry(bodies_.velocities[contact.b].linear - bodies_.velocities[contact.a].linear);
    const float radii = bodies_.poses[contact.a].bounding_radius + bodies_.poses[contact.b].bounding_radius;
    const float least = radii * most_turn / step_.dt;
    if (!(length_squared(velocity) > least * least)) return false;
    if (in_.is_in_crowd(bodies_, contact.a) || in_.is_in_crowd(bodies_, contact.b)) return false;
    return raise(&Demand::turn, contact.owner(), length(velocity) / radii);
  }

  /// A light body hardly slows a far heavier one at first, so its sag shows only once the heavy one has gathered speed.
  /// This predicts the sag from the weight.
  [[nodiscard]] bool note_overload(const Contact& contact) const {
    if (!(contact.compression > 0) || contact.has(Contact::Fixed | Contact::OnBoundary)) return false;
    const auto inverse_mass = [&](BodyIndex index) { return bodies_.velocities[index].inverse_mass; };
    const auto [heavy, light] =
        std::minmax(contact.a, contact.b, [&](BodyIndex a, BodyIndex b) { return inverse_mass(a) < inverse_mass(b); });
    if (inverse_mass(light) < overload_ratio * inverse_mass(heavy) || !is(Sinking, heavy) || !is(Supported, light))
      return false;
    const float thickness = 2 * in_.shape_of(bodies_, light).inner_radius;
    return raise(&Demand::sag, light, step_.tolerances.gravity * inverse_mass(light) / inverse_mass(heavy) / thickness);
  }

  /// A bounce that reverses a spin hides the turn that came before it. And no loss covers its error in energy, so the
  /// host's own step is allowed only half the usual turn.
  [[nodiscard]] bool note_bounce(const Contact& contact) const {
    if (!contact.has(Contact::Bouncy) || contact.has(Contact::OnBoundary)) return false;
    bool excess = false;
    for (const BodyIndex index : {contact.a, contact.b}) {
      if (!is(Spinning, index)) continue;
      const Vec3 first_spin = unrotate(in_.solver.bodies.frames[index].axes, bodies_.velocities[index].angular);
      const float rate = in_.effective_turn(bodies_, index, first_spin);
      const float turn = std::max(rate, std::min(2 * rate, 1.5F * most_turn / step_.longest_dt));
      if (limits_.excess_of({.turn = turn}).any()) excess |= raise(&Demand::turn, index, turn);
    }
    return excess;
  }

  /// Continuous collision ignores a bullet's joints. So a jointed bullet asks for one split, in whose parts the solver
  /// takes its impacts.
  [[nodiscard]] bool note_jointed_bullet(const Contact& contact) const {
    if (!contact.has(Contact::LeftToCast)) return false;
    bool excess = false;
    for (const BodyIndex index : {contact.a, contact.b}) {
      if (is(JointedBullet, index)) excess |= raise(&Demand::turn, index, 3.75F * most_turn / step_.longest_dt);
    }
    return excess;
  }

  const MeasureInputs& in_;
  const StepParameters& step_;
  DemandLimits limits_;
  std::span<std::uint8_t> activities_;
  Bodies& bodies_;
};

}  // namespace

bool MeasureInputs::is_roller(const Bodies& bodies, BodyIndex index) const {
  const Traits traits = bodies.traits[index];
  if (traits.has(Traits::OffCentre | Traits::Placed)) return false;
  return traits.kind == PartKind::Capsule ||
         (traits.kind == PartKind::Curved && shape_of(bodies, index).parts[0].curve == Curve::Cylinder);
}

// A solid of revolution presents the same surface however it spins about its axis. That spin matters only through the
// gyroscopic torque, which is weaker for a more slender body.
float MeasureInputs::effective_turn(const Bodies& bodies, BodyIndex index, const Vec3& principal) const {
  if (!is_roller(bodies, index)) return length(principal);
  const AngularFrame& frame = solver.bodies.frames[index];
  const Vec3 turn = unrotate(bodies.poses[index].orientation, rotate(frame.axes, principal));
  const auto [least, most] = std::minmax({frame.roots.x, frame.roots.y, frame.roots.z});
  const float stoutness = least > 0 ? std::min(2 * least * least / (most * most), 1.0F) : 1;
  return length(Vec3{turn.x, turn.y * (is_articulated(index) ? 0.25F : stoutness / 8), turn.z});
}

bool measure_contacts(const MeasureInputs& in, std::span<std::uint8_t> activities, unsigned wanted, Bodies& bodies,
                      Team& team) {
  const ContactMeter meter(in, activities, bodies);
  std::atomic<bool> in_excess{false};
  team.for_tiles("measure contacts", bodies.tiles(), [&](std::uint32_t tile, std::size_t) {
    team.note_bytes(in.contacts.lists()[tile].bytes());
    if (meter.measure(in.contacts.lists()[tile], wanted)) in_excess.store(true, std::memory_order_relaxed);
  });
  return in_excess;
}

}  // namespace scree
