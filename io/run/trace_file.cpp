#include "run/trace_file.hpp"

#include <cmath>

#include "output/text.hpp"

namespace scree::tools {
namespace {

std::string track_name_event(int track, const std::string& name) {
  return ",\n"
         R"({"ph":"M","pid":1,"tid":)" +
         number_text(track + 1) + R"(,"name":"thread_name","args":{"name":)" + json_string(name) + "}}";
}

}  // namespace

void TraceFile::begin(const OpenScene& scene) {
  const int threads = scene.made.world.settings().threads;
  file().write(R"({"displayTimeUnit":"ms","traceEvents":[)"
               "\n"
               R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"scree"}})");
  file().write(track_name_event(0, "steps"));
  for (int thread = 0; thread < threads; ++thread)
    file().write(track_name_event(thread + 1, "thread " + number_text(thread)));
}

void TraceFile::after_step(const OpenScene& scene) {
  const StepProfile profile = scene.made.world.profile();
  add_span({.name = "step", .seconds = profile.seconds}, 0,
           R"(,"args":{"step":)" + number_text(scene.steps_done) + R"(,"awake_bodies":)" +
               number_text(profile.awake_bodies) + R"(,"pairs":)" + number_text(profile.pairs) + R"(,"contacts":)" +
               number_text(profile.contacts) + "}");
  for (const TaskTime& task : profile.tasks) add_span(task, task.thread + 1, "");
  elapsed_ += profile.seconds;
}

void TraceFile::end(const RunReport& /*report*/) { file().write("\n]}\n"); }

void TraceFile::add_span(const TaskTime& span, int track, const std::string& more) {
  // Both ends are rounded, not the length, since a viewer drops a span that overlaps its neighbour by a nanosecond.
  const double start = std::round((elapsed_ + span.start) * 1e9);
  const double end = std::round((elapsed_ + (span.start + span.seconds)) * 1e9);
  file().write(
      ",\n"
      R"({"ph":"X","pid":1,"tid":)" +
      number_text(track + 1) + R"(,"name":)" + json_string(span.name) + R"(,"ts":)" + fixed_text(start / 1e3, 3) +
      R"(,"dur":)" + fixed_text((end - start) / 1e3, 3) + more + "}");
}

}  // namespace scree::tools
