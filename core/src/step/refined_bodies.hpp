// The bookkeeping for islands that leave a step to take it in parts.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "base/math/bounds.hpp"
#include "dynamics/contacts/contact_store.hpp"
#include "dynamics/refinement/verdicts.hpp"
#include "model/bodies/fast_motions.hpp"
#include "model/joints/joint_list.hpp"

namespace scree {

/// For a step that has been solved and must start again.
void forget_forces_across_gaps(const ContactStore& contacts, const Bodies& bodies, Team& team);

/// The refined islands of one step. Their bodies are put back after the parts, and take their results only when all
/// the others move, so a step that fails has moved nothing.
class RefinedBodies {
 public:
  class Group;

  explicit RefinedBodies(Memory* memory)
      : company_(memory),
        outer_indices_(memory),
        earlier_swaps_(memory),
        members_(memory),
        results_(memory),
        joints_(memory),
        saved_joints_(memory) {}

  void clear();
  [[nodiscard]] bool empty() const { return !any_; }

  /// Withdraws the islands that have just been given a verdict from the step, in which they may have been `solved`.
  void withdraw(const Verdicts& verdicts, bool solved, const ContactStore& contacts, const JointList& list,
                const JointStore& joints, const Bodies& bodies, Team& team);
  /// Undoes whatever has been done to the withdrawn joints.
  void restore_joints(JointStore& joints) const noexcept;
  /// Moves the bodies to where the parts took them, and records each path as a straight line, for bullets to test.
  void commit(Bodies& bodies, FastMotions& fast_motions, Team& team) const;

  bool any_rested = false;  ///< as in `Workspace`, after the last part

 private:
  /// A body of a group, as it began the step.
  struct Member {
    Pose pose;
    Velocity velocity;
    Load load;
    ContactRange contacts;
    Traits traits;
    Vec3 lag;  ///< added to its velocity for the parts, and taken off again
  };

  struct Result {
    Pose pose;
    Velocity velocity;
    BodyIndex index = 0;
  };

  /// A joint of a group.
  struct Reaction {
    std::uint32_t joint = 0;
    JointReaction sum;
  };

  struct SavedJoint {
    JointLoad load;
    Drives drives;
    std::uint32_t joint = 0;
  };

  bool any_ = false;
  Buffer<std::uint8_t> company_;  ///< by body index: flags for what a withdrawn body has contacts with
  // These three are by a member's index in the parts.
  Buffer<BodyIndex> outer_indices_;
  Buffer<BodyIndex> earlier_swaps_;  ///< the member whose outer index this is, or `none`
  Buffer<Member> members_;
  Buffer<Result> results_;
  Buffer<Reaction> joints_;
  Buffer<SavedJoint> saved_joints_;  ///< by place in the step's `JointList`; `joint` is none unless it was withdrawn
};

/// The bodies of one verdict, with the kinematic ones that they may touch. While it lives, they are the only awake
/// bodies and have the first indices, in their old order. So the phases can treat them as a whole world.
class RefinedBodies::Group {
 public:
  Group(RefinedBodies& refined, const Verdicts& verdicts, Verdict verdict, std::span<const Bounds> boxes,
        const JointList& list, Bodies& bodies, Team& team);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] bool has_joints() const { return !refined_.joints_.empty(); }
  [[nodiscard]] BodyIndex outer_index(BodyIndex index) const { return refined_.outer_indices_[index]; }
  [[nodiscard]] bool has(BodyIndex outer) const { return std::ranges::binary_search(refined_.outer_indices_, outer); }
  /// Where a body that is not in the group has been moved, to make room for it.
  [[nodiscard]] BodyIndex index_of_bystander(BodyIndex outer) const {
    while (outer < size()) outer = outer_index(outer);
    return outer;
  }

  /// A velocity of semi-implicit Euler is half a substep older than its position. Unless the bodies in flight make up
  /// for the shorter substep, a 1 mm grain gains or loses several percent of its energy at each change of level.
  void shorten_lag(const StepParameters& outer, const StepParameters& inner, const JointStore& joints) const;
  /// Applies the step's forces again, since a part clears them.
  void start_part() const;
  void end_part(const JointStore& joints) const;
  /// Keeps the bodies' states, gives the joints their mean reactions, and hands the contacts and the bodies back to the
  /// outer step. Returns whether any joint is overloaded.
  bool finish(int parts, const ContactStore& inner, ContactStore& outer, JointStore& joints);

 private:
  [[nodiscard]] BodyIndex size() const { return static_cast<BodyIndex>(refined_.outer_indices_.size()); }
  template <class Visit>
  void for_each_member(Team* team, std::string_view name, const Visit& visit) const;
  void bring_to_front();
  void put_back(Team* team);
  void keep_results() const;
  void list_members(const Verdicts& verdicts, Verdict verdict, std::span<const Bounds> boxes, const JointList& list);
  /// Shaken bodies take off and land within every step. So each has a lag from the end of one to the start of the next
  /// exactly if it is then in flight, whatever it was doing before.
  void drop_lag_of_pressed(const ContactStore& inner) const;

  RefinedBodies& refined_;
  Bodies& bodies_;
  Team& team_;
  BodyIndex awake_count_;
  BodyIndex shapeless_count_;
  bool is_shaken_;
  bool is_in_front_ = false;
};

}  // namespace scree
