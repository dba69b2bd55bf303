// Jolt combines materials as Scree does: the geometric mean of the frictions, and the larger restitution.
#include <Jolt/Jolt.h>
// Jolt's other headers need the one above first.
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "engine.hpp"
#include "jolt_joints.hpp"
#include "jolt_math.hpp"
#include "output/text.hpp"

namespace scree::tools::bench {
namespace {

/// Jolt's set-up, once for the process.
class Library {
 public:
  Library() {
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() {
    JPH::UnregisterTypes();
    delete JPH::Factory::sInstance;
  }
};

/// The usual two layers, for objects and for the broad phase alike.
class Layers final : public JPH::BroadPhaseLayerInterface,
                     public JPH::ObjectVsBroadPhaseLayerFilter,
                     public JPH::ObjectLayerPairFilter {
 public:
  static constexpr JPH::ObjectLayer still = 0;
  static constexpr JPH::ObjectLayer moving = 1;

  [[nodiscard]] JPH::uint GetNumBroadPhaseLayers() const override { return 2; }
  [[nodiscard]] JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
    return JPH::BroadPhaseLayer(static_cast<JPH::BroadPhaseLayer::Type>(layer));
  }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
  [[nodiscard]] const char* GetBroadPhaseLayerName(JPH::BroadPhaseLayer layer) const override {
    return layer.GetValue() == moving ? "moving" : "still";
  }
#endif
  [[nodiscard]] bool ShouldCollide(JPH::ObjectLayer a, JPH::BroadPhaseLayer b) const override {
    return a == moving || b.GetValue() == moving;
  }
  [[nodiscard]] bool ShouldCollide(JPH::ObjectLayer a, JPH::ObjectLayer b) const override {
    return a == moving || b == moving;
  }
};

/// Jolt's default density is Scree's.
struct ShapeMaker {
  const std::vector<JPH::ShapeRefC>& earlier;

  static JPH::ShapeRefC create(const JPH::ShapeSettings& settings) {
    const JPH::ShapeSettings::ShapeResult result = settings.Create();
    if (result.HasError()) throw std::runtime_error(std::string("Jolt refused a shape: ").append(result.GetError()));
    return result.Get().GetPtr();
  }

  JPH::ShapeRefC operator()(const Sphere& sphere) const { return new JPH::SphereShape(sphere.radius); }
  JPH::ShapeRefC operator()(const Box& box) const { return new JPH::BoxShape(to_jolt(box.half_extents)); }
  JPH::ShapeRefC operator()(const Capsule& capsule) const {
    return new JPH::CapsuleShape(capsule.half_height, capsule.radius);
  }
  JPH::ShapeRefC operator()(const Cylinder& cylinder) const {
    return create(JPH::CylinderShapeSettings(cylinder.half_height, cylinder.radius));
  }
  JPH::ShapeRefC operator()(const Plane& plane) const {
    return new JPH::PlaneShape(JPH::Plane(to_jolt(normalized(plane.normal)), -plane.offset));
  }
  JPH::ShapeRefC operator()(const Hull& hull) const {
    JPH::Array<JPH::Vec3> points;
    for (const Vec3& point : hull.points) points.push_back(to_jolt(point));
    return create(JPH::ConvexHullShapeSettings(points));
  }
  JPH::ShapeRefC operator()(const Compound& compound) const {
    JPH::StaticCompoundShapeSettings settings;
    for (const Compound::Child& child : compound.children) {
      settings.AddShape(to_jolt(child.position), to_jolt(child.orientation), earlier[child.shape.index]);
    }
    return create(settings);
  }
  /// Only the front of a triangle collides in Jolt.
  JPH::ShapeRefC operator()(const Mesh& mesh) const {
    JPH::VertexList vertices;
    for (const Vec3& vertex : mesh.vertices) vertices.emplace_back(vertex.x, vertex.y, vertex.z);
    JPH::IndexedTriangleList triangles;
    for (const auto& [a, b, c] : mesh.triangles) triangles.emplace_back(a, b, c, 0);
    return create(JPH::MeshShapeSettings(std::move(vertices), std::move(triangles)));
  }
  template <class Other>
  JPH::ShapeRefC operator()(const Other& /*shape*/) const {
    throw std::runtime_error("Jolt is not set up for a shape of this scene");
  }
};

JPH::BodyCreationSettings body_settings(const BodyDefinition& body, const JPH::Shape* shape) {
  const JPH::EMotionType motion = body.motion == Motion::Dynamic     ? JPH::EMotionType::Dynamic
                                  : body.motion == Motion::Kinematic ? JPH::EMotionType::Kinematic
                                                                     : JPH::EMotionType::Static;
  JPH::BodyCreationSettings settings(shape, JPH::RVec3(to_jolt(body.position)), to_jolt(body.orientation), motion,
                                     body.motion == Motion::Static ? Layers::still : Layers::moving);
  settings.mLinearVelocity = to_jolt(body.velocity);
  settings.mAngularVelocity = to_jolt(body.angular_velocity);
  settings.mFriction = body.material.friction;
  settings.mRestitution = body.material.restitution;
  // Jolt would cap the speed and the spin of a body that the scene starts faster.
  settings.mMaxLinearVelocity = std::max(settings.mMaxLinearVelocity, 2 * length(body.velocity));
  settings.mMaxAngularVelocity = std::max(settings.mMaxAngularVelocity, 2 * length(body.angular_velocity));
  settings.mLinearDamping = 0;
  settings.mAngularDamping = 0;
  settings.mAllowSleeping = false;
  return settings;
}

class JoltEngine final : public Engine {
 public:
  JoltEngine(const Scene& scene, std::span<const Ray> rays, int threads)
      : dt_(scene.dt),
        rays_(rays),
        hits_(rays.size()),
        scratch_(capacity(scene, scratch_bytes_a_body)),
        jobs_(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, threads - 1) {
    system_.Init(capacity(scene, 1), 0, capacity(scene, pairs_a_body), capacity(scene, contacts_a_body), layers_,
                 layers_, layers_);
    system_.SetGravity(to_jolt(scene.settings.gravity));
    JPH::PhysicsSettings settings;
    settings.mMinVelocityForRestitution = restitution_threshold_of(scene);
    system_.SetPhysicsSettings(settings);

    std::vector<JPH::ShapeRefC> shapes;
    shapes.reserve(scene.shapes.size());
    for (const SceneShape& shape : scene.shapes) shapes.push_back(std::visit(ShapeMaker{shapes}, shape));
    JPH::BodyInterface& bodies = system_.GetBodyInterface();
    std::vector<JPH::Body*> created;
    created.reserve(scene.bodies.size());
    for (const BodyDefinition& body : scene.bodies) {
      ids_.push_back(created.emplace_back(bodies.CreateBody(body_settings(body, shapes[body.shape.index])))->GetID());
    }
    std::vector<JPH::BodyID> batch = ids_;  // adding reorders it
    const auto count = static_cast<int>(batch.size());
    bodies.AddBodiesFinalize(batch.data(), count, bodies.AddBodiesPrepare(batch.data(), count),
                             JPH::EActivation::Activate);
    add_jolt_joints(system_, scene, created);
    system_.OptimizeBroadPhase();
  }

