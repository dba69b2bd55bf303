#include "run/outputs.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "run/messages.hpp"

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

Outputs::Outputs(const RunOptions& options, bool standard_output_is_taken, Processes& processes)
    : processes_(processes), every_(options.every), use_standard_output_(standard_output_is_taken) {
  for (const OutputKind& kind : output_kinds()) {
    const auto chosen = options.outputs.find(kind.flag);
    if (chosen == options.outputs.end()) continue;
    entries_.push_back({&kind, kind.open(processes.is_root() || kind.is_in_pieces ? chosen->second : "/dev/null")});
    RunOutput& output = *entries_.back().output;
    if (output.is_standard_output() && std::exchange(use_standard_output_, true)) {
      throw Error("only one output can go to standard output");
    }
    output.take_frames_every(std::max<std::int64_t>(every_, 1));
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
  for (Entry& entry : entries_) entry.is_ok = attempt([&] { entry.output->after_step(scene); });
}

void Outputs::write_frames(const OpenScene& scene, bool of_those_due) {
  for (Entry& entry : entries_) {
    const Frames frames = entry.kind->frames;
    const bool is_due = every_ > 0 ? scene.steps_done % every_ == 0 : frames == Frames::EveryStep;
    if (frames == Frames::None || is_due != of_those_due) continue;
    processes_.list_bodies();
    entry.is_ok &= attempt([&] { entry.output->write_frame(scene); });
  }
}

void Outputs::note_progress(OpenScene& scene) const {
  if (!scene.csv_digests) scene.csv_digests.emplace();
  for (const Entry& entry : entries_) {
    if (entry.is_ok) entry.output->note_progress(scene);
  }
}

void Outputs::publish() {
  for (const Entry& entry : entries_) {
    if (entry.kind->frames != Frames::LastStep || every_ > 0) entry.output->publish();
  }
}

void Outputs::commit(const RunReport& report) {
  for (const Entry& entry : entries_) {
    const auto finish = [&] {
      entry.output->end(report);
      entry.output->finish();
    };
    const bool is_finished = entry.is_ok && attempt(finish);
    if (processes_.largest(is_finished ? 0 : 1) == 0) attempt([&] { entry.output->commit(); });
  }
}

bool Outputs::attempt(const std::function<void()>& work) try {
  work();
  return true;
} catch (const std::exception& error) {
  if (failure_) tell(cause_);
  failure_ = std::current_exception();
  cause_ = error.what();
  return false;
}

void Outputs::throw_if_failed() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace scree::tools
