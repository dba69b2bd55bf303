// Shapes, masses, materials, filters and triggers.
#include <numbers>
#include <set>

#include "gltf/fixtures.hpp"

namespace scree::tools {
namespace {

using testing::ElementsAre;
using GltfBodies = GltfTest;
constexpr double pi = std::numbers::pi;

bool is_solid_at(const World& world, const Position& point) { return closest_point(world, {point, 1e-5F}).has_value(); }

std::string at(const Vec3& position) { return member("translation", position); }

TEST_F(GltfBodies, AColliderBelongsToTheNearestAncestorWithAMotion) {
  open({.nodes = {node(R"("name": "cart", "translation": [0, 10, 0], "children": [1])", moving("", "")),
                  node(R"("translation": [1, 0, 0], "scale": [2, 2, 2], "children": [2, 3])"),
                  node(at({1, 0, 0}), collider(0)), node(R"("name": "rider", "children": [4])", moving("", "")),
                  node(at({0, 2, 0}), collider(2)), node(R"("name": "floor")", collider(1))}});
  EXPECT_THAT(scene.names.bodies, ElementsAre("cart", "rider", "floor"));
  EXPECT_EQ(scene.bodies[2].motion, Motion::Static);
  EXPECT_TRUE(is_near(state(1).position, {1, 10, 0}));
  EXPECT_FLOAT_EQ(world().mass_properties(body(0)).mass, 8000);
  EXPECT_TRUE(is_near(world().mass_properties(body(0)).centre_of_mass, {3, 0, 0}));
  EXPECT_NEAR(world().mass_properties(body(1)).mass, 4000 * pi / 3, 0.01);
  EXPECT_TRUE(is_near(world().mass_properties(body(1)).centre_of_mass, {0, 4, 0}));
  expect_warnings({});
}

TEST_F(GltfBodies, ShapesTakeTheSizeOfTheScale) {
  open({.nodes = {node(R"("scale": [1, -2, 3])", collider(0)), node(R"("scale": [-2, 2, 2])", collider(1)),
                  node(R"("scale": [1, 2, 3])", collider(1)), node(R"("scale": [2, 2, 1.9999999])", collider(2)),
                  node(R"("scale": [2, 3, 2])", collider(3)), node(R"("scale": [1, -1, 1])", collider(4)),
                  node("", collider(5)), node(R"("scale": [0, 0, 0])", moving("")),
                  node(member("rotation", axis_angle({1, 2, 3}, 1)) + R"(, "scale": [1, -2, 3])", collider(0))},
        .shapes = {R"({"type": "box", "box": {"size": [1, 2, 3]}})", unit_ball, R"({"type": "capsule", "capsule": {}})",
                   R"({"type": "cylinder", "cylinder": {}})", R"({"type": "cylinder", "cylinder": {"radiusTop": 0}})",
                   R"({"type": "cylinder", "cylinder": {"radiusBottom": 0, "height": 4}})"}});
  ASSERT_EQ(scene.bodies.size(), 8);
  EXPECT_EQ(shape_of<Box>(0).half_extents, (Vec3{0.5, 2, 4.5}));
  EXPECT_EQ(state(0).orientation, Quat{});
  EXPECT_EQ(shape_of<Sphere>(1).radius, 1);
  EXPECT_EQ(shape_of<Ellipsoid>(2).radii, (Vec3{0.5, 1, 1.5}));
  EXPECT_EQ(shape_of<Capsule>(3).radius, 0.5);
  EXPECT_EQ(shape_of<Capsule>(3).half_height, 0.5);
  EXPECT_EQ(shape_of<Cylinder>(4).radius, 0.5);
  EXPECT_EQ(shape_of<Cylinder>(4).half_height, 0.75);
  EXPECT_EQ(shape_of<Cone>(5).radius, 0.25);
  EXPECT_TRUE(is_near(world().shape_properties(world().shape(body(6))).centroid, {0, 1, 0}));  // apex down
  EXPECT_EQ(scene.bodies[7].shape, scene.bodies[0].shape);
  expect_warnings({});
}

TEST_F(GltfBodies, TwoRadiiMakeAHullWithAWarning) {
  open({.nodes = {node(R"("name": "tub")", collider(0)), node(R"("name": "club")", collider(1))},
        .shapes = {R"({"type": "cylinder", "cylinder": {"height": 3, "radiusBottom": 1, "radiusTop": 2}})",
                   R"({"type": "capsule", "capsule": {"height": 4, "radiusBottom": 1, "radiusTop": 0.5}})"}});
  const ShapeProperties tub = world().shape_properties(world().shape(body(0)));
  EXPECT_NEAR(tub.volume, 7 * pi, 0.005 * 7 * pi);
  EXPECT_NEAR(tub.centroid.y, 3 * 17.0 / 28 - 1.5, 1e-4);
  Dice dice;
  for (int i = 0; i < 500; ++i) {
    const Vec3 direction = normalized(dice.vector(-1, 1));
    const float exact = std::max(1 - 2 * direction.y, 0.5F + 2 * direction.y);
    float reach = 0;
    for (const Vec3& point : shape_of<Hull>(1).points) reach = std::max(reach, dot(point, direction));
    EXPECT_NEAR(reach, exact - 0.01, 0.0101);
  }
  expect_warnings({R"(scene.gltf: nodes[0] "tub", nodes[1] "club": a round shape that is tapered)"});
}

// The corners are taken through each node's scale, rotation and translation in turn, as glTF defines them.
TEST_F(GltfBodies, ABoxIsWhereItsCornersGoUnderAnyTransforms) {
  Dice dice;
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<Vec3> corners(8);
    for (std::size_t i = 0; i < 8; ++i) corners[i] = {i & 1 ? 0.5F : -0.5F, i & 2 ? 0.5F : -0.5F, i & 4 ? 0.5F : -0.5F};
    Fixture fixture;
    for (int level = 0; level < 3; ++level) {
      const Vec3 move = dice.vector(-2, 2);
      const Quat turn = trial % 4 == 3 ? axis_angle({0, 0, 1}, 2 * quarter_turn) : dice.rotation();
      const auto sign = [&] { return dice.between(0, 1) < 0.3 ? -1.0F : 1.0F; };
      const Vec3 size = trial % 2 == 0 || level == 0 ? dice.vector(0.5, 2) : Vec3{1.5, 1.5, 1.5};
      const Vec3 scale{size.x * sign(), size.y * sign(), size.z * sign()};
      for (Vec3& c : corners) c = move + rotate(turn, Vec3{c.x * scale.x, c.y * scale.y, c.z * scale.z});
      std::vector<std::string> matrix;
      for (const Vec3& v : {rotate(turn, Vec3{scale.x, 0, 0}), rotate(turn, Vec3{0, scale.y, 0}),
                            rotate(turn, Vec3{0, 0, scale.z}), move}) {
        matrix.insert(matrix.end(), {number_text(v.x), number_text(v.y), number_text(v.z), v == move ? "1" : "0"});
      }
      const std::string transform = trial % 3 == 0
                                        ? R"("matrix": [)" + joined(matrix) + "]"
                                        : joined({at(move), member("rotation", turn), member("scale", scale)});
      fixture.nodes.push_back(
          node(joined({transform, level == 0 ? "" : R"("children": [)" + number_text(level - 1) + "]"}),
               level == 0   ? collider(0)
               : level == 2 ? moving("", "")
                            : ""));
    }
    open(fixture);
    expect_warnings({});
    const Position centre = vector_cast<double>(corners[0] + corners[7]) / 2.0;
    for (const Vec3& corner : corners) {
      const Position out = vector_cast<double>(corner) - centre;
      EXPECT_TRUE(is_solid_at(world(), centre + out * 0.99)) << trial;
      EXPECT_FALSE(is_solid_at(world(), centre + out * 1.01)) << trial;
    }
  }
}

TEST_F(GltfBodies, PlanesAndFlatBoxesHoldABall) {
  const std::vector<std::array<std::string, 2>> floors{
      {endless_plane, ""},
      {R"({"type": "plane", "plane": {"sizeX": 1, "sizeZ": 1, "doubleSided": true}})", ""},
      {R"({"type": "plane", "plane": {"sizeX": 1, "sizeZ": 1}})", "collides on both sides"},
      {R"({"type": "plane", "plane": {"sizeX": 1}})", "ends 1 km out"},
      {R"({"type": "box", "box": {"size": [1, 0, 1]}})", "a thickness of 1 mm"}};
  for (const auto& [floor, warning] : floors) {
    open({.nodes = {node(R"("translation": [0, 1, 0], "scale": [4, -1, 4])", collider(1)),
                    node(at({1.5, 2, 0}), moving("")), node(at({3, 2, 0}), moving(""))},
          .shapes = {unit_ball, floor}});
    run(60);
    EXPECT_NEAR(state(1).position.y, 1.5, 0.005) << floor;
    EXPECT_EQ(state(2).position.y > 1, floor == endless_plane) << floor;
    expect_warnings(warning.empty() ? std::vector<std::string>{} : std::vector{warning});
  }
}

TEST_F(GltfBodies, VelocitiesAndMassAreInTheNodesSpace) {
  const std::string motion =
      R"("mass": 3, "linearVelocity": [1, 0, 0], "angularVelocity": [0, 2, 0], "gravityFactor": 0.5,
      "centerOfMass": [0.25, 0, 0], "inertiaDiagonal": [1, 2, 2.5], )" +
      member("inertiaOrientation", axis_angle({0, 0, 1}, quarter_turn / 2));
  open({.nodes = {node(member("rotation", axis_angle({0, 0, 1}, quarter_turn)) + R"(, "children": [1])"),
                  node(R"("scale": [2, 2, 2])", moving(motion)), node(R"("scale": [-1, 1, 1])", moving(motion))}});
  EXPECT_TRUE(is_near(state(0).velocity, {0, 1, 0}));
  EXPECT_TRUE(is_near(state(0).angular_velocity, {-2, 0, 0}));
  EXPECT_EQ(world().gravity_scale(body(0)), 0.5);
  const MassProperties mass = world().mass_properties(body(0));
  EXPECT_EQ(mass.mass, 3);
  EXPECT_TRUE(is_near(mass.centre_of_mass, {0.5, 0, 0}));
  EXPECT_TRUE(is_near(mass.inertia * Vec3{1, 1, 0}, {1, 1, 0}));
  EXPECT_TRUE(is_near(mass.inertia * Vec3{-1, 1, 1}, {-2, 2, 2.5}));

