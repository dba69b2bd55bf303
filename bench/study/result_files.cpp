#include "bench/study/result_files.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "input/json_reader.hpp"
#include "output/text.hpp"

namespace scree::tools::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view format_name = "scree-bench";
/// It goes up when a key changes its meaning or goes away, and not when one is added.
constexpr int format_version = 1;

struct Column {
  const char* key;
  double Measurement::*member;
};

constexpr auto figure_columns = std::to_array<Column>({
    {"mean_ms", &Measurement::mean_ms},
    {"p99_ms", &Measurement::p99_ms},
    {"spread", &Measurement::spread},
    {"speed_up", &Measurement::speed_up},
    {"efficiency", &Measurement::efficiency},
    {"serial_fraction", &Measurement::serial_fraction},
    {"karp_flatt", &Measurement::karp_flatt},
    {"bytes_per_body", &Measurement::bytes_per_body},
    {"reserved_bytes_per_body", &Measurement::reserved_bytes_per_body},
    {"awake_bodies", &Measurement::awake_bodies},
    {"pairs", &Measurement::pairs},
    {"contacts", &Measurement::contacts},
});

std::string name_of(Scaling scaling) { return scaling == Scaling::Strong ? "strong" : "weak"; }

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const ProjectedTime& time) {
  const LostTime& lost = time.lost;
  return {{"speed_up", time.speed_up()},
          {"mean_ms", 1000 * time.seconds},
          {"idle", time.idle_share()},
          {"lost_ms",
           {{"serial_work", 1000 * lost.serial_work},
            {"too_few_tasks", 1000 * lost.too_few_tasks},
            {"waiting", 1000 * lost.waiting},
            {"moving_data", 1000 * lost.moving_data},
            {"bandwidth", 1000 * lost.bandwidth}}}};
}

Json json_of(const Projection& projection, const ProjectionBasis& basis) {
  Json json{{"cores", projection.cores}};
  json.update(json_of(projection.frame));
  json.update({{"p99_ms", 1000 * projection.p99_seconds},
               {"worst_ms", 1000 * projection.worst_seconds},
               {"worst_step", projection.worst_frame + 1},
               {"bytes_per_step", projection.frame.bytes},
               {"bandwidth_ceiling", basis.ceiling_for(projection)}});
  for (const ProjectedTime& phase : projection.phases) json["phases"][phase.name] = json_of(phase);
  return json;
}

Json json_of(const ProjectionBasis& basis) {
  const CoreCosts& costs = basis.costs;
  return {{"measured", basis.are_costs_measured},
          {"barrier_us", 1e6 * costs.barrier},
          {"pair_barrier_us", 1e6 * costs.pair_barrier.value_or(costs.barrier)},
          {"signal_us", 1e6 * costs.signal},
          {"start_us", 1e6 * costs.start},
          {"move_us_per_mb", 1e12 * costs.byte},
          {"bandwidth_gb_s", basis.bandwidth / 1e9},
          {"bandwidth_included", costs.bandwidth.has_value()}};
}

Json json_of(const Measurement& measurement, const std::optional<ProjectionBasis>& basis) {
  Json json{{"scene", measurement.scene},
            {"scaling", name_of(measurement.scaling)},
            {"bodies", measurement.bodies},
            {"threads", measurement.threads},
            {"steps", measurement.steps}};
  for (const Column& column : figure_columns) json[column.key] = measurement.*column.member;
  json["repeat_ms"] = measurement.repeat_ms;
  json["phase_ms"] = Json::object();
  for (const PhaseMean& phase : measurement.phases) json["phase_ms"][phase.name] = phase.ms;
  json["state_hash"] = measurement.state_hash;
  json["quality"] = Json::object();
  for (const Finding& finding : measurement.quality) {
    json["quality"][finding.name] = {
        {"value", finding.value}, {"low", finding.low}, {"high", finding.high}, {"pass", finding.passes()}};
  }
  json["cpu_share"] = measurement.cpu_share;
  if (!basis || measurement.projections.empty()) return json;
  json["conclusion"] = measurement.conclusion;
  for (const Projection& each : measurement.projections) json["projection"].push_back(json_of(each, *basis));
  return json;
}

double figure_of(const JsonValue& value) { return value.is(JsonKind::Null) ? no_figure : value.number(); }

double time_of(const JsonValue& value) {
  if (value.number() <= 0) value.fail_expecting("above 0");
  return value.number();
}

template <class Integer>
Integer count_of(const JsonValue& value) {
  return static_cast<Integer>(value.whole(1, std::numeric_limits<Integer>::max()));
}

Machine read_machine(const JsonValue& json) {
  json.expect(JsonKind::Object);
  const auto known = [&](std::string_view key) { return !json.at(key).is(JsonKind::Null); };
  Machine machine{.cpu = std::string(json.at("cpu").string()),
                  .logical_cores = count_of<int>(json.at("logical_cores"))};
  if (known("physical_cores")) machine.physical_cores = count_of<int>(json.at("physical_cores"));
  if (known("quota_cores")) machine.quota_cores = json.at("quota_cores").positive();
  if (known("memory_bytes")) machine.memory_bytes = count_of<std::int64_t>(json.at("memory_bytes"));
  return machine;
}

