#include "fuzz/targets.hpp"

#include <array>
#include <fstream>
#include <set>
#include <sstream>

namespace scree::fuzz {

std::span<const Target> targets() {
  static constexpr std::array<Target, 6> all{{{"checkpoint", run_checkpoint, checkpoint_seeds},
                                              {"packet", run_packet, packet_seeds},
                                              {"mesh", run_mesh, mesh_seeds},
                                              {"gltf", run_gltf, gltf_seeds},
                                              {"scene", run_scene, scene_seeds},
                                              {"table", run_table, table_seeds}}};
  return all;
}

std::vector<std::string> files_in(const std::filesystem::path& folder, std::string_view extensions) {
  std::set<std::filesystem::path> paths;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(SCREE_SOURCE_DIRECTORY / folder)) {
    if (path.has_extension() && extensions.find(path.extension().string()) != std::string_view::npos)
      paths.insert(path);
  }
  std::vector<std::string> contents;
  for (const std::filesystem::path& path : paths) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    contents.push_back(bytes.str());
  }
  return contents;
}

}  // namespace scree::fuzz