  // The mirror image: a turn about an axis in the mirror goes the other way.
  EXPECT_TRUE(is_near(state(1).velocity, {-1, 0, 0}));
  EXPECT_TRUE(is_near(state(1).angular_velocity, {0, -2, 0}));
  EXPECT_TRUE(is_near(world().mass_properties(body(1)).centre_of_mass, {-0.25, 0, 0}));
  EXPECT_TRUE(is_near(world().mass_properties(body(1)).inertia * Vec3{-1, 1, 0}, {-1, 1, 0}));
}

TEST_F(GltfBodies, ZeroMassOrInertiaIsInfinite) {
  const std::string askew = member("rotation", axis_angle({0, 0, 1}, quarter_turn / 2));
  open({.nodes = {
            node(at({0, 0, 0}), moving(R"("mass": 0, "linearVelocity": [1, 0, 0])")),
            node(at({0, 0, 10}), moving(R"("mass": 0, "inertiaDiagonal": [2, 2, 2])")),
            node(at({0, 0, 20}), moving(R"("mass": 0, "inertiaDiagonal": [2, 2, 2], "linearVelocity": [1, 0, 0])")),
            node(at({0, 0, 30}), moving(R"("mass": 1, "inertiaDiagonal": [0, 0, 0])")),
            node(at({0, 0, 40}), moving(R"("mass": 1, "inertiaDiagonal": [0, 0, 0], "angularVelocity": [0, 3, 0])")),
            node(at({0, 0, 50}), moving(R"("mass": 1, "inertiaDiagonal": [0, 2, 0])")),
            node(at({0, 0, 60}) + "," + askew, moving(R"("mass": 1, "inertiaDiagonal": [0, 2, 0])"))}});
  for (const BodyId each : made->bodies()) {
    world().apply_impulse(each, {0, 0, 1});
    world().apply_angular_impulse(each, {0, 2, 2});
  }
  run(30);
  const double fall = -9.81 / 2;
  const std::array<std::array<Position, 2>, 7> wanted{{{{{1, 0, 0}, {}}},
                                                       {{{}, {0, 1, 1}}},
                                                       {{{1, 0, 0}, {0, 1, 1}}},
                                                       {{{0, fall, 1}, {}}},
                                                       {{{0, fall, 1}, {0, 3, 0}}},
                                                       {{{0, fall, 1}, {0, 1, 0}}},
                                                       {{{0, fall, 1}, {-0.5, 0.5, 0}}}}};
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    EXPECT_TRUE(is_near(state(i).velocity, wanted[i][0], 1e-4)) << i;
    EXPECT_TRUE(is_near(state(i).angular_velocity, wanted[i][1], 2e-3)) << i;
  }
  expect_warnings({"nodes[6]: an infinite moment of inertia"});
}

