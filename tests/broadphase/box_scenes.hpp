// Seeded sets of boxes, among them the shapes of scene that break simple broad phases.
#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "base/math/bounds.hpp"

namespace scree::box_scenes {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

class Random {
 public:
  explicit Random(std::uint32_t seed) : engine_(seed) {}

  float between(float low, float high) {
    return low + (high - low) * std::ldexp(static_cast<float>(below(1 << 24)), -24);
  }
  std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(engine_() % count); }
  Vec3 within(const Vec3& half) {
    return {between(-half.x, half.x), between(-half.y, half.y), between(-half.z, half.z)};
  }
  Vec3 within(float half) { return within({half, half, half}); }

 private:
  std::mt19937 engine_;
};

inline Bounds box_at(const Vec3& centre, const Vec3& half) { return {centre - half, centre + half}; }
inline Bounds cube_at(const Vec3& centre, float side) { return box_at(centre, Vec3{side, side, side} / 2); }
inline Bounds moved(const Bounds& box, const Vec3& by) { return {box.low + by, box.high + by}; }

/// Boxes followed by the readable bytes that the kernels ask for.
class Boxes {
 public:
  void resize(std::size_t count) { padded_.resize(count + padding); }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(padded_.size() - padding); }
  [[nodiscard]] std::span<Bounds> all() { return {padded_.data(), size()}; }
  [[nodiscard]] std::span<const Bounds> all() const { return {padded_.data(), size()}; }
  Bounds& operator[](std::size_t i) { return padded_[i]; }
  const Bounds& operator[](std::size_t i) const { return padded_[i]; }

 private:
  static constexpr std::size_t padding = 2;
  std::vector<Bounds> padded_{padding};
};

struct Scene {
  std::string name;
  /// Makes box i. `reach` is half the side of a cube that a pile of all the unit boxes would fill.
  std::function<Bounds(Random& random, std::uint32_t i, float reach)> box;

  [[nodiscard]] Boxes make(std::uint32_t count, Random& random) const {
    Boxes boxes;
    boxes.resize(count);
    for (std::uint32_t i = 0; i < count; ++i) boxes[i] = box(random, i, std::cbrt(static_cast<float>(count)) / 2);
    return boxes;
  }
};

inline Bounds in_pile(Random& random, std::uint32_t, float reach) {
  const Vec3 centre = random.within(reach);
  return cube_at(centre, random.between(0.8F, 1.1F));
}

inline std::vector<Scene> all_scenes() {
  using Index = std::uint32_t;
  const auto flat = [](float reach) { return std::sqrt(2 * reach) * reach; };
  return {
      {"pile", in_pile},
      {"gas", [](Random& r, Index, float reach) { return cube_at(r.within(2.2F * reach), 1.1F); }},
      {"dust", [](Random& r, Index, float reach) { return cube_at(r.within(40 * reach), 1); }},
      {"layer",
       [=](Random& r, Index, float reach) {
         return cube_at(r.within({flat(reach), 0, flat(reach)}), 1);
       }},
      {"column",
       [](Random& r, Index i, float) {
         return cube_at(r.within(0.1F) + Vec3{0, static_cast<float>(i), 0}, 1);
       }},
      {"turned wall",
       [=](Random& r, Index, float reach) {
         const Vec3 p = r.within(flat(reach));
         return cube_at({p.x * 0.7071F, p.y, p.x * 0.7071F}, 1.4F);
       }},
      {"touching lattice",
       [](Random&, Index i, float) {
         return cube_at(vector_cast<float>(Vector3<Index>{i % 32, i / 32 % 32, i / 1024}), 1);
       }},
      {"sizes spread 100 to 1",
       [](Random& r, Index, float reach) {
         const Vec3 centre = r.within(30 * reach);
         return cube_at(centre, std::pow(100.0F, r.between(0, 1)));
       }},
      {"sand among boulders",
       [](Random& r, Index i, float reach) {
         return i % 10 == 0 ? cube_at(r.within(50 * reach), 100) : in_pile(r, i, reach);
       }},
      {"boulders round sand",
       [](Random& r, Index i, float reach) {
         return i % 4 != 0 ? cube_at(r.within(100 * reach), 100) : in_pile(r, i, reach * 0.7F);
       }},
      {"rods",
       [](Random& r, Index i, float reach) {
         const auto half = [&](Index axis) { return i % 3 == axis ? 10 : 0.1F; };
         return box_at(r.within(3 * reach), {half(0), half(1), half(2)});
       }},
      {"huge box",
       [](Random& r, Index i, float reach) { return i == 3 ? cube_at({}, 5 * reach) : in_pile(r, i, reach); }},
      {"planes",
       [](Random& r, Index i, float reach) {
         const Vec3 far{infinity, infinity, infinity};
         if (i == 1) return Bounds{-far, {infinity, 1 - reach, infinity}};
         return i == 40 ? Bounds{-far, far} : in_pile(r, i, reach);
       }},
      {"one far away",
       [](Random& r, Index i, float reach) {
         return i == 0 ? cube_at({1e6F, -1e6F, 1e6F}, 1) : in_pile(r, i, reach);
       }},
      {"all far away",
       [](Random& r, Index i, float reach) {
         return moved(in_pile(r, i, reach), {1e6F, 0, -1e6F});
       }},
      {"far clusters",
       [](Random& r, Index i, float reach) { return moved(in_pile(r, i, reach / 2), Random(i % 7).within(1e6F)); }},
      {"millimetres", [](Random& r, Index, float reach) { return cube_at(r.within(reach * 1e-3F), 1e-3F); }},
      {"points",
       [](Random& r, Index, float reach) {
         const Vec3 p = r.within(reach);
         return cube_at({std::round(p.x), std::round(p.y), std::round(p.z)}, 0);
       }},
      {"NaNs",
       [](Random& r, Index i, float reach) {
         Bounds box = in_pile(r, i, reach);
         if (i % 5 == 0) box.low.y = nan;
         if (i % 7 == 0) box.high = {nan, nan, nan};
         return box;
       }},
      {"every magnitude",
       [](Random& r, Index, float) {
         const float scale = std::ldexp(1.0F, static_cast<int>(r.below(266)) - 140);
         return cube_at(r.within(4) * scale, scale);
       }},
  };
}

}  // namespace scree::box_scenes
