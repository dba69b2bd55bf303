// A copy is two passes over the members that each class lists in `state()`: one makes room, and one cannot fail.
// A `Tracked` array costs what has changed in it. Any other member is copied whole.
#include "state/snapshot/copy_state.hpp"

#include <cstring>
#include <optional>

namespace scree {
namespace {

template <class T>
void reserve_exactly(Buffer<T>& values, std::size_t count) {
  values.reserve_exactly(count);
}
template <class T>
void reserve_exactly(std::pmr::vector<T>& values, std::size_t count) {
  values.reserve(count);
}

template <class T>
concept PlainArray = requires(T& values) {
  reserve_exactly(values, 0);
};

struct RoomToSave {
  template <class T, class Values>
  void operator()(Tracked<T, Values>& /*to*/, const Tracked<T, Values>& from) {
    from.save();
    ++arrays;
  }
  template <class T>
  void operator()(T& to, const T& from) {
    if constexpr (PlainArray<T>) {
      to.reserve(from.size());
      ++arrays;
    }
  }

  std::size_t arrays = 0;
};

struct RoomToRestore {
  template <class T, class Values>
  void operator()(Tracked<T, Values>& to, const Tracked<T, Values>& from) {
    reserve_exactly(to.edit_from(to.size()), *capacity++);
    to.reserve_for_load(from);
  }
  template <class T>
  void operator()(T& to, const T& /*from*/) {
    if constexpr (PlainArray<T>) reserve_exactly(to, *capacity++);
  }

  const std::size_t* capacity;
};

template <class T>
void copy_whole(Buffer<T>& to, const Buffer<T>& from) {
  to.resize(from.size());
  if (!from.empty()) std::memcpy(static_cast<void*>(to.data()), from.data(), from.size() * sizeof(T));
}
template <class T>
void copy_whole(T& to, const T& from) {
  to = from;
}

struct Save {
  template <class T, class Values>
  void operator()(Tracked<T, Values>& to, const Tracked<T, Values>& from) {
    to.share_saved(from);
    capacities.push_back(from.values().capacity());
  }
  template <class T>
  void operator()(T& to, const T& from) {
    copy_whole(to, from);
    if constexpr (PlainArray<T>) capacities.push_back(from.capacity());
  }

  Buffer<std::size_t>& capacities;
};

struct Restore {
  template <class T, class Values>
  void operator()(Tracked<T, Values>& to, const Tracked<T, Values>& from) {
    to.load(from);
  }
  template <class T>
  void operator()(T& to, const T& from) {
    copy_whole(to, from);
  }
};

template <class Pass, class T>
void walk(Pass& pass, T& to, const T& from) {
  if constexpr (requires { T::state(); }) {
    std::apply([&](auto... member) { (walk(pass, to.*member, from.*member), ...); }, T::state());
    if constexpr (std::is_same_v<Pass, Restore> && requires { to.after_copy(); }) to.after_copy();
  } else if constexpr (requires { T::value_type::state(); }) {
    if (from) walk(pass, *to, *from);
  } else {
    pass(to, from);
  }
}

/// Gives `to` the logs that `from` has, and calls `make_room` with those of both in place.
void match_reports(WorldState& to, const WorldState& from, FunctionRef<void()> make_room) {
  const Reports before = to.reporter.chosen();
  const Reports after = from.reporter.chosen();
  try {
    to.reporter.choose({before.contacts || after.contacts, before.bodies || after.bodies, before.hit_speed}, to.bodies);
    make_room();
  } catch (...) {
    to.reporter.choose(before, to.bodies);
    throw;
  }
  to.reporter.choose(after, to.bodies);
}

void copy_settings(WorldSettings& to, WorldSettings from) {
  from.threads = to.threads;
  from.isa = to.isa;
  from.memory = to.memory;
  from.executor = to.executor;
  to = from;
}

}  // namespace

void save_state(SavedState& to, const WorldState& from) {
  match_reports(to, from, [&] {
    RoomToSave room;
    walk<RoomToSave, WorldState>(room, to, from);
    to.capacities.reserve(room.arrays);
    to.contacts.reserve_for_save(from.contacts, from.bodies);
  });
  to.capacities.clear();
  Save save{to.capacities};
  walk<Save, WorldState>(save, to, from);
  to.contacts.save_awake(from.contacts, from.bodies);
  copy_settings(to.settings, from.settings);
}

void restore_state(WorldState& to, const SavedState& from) {
  match_reports(to, from, [&] {
    RoomToRestore room{from.capacities.data()};
    walk<RoomToRestore, WorldState>(room, to, from);
    to.contacts.reserve_for_restore(from.contacts, from.bodies.tiles());
  });
  Restore restore;
  walk<Restore, WorldState>(restore, to, from);
  to.contacts.restore_awake(from.contacts, to.bodies);
  copy_settings(to.settings, from.settings);
}

}  // namespace scree
