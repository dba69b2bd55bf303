// What happens between bodies, as the CSV files of --events and --contacts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "output/output_file.hpp"
#include "scene/scene.hpp"

namespace scree::tools {

/// Writes rows about a world's last step, with the scene's ids and names in place of handles. The world must have been
/// asked for the reports.
class EventWriter {
 public:
  EventWriter(const SceneWorld& simulation, const SceneNames& names);

  static void write_event_header(OutputFile& file);
  static void write_contact_header(OutputFile& file);
  void write_events(OutputFile& file, std::int64_t step) const;
  void write_contacts(OutputFile& file, std::int64_t step) const;

 private:
  /// Appends the id and the name, which are both empty for no body.
  void append_body(std::string& row, BodyId body) const;

  const World& world_;
  const SceneNames& names_;
  std::vector<std::uint32_t> ids_;  ///< by the index of a handle
};

}  // namespace scree::tools