TEST_F(GltfBodies, TheCollidersOfAKinematicBodyMoveAsOne) {
  open({.nodes = {node(R"("name": "arm", "translation": [0, 5, 0], "children": [1, 2, 3])",
                       moving(R"("isKinematic": true, "angularVelocity": [0, 1, 0], "linearVelocity": [0, 1, 0])", "")),
                  node(at({2, 0, 0}), collider(1)), node(R"("name": "pad", )" + at({-2, 0, 0}), collider(0)),
                  node(R"("name": "eye")", R"("trigger": {"geometry": {"shape": 0}})")},
        .shapes = {unit_box, R"({"type": "plane", "plane": {"sizeX": 1, "sizeZ": 1, "doubleSided": true}})"}});
  EXPECT_THAT(scene.names.bodies, ElementsAre("arm", "pad"));
  run(60);
  EXPECT_FALSE(is_solid_at(world(), {0, 6, 0}));
  EXPECT_EQ(closest_point(world(), {{0, 6, 0}}, {.sensors = true}).value_or(Hit{}).child, 1U);
  for (std::size_t i = 0; i < 2; ++i) {
    EXPECT_TRUE(is_near(state(i).position, {0, 6, 0}));
    EXPECT_EQ(state(i).orientation, state(0).orientation);
  }
  EXPECT_TRUE(is_solid_at(world(), {-2 * std::cos(1.0), 6, 2 * std::sin(1.0)}));
  const auto hit = cast_ray(world(), {.origin = {2 * std::cos(1.0), 10, -2 * std::sin(1.0)}, .direction = {0, -1, 0}});
  ASSERT_TRUE(hit);
  EXPECT_NEAR(hit->point.y, 6, 1e-4);
  expect_warnings({});
}

