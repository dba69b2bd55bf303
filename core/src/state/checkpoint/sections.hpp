// The sections of a checkpoint. Each file has one section's writer beside its reader. A reader fills a new world, in
// this order, and checks all that the engine relies on.
#pragma once

#include "api/world/access.hpp"
#include "scree/checkpoint.hpp"
#include "state/checkpoint/frames.hpp"
#include "state/checkpoint/records.hpp"
#include "step/world_state.hpp"

namespace scree::checkpoint {

/// The settings, and then the shapes.
void write_setup(Encoder& out, const WorldState& state);
World read_setup(Decoder& in, const ResumeOptions& options);
void write_shapes(Encoder& out, const ShapeTable& shapes);
void read_shapes(Decoder& in, ShapeTable& shapes, const ResumeOptions& options, Memory* memory);

void write_bodies(Encoder& out, const WorldState& state);
void read_bodies(Decoder& in, World& world);
SavedBody describe_body(const WorldState& state, Slot slot);
Slot add_body(World& world, SavedBody saved);
void write_material_pairs(Encoder& out, const SurfaceOverrides& overrides);
void read_material_pairs(Decoder& in, SurfaceOverrides& overrides);

void write_joints(Encoder& out, const JointStore& joints);
void read_joints(Decoder& in, JointStore& joints, const Bodies& bodies);
SavedJoint describe_joint(const JointStore& joints, std::size_t index);
/// It leaves out the coupling, whose leader may come later.
JointId add_joint(JointStore& joints, const Bodies& bodies, const SavedJoint& saved);
void add_coupling(JointStore& joints, const Bodies& bodies, std::uint32_t follower, const SavedCoupling& saved);

void write_sleep(Encoder& out, const Bodies& bodies);
void read_sleep(Decoder& in, Bodies& bodies, RestingBodies& resting, const JointStore& joints);

void write_reports(Encoder& out, const Reporter& reporter, const Bodies& bodies);
void read_reports(Decoder& in, Reporter& reporter, const Bodies& bodies);

/// The solver's warm-start data, which makes a resumed run bit-identical. A world can be loaded without it.
constexpr std::uint32_t continuation_revision = 3;
void write_continuation(Encoder& out, const WorldState& state);
void read_continuation(Decoder& in, WorldState& state);

void write(Sink sink, const World& world, const CheckpointExtras& extras);
Checkpoint read(Source source, const ResumeOptions& options);

/// The index of the body in a slot. Throws `Error` if there is none.
inline BodyIndex index_at(const Bodies& bodies, Slot slot, const char* field = "body") {
  if (slot >= bodies.slots.size() || bodies.slots[slot].index == none)
    check::fail(field, "there is no body " + std::to_string(slot));
  return bodies.slots[slot].index;
}

/// Checks that each unused index of a table is claimed at most once.
class SpareIndices {
 public:
  void add(bool is_spare) { spare_.push_back(is_spare); }
  std::uint32_t take(const char* field, std::uint32_t index) {
    if (index >= spare_.size() || !spare_[index]) check::fail(field, std::to_string(index) + " is not a spare index");
    spare_[index] = false;
    return index;
  }
  std::vector<std::uint32_t> read_free_list(Decoder& in, const char* field) {
    auto indices = in.read<std::vector<std::uint32_t>>();
    for (const std::uint32_t index : indices) take(field, index);
    return indices;
  }

 private:
  std::vector<bool> spare_;
};

}  // namespace scree::checkpoint
