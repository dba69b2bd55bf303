// The public calls that measure regions.
#include "scree/regions.hpp"

#include <map>

#include "api/regions/prism.hpp"
#include "api/world/access.hpp"
#include "dynamics/contacts/pressing_pairs.hpp"
#include "model/bodies/images.hpp"
#include "parallel/float_mode.hpp"
#include "scree/draw.hpp"
#include "step/world_state.hpp"

namespace scree {
namespace {

using Tensor = Symmetric3<double>;

std::vector<Prism> prisms_of(std::span<const SampleRegion> regions, const PeriodicSpace& space) {
  std::vector<Prism> prisms;
  check_each("regions", regions.size(), [&](std::size_t i) {
    prisms.emplace_back(regions[i]);
    const Position half = (regions[i].max - regions[i].min) / 2.0;
    if (space.clipped(half / 3.0) != half / 3.0)
      check::fail("max", "must be within three sides of the periodic box from min", ErrorCode::Unsuitable);
  });
  return prisms;
}

bool is_grain_of(const SampleRegion& region, const Bodies& bodies, BodyIndex index) {
  return !bodies.traits[index].has(Traits::Fixed | Traits::Disabled | Traits::Sensor | Traits::Wall) &&
         (bodies.filters.of(bodies.poses[index].slot).category & region.mask) != 0;
}

void add_tensor(Tensor& sum, const Tensor& more, double factor) {
  for (double Tensor::*entry : {&Tensor::xx, &Tensor::yy, &Tensor::zz, &Tensor::xy, &Tensor::xz, &Tensor::yz})
    sum.*entry += more.*entry * factor;
}

/// By slot: each body's stress times its volume, which is the sum of force ⊗ arm over its contacts (Love and Weber).
std::vector<Tensor> force_moments(const Bodies& bodies, const ContactLog& log) {
  std::vector<Tensor> moments(bodies.slots.size());
  for (std::size_t i = 0; i < log.points().size(); ++i) {
    const ContactPoint& point = log.points()[i];
    const Position f = vector_cast<double>(point.normal * point.normal_force + point.friction_force);
    const auto add = [&](BodyId body, const Position& r) {
      if (!bodies.contains(body)) return;
      const Tensor product{f.x * r.x,
                           f.y * r.y,
                           f.z * r.z,
                           (f.x * r.y + f.y * r.x) / 2,
                           (f.x * r.z + f.z * r.x) / 2,
                           (f.y * r.z + f.z * r.y) / 2};
      add_tensor(moments[body.index], product, 1);
    };
    add(point.a, vector_cast<double>(log.arms()[i].a));
    add(point.b, -vector_cast<double>(log.arms()[i].b));
  }
  return moments;
}

/// By slot.
std::vector<std::uint32_t> count_bearing_contacts(const WorldState& state) {
  constexpr float least_share_of_weight = 1e-3F;
  const Bodies& bodies = state.bodies;
  const auto inverse_mass = [&](Slot slot) {
    const BodyIndex index = bodies.slots[slot].index;
    return bodies.traits[index].has(Traits::Fixed) ? 0 : bodies.velocities[index].inverse_mass;
  };
  const float least = least_share_of_weight * length(state.settings.gravity);
  std::vector<std::uint32_t> counts(bodies.slots.size());
  for (const auto& [a, b, force] : pressing_pairs(bodies, state.contacts)) {
    if (force * std::max(inverse_mass(a), inverse_mass(b)) < least) continue;
    ++counts[a];
    ++counts[b];
  }
  return counts;
}

/// The share of a straight way that is in a region, or in one of its periodic images.
double share_of_way(const PeriodicSpace& space, const SampleRegion& region, const Prism& prism, const Position& from,
                    const Position& to) {
  if (!space.is_on()) return prism.share_of_path(from, to);
  double share = 0;
  space.for_each_image_along(
      {from, {}}, to - from, 1, CentredBox::between(region.min, region.max),
      [&](const Image& image) { share += prism.share_of_path(from - image.shift, to - image.shift); });
  return share;
}

/// Finds the share of a grain's volume that is in a region.
class GrainCutter {
 public:
  explicit GrainCutter(const World& world) : world_(world), state_(world_state(world)) {}

  /// In periodic space, that of all its images together.
  double share_of(BodyIndex index, const SampleRegion& region, const Prism& prism) {
    const Pose& pose = state_.bodies.poses[index];
    const PeriodicSpace& space = state_.bodies.space;
    if (!space.is_on()) return share_at(pose, index, prism);
    double share = 0;
    space.for_each_image(CentredBox::between(region.min, region.max),
                         {pose.origin, Position{1, 1, 1} * double{pose.bounding_radius}},
                         [&](const Image& image) { share += share_at(pose_in(image, pose), index, prism); });
    return share;
  }

