// Seeded sequences of calls, valid and not. SCREE_SEEDS=FIRST-LAST chooses other seeds than the usual few.
#include "robustness/random_calls.hpp"
#include "support/seeds.hpp"

#include <cstdlib>
#include <set>
#include <sstream>

#include "robustness/host_mode.hpp"
#include "scree/checkpoint.hpp"
#include "scree/snapshot.hpp"
#include "support/failing_new.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

constexpr int calls_a_seed = 600;

void for_each_seed(const std::function<void(std::uint64_t)>& test) {
  const auto [first, last] = chosen_seeds(0, 14);
  for (std::uint64_t seed = first; seed <= last && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    test(seed);
  }
}

RandomValues values_for(std::uint64_t seed) { return {seed, std::array<std::uint64_t, 3>{0, 5, 40}[seed % 3]}; }

Session start(std::uint64_t seed, Tripwire& tripwire) {
  Session session{{},
                  World({.sleep = seed % 7 != 0,
                         .threads = 1,
                         .split_impulse = seed % 5 == 0 ? std::optional(SplitImpulse{}) : std::nullopt}),
                  tripwire};
  set_reports(session.world, {.contacts = true, .bodies = true});
  add_floor(session.world);
  session.bodies = add_stack(session.world, 3, {2, 0, 2});
  run(session.world, 45);
  return session;
}

/// Follows the events, in which every pair must begin and end in turn.
class Ledger {
 public:
  template <class Event>
  void follow(std::span<const Event> began, std::span<const Event> ended) {
    for (const auto& [a, b] : ended) EXPECT_EQ(open_.erase({a, b}), 1U) << "a pair ended that had not begun";
    for (const auto& [a, b] : began) EXPECT_TRUE(open_.insert({a, b}).second) << "a pair began twice";
  }
  void clear() { open_.clear(); }

 private:
  std::set<std::pair<BodyId, BodyId>> open_;
};

template <class T>
bool is_in_range(const Vector3<T>& v) {
  return std::abs(v.x) <= 1e18 && std::abs(v.y) <= 1e18 && std::abs(v.z) <= 1e18;
}

void expect_found_by_queries(const World& world, BodyId body) {
  if (world.shape(body) == ShapeId{} || world.filter(body).category == 0 || !world.is_enabled(body)) return;
  const ShapeProperties shape = world.shape_properties(world.shape(body));
  const double reach = 2 * (shape.bounding_radius + length(shape.centroid));
  const Position place = world.position(body);
  if (!(shape.bounding_radius > 0.01 && reach < 100 && length(place) < 1e6)) return;
  const Position half{reach, reach, reach};
  EXPECT_TRUE(std::ranges::binary_search(overlap_box(world, {place - half, place + half}, {.sensors = true}), body))
      << "no query finds body " << body.index;
}

