#include "scene/sizes.hpp"

#include <algorithm>
#include <functional>

#include "output/text.hpp"
#include "scene/exact_math.hpp"
#include "scene/limits.hpp"

namespace scree::tools {
namespace {

constexpr std::uint64_t usual_classes = 100;
/// In standard deviations: where a distribution is cut off by default, and the widest cut-off that is used.
constexpr double usual_cutoff = 3;
constexpr double widest_cutoff = 6;

struct Distribution {
  double least = 0;
  double most = 0;
  /// How much lies between two close diameters, in any unit.
  std::function<double(double low, double high)> amount;
  bool is_by_mass = false;
};

double bell(double deviations) { return exact::exp(-deviations * deviations / 2); }

/// `at` gives the diameter that lies some standard deviations from the middle.
void bound_bell(const JsonValue& object, const std::function<double(double)>& at, Distribution& distribution) {
  const auto min = object.find("min");
  const auto max = object.find("max");
  distribution.least = min ? std::max<double>(min->positive(), at(-widest_cutoff)) : at(-usual_cutoff);
  distribution.most = max ? std::min<double>(max->positive(), at(widest_cutoff)) : at(usual_cutoff);
  if (distribution.least <= 0) object.fail(R"(three deviations below the mean is not a positive diameter; give "min")");
}

Distribution read_normal(const JsonValue& object) {
  object.expect_keys({"distribution", "by", "classes", "min", "max", "mean", "deviation"});
  const double mean = object.at("mean").positive();
  const double deviation = object.at("deviation").positive();
  Distribution normal{
      .amount = [=](double low, double high) { return (high - low) * bell(((low + high) / 2 - mean) / deviation); }};
  bound_bell(
      object, [&](double deviations) { return mean + deviations * deviation; }, normal);
  return normal;
}

Distribution read_lognormal(const JsonValue& object) {
  object.expect_keys({"distribution", "by", "classes", "min", "max", "median", "sigma"});
  const double middle = exact::log(object.at("median").positive());
  const double sigma = object.at("sigma").positive();
  if (sigma > 3) object.at("sigma").fail_expecting("at most 3, as the deviation of the diameter's natural logarithm");
  Distribution lognormal{.amount = [=](double low, double high) {
    return exact::log(high / low) * bell((exact::log(low * high) / 2 - middle) / sigma);
  }};
  bound_bell(
      object, [&](double deviations) { return exact::exp(middle + deviations * sigma); }, lognormal);
  return lognormal;
}

/// Between two sieves the curve is straight against the logarithm of the size, as on a grading chart.
Distribution read_sieves(const JsonValue& object) {
  object.expect_keys({"distribution", "by", "classes", "sizes", "passing"});
  std::vector<double> sizes;
  std::vector<double> passing;
  for (const JsonValue size : object.at("sizes").expect(JsonKind::Array)) {
    if (!sizes.empty() && size.positive() <= sizes.back()) size.fail("must be larger than the size before it");
    sizes.push_back(size.positive());
  }
  const JsonValue shares = object.at("passing").expect(JsonKind::Array);
  for (const JsonValue share : shares) {
    if (!passing.empty() && share.number() < passing.back()) share.fail("must not be less than the share before it");
    passing.push_back(share.number());
  }
  if (sizes.size() < 2 || passing.size() != sizes.size())
    shares.fail(R"(needs a share for each of two or more "sizes")");
  if (passing.front() != 0 || (passing.back() != 1 && passing.back() != 100))
    shares.fail("must start at 0 and end at 1 or 100, so that the smallest and largest sizes are known");

  const auto passes = [=](double size) {
    const auto upper =
        static_cast<std::size_t>(std::upper_bound(sizes.begin() + 1, sizes.end() - 1, size) - sizes.begin());
    const double along = exact::log(size / sizes[upper - 1]) / exact::log(sizes[upper] / sizes[upper - 1]);
    return passing[upper - 1] + along * (passing[upper] - passing[upper - 1]);
  };
  return {sizes.front(), sizes.back(), [=](double low, double high) { return passes(high) - passes(low); }, true};
}

Distribution read_distribution(const JsonValue& object) {
  const std::string_view kind = object.at("distribution").choice({"uniform", "normal", "lognormal", "sieve"});
  if (kind == "normal") return read_normal(object);
  if (kind == "lognormal") return read_lognormal(object);
  if (kind == "sieve") return read_sieves(object);
  object.expect_keys({"distribution", "by", "classes", "min", "max"});
  return {object.at("min").positive(), object.at("max").positive(), [](double low, double high) { return high - low; }};
}

}  // namespace

std::vector<SizeClass> read_sizes(const JsonValue& value) {
  if (value.is(JsonKind::Number)) return {{value.positive()}};
  if (!value.is(JsonKind::Object)) value.fail_expecting("a length, or a distribution");
  const auto [least, most, amount, is_usually_by_mass] = read_distribution(value);
  if (least > most) value.fail(R"(has no sizes between "min" and "max")");
  if (most > least * limits::size_ratio)
    value.fail("its largest size may be at most " + count_text(limits::size_ratio) + " times its smallest");
  const auto by = value.find("by");
  const bool is_by_mass = by ? by->choice({"number", "mass"}) == "mass" : is_usually_by_mass;
  const auto given_count = value.find("classes");
  const std::uint64_t count = given_count ? given_count->whole(1, limits::size_classes) : usual_classes;
  if (most < least * (1 + 1e-6)) return {{least}};

  const double width = exact::log(most / least) / static_cast<double>(count);
  std::vector<SizeClass> classes;
  double total = 0;
  double low = least;
  for (std::uint64_t i = 1; i <= count; ++i) {
    const double high = least * exact::exp(width * static_cast<double>(i));
    const double middle = (low + high) / 2;
    const double share = amount(low, high) / (is_by_mass ? middle * middle * middle : 1);
    if (share > 0) total += classes.emplace_back(SizeClass{middle, share}).share;
    low = high;
  }
  for (SizeClass& size : classes) size.share /= total;
  return classes;
}

}  // namespace scree::tools
