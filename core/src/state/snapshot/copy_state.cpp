// A copy is two passes over the members that each class lists in `state()`: one makes room, and one cannot fail.
#include "state/snapshot/copy_state.hpp"

#include <cstring>
#include <optional>

namespace scree {
namespace {

struct MakeRoom {
  // Spare capacity is copied too, since later calls rely on it not to allocate.
  template <class T>
  void operator()(Buffer<T>& to, const Buffer<T>& from) const {
    to.reserve_like(from);
  }
  template <class T>
  void operator()(std::pmr::vector<T>& to, const std::pmr::vector<T>& from) const {
    to.reserve(from.capacity());
  }
  template <class T>
  void operator()(T& /*to*/, const T& /*from*/) const {}
  template <class T>
  void finish(T& /*to*/) const {}
};

struct Copy {
  template <class T>
  void operator()(Buffer<T>& to, const Buffer<T>& from) const {
    to.resize(from.size());
    if (!from.empty()) std::memcpy(static_cast<void*>(to.data()), from.data(), from.size() * sizeof(T));
  }
  template <class T>
  void operator()(T& to, const T& from) const {
    to = from;
  }
  template <class T>
  void finish(T& to) const {
    if constexpr (requires { to.after_copy(); }) to.after_copy();
  }
};

template <class Pass, class T>
void walk(const Pass& pass, T& to, const T& from) {
  if constexpr (requires { T::state(); }) {
    std::apply([&](auto... member) { (walk(pass, to.*member, from.*member), ...); }, T::state());
    pass.finish(to);
  } else if constexpr (requires { T::value_type::state(); }) {
    if (from) walk(pass, *to, *from);
  } else {
    pass(to, from);
  }
}

void copy_settings(WorldSettings& to, WorldSettings from) {
  from.threads = to.threads;
  from.isa = to.isa;
  from.memory = to.memory;
  from.executor = to.executor;
  to = from;
}

}  // namespace

void copy_state(WorldState& to, const WorldState& from) {
  const Reports before = to.reporter.chosen();
  const Reports after = from.reporter.chosen();
  try {
    to.reporter.choose({before.contacts || after.contacts, before.bodies || after.bodies, before.hit_speed}, to.bodies);
    walk(MakeRoom{}, to, from);
    to.contacts.reserve_for_copy(from.contacts, from.bodies);
  } catch (...) {
    to.reporter.choose(before, to.bodies);
    throw;
  }
  to.reporter.choose(after, to.bodies);
  walk(Copy{}, to, from);
  to.contacts.copy(from.contacts, to.bodies);
  copy_settings(to.settings, from.settings);
}

}  // namespace scree
