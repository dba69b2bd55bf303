#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "model/bodies/bodies.hpp"
#include "parallel/team.hpp"
#include "scree/global_id.hpp"

namespace scree::distributed {

/// The global id and the tenure of each body in a rank's world. The entry of a removed body goes stale by itself.
class GlobalIdMap {
 public:
  struct Entry {
    GlobalId id = 0;
    std::uint32_t generation = 0;
    Tenure tenure = Tenure::Own;
  };

  explicit GlobalIdMap(const Bodies& bodies) : bodies_(bodies) {}

  [[nodiscard]] const Entry& operator[](Slot slot) const { return entries_[slot]; }
  [[nodiscard]] const Entry& at_index(BodyIndex index) const { return entries_[bodies_.poses[index].slot]; }
  [[nodiscard]] bool owns(BodyIndex index) const { return at_index(index).tenure == Tenure::Own; }
  /// Whether the slot holds a body that has an entry.
  [[nodiscard]] bool knows(Slot slot) const {
    return slot < entries_.size() && bodies_.contains({slot, entries_[slot].generation});
  }
  /// `none` if no body here has the id.
  [[nodiscard]] Slot find(GlobalId id) const;

  /// As `Own` or `Shared`, by its motion. Throws `Error` if the id is taken, or the body has one.
  void enrol(Slot slot, GlobalId id);
  void enrol_ghost(Slot slot, GlobalId id) { write(slot, id, Tenure::Ghost); }
  /// Throws `Error` for a body that has no entry.
  void check_complete(Team& team) const;

 private:
  void write(Slot slot, GlobalId id, Tenure tenure);

  const Bodies& bodies_;
  std::vector<Entry> entries_;
  std::unordered_map<GlobalId, Slot> slots_;
};

/// Such as "body 12".
std::string title_of(GlobalId id);

}  // namespace scree::distributed
