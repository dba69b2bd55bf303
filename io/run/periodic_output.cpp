#include "run/periodic_output.hpp"

#include <array>
#include <span>

#include "output/text.hpp"

namespace scree::tools {
namespace {

std::array<double, 6> entries_of(const Symmetric3<double>& m) { return {m.xx, m.yy, m.zz, m.xy, m.xz, m.yz}; }

std::string json_numbers(std::span<const double> values) {
  std::string text;
  for (const double value : values) text += (text.empty() ? "" : ", ") + json_number(value);
  return "[" + text + "]";
}

std::string json_point(const Position& point) { return json_numbers(std::array{point.x, point.y, point.z}); }

}  // namespace

std::string periodic_header(const World& world) {
  if (!periodic_box(world)) return "";
  std::string text = ",box_x,box_y,box_z,shear_offset";
  for (const char* tensor : {",stress_", ",kinetic_stress_"}) {
    for (const char* entry : {"xx", "yy", "zz", "xy", "xz", "yz"}) text.append(tensor).append(entry);
  }
  return text;
}

std::vector<double> periodic_sample(const World& world) {
  std::vector<double> numbers;
  if (!periodic_box(world)) return numbers;
  const PeriodicStress stress = periodic_stress(world).value_or(PeriodicStress{});
  for (const Symmetric3<double>& tensor : {stress.total(), stress.kinetic}) {
    for (const double value : entries_of(tensor)) numbers.push_back(value);
  }
  return numbers;
}

std::string periodic_fields(const World& world, std::span<const double> mean) {
  const std::optional<PeriodicBox> box = periodic_box(world);
  if (!box) return "";
  std::string text;
  const Position size = box->max - box->min;
  for (const double value : {size.x, size.y, size.z, box->shear_offset}) text += "," + number_text(value);
  if (!periodic_stress(world)) return text.append(mean.size(), ',');
  for (const double value : mean) text += "," + number_text(static_cast<float>(value));
  return text;
}

std::string periodic_json(const World& world) {
  const PeriodicBox box = periodic_box(world).value_or(PeriodicBox{});
  const std::optional<PeriodicStress> stress = periodic_stress(world);
  return R"({"min": )" + json_point(box.min) + R"(, "max": )" + json_point(box.max) + R"(, "shear_offset": )" +
         json_number(box.shear_offset) + R"(, "strain_rate": )" + json_point(vector_cast<double>(box.strain_rate)) +
         R"(, "stress": )" + (stress ? json_numbers(entries_of(stress->total())) : "null") + R"(, "kinetic_stress": )" +
         (stress ? json_numbers(entries_of(stress->kinetic)) : "null") + "}";
}

}  // namespace scree::tools
