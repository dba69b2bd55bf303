#include "mpi/mpi_processes.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <random>

#include "output/bytes.hpp"
#include "output/text.hpp"
#include "run/report.hpp"
#include "run/saver.hpp"
#include "run/state_file.hpp"

namespace scree::tools {
namespace {

namespace fs = std::filesystem;

/// The ranks write their snapshot together, beside the last one.
class RanksSaver : public Saver {
 public:
  RanksSaver(const RunOptions& options, const std::unique_ptr<ScenePart>& part, Ranks& ranks)
      : Saver(options), part_(part), ranks_(ranks), path_(options.save) {
    if (!path_.empty() && !replaces_a_file())
      throw Error("--save: " + path_.string() + " is not a file that all ranks can write to");
  }

  void prepare(const OpenScene& /*scene*/) override {
    if (path_.empty()) return;
    const auto random = static_cast<std::uint32_t>(ranks_.largest(ranks_.rank() == 0 ? std::random_device()() : 0));
    if (ranks_.rank() == 0) next_.emplace(path_, random);
    part_->save(PartialFile::path_for(path_, random));
  }

  void commit() override {
    ranks_.barrier();
    if (next_) next_->commit();
  }

 private:
  const std::unique_ptr<ScenePart>& part_;
  Ranks& ranks_;
  fs::path path_;
  std::optional<PartialFile> next_;  ///< on rank 0
};

/// Rows as their keys, lengths and texts.
void write_in_order(std::string_view rows, const Processes::Write& write) {
  constexpr std::size_t word = sizeof(std::uint64_t);
  std::vector<std::pair<std::uint64_t, std::string_view>> keyed;
  while (!rows.empty()) {
    const auto length = from_bytes<std::uint64_t>(rows.substr(word));
    keyed.emplace_back(from_bytes<std::uint64_t>(rows), rows.substr(2 * word, length));
    rows.remove_prefix(2 * word + length);
  }
  std::ranges::sort(keyed);
  for (const auto& [key, text] : keyed) write(text);
}

/// These are summed, so the hash does not depend on which rank holds a body.
std::uint64_t hash_of(std::uint64_t id, const BodyState& state) {
  std::uint64_t hash = Random(id).bits();
  for_each_number(state, [&](double number) { hash = Random(hash ^ std::bit_cast<std::uint64_t>(number)).bits(); });
  return hash;
}

}  // namespace

// The rows go in windows of keys, so that rank 0 never holds many.
void MpiProcesses::merge(const Rows& rows, const Write& write) {
  constexpr std::size_t window = 1024;
  constexpr std::int64_t no_end = std::numeric_limits<std::int64_t>::max();
  const auto key = [&](std::size_t i) { return i < rows.count ? static_cast<std::int64_t>(rows.key(i)) : no_end; };
  std::string row;
  std::size_t next = 0;
  std::exception_ptr failure;
  for (std::int64_t end = 0; end != no_end;) {
    end = -ranks_.largest(-key(next + window));
    std::string mine;
    for (; key(next) < end; ++next) {
      rows.write(next, row);
      append_bytes(mine, rows.key(next));
      append_bytes(mine, std::uint64_t{row.size()});
      mine += row;
    }
    const std::string gathered = ranks_.gather(mine);
    try {
      if (!failure) write_in_order(gathered, write);
    } catch (const std::system_error&) {
      failure = std::current_exception();  // It waits, so that the ranks stay in step and can still save.
    }
  }
  if (failure) std::rethrow_exception(failure);
}

std::unique_ptr<Saver> MpiProcesses::make_saver(const RunOptions& options) {
  return std::make_unique<RanksSaver>(options, part_, ranks_);
}

std::unique_ptr<OpenScene> MpiProcesses::open(const RunOptions& options) {
  auto scene = std::make_unique<OpenScene>(OpenScene{.made = SceneWorld(World({.threads = 1}))});
  part_ = std::make_unique<ScenePart>(options.scene, options.execution, *scene, ranks_);
  scene->processes = this;
  traffic_at_start_ = part_->domain().traffic();
  return scene;
}

std::optional<BodyId> MpiProcesses::find(const SceneWorld& /*made*/, std::uint64_t id) const {
  return part_->domain().find(id);
}

std::vector<ContactLoad> MpiProcesses::contact_loads(const World& /*world*/, std::span<const BodyId> bodies) {
  ranks_.barrier();
  return part_->domain().contact_loads(bodies);
}

void MpiProcesses::complete(RunReport& report) {
  list_bodies();
  const SceneWorld& made = report.scene.made;
  std::uint64_t hash = 0;
  for (const BodyId body : made.bodies()) hash += hash_of(made.id_of(body), made.world.state(body));
  report.bodies = ranks_.total(made.bodies().size());
  report.state_hash = ranks_.total(hash);

  using distributed::Traffic;
  const Traffic traffic = part_->domain().traffic();
  const auto since_start = [&](std::uint64_t Traffic::*count) { return traffic.*count - traffic_at_start_.*count; };
  const auto per_step = [&](std::uint64_t count) {
    return json_number(static_cast<double>(count) /
                       static_cast<double>(std::max<std::int64_t>(report.times.steps(), 1)));
  };
  report.more_stats = {{"ranks", number_text(size())},
                       {"most_bodies_on_a_rank", number_text(ranks_.largest(std::ssize(made.bodies())))},
                       {"ghosts_mean", per_step(ranks_.total(since_start(&Traffic::ghosts)))},
                       {"messages_mean", per_step(ranks_.total(since_start(&Traffic::messages)))},
                       {"message_bytes_mean", per_step(ranks_.total(since_start(&Traffic::bytes)))},
                       {"collectives_mean", per_step(since_start(&Traffic::collectives))},
                       {"migrations", number_text(ranks_.total(since_start(&Traffic::migrations)))},
                       {"rebalances", number_text(since_start(&Traffic::rebalances))}};
}

}  // namespace scree::tools
