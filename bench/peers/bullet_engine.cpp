// Bullet runs on one thread: that is its default, and Debian's build has no task scheduler.
#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "engine.hpp"
#include "output/text.hpp"
#include "scene/shape_properties.hpp"

namespace scree::tools::bench {
namespace {

constexpr float default_density = 1000;  // kg/m³

using ShapePointer = std::unique_ptr<btCollisionShape>;

template <class T>
btVector3 to_bullet(const Vector3<T>& v) {
  const Vector3<btScalar> narrow = vector_cast<btScalar>(v);
  return {narrow.x, narrow.y, narrow.z};
}
template <class T>
btTransform to_bullet(const Vector3<T>& position, const Quat& q) {
  return btTransform(btQuaternion(q.x, q.y, q.z, q.w), to_bullet(position));
}
Vec3 from_bullet(const btVector3& v) { return {v.x(), v.y(), v.z()}; }
Quat from_bullet(const btQuaternion& q) { return {q.x(), q.y(), q.z(), q.w()}; }

/// Bullet would multiply both the frictions and the restitutions.
void combine_materials_as_scree_does() {
  gCalculateCombinedFrictionCallback = [](const btCollisionObject* a, const btCollisionObject* b) {
    return std::sqrt(a->getFriction() * b->getFriction());
  };
  gCalculateCombinedRestitutionCallback = [](const btCollisionObject* a, const btCollisionObject* b) {
    return std::max(a->getRestitution(), b->getRestitution());
  };
}

/// A body's frame in Bullet is its centre of mass and principal axes, so each shape is made in that frame.
struct BulletShape {
  std::unique_ptr<btTriangleMesh> triangles;
  ShapePointer shape;
  btTransform principal = btTransform::getIdentity();  ///< in the frame of the scene's shape
  btVector3 unit_inertia{0, 0, 0};                     ///< kg m² for each kg
  float volume = 0;
};

BulletShape with_mass_of(const ShapeProperties& properties) {
  const InertiaTensor& tensor = properties.unit_inertia;
  btMatrix3x3 inertia(tensor.xx, tensor.xy, tensor.xz, tensor.xy, tensor.yy, tensor.yz, tensor.xz, tensor.yz,
                      tensor.zz);
  BulletShape made{.volume = properties.volume};
  inertia.diagonalize(made.principal.getBasis(), 1e-6F, 30);
  made.principal.setOrigin(to_bullet(properties.centroid));
  made.unit_inertia = {inertia[0][0], inertia[1][1], inertia[2][2]};
  return made;
}

struct ShapeMaker {
  const std::vector<BulletShape>& earlier;
  BulletShape& made;

  ShapePointer operator()(const Sphere& sphere) const { return std::make_unique<btSphereShape>(sphere.radius); }
  ShapePointer operator()(const Box& box) const { return std::make_unique<btBoxShape>(to_bullet(box.half_extents)); }
  ShapePointer operator()(const Capsule& capsule) const {
    return std::make_unique<btCapsuleShape>(capsule.radius, 2 * capsule.half_height);
  }
  ShapePointer operator()(const Cylinder& cylinder) const {
    return std::make_unique<btCylinderShape>(btVector3(cylinder.radius, cylinder.half_height, cylinder.radius));
  }
  ShapePointer operator()(const Plane& plane) const {
    made.principal.setIdentity();
    return std::make_unique<btStaticPlaneShape>(to_bullet(plane.normal), plane.offset);
  }
  ShapePointer operator()(const Hull& hull) const {
    auto shape = std::make_unique<btConvexHullShape>();
    for (const Vec3& point : hull.points) shape->addPoint(made.principal.invXform(to_bullet(point)));
    return shape;
  }
  ShapePointer operator()(const Compound& compound) const {
    auto shape = std::make_unique<btCompoundShape>();
    for (const Compound::Child& child : compound.children) {
      const BulletShape& part = earlier[child.shape.index];
      shape->addChildShape(made.principal.inverseTimes(to_bullet(child.position, child.orientation) * part.principal),
                           part.shape.get());
    }
    return shape;
  }
  ShapePointer operator()(const Mesh& mesh) const {
    made.principal.setIdentity();
    made.triangles = std::make_unique<btTriangleMesh>();
    for (const auto& [a, b, c] : mesh.triangles) {
      made.triangles->addTriangle(to_bullet(mesh.vertices[a]), to_bullet(mesh.vertices[b]),
                                  to_bullet(mesh.vertices[c]));
    }
    return std::make_unique<btBvhTriangleMeshShape>(made.triangles.get(), /*useQuantizedAabbCompression=*/true);
  }
  template <class Other>
  ShapePointer operator()(const Other& /*shape*/) const {
    throw std::runtime_error("Bullet is not set up for a shape of this scene");
  }
};

class BulletEngine final : public Engine {
 public:
  explicit BulletEngine(const Scene& scene) : dt_(scene.dt) {
    combine_materials_as_scree_does();
    world_.setGravity(to_bullet(scene.settings.gravity));
    world_.getSolverInfo().m_restitutionVelocityThreshold = restitution_threshold_of(scene);
    for (const ShapeProperties& properties : shape_properties_of(scene)) {
      BulletShape made = with_mass_of(properties);
      made.shape = std::visit(ShapeMaker{shapes_, made}, scene.shapes[shapes_.size()]);
      shapes_.push_back(std::move(made));
    }
    for (const BodyDefinition& body : scene.bodies) add(body);
  }