// A box that slides at v stops in v² / (2 μ g).
TEST_F(GltfBodies, FrictionsCombineByTheFirstModeThatEitherAsksFor) {
  const auto material = [](const std::string& friction, const std::string& mode) {
    return "{" +
           joined({R"("dynamicFriction": )" + friction, mode.empty() ? "" : R"("frictionCombine": ")" + mode + '"'}) +
           "}";
  };
  const std::vector<std::tuple<std::string, std::string, double>> cases{
      {"multiply", "average", 0.5}, {"minimum", "maximum", 0.2}, {"multiply", "maximum", 0.8},
      {"", "multiply", 0.16},       {"average", "minimum", 0.5}, {"", "", 0.5}};
  for (const auto& [floor, box, friction] : cases) {
    open({.nodes = {node("", collider(1, R"("physicsMaterial": 0)")),
                    node(at({0, 0.5, 0}),
                         moving(R"("linearVelocity": [3, 0, 0])", collider(0, R"("physicsMaterial": 1)")))},
          .physics = R"("physicsMaterials": [)" + joined({material("0.2", floor), material("0.8", box)}) + "]"});
    run(150);
    EXPECT_NEAR(9 / (2 * 9.81 * state(1).position.x), friction, 0.03 * friction) << floor << " " << box;
  }
}

TEST_F(GltfBodies, RestitutionIsTheAverageIfNoMaterialNamesAMode) {
  open({.nodes = {node("", collider(1)), node(at({0, 1, 0}), moving(R"("linearVelocity": [0, -4, 0])",
                                                                    collider(2, R"("physicsMaterial": 0)")))},
        .physics = R"("physicsMaterials": [{"restitution": 0.8}])"},
       {});
  run(30);
  EXPECT_NEAR(state(1).velocity.y, 1.6, 0.02);
}

TEST_F(GltfBodies, RestitutionCombinesWithAColliderThatHasNoMaterial) {
  open({.nodes = {node("", collider(1)),
                  node(R"("name": "ball", )" + at({0, 1, 0}),
                       moving(R"("linearVelocity": [0, -4, 0])", collider(2, R"("physicsMaterial": 0)")))},
        .physics =
            R"("physicsMaterials": [{"restitution": 1.5, "restitutionCombine": "average", "staticFriction": 1}])"},
       {});
  run(30);
  EXPECT_NEAR(state(1).velocity.y, 2, 0.02);
  expect_warnings({R"("ball": its dynamicFriction holds at rest)", R"("ball": a restitution above 1)"});
}

TEST_F(GltfBodies, EachColliderOfADynamicBodyKeepsItsFilterAndFriction) {
  const std::string physics = R"("physicsMaterials": [{"dynamicFriction": 0, "frictionCombine": "minimum"},
      {"restitution": 0.5}],
      "collisionFilters": [{"collisionSystems": ["floor"]}, {"notCollideWithSystems": ["floor"]}])";
  const auto tower = [&](const std::string& foot) {
    return Fixture{.nodes = {node(R"("name": "tower", "translation": [0, 1.5, 0], "children": [1, 2])",
                                  moving(R"("mass": 10, "linearVelocity": [0.5, 0, 0])", "")),
                             node(R"("scale": [2, 1, 2])", collider(0)),
                             node(R"("name": "foot", )" + at({0, -1, 0}), collider(0, foot)),
                             node("", collider(1, R"("collisionFilter": 0)"))},
                   .physics = physics};
  };
  open(tower(R"("collisionFilter": 1)"));
  EXPECT_THAT(scene.names.bodies, ElementsAre("tower", "nodes[3]"));
  EXPECT_FLOAT_EQ(world().mass_properties(body(0)).mass, 10);
  run(120);
  EXPECT_NEAR(state(0).position.y, 0.5, 0.005);
  expect_warnings({});

  open(tower(R"("physicsMaterial": 0)"));
  run(120);
  EXPECT_TRUE(is_near(state(0).position, {1, 1.5, 0}, 0.005));

  open(tower(R"("physicsMaterial": 1)"));
  world().set_velocity(body(0), {0, -8, 0});
  run(1);
  EXPECT_NEAR(state(0).velocity.y, 8 * 0.25 - 9.81 / 60, 0.1);  // the average of the foot's restitution and none
  expect_warnings({});
}