void expect_consistent(const Session& session, std::size_t turn) {
  const World& world = session.world;
  const std::vector<BodyId> bodies = world.bodies();
  ASSERT_EQ(bodies.size(), world.body_count());
  for (const BodyId body : bodies) {
    const auto [position, q, velocity, spin] = world.state(body);
    ASSERT_TRUE(is_in_range(position) && is_in_range(velocity) && is_in_range(spin) &&
                std::abs(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 1e-4)
        << "body " << body.index << " is at " << position << ", moving at " << velocity << ", spinning at " << spin;
    const Motion motion = world.motion(body);
    ASSERT_TRUE(motion != Motion::Static || (velocity == Vec3{} && spin == Vec3{}));
    ASSERT_TRUE(motion == Motion::Dynamic ||
                world.is_awake(body) == (motion == Motion::Kinematic && world.is_enabled(body)));
  }
  const auto exists = [&](JointId joint) { return contains(world, joint); };
  EXPECT_EQ(static_cast<std::size_t>(std::ranges::count_if(session.joints, exists)), joint_count(world));
  if (!bodies.empty()) expect_found_by_queries(world, bodies[turn % bodies.size()]);
}

/// Checks what each step reports.
class Observer {
 public:
  explicit Observer(const World& world) {
    std::set<BodyPairEvent> touching;
    for (const ContactPoint& point : contact_points(world)) touching.insert({point.a, point.b});
    touches_.follow<BodyPairEvent>(std::vector(touching.begin(), touching.end()), {});
  }

  void after_step(const World& world) {
    EXPECT_TRUE(std::ranges::is_sorted(world.set_aside()));
    for (const BodyId body : world.set_aside()) {
      EXPECT_EQ(world.motion(body), Motion::Static);
      EXPECT_EQ(world.filter(body).mask, 0U);
    }
    set_aside += world.set_aside().size();
    visits_.follow(sensor_events(world).entered, sensor_events(world).left);
    if (reports(world).contacts) touches_.follow(contact_events(world).began, contact_events(world).ended);
    if (!reports(world).bodies) return;
    for (const BodyId body : body_events(world).slept) EXPECT_FALSE(world.is_awake(body));
    for (const BodyId body : body_events(world).moved) EXPECT_TRUE(world.contains(body));
  }

  void after_any_call(const World& world) {
    if (!reports(world).contacts) touches_.clear();
  }

  std::size_t set_aside = 0;

 private:
  Ledger touches_;
  Ledger visits_;
};

/// Keeps most of the handles live.
void forget_stale_handles(Session& session) {
  std::erase_if(session.bodies, [&](BodyId body) { return !session.world.contains(body); });
  std::erase_if(session.joints, [&](JointId joint) { return !contains(session.world, joint); });
}

/// Returns the message of the `Error`, if there is one.
std::string refusal_of(const Call& call, Session& session) try {
  call.play(session);
  if (call.kind == Call::Steps) transcribe_step(session.world, session.answers);
  return "";
} catch (const Error& error) {
  return error.what();
}

void copy_by_snapshot(const Session& from, Session& to) {
  const Snapshot snapshot(from.world, from.characters);
  snapshot.restore(to.world);
  to.characters.assign(snapshot.characters().begin(), snapshot.characters().end());
}

void copy_by_checkpoint(const Session& from, Session& to) {
  std::stringstream file;
  file.exceptions(std::ios::badbit);  // or it would swallow a failed allocation
  write_checkpoint(file, from.world, {.characters = from.characters});
  Checkpoint loaded = read_checkpoint(file, {.threads = 1,
                                             .isa = Isa::Baseline,
                                             .field = well(to.tripwire, from.has_faulty_field),
                                             .custom_shape = [&](ShapeId) { return custom_egg(to.tripwire); },
                                             .contact_hook = one_way(to.tripwire)});
  to.world = std::move(loaded.world);
  to.characters = std::move(loaded.characters);
}

// The twin has another instruction set and floating-point mode, is spared half of the refused calls, and now and then
// is replaced by a copy.
TEST(RandomCalls, TwinGivesTheSameAnswers) {
  std::size_t refusals = 0;
  std::size_t set_aside = 0;
  for_each_seed([&](std::uint64_t seed) {
    Tripwire tripwire;
    RandomValues random = values_for(seed);
    Session first = start(seed, tripwire);
    Session twin = start(seed, tripwire);
    Observer observer(first.world);
    for (int i = 0; i < calls_a_seed && !HasFailure(); ++i) {
      const Call call = random_call(random, first);
      SCOPED_TRACE(testing::Message() << "call " << i << ", " << call.name);
      const std::string refusal = refusal_of(call, first);
      refusals += refusal.empty() ? 0 : 1;
      EXPECT_TRUE(refusal.empty() || refusal.find(": ") != std::string::npos) << refusal;
      {
        const HostileFloatMode mode;
        if (refusal.empty() || i % 2 == 0) {
          EXPECT_EQ(refusal_of(call, twin), refusal);
        }
        EXPECT_EQ(twin.world.state_hash(), first.world.state_hash());
        if (i % 150 == 60) copy_by_snapshot(first, twin);
        if (i % 150 == 120) copy_by_checkpoint(first, twin);
        EXPECT_TRUE(mode.is_as_chosen());
      }
      EXPECT_EQ(twin.answers.value(), first.answers.value());
      if (call.kind == Call::Steps && refusal.empty()) observer.after_step(first.world);
      observer.after_any_call(first.world);
      expect_consistent(first, i);
      if (i % 40 == 0) forget_stale_handles(first);
    }
    set_aside += observer.set_aside;
  });
  EXPECT_GT(refusals, 0U);
  std::cout << refusals << " calls were refused, and " << set_aside << " bodies set aside\n";
}

// Each call fails at its first allocation or callback, then at its second, and so on until it succeeds.
TEST(RandomCalls, WorldSurvivesFailedAllocationsAndThrowingFunctions) {
  std::size_t failures = 0;
  for_each_seed([&](std::uint64_t seed) {
    Tripwire tripwire;
    RandomValues random = values_for(seed);
    Session session = start(seed, tripwire);
    Session copy = start(seed, tripwire);
    const Call copying{"copying",
                       [&](Session& s) { (seed % 2 == 0 ? copy_by_snapshot : copy_by_checkpoint)(s, copy); }};
    for (int i = 0; i < calls_a_seed && !HasFailure(); ++i) {
      const Call call = i % 150 == 149 ? copying : random_call(random, session);
      SCOPED_TRACE(testing::Message() << "call " << i << ", " << call.name);
      // Recording a new handle must not be what fails.
      session.joints.reserve(session.joints.size() + 8);
      session.bodies.reserve(session.bodies.size() + 8);
      session.shapes.reserve(session.shapes.size() + 8);
      const bool starves = !random.one_in(3);
      for (int allowed = 0; !HasFailure(); allowed += 1 + allowed / 6) {
        const std::uint64_t before = session.world.state_hash();
        try {
          const FailingNew failing(starves ? allowed : -1);
          tripwire.calls_left = starves ? -1 : allowed;
          call.play(session);
          break;
        } catch (const Error&) {
          break;
        } catch (const std::bad_alloc&) {
          tripwire.calls_left = -1;
          // A step may have set bodies aside first.
          EXPECT_TRUE(session.world.state_hash() == before ||
                      (call.kind != Call::Plain && !session.world.set_aside().empty()));
        } catch (const UserFailure&) {
          EXPECT_TRUE(session.world.state_hash() == before || call.kind != Call::Plain);
        }
        ++failures;
        expect_consistent(session, allowed);
      }
      tripwire.calls_left = -1;
      expect_consistent(session, i);
      if (i % 40 == 0) forget_stale_handles(session);
    }
  });
  EXPECT_GT(failures, 0U);
  std::cout << failures << " calls were made to fail\n";
}

}  // namespace
}  // namespace scree