  /// Dropping the pairs in one pass spares the world a search of all of them for each body that it lets go.
  ~BulletEngine() override {
    struct RemoveAll : btOverlapCallback {
      bool processOverlap(btBroadphasePair& /*pair*/) override { return true; }
    } remove_all;
    broad_phase_.getOverlappingPairCache()->processAllOverlappingPairs(&remove_all, &dispatcher_);
  }

  void step() override {
    // Bullet leaves it to its user to move a kinematic body, and takes the velocity from that move.
    for (const Driven& driven : driven_) {
      btTransform moved;
      btTransformUtil::integrateTransform(driven.body->getWorldTransform(), driven.velocity, driven.angular_velocity,
                                          dt_, moved);
      driven.body->setWorldTransform(moved);
    }
    world_.stepSimulation(dt_, 0);
  }

  [[nodiscard]] std::vector<BodyState> states() const override {
    std::vector<BodyState> states;
    states.reserve(bodies_.size());
    for (const auto& body : bodies_) {
      const BulletShape& shape = shapes_[static_cast<std::size_t>(body->getUserIndex())];
      const btTransform frame = body->getWorldTransform() * shape.principal.inverse();
      states.push_back({.position = vector_cast<double>(from_bullet(frame.getOrigin())),
                        .orientation = from_bullet(frame.getRotation()),
                        .velocity = from_bullet(body->getLinearVelocity()),
                        .angular_velocity = from_bullet(body->getAngularVelocity())});
    }
    return states;
  }

 private:
  struct Driven {
    btRigidBody* body;
    btVector3 velocity;
    btVector3 angular_velocity;
  };

  void add(const BodyDefinition& definition) {
    const BulletShape& made = shapes_[definition.shape.index];
    const btScalar mass = definition.motion == Motion::Dynamic ? default_density * made.volume : 0;
    const btVector3 inertia = mass > 0 ? made.unit_inertia * mass : btVector3(0, 0, 0);
    btRigidBody::btRigidBodyConstructionInfo settings(mass, nullptr, made.shape.get(), inertia);
    settings.m_startWorldTransform = to_bullet(definition.position, definition.orientation) * made.principal;
    settings.m_friction = definition.material.friction;
    settings.m_restitution = definition.material.restitution;

    btRigidBody* body = bodies_.emplace_back(std::make_unique<btRigidBody>(settings)).get();
    body->setUserIndex(static_cast<int>(definition.shape.index));
    body->setLinearVelocity(to_bullet(definition.velocity));
    body->setAngularVelocity(to_bullet(definition.angular_velocity));
    if (definition.motion == Motion::Kinematic) {
      body->setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
      driven_.push_back({body, body->getLinearVelocity(), body->getAngularVelocity()});
    }
    if (definition.motion != Motion::Static) body->setActivationState(DISABLE_DEACTIVATION);
    world_.addRigidBody(body);
  }

  float dt_;
  std::vector<BulletShape> shapes_;
  std::vector<std::unique_ptr<btRigidBody>> bodies_;
  std::vector<Driven> driven_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broad_phase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

}  // namespace

EngineKind bullet_engine() {
  return {.name = "Bullet",
          .version = fixed_text(btGetVersion() / 100.0, 2),
          .has_threads = false,
          .has_features = false,
          .make = [](const Workload& workload, int /*threads*/) -> std::unique_ptr<Engine> {
            return std::make_unique<BulletEngine>(workload.scene);
          }};
}

}  // namespace scree::tools::bench