 private:
  double share_at(const Pose& pose, BodyIndex index, const Prism& prism) {
    const Traits traits = state_.bodies.traits[index];
    const std::optional<double> of_ball = prism.share_of_ball(pose.origin, pose.bounding_radius);
    const bool is_ball = traits.kind == PartKind::Sphere && !traits.has(Traits::Placed | Traits::OffCentre);
    if (of_ball && (is_ball || *of_ball == 0 || *of_ball == 1)) return *of_ball;

    const ShapeId shape = state_.shapes.id_of(pose.shape);
    const ShapeOutline outline = shape_outline(world_, shape);
    const bool is_unit = has_unit_mesh(outline.kind);
    const auto [entry, is_new] = meshes_.try_emplace({outline.kind, is_unit ? 0 : shape.index});
    if (is_new) entry->second = is_unit ? unit_mesh(outline.kind) : tessellate(world_, shape);
    vertices_.clear();
    for (const Vec3& vertex : entry->second.vertices) {
      const Vec3 local = is_unit ? outline.centre + scale(vertex, outline.half_extents) : vertex;
      vertices_.push_back(vector_cast<double>(rotate(pose.orientation, local)));
    }
    return prism.share_of_solid(pose.origin, pose.bounding_radius, vertices_, entry->second.triangles)
        .value_or(prism.holds(pose.origin + vector_cast<double>(rotate(pose.orientation, pose.centre))) ? 1 : 0);
  }

  const World& world_;
  const WorldState& state_;
  std::map<std::pair<ShapeKind, std::uint32_t>, TriangleMesh> meshes_;
  std::vector<Position> vertices_;
};

}  // namespace

std::vector<RegionMeasures> measure_regions(const World& world, std::span<const SampleRegion> regions,
                                            const std::function<bool(BodyId)>& is_ghost) {
  const FloatGuard guard;
  const std::vector<Prism> prisms = prisms_of(regions, world_state(world).bodies.space);
  if (regions.empty()) return {};
  const WorldState& state = world_state(world);
  const Bodies& bodies = state.bodies;
  const bool has_stress = state.reporter.reports_contacts();
  const std::vector<Tensor> moments =
      has_stress ? force_moments(bodies, state.reporter.contacts()) : std::vector<Tensor>();
  const std::vector<std::uint32_t> contacts = count_bearing_contacts(state);

  std::vector<RegionMeasures> all(regions.size(), {.stress = has_stress ? std::optional(Tensor{}) : std::nullopt});
  GrainCutter cutter(world);
  for (Slot slot = 0; slot < bodies.slots.size(); ++slot) {
    const BodyIndex index = bodies.slots[slot].index;
    for (std::size_t i = 0; index != none && i < regions.size(); ++i) {
      const double share = is_grain_of(regions[i], bodies, index) ? cutter.share_of(index, regions[i], prisms[i]) : 0;
      if (share == 0) continue;
      RegionMeasures& sum = all[i];
      sum.contacts += share * contacts[slot];
      if (has_stress) add_tensor(*sum.stress, moments[slot], share / prisms[i].volume());
      if (is_ghost && is_ghost(bodies.id_of(slot))) continue;
      sum.grains += share;
      sum.mass += share * bodies.slots[slot].mass;
      sum.solid_fraction +=
          share * state.shapes[bodies.poses[index].shape].shape.properties.volume / prisms[i].volume();
    }
  }
  return all;
}

std::vector<Vector3<double>> mass_passed(const World& world, std::span<const SampleRegion> regions,
                                         std::span<const BodyId> bodies, std::span<const Position> earlier) {
  const FloatGuard guard;
  const std::vector<Prism> prisms = prisms_of(regions, world_state(world).bodies.space);
  check_same_count("earlier", earlier.size(), bodies.size());
  check_each("earlier", earlier.size(), [&](std::size_t i) { check::finite("position", earlier[i]); });
  const Bodies& all = world_state(world).bodies;
  std::vector<Vector3<double>> passed(regions.size());
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    if (!all.contains(bodies[body])) continue;
    const BodySlot& slot = all.slots[bodies[body].index];
    const Position& from = earlier[body];
    const Position& to = all.poses[slot.index].origin;
    const Position expected = vector_cast<double>(all.velocities[slot.index].linear * world_state(world).box.last_dt);
    const Position end = all.space.nearest(to - from - expected).place(to);
    for (std::size_t i = 0; i < regions.size(); ++i) {
      if (is_grain_of(regions[i], all, slot.index))
        passed[i] += (end - from) * (slot.mass * share_of_way(all.space, regions[i], prisms[i], from, end));
    }
  }
  for (std::size_t i = 0; i < regions.size(); ++i) {
    const Position size = regions[i].max - regions[i].min;
    passed[i] = {passed[i].x / size.x, passed[i].y / size.y, passed[i].z / size.z};
  }
  return passed;
}

}  // namespace scree
