// The answer lies on at most three planes. It is the one candidate that no plane pulls and every plane allows (the
// Karush-Kuhn-Tucker conditions), so trying each is exact, while iterating converges slowly in a sharp corner.
#include "character/limits.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace scree::character {

std::optional<Allowed> try_allow(const Vector& wish, const Limits& limits) {
  constexpr double most_leverage = 8;
  constexpr double flatness = 1e-7;
  double shove = 0;
  for (const Limit& limit : limits) shove = std::max(shove, limit.least);
  const double slack = 1e-6 * (length(wish) + shove);

  Allowed result;
  const auto accept = [&](std::initializer_list<std::pair<std::size_t, double>> pushes) {
    result.value = wish;
    for (const auto& [i, push] : pushes) {
      if (push < 0) return false;
      result.value += limits[i].normal * push;
    }
    const auto is_broken = [&](const Limit& limit) { return dot(limit.normal, result.value) < limit.least - slack; };
    if (std::ranges::any_of(limits, is_broken)) return false;
    for (const auto& [i, push] : pushes) result.pushes[i] = push;
    return length(result.value) <= length(wish) + most_leverage * shove + slack;
  };
  const auto lack = [&](std::size_t i) { return limits[i].least - dot(limits[i].normal, wish); };

  if (accept({})) return result;
  for (std::size_t i = 0; i < limits.size(); ++i) {
    if (accept({{i, lack(i)}})) return result;
  }
  for (std::size_t i = 0; i < limits.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double cosine = dot(limits[i].normal, limits[j].normal);
      const double area = length_squared(cross(limits[i].normal, limits[j].normal));
      if (area < flatness * flatness) continue;
      if (accept({{i, (lack(i) - cosine * lack(j)) / area}, {j, (lack(j) - cosine * lack(i)) / area}})) return result;
    }
  }
  for (std::size_t i = 0; i < limits.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      for (std::size_t k = 0; k < j; ++k) {
        const Basis<double> dual{cross(limits[j].normal, limits[k].normal), cross(limits[k].normal, limits[i].normal),
                                 cross(limits[i].normal, limits[j].normal)};
        const double volume = dot(limits[i].normal, dual.x);
        if (std::abs(volume) < flatness) continue;
        const Vector push = unrotate(dual, rotate(dual, Vector{lack(i), lack(j), lack(k)})) / (volume * volume);
        if (accept({{i, push.x}, {j, push.y}, {k, push.z}})) return result;
      }
    }
  }
  return std::nullopt;
}

Allowed allow(const Vector& wish, Limits limits) {
  if (const std::optional<Allowed> result = try_allow(wish, limits)) return *result;
  for (Limit& limit : limits) limit.least = std::min(limit.least, 0.0);
  return try_allow(wish, limits).value_or(Allowed{});
}

}  // namespace scree::character
