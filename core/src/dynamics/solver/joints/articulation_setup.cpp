// Lays out an articulation's bodies, axes and matrix for one step.
#include <algorithm>
#include <memory>
#include <utility>

#include "dynamics/solver/joints/articulation_solver.hpp"

namespace scree {

/// Calls visit(member, a joint that holds it, contact, point) for each point that has a backstop, member by member.
template <class Visit>
void ArticulationSolver::for_each_touch(const Visit& visit) const {
  const JointList& list = context_.joint_list;
  const auto members = plan_.members.of(list.articulations.members);
  for (std::uint32_t i = 0; i < members.size(); ++i) {
    const JointedSource& source = list.sources[members[i].jointed_body];
    if (source.is_stand_in()) continue;
    Backstop::for_each_point(source.index, context_, [&](const Contact& contact, std::size_t point) {
      visit(i, plan_.joints.of(list.articulations.joints)[members[i].first_joint], contact, point);
    });
  }
}

ArticulationSolver::ArticulationSolver(Articulation& plan, const SolverContext& context, Arena& arena)
    : plan_(plan), context_(context), substep_(context.step.substep) {
  if (plan.is_mesh) {
    mesh_ = std::construct_at(arena.allocate<MeshCouplings>(1).data(), plan, context, arena);
    return;
  }
  bodies_ = arena.allocate<ArticulatedBody>(plan.members.size());
  joints_ = arena.allocate<ArticulatedJoint>(plan.joints.size());
  couplings_ = arena.allocate<ArticulatedCoupling>(plan.couplings.size());
  lay_out_matrix(arena);
  axes_ = arena.allocate<ArticulatedAxis>(matrix_.starts.size() - 1);
  values_ = arena.allocate<double>(axes_.size());
  matrix_.entries = arena.allocate<double>(matrix_.columns.size());
  matrix_.diagonal = arena.allocate<double>(axes_.size());
}

/// The backstops are eliminated first. Each is coupled to the later ones of its link, and to what the first axis that
/// holds that link is coupled to. So they fill in nothing.
void ArticulationSolver::lay_out_matrix(Arena& arena) {
  const Articulations& all = context_.joint_list.articulations;
  const std::span<const std::uint32_t> joint_starts = matrix_.starts = plan_.starts.of(all.starts);
  const std::span<const std::uint32_t> joint_columns = matrix_.columns = plan_.entries.of(all.entries);
  std::uint32_t count = 0;
  for_each_touch([&](auto&&...) { ++count; });
  if (count == 0) return;
  backstops_ = arena.allocate<Backstop>(count);

  struct Touch {
    std::uint32_t member;
    std::uint32_t axis;
    std::uint32_t last;  ///< of the member's
  };
  const std::span<Touch> touches = arena.allocate<Touch>(count);
  std::uint32_t next = 0;
  for_each_touch([&](std::uint32_t member, const ArticulationJoint& joint, auto&&...) {
    touches[next] = {member, joint.axes.first, next};
    ++next;
  });
  const auto coupled_to = [&](std::uint32_t axis) {
    return joint_columns.subspan(joint_starts[axis], joint_starts[axis + 1] - joint_starts[axis]);
  };
  std::size_t entries = joint_columns.size();
  for (std::uint32_t i = count; i-- > 0;) {
    if (i + 1 < count && touches[i + 1].member == touches[i].member) touches[i].last = touches[i + 1].last;
    entries += (touches[i].last - i) + 1 + coupled_to(touches[i].axis).size();
  }

  const std::span<std::uint32_t> starts = arena.allocate<std::uint32_t>(count + joint_starts.size());
  const std::span<std::uint32_t> columns = arena.allocate<std::uint32_t>(entries);
  next = 0;
  for (std::uint32_t i = 0; i < count; ++i) {
    starts[i] = next;
    for (std::uint32_t later = i + 1; later <= touches[i].last; ++later) columns[next++] = later;
    columns[next++] = count + touches[i].axis;
    for (const std::uint32_t axis : coupled_to(touches[i].axis)) columns[next++] = count + axis;
  }
  std::ranges::transform(joint_starts, starts.begin() + count, [&](std::uint32_t start) { return next + start; });
  std::ranges::transform(joint_columns, columns.begin() + next, [&](std::uint32_t axis) { return count + axis; });
  matrix_.starts = starts;
  matrix_.columns = columns;
}

/// The momenta need each body in the image that is joined to the others.
void ArticulationSolver::unwrap_bodies() {
  if (std::ranges::none_of(joints_, [](const ArticulatedJoint& joint) { return joint.image().is_shifted; })) return;
  const double side = context_.bodies.space.shortest_side();
  bodies_[0].unwrapping = Vec3d{};
  // The joints are in the order of elimination, so a pass each way reaches most bodies.
  for (bool has_spread = true; std::exchange(has_spread, false);) {
    for (std::size_t i = 0; i < 2 * joints_.size(); ++i) {
      const ArticulatedJoint& joint = joints_[i < joints_.size() ? joints_.size() - 1 - i : i - joints_.size()];
      std::optional<Vec3d>& first = joint.bodies()[0]->unwrapping;
      std::optional<Vec3d>& second = joint.bodies()[1]->unwrapping;
      const Vec3d& shift = joint.image().shift;
      has_spread = has_spread || first.has_value() != second.has_value();
      if (first && !second) second = *first + shift;
      if (second && !first) first = *second - shift;
      winds_round_box_ = winds_round_box_ || (first && length(*second - *first - shift) > side / 2);
    }
  }
}

void ArticulationSolver::prepare(std::span<const Proxy> split_pieces) {
  if (mesh_ != nullptr) return mesh_->prepare(split_pieces);
  const JointList& list = context_.joint_list;
  plan_.gap = 0;
  for (std::size_t i = 0; i < bodies_.size(); ++i)
    std::construct_at(&bodies_[i], plan_.members.of(list.articulations.members)[i], split_pieces, context_);
  for (std::size_t i = 0; i < joints_.size(); ++i)
    std::construct_at(&joints_[i], plan_.joints.of(list.articulations.joints)[i], bodies_,
                      axes_.subspan(backstops_.size()), context_);
  for (std::size_t i = 0; i < couplings_.size(); ++i) {
    const ArticulationCoupling& coupling = plan_.couplings.of(list.articulations.couplings)[i];
    std::construct_at(&couplings_[i], coupling, joints_, axes_[backstops_.size() + coupling.axis], context_);
  }
  if (context_.bodies.space.is_on()) unwrap_bodies();
  double whole_mass = 0;
  for (const ArticulatedBody& body : bodies_) whole_mass += body.moves() ? 1 / body.inverse_mass : 0;
  std::size_t next = 0;
  for_each_touch([&](std::uint32_t member, const ArticulationJoint& joint, const Contact& contact, std::size_t point) {
    const std::uint32_t piece = joint.pieces[joint.members[0] == member ? 0 : 1];
    std::construct_at(&backstops_[next], contact, point, bodies_[member], piece, whole_mass, is_free(), axes_[next],
                      context_);
    ++next;
  });
  for (const ArticulatedJoint& joint : joints_) excess_ += joint.stored_excess(context_);
  excess_ -= energy_of_lift();
  note_momenta();
  first_norm_ = kinetic_norm();
  for (ArticulatedAxis& axis : axes_) axis.last_speed = axis.speed();
  start_substep();
  if (is_unpowered()) budget_ = total_energy() - excess_;
  for (const ArticulatedJoint& joint : joints_) joint.resume_drives(context_);
}

}  // namespace scree
