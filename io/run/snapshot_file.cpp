#include "run/snapshot_file.hpp"

#include <cmath>
#include <fstream>
#include <utility>

#include "input/input_file.hpp"
#include "model/schema/codec.hpp"
#include "output/text.hpp"
#include "scene/limits.hpp"
#include "scree/checkpoint.hpp"

namespace scree::tools {

/// The fields mean what they do in `OpenScene`.
struct SavedRun {
  std::int64_t steps_done = 0;
  std::int64_t steps_left = 0;
  double time = 0;
  float dt = 0;
  std::int32_t substeps = 0;
  float hit_speed = -1;  ///< negative for the default
  SceneNames names;
  std::optional<std::vector<std::pair<std::uint64_t, std::uint64_t>>> csv_digests;
  LevelCounts levels;
  LogSums log_sums;
};

void declare(schema::Of<SavedRun>, auto&& field, auto& run) {
  constexpr double most_steps = 0x1p61;  // far beyond any run, and low enough that counting on cannot overflow
  field({1, "the steps done", "", {0, most_steps}}, run.steps_done);
  field({2, "the steps left", "", {0, limits::steps}}, run.steps_left);
  field({3, "the time", "s", {0, std::numeric_limits<double>::max()}}, run.time);
  field({4, "dt", "s", {limits::least_dt, limits::most_dt}}, run.dt);
  field({5, "substeps", "", {1, limits::substeps}}, run.substeps);
  field({6, "hit_speed", "m/s", {-1, std::numeric_limits<float>::max()}}, run.hit_speed);
  field({7}, run.names.bodies);
  field({8}, run.names.joints);
  field({9}, run.names.materials);
  field({100}, run.csv_digests);
  field({101}, run.levels.bodies);
  field({102}, run.levels.islands_held_back);
  field({103, "the deepest overlap", "", {0, std::numeric_limits<double>::infinity()}}, run.levels.deepest_overlap);
  field({130, "the step of the log's sums", "", {-1, most_steps}}, run.log_sums.until_step);
  field({131, "the length of the log's sums", "s", {0, std::numeric_limits<double>::max()}}, run.log_sums.seconds);
  field({132}, run.log_sums.sums);
}

namespace {

constexpr std::string_view signature = "scree run\n";
constexpr std::uint32_t version = 2;

[[noreturn]] void refuse_damage(const std::string& cause) { throw Error("is damaged: the record of its run " + cause); }

SavedRun read_run(schema::StringReader& reader) try {
  schema::Decoder in(reader);
  const auto found = in.read<std::uint32_t>();
  if (found == 0) refuse_damage("gives its version as 0");
  if (found > version) {
    throw Error("needs a newer Scree: the record of its run is version " + number_text(found) +
                ", and this program reads up to version " + number_text(version));
  }
  if (found == 1) reader.found = schema::Layout::Version1;
  auto run = in.read<SavedRun>();
  const auto check_range = []<class T>(const schema::Field& field, const T& value) {
    if constexpr (std::is_signed_v<T>) {
      if (!field.range.holds(static_cast<double>(value)))
        refuse_damage("gives " + std::string(field.name) + " as " + number_text(value));
    }
  };
  schema::for_each_field(check_range, run);
  return run;
} catch (const schema::Refusal& refusal) {
  throw Error(std::string(refusal.what()) + ", in the record of its run");
}

OpenScene adopt(const std::filesystem::path& path, Checkpoint checkpoint) {
  const Scene defaults;
  std::string warning = path.string() + ": holds a world and no record of a run, so steps count from 0, and steps, " +
                        "dt and substeps have their defaults";
  if (!checkpoint.characters.empty() || !checkpoint.attachment.empty()) {
    warning += "; its characters and its attachment are left out";
  }
  const std::optional<float> hit_speed = reports(checkpoint.world).hit_speed;
  return {.made = SceneWorld(std::move(checkpoint.world)),
          .dt = defaults.dt,
          .substeps = defaults.substeps,
          .hit_speed = hit_speed,
          .steps_left = defaults.steps,
          .is_snapshot = true,
          .warnings = {warning}};
}

class OutputFileBuffer : public std::streambuf {
 public:
  explicit OutputFileBuffer(OutputFile& file) : file_(file) {}

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize size) override {
    file_.write({bytes, static_cast<std::size_t>(size)});
    return size;
  }
  int_type overflow(int_type byte) override {
    if (byte != traits_type::eof()) file_.write(std::string(1, traits_type::to_char_type(byte)));
    return traits_type::not_eof(byte);
  }

  OutputFile& file_;
};

}  // namespace

std::string record_of_run(const OpenScene& scene) {
  SavedRun run{scene.steps_done, scene.steps_left,
               scene.time,       scene.dt,
               scene.substeps,   scene.hit_speed.value_or(-1),
               scene.names,      {},
               scene.levels,     scene.log_sums};
  run.csv_digests.emplace();
  if (scene.csv_digests) run.csv_digests->assign(scene.csv_digests->begin(), scene.csv_digests->end());
  schema::StringWriter writer{std::string(signature)};
  schema::Encoder out(writer);
  out(version, run);
  return writer.bytes + scene.made.save();
}

OpenScene resume_run(World world, std::string_view record) {
  if (!record.starts_with(signature)) refuse_damage("is missing");
  schema::StringReader reader{record.substr(signature.size())};
  SavedRun run = read_run(reader);
  OpenScene scene{.made = SceneWorld::load(std::move(world), reader.rest),
                  .names = std::move(run.names),
                  .dt = run.dt,
                  .substeps = run.substeps,
                  .hit_speed = run.hit_speed < 0 ? std::nullopt : std::optional(run.hit_speed),
                  .steps_done = run.steps_done,
                  .steps_left = run.steps_left,
                  .time = run.time,
                  .levels = run.levels,
                  .csv_digests = std::nullopt,
                  .log_sums = std::move(run.log_sums),
                  .is_snapshot = true,
                  .was_cut_short = run.steps_left > 0};
  if (run.csv_digests) scene.csv_digests.emplace(run.csv_digests->begin(), run.csv_digests->end());
  return scene;
}

bool is_snapshot(const std::filesystem::path& path) {
  if (lower_case(path.extension().string()) == ".snap") return true;
  // What is read from a pipe would be lost to the reader that comes next.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  constexpr std::string_view common_start = checkpoint_signature.substr(0, 4);  // with what MPI ranks save
  std::string start(common_start.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == common_start;
}

OpenScene open_snapshot(const std::filesystem::path& path, const Execution& execution) {
  try {
    // This knows what may stand in a file's place, such as a Git LFS pointer. A pipe can be opened only once.
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) open_input(path);
  } catch (const Error& error) {
    refuse_file(path, error);
  }
  Checkpoint checkpoint =
      load_checkpoint(path, {.threads = execution.threads, .isa = execution.isa, .memory = execution.memory});
  if (!checkpoint.attachment.starts_with(signature)) return adopt(path, std::move(checkpoint));
  try {
    return resume_run(std::move(checkpoint.world), checkpoint.attachment);
  } catch (const Error& error) {
    refuse_file(path, error);
  }
}

void write_snapshot(OutputFile& file, const OpenScene& scene) {
  OutputFileBuffer buffer(file);
  std::ostream stream(&buffer);
  stream.exceptions(std::ios::badbit);  // which passes on the file's own exception
  write_checkpoint(stream, scene.made.world, {.attachment = record_of_run(scene)});
}

void save_scene(const std::filesystem::path& path, const OpenScene& scene) {
  save_checkpoint(path, scene.made.world, {.attachment = record_of_run(scene)});
}

}  // namespace scree::tools
