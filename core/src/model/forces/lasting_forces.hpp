#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>

#include "dynamics/contacts/contact_store.hpp"
#include "model/bodies/body_graph.hpp"
#include "model/settings/step_parameters.hpp"
#include "scree/forces.hpp"

namespace scree {

/// The named forces on bodies. Each is an edge with one end in a `BodyGraph`, which lists them by body.
class LastingForces {
 public:
  static constexpr std::size_t longest_name = 31;

  explicit LastingForces(Memory* memory) : graph_(memory), entries_(memory), grounds_(memory), list_starts_(memory) {}

  void set(Slot slot, std::string_view name, const LastingForce& force);
  [[nodiscard]] const LastingForce* find(Slot slot, std::string_view name) const;
  bool remove(Slot slot, std::string_view name);
  void forget(Slot slot);

  /// Calls visit(name).
  template <class Visit>
  void for_each_name(Slot slot, const Visit& visit) const {
    graph_.for_each(slot, [&](BodyGraph::Edge edge, Slot) { visit(entries_[edge].name()); });
  }

  /// Adds them to the loads of this step, whose contacts have been found.
  void apply(Bodies& bodies, const ContactStore& contacts, const StepParameters& step, Team& team);
  /// Undoes `apply`, for a step that has failed.
  void take_back(Bodies& bodies) const;

  static constexpr auto state() {
    return std::tuple(&LastingForces::graph_, &LastingForces::entries_, &LastingForces::tangential_count_);
  }

 private:
  struct Entry {
    Slot slot = none;
    LastingForce force;
    std::array<char, longest_name> characters{};
    std::uint8_t name_length = 0;
    Vec3 force_before;  ///< the body's own load, kept by its first entry
    Vec3 torque_before;

    [[nodiscard]] std::string_view name() const { return {characters.data(), name_length}; }
  };

  [[nodiscard]] BodyGraph::Edge edge_of(Slot slot, std::string_view name) const;
  /// The index of the entry's body, if that is dynamic and active and this is its first entry. Otherwise `none`.
  [[nodiscard]] BodyIndex index_led_by(const Bodies& bodies, BodyGraph::Edge edge) const;
  void erase(BodyGraph::Edge edge);
  void find_grounds(const Bodies& bodies, const ContactStore& contacts, const Tolerances& tolerances, Team& team);
  [[nodiscard]] Vec3 along_ground(const Bodies& bodies, const ContactStore& contacts, BodyIndex index,
                                  const Vec3& force) const;

  BodyGraph graph_;
  Buffer<Entry> entries_;  ///< by edge
  std::size_t tangential_count_ = 0;
  Buffer<std::uint64_t> grounds_;      ///< by body index: the strongest contact's force and number from 1, or 0
  Buffer<std::uint32_t> list_starts_;  ///< the number before each list's first contact
};

}  // namespace scree