  void step() override {
    if (!rays_.empty()) return cast_rays();
    if (system_.Update(dt_, 1, &scratch_, &jobs_) != JPH::EPhysicsUpdateError::None) {
      throw std::runtime_error("Jolt ran out of room for pairs or contacts and dropped some, so its time is void");
    }
  }

  [[nodiscard]] std::vector<BodyState> states() const override {
    const JPH::BodyInterface& bodies = system_.GetBodyInterface();
    std::vector<BodyState> states;
    states.reserve(ids_.size());
    for (const JPH::BodyID& id : ids_) {
      states.push_back({.position = vector_cast<double>(from_jolt(JPH::Vec3(bodies.GetPosition(id)))),
                        .orientation = from_jolt(bodies.GetRotation(id)),
                        .velocity = from_jolt(bodies.GetLinearVelocity(id)),
                        .angular_velocity = from_jolt(bodies.GetAngularVelocity(id))});
    }
    return states;
  }

  [[nodiscard]] std::vector<double> hit_distances() const override {
    std::vector<double> distances;
    for (std::size_t i = 0; i < hits_.size(); ++i) {
      if (!hits_[i].mBodyID.IsInvalid()) distances.push_back(hits_[i].mFraction * rays_[i].max_distance);
    }
    return distances;
  }

 private:
  /// Jolt has no batch form, so its own threads take blocks of rays. They use the query that takes no locks.
  void cast_rays() {
    constexpr std::size_t block = 1024;
    std::atomic<std::size_t> taken = 0;
    const auto work = [&] {
      const JPH::NarrowPhaseQuery& query = system_.GetNarrowPhaseQueryNoLock();
      for (std::size_t first = taken.fetch_add(block); first < rays_.size(); first = taken.fetch_add(block)) {
        for (std::size_t i = first; i < std::min(first + block, rays_.size()); ++i) {
          const Ray& ray = rays_[i];
          hits_[i] = {};
          query.CastRay({JPH::RVec3(to_jolt(ray.origin)), to_jolt(ray.direction).Normalized() * ray.max_distance},
                        hits_[i]);
        }
      }
    };
    JPH::JobSystem::Barrier* barrier = jobs_.CreateBarrier();
    for (int thread = 0; thread < jobs_.GetMaxConcurrency(); ++thread) {
      barrier->AddJob(jobs_.CreateJob("rays", JPH::Color::sWhite, work));
    }
    jobs_.WaitForJobs(barrier);
    jobs_.DestroyBarrier(barrier);
  }

  // Enough for every built-in scene. More would slow Jolt, which clears its tables at each step.
  static constexpr std::size_t pairs_a_body = 12;
  static constexpr std::size_t contacts_a_body = 7;
  static constexpr std::size_t scratch_bytes_a_body = 10'000;

  /// With some to spare, because each of Jolt's threads takes a block of every buffer. A compound has a contact for
  /// each part that touches, so where there are many, four parts count as a body.
  static JPH::uint capacity(const Scene& scene, std::size_t each) {
    constexpr std::size_t spare_bodies = 256;
    std::size_t bodies = spare_bodies;
    for (const BodyDefinition& body : scene.bodies) {
      const auto* compound = std::get_if<Compound>(&scene.shapes[body.shape.index]);
      bodies += 1 + (compound != nullptr && body.motion == Motion::Dynamic ? compound->children.size() / 4 : 0);
    }
    return static_cast<JPH::uint>(bodies * each);
  }

  float dt_;
  std::span<const Ray> rays_;
  std::vector<JPH::RayCastResult> hits_;
  Layers layers_;
  JPH::TempAllocatorImplWithMallocFallback scratch_;
  JPH::JobSystemThreadPool jobs_;
  JPH::PhysicsSystem system_;
  std::vector<JPH::BodyID> ids_;
};

}  // namespace

EngineKind jolt_engine() {
  return {.name = "Jolt",
          .version = number_text(JPH_VERSION_MAJOR) + "." + number_text(JPH_VERSION_MINOR),
          .make = [](const Workload& workload, int threads) -> std::unique_ptr<Engine> {
            static const Library library;
            return std::make_unique<JoltEngine>(workload.scene, workload.rays, threads);
          }};
}

}  // namespace scree::tools::bench
