#include "run/output_kinds.hpp"

#include <array>

#include "run/event_files.hpp"
#include "run/log_file.hpp"
#include "run/record_file.hpp"
#include "run/report.hpp"
#include "run/state_file.hpp"
#include "run/table_file.hpp"
#include "run/trace_file.hpp"
#include "run/vtk_series.hpp"

namespace scree::tools {
namespace {

template <class Output>
std::unique_ptr<RunOutput> open(const std::filesystem::path& path) {
  return std::make_unique<Output>(path);
}

constexpr std::array all_kinds{
    OutputKind{.flag = "--state",
               .value_name = "OUT.csv",
               .help = "Write each body's state after the last step",
               .open = open<StateFile>,
               .frames = Frames::LastStep},
    OutputKind{.flag = "--table",
               .value_name = "OUT.csv",
               .help = "Write each grain's state, size, mass and material after the last step",
               .open = open<TableFile>,
               .frames = Frames::LastStep},
    OutputKind{.flag = "--events",
               .value_name = "OUT.csv",
               .help = "Write every step's contact, hit, sensor, joint and sleep events",
               .open = open<EventFile>,
               .needs = {.contacts = true, .body_events = true}},
    OutputKind{.flag = "--contacts",
               .value_name = "OUT.csv",
               .help = "Write each contact point and its forces after the last step",
               .open = open<ContactFile>,
               .frames = Frames::LastStep,
               .needs = {.contacts = true}},
    OutputKind{.flag = "--log",
               .value_name = "OUT.csv",
               .help = "Write every step's energy, momentum, loads on named bodies and measures of regions",
               .open = open<LogFile>,
               .frames = Frames::EveryStep,
               .needs = {.contacts = true}},
    OutputKind{.flag = "--vtk",
               .value_name = "DIRECTORY",
               .help = "Write every step's bodies, contacts and scenery, for ParaView",
               .open = open<VtkSeries>,
               .frames = Frames::EveryStep,
               .needs = {.contacts = true},
               .is_in_pieces = true},
    OutputKind{.flag = "--record",
               .value_name = "OUT.glb",
               .help = "Write every step as a glTF animation, for Blender and other players",
               .open = open<RecordFile>,
               .frames = Frames::EveryStep},
    OutputKind{.flag = "--stats",
               .value_name = "OUT.json",
               .help = "Write step times, peak memory and the state hash",
               .open = open<StatsFile>},
    OutputKind{.flag = "--trace",
               .value_name = "OUT.json",
               .help = "Write a timeline of tasks by thread, for Perfetto",
               .open = open<TraceFile>,
               .needs = {.tasks = true}},
};

}  // namespace

std::span<const OutputKind> output_kinds() { return all_kinds; }

}  // namespace scree::tools
