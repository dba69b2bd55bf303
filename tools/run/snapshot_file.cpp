#include "run/snapshot_file.hpp"

#include <cmath>
#include <fstream>
#include <utility>

#include "input/input_file.hpp"
#include "output/bytes.hpp"
#include "output/text.hpp"
#include "scene/limits.hpp"
#include "scree/checkpoint.hpp"

namespace scree::tools {
namespace {

constexpr std::string_view signature = "scree run\n";
constexpr std::uint32_t version = 3;
/// Far beyond any run, and low enough that counting on cannot overflow.
constexpr std::int64_t most_steps = std::int64_t{1} << 61;

[[noreturn]] void refuse_damage(const std::string& cause) { throw Error("is damaged: the record of its run " + cause); }

using Digests = std::map<std::uint64_t, std::uint64_t>;

struct AttachmentReader {
  std::string_view rest;

  std::string_view take(std::size_t size) {
    if (rest.size() < size) refuse_damage("is cut short");
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }

  template <class Number>
  Number number() {
    return from_bytes<Number>(take(sizeof(Number)));
  }

  template <class Number>
  Number between(const char* field, Number least, Number most = std::numeric_limits<Number>::max()) {
    const auto value = number<Number>();
    if (!(value >= least && value <= most)) refuse_damage("gives " + std::string(field) + " as " + number_text(value));
    return value;
  }

  /// The list grows only as its items arrive, so a false length takes no memory.
  std::vector<std::string> names() {
    std::vector<std::string> list;
    for (auto left = number<std::uint32_t>(); left > 0; --left) list.emplace_back(take(number<std::uint32_t>()));
    return list;
  }

  Digests digests() {
    Digests all;
    for (auto left = number<std::uint32_t>(); left > 0; --left) {
      const auto header = number<std::uint64_t>();
      all[header] = number<std::uint64_t>();
    }
    return all;
  }

  LevelCounts levels() {
    LevelCounts counts;
    for (std::uint64_t& bodies : counts.bodies) bodies = number<std::uint64_t>();
    counts.islands_held_back = number<std::uint64_t>();
    counts.deepest_overlap = between<float>("the deepest overlap", 0, std::numeric_limits<float>::infinity());
    return counts;
  }
};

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
  std::string bytes(signature);
  append_bytes(bytes, version);
  append_bytes(bytes, scene.steps_done);
  append_bytes(bytes, scene.steps_left);
  append_bytes(bytes, scene.time);
  append_bytes(bytes, scene.dt);
  append_bytes(bytes, static_cast<std::int32_t>(scene.substeps));
  append_bytes(bytes, scene.hit_speed.value_or(-1));
  for (const auto* names : {&scene.names.bodies, &scene.names.joints, &scene.names.materials}) {
    append_bytes(bytes, static_cast<std::uint32_t>(names->size()));
    for (const std::string& name : *names) {
      append_bytes(bytes, static_cast<std::uint32_t>(name.size()));
      bytes += name;
    }
  }
  const Digests digests = scene.csv_digests.value_or(Digests());
  append_bytes(bytes, static_cast<std::uint32_t>(digests.size()));
  for (const auto& [header, rows] : digests) {
    append_bytes(bytes, header);
    append_bytes(bytes, rows);
  }
  for (const std::uint64_t bodies : scene.levels.bodies) append_bytes(bytes, bodies);
  append_bytes(bytes, scene.levels.islands_held_back);
  append_bytes(bytes, scene.levels.deepest_overlap);
  return bytes + scene.made.save();
}

OpenScene resume_run(World world, std::string_view record) {
  if (!record.starts_with(signature)) refuse_damage("is missing");
  AttachmentReader reader{record.substr(signature.size())};
  const auto found = reader.between<std::uint32_t>("its version", 1);
  if (found > version) {
    throw Error("needs a newer Scree: the record of its run is version " + number_text(found) +
                ", and this program reads up to version " + number_text(version));
  }
  const auto steps_done = reader.between<std::int64_t>("the steps done", 0, most_steps);
  const auto steps_left = reader.between<std::int64_t>("the steps left", 0, limits::steps);
  const auto time = reader.between<double>("the time", 0);
  const auto dt = reader.between<float>("dt", limits::least_dt, limits::most_dt);
  const auto substeps = reader.between<std::int32_t>("substeps", 1, limits::substeps);
  const auto hit_speed = reader.between<float>("hit_speed", -1);
  SceneNames names{reader.names(), reader.names(), reader.names()};
  std::optional<Digests> digests = found >= 2 ? std::optional(reader.digests()) : std::nullopt;
  const LevelCounts levels = found >= 3 ? reader.levels() : LevelCounts{};
  return {.made = SceneWorld::load(std::move(world), reader.rest),
          .names = std::move(names),
          .dt = dt,
          .substeps = substeps,
          .hit_speed = hit_speed < 0 ? std::nullopt : std::optional(hit_speed),
          .steps_done = steps_done,
          .steps_left = steps_left,
          .time = time,
          .levels = levels,
          .csv_digests = std::move(digests),
          .is_snapshot = true,
          .was_cut_short = steps_left > 0};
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
    throw Error(path.string() + ": " + error.what());
  }
  Checkpoint checkpoint =
      load_checkpoint(path, {.threads = execution.threads, .isa = execution.isa, .memory = execution.memory});
  if (!checkpoint.attachment.starts_with(signature)) return adopt(path, std::move(checkpoint));
  try {
    return resume_run(std::move(checkpoint.world), checkpoint.attachment);
  } catch (const Error& error) {
    throw Error(path.string() + ": " + error.what());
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