TEST_F(GltfBodies, FiltersMatchTheirSetsHoweverManyThereAre) {
  struct Sets {
    std::set<int> member, listed;
    int rule = 0;  ///< none, only those listed, or all but those
  };
  const auto accepts = [](const Sets& a, const Sets& b) {
    return b.member.empty() ||
           std::ranges::any_of(b.member, [&](int s) { return a.rule == 0 || a.listed.contains(s) == (a.rule == 1); });
  };
  const auto list = [](const char* key, const std::set<int>& systems) {
    std::vector<std::string> names;
    for (const int system : systems) names.push_back(json_string("system " + number_text(system)));
    return json_string(key) + ": [" + joined(names) + "]";
  };
  Dice dice;
  for (const int count : {12, 80}) {
    Fixture fixture;
    std::vector<Sets> all;
    std::vector<std::string> filters;
    for (int i = 0; i < count; ++i) {
      Sets& sets = all.emplace_back(Sets{.rule = i % 3});
      for (int k = 0; k < i % 4; ++k) sets.member.insert(static_cast<int>(dice.bits() % count));
      for (int k = 0; k < count / 2; ++k) sets.listed.insert(static_cast<int>(dice.bits() % count));
      const std::string rule = list(sets.rule == 1 ? "collideWithSystems" : "notCollideWithSystems", sets.listed);
      filters.push_back("{" + joined({list("collisionSystems", sets.member), sets.rule == 0 ? "" : rule}) + "}");
      fixture.nodes.push_back(
          node(at(dice.vector(-0.1F, 0.1F)), moving("", collider(2, R"("collisionFilter": )" + number_text(i)))));
    }
    fixture.physics = R"("collisionFilters": [)" + joined(filters) + "]";
    open(fixture);
    EXPECT_EQ(scene.disabled_pairs.empty(), count < 32);
    set_reports(world(), {.contacts = true});
    run(1);
    std::set<std::pair<std::size_t, std::size_t>> touching;
    for (const auto& [a, b] : contact_events(world()).began) touching.emplace(made->id_of(a), made->id_of(b));
    for (std::size_t a = 0; a < all.size(); ++a) {
      for (std::size_t b = a + 1; b < all.size(); ++b)
        EXPECT_EQ(touching.contains({a, b}), accepts(all[a], all[b]) && accepts(all[b], all[a])) << a << " " << b;
    }
  }
}

