#include "dynamics/solver/joints/mesh_couplings.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

namespace scree {
namespace {

/// In the follower's `JointLoad::forces`. No batch reads it for a joint that can be coupled.
constexpr std::size_t coupling_slot = 7;

double stopping_impulse(const ArticulatedAxis& axis, double speed) {
  return axis.response > 0 ? -speed / axis.response : 0;
}

}  // namespace

MeshCouplings::MeshCouplings(const Articulation& plan, const SolverContext& context, Arena& arena)
    : plan_(plan),
      context_(context),
      bodies_(arena.allocate<ArticulatedBody>(plan.members.size())),
      joints_(arena.allocate<ArticulatedJoint>(plan.joints.size())),
      couplings_(arena.allocate<ArticulatedCoupling>(plan.couplings.size())),
      axes_(arena.allocate<ArticulatedAxis>(context.joint_list.articulations.couplings[plan.couplings.end - 1].axis +
                                            1)) {}

void MeshCouplings::prepare(std::span<const Proxy> split_pieces) {
  const Articulations& all = context_.joint_list.articulations;
  for (std::size_t i = 0; i < bodies_.size(); ++i)
    std::construct_at(&bodies_[i], plan_.members.of(all.members)[i], split_pieces, context_);
  for (std::size_t i = 0; i < joints_.size(); ++i)
    std::construct_at(&joints_[i], plan_.joints.of(all.joints)[i], bodies_, axes_, context_);
  for (std::size_t i = 0; i < couplings_.size(); ++i) {
    const ArticulationCoupling& coupling = plan_.couplings.of(all.couplings)[i];
    std::construct_at(&couplings_[i], coupling, joints_, axes_[coupling.axis], context_);
    const JointLoad& load = context_.joints.loads[couplings_[i].joints()[0]->index()];
    axes_[coupling.axis].impulse = double{load.forces[coupling_slot]} * context_.step.substep;
  }
}

void MeshCouplings::place() {
  for (ArticulatedBody& body : bodies_) body.follow(context_.joint_list);
  for (ArticulatedJoint& joint : joints_) joint.place();
  for (ArticulatedCoupling& coupling : couplings_) coupling.place();
}

template <class Change>
void MeshCouplings::pass(bool is_external, const Change& change_of) {
  for (std::size_t i = 0; i < couplings_.size(); ++i) {
    for (ArticulatedBody& body : bodies_of(i)) body.read(context_.solver);
    couplings_[i].axis().push(change_of(couplings_[i].axis()));
    // A body that carries both joints comes twice, so each must see what the other has written.
    for (ArticulatedBody& body : bodies_of(i)) {
      body.read(context_.solver);
      body.write(context_.solver, is_external);
    }
  }
}

/// The impulses are external, since they are warm-started here, along the new axes.
void MeshCouplings::solve(bool is_external) {
  place();
  if (!is_external)
    return pass(false, [](const ArticulatedAxis& axis) { return stopping_impulse(axis, axis.speed()); });
  pass(true, [](const ArticulatedAxis& axis) { return axis.impulse; });
  pass(true, [&](ArticulatedAxis& axis) { return soft_change(axis); });
}

void MeshCouplings::advance() {
  pass(true, [&](ArticulatedAxis& axis) { return soft_change(axis); });
  for (const ArticulatedCoupling& coupling : couplings_) coupling.end_substep();
}

double MeshCouplings::soft_change(ArticulatedAxis& axis) const {
  const Softness& soft = context_.in_joints;
  // An error of many turns, as from an offset that was given, is taken up a little at a time.
  const double error = std::clamp(axis.position, -0.2 * axis.size, 0.2 * axis.size);
  const double change =
      stopping_impulse(axis, axis.speed() + soft.rate * error) * soft.share - axis.impulse * (1 - soft.share);
  axis.impulse += change;
  return change;
}

void MeshCouplings::finish() {
  place();
  for (const ArticulatedCoupling& coupling : couplings_) {
    context_.joints.loads.edit(coupling.joints()[0]->index()).forces[coupling_slot] =
        static_cast<float>(coupling.axis().impulse / context_.step.substep);
  }
  pass(true, [](ArticulatedAxis& axis) { return axis.impulse = stopping_impulse(axis, axis.speed()); });
  for (const ArticulatedCoupling& coupling : couplings_) coupling.end_substep();
  for (const ArticulatedJoint& joint : joints_) {
    joint.add_reaction_to_store(context_);
    if (context_.joints.loads[joint.index()].is_overloaded())
      std::atomic_ref(context_.joint_list.any_overloaded).store(true, std::memory_order_relaxed);
  }
}

}  // namespace scree