Measurement read_measurement(const JsonValue& json) {
  json.expect(JsonKind::Object);
  Measurement measurement{
      .scene = std::string(json.at("scene").string()),
      .scaling = json.at("scaling").choice({"strong", "weak"}) == "weak" ? Scaling::Weak : Scaling::Strong,
      .bodies = count_of<std::uint32_t>(json.at("bodies")),
      .threads = count_of<int>(json.at("threads")),
      .steps = count_of<std::int64_t>(json.at("steps")),
      .state_hash = std::string(json.at("state_hash").string())};
  for (const Column& column : figure_columns) measurement.*column.member = figure_of(json.at(column.key));
  if (const std::optional<JsonValue> share = json.find("cpu_share")) measurement.cpu_share = figure_of(*share);
  measurement.mean_ms = time_of(json.at("mean_ms"));
  for (const JsonValue ms : json.at("repeat_ms").expect(JsonKind::Array)) measurement.repeat_ms.push_back(time_of(ms));
  for (const JsonValue phase : json.at("phase_ms").expect(JsonKind::Object)) {
    measurement.phases.push_back({std::string(phase.key()), phase.number()});
  }
  for (const JsonValue finding : json.at("quality").expect(JsonKind::Object)) {
    finding.expect(JsonKind::Object);
    measurement.quality.push_back({std::string(finding.key()), figure_of(finding.at("value")),
                                   finding.at("low").number(), finding.at("high").number()});
  }
  return measurement;
}

Results read_document(const JsonValue& json) {
  const std::optional<JsonValue> format = json.is(JsonKind::Object) ? json.find("format") : std::nullopt;
  if (!format || !format->is(JsonKind::String) || format->string() != format_name) {
    throw Error("is not a result file of `scree bench --json`");
  }
  if (const int version = count_of<int>(json.at("version")); version != format_version) {
    json.at("version").fail("is " + number_text(version) + ", and this release reads " + number_text(format_version));
  }
  Results results{.scree_version = std::string(json.at("scree_version").string()),
                  .isa = std::string(json.at("isa").string()),
                  .machine = read_machine(json.at("machine"))};
  for (const JsonValue warning : json.at("warnings").expect(JsonKind::Array)) {
    results.warnings.emplace_back(warning.string());
  }
  for (const JsonValue measurement : json.at("measurements").expect(JsonKind::Array)) {
    results.measurements.push_back(read_measurement(measurement));
  }
  return results;
}

}  // namespace

std::string results_json(const Results& results) {
  const Machine& machine = results.machine;
  Json json{{"format", format_name},
            {"version", format_version},
            {"scree_version", results.scree_version},
            {"isa", results.isa},
            {"machine",
             {{"cpu", machine.cpu},
              {"physical_cores", or_null(machine.physical_cores)},
              {"logical_cores", machine.logical_cores},
              {"quota_cores", or_null(machine.quota_cores)},
              {"memory_bytes", or_null(machine.memory_bytes)}}},
            {"warnings", results.warnings},
            {"measurements", Json::array()}};
  for (const Measurement& measurement : results.measurements)
    json["measurements"].push_back(json_of(measurement, results.basis));
  if (results.basis) json["projection_costs"] = json_of(*results.basis);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string results_csv(const Results& results) {
  const std::vector<std::string> phases = results.phase_names();
  std::string text = "scene,scaling,bodies,threads,steps,repeats";
  for (const Column& column : figure_columns) text += std::string(",") + column.key;
  text += ",quality,state_hash,isa,cpu,physical_cores";
  for (const std::string& phase : phases) text += "," + csv_field("phase_ms." + phase);

  const auto field = [](double value) { return std::isfinite(value) ? number_text(value) : ""; };
  const std::optional<int> cores = results.machine.physical_cores;
  for (const Measurement& row : results.measurements) {
    text += "\n" + csv_field(row.scene) + "," + name_of(row.scaling) + "," + number_text(row.bodies) + "," +
            number_text(row.threads) + "," + number_text(row.steps) + "," + number_text(row.repeat_ms.size());
    for (const Column& column : figure_columns) text += "," + field(row.*column.member);
    text += "," + row.verdict() + "," + row.state_hash + "," + results.isa + "," + csv_field(results.machine.cpu) +
            "," + (cores ? number_text(*cores) : "");
    for (const std::string& phase : phases) text += "," + field(row.phase_ms(phase));
  }
  return text + "\n";
}

Results read_results(const std::filesystem::path& path) {
  try {
    const JsonTree tree = read_json(path, [](const JsonValue&) { return false; });
    return read_document({tree, 0});
  } catch (const Error& error) {
    throw Error(path.string() + ": " + error.what());
  }
}

}  // namespace scree::tools::bench