TEST_F(GltfBodies, TriggersSenseAndDoNotPush) {
  const std::string trigger = R"("trigger": {"geometry": {"shape": 0}})";
  open({.nodes = {node(R"("name": "gate", "children": [1, 2])", R"("trigger": {"nodes": [1, 2]})"),
                  node(at({0, 0, 0}), trigger), node(at({0.9F, 0, 0}), trigger),
                  node(R"("name": "probe", )" + at({-3, 0, 0}), moving(R"("linearVelocity": [4, 0, 0])", collider(2))),
                  node(R"("name": "drone", "children": [5], )" + at({3, 3, 0}),
                       moving(R"("mass": 2, "linearVelocity": [0, 0, 0.1])")),
                  node(R"("name": "aura", )" + at({0, -3, 0}), trigger)}},
       {});
  EXPECT_THAT(scene.names.bodies, ElementsAre("gate", "probe", "drone"));
  EXPECT_NEAR(world().mass_properties(body(2)).mass, 2, 0.002);
  world().apply_impulse(body(2), {0, 0, -0.2F});
  std::vector<std::string> entries;
  for (int step = 0; step < 120; ++step) {
    run(1);
    for (const auto& [sensor, visitor] : sensor_events(world()).entered)
      entries.push_back(made->name_of(sensor, scene.names) + " " + made->name_of(visitor, scene.names));
  }
  EXPECT_THAT(entries, ElementsAre("gate probe", "drone probe"));
  EXPECT_TRUE(is_near(state(1).velocity, {4, 0, 0}));
  EXPECT_TRUE(is_near(state(2).position, {3, 3, 0}, 1e-3));
  expect_warnings({});
}

TEST_F(GltfBodies, AMotionWithNoColliderFallsThroughEverything) {
  open({.nodes = {node(R"("name": "ghost", )" + at({0, 1, 0}), moving(R"("mass": 2)", "")), node("", collider(1))}});
  run(60);
  EXPECT_NEAR(state(0).velocity.y, -9.81, 1e-3);
  expect_warnings({R"("ghost": it has no collider)"});
}

}  // namespace
}  // namespace scree::tools
