#include "run/outputs.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace scree::tools {
namespace {

/// Such as "--state, --contacts or --log".
std::string flags_with_frames() {
  std::string list;
  for (const OutputKind& kind : output_kinds()) {
    if (kind.frames != Frames::None) list.append(list.empty() ? "" : ", ").append(kind.flag);
  }
  return list.replace(list.rfind(','), 1, " or");
}

}  // namespace

Outputs::Outputs(const RunOptions& options, bool standard_output_is_taken, Crew& crew)
    : crew_(crew), every_(options.every), use_standard_output_(standard_output_is_taken) {
  for (const OutputKind& kind : output_kinds()) {
    const auto chosen = options.outputs.find(kind.flag);
    if (chosen == options.outputs.end()) continue;
    entries_.push_back({&kind, kind.open(crew.leads() || kind.is_in_pieces ? chosen->second : "/dev/null")});
    RunOutput& output = *entries_.back().output;
    if (output.is_standard_output() && std::exchange(use_standard_output_, true)) {
      throw Error("only one output can go to standard output");
    }
    if (options.append) output.append_to_earlier();
  }
  const auto has_frames = [](const Entry& entry) { return entry.kind->frames != Frames::None; };
  if (every_ > 0 && std::ranges::none_of(entries_, has_frames)) throw Error("--every requires " + flags_with_frames());
}

Needs Outputs::needs() const {
  Needs all;
  for (const Entry& entry : entries_) {
    all.contacts |= entry.kind->needs.contacts;
    all.body_events |= entry.kind->needs.body_events;
    all.tasks |= entry.kind->needs.tasks;
  }
  return all;
}

void Outputs::begin(const OpenScene& scene) {
  for (const Entry& entry : entries_) entry.output->begin(scene);
}

void Outputs::after_step(const OpenScene& scene) {
  for (const Entry& entry : entries_) entry.output->after_step(scene);
}

void Outputs::write_frames(const OpenScene& scene, bool is_last) {
  for (const auto& [kind, output] : entries_) {
    const bool is_due = every_ > 0 ? scene.steps_done % every_ == 0 : kind->frames == Frames::EveryStep;
    if (kind->frames == Frames::None || !(is_due || is_last)) continue;
    crew_.list_bodies();
    output->write_frame(scene);
  }
}

void Outputs::publish() {
  for (const auto& [kind, output] : entries_) {
    if (kind->frames != Frames::LastStep || every_ > 0) output->publish();
  }
}

void Outputs::finish(const RunReport& report) {
  for (const Entry& entry : entries_) entry.output->end(report);
  for (const Entry& entry : entries_) entry.output->finish();
  crew_.meet();
}

void Outputs::commit() {
  for (const Entry& entry : entries_) entry.output->commit();
}

}  // namespace scree::tools
