#include "run/choose_reports.hpp"

#include "run/messages.hpp"

namespace scree::tools {

// Switching contacts on wakes every body and restarts its wait for sleep, and which pairs touch depends on their past.
// So only a record that has been kept from the first step leaves a resumed run as an unbroken one would be.
void choose_reports(OpenScene& scene, const Needs& needs, const RunOptions& options) {
  World& world = scene.made.world;
  const bool is_late = scene.is_snapshot && !reports(world).contacts;
  const bool keeps = options.keep_contacts.value_or(!options.save.empty() && !is_late);
  const bool contacts = keeps || needs.contacts;
  if (contacts && is_late) {
    const std::string cause = options.scene.string() + ": was saved without a record of its contacts";
    if (!keeps && world.settings().sleep) {
      throw Error(cause + ", which these outputs need. Starting one wakes every body, and so changes the run; " +
                  "add --keep-contacts yes to accept that");
    }
    warn(cause + "; there are none until the first step, in which all begin");
  }
  set_reports(world, {.contacts = contacts,
                      .bodies = needs.body_events || (contacts && !options.save.empty()),
                      .hit_speed = scene.hit_speed});
  world.set_tracing(needs.tasks);
}

}  // namespace scree::tools
