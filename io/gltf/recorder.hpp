// A run as a glTF animation. See docs/gltf.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "gltf/format.hpp"
#include "gltf/recorded_meshes.hpp"
#include "gltf/sorting_spool.hpp"
#include "scene/scene_world.hpp"

namespace scree::tools::gltf {

/// A .glb begins with a table of its contents and keeps each body's poses together, so nothing can be written until the
/// end. Till then all is spooled, and memory follows only the bodies that are alive.
class Recorder {
 public:
  /// `target` is the path of the file that `write` will be given.
  explicit Recorder(const std::filesystem::path& target, std::uint64_t most_bytes = most_file_bytes);

  /// The animation starts at the first frame's time. This and the calls below throw `Error` if the file would be too
  /// large.
  void add_frame(const SceneWorld& scene, const SceneNames& names, double seconds);
  /// Looks ahead, for a run in which no body will be removed.
  void check_room_for(std::uint64_t more_frames) const;
  /// Once, after the last frame.
  void write(OutputFile& file);

 private:
  struct Key {
    std::uint32_t node = 0;
    Vec3 translation;
    Quat rotation;
  };

  /// A body's time in the recording.
  struct Track {
    std::uint32_t node = 0;
    std::uint32_t first_frame = 0;
    std::uint32_t keys = 0;  ///< none for a static body
    float first_time = 0;
    float last_time = 0;
    float gone_time = 0;  ///< of the first frame that lacks it; 0 if there is none
    Vec3 scale;
  };

  struct Living {
    std::uint64_t id = 0;
    bool moves = false;
    Quat rotation;  ///< in the last frame
    Track track;
  };

  struct Animation;

  void choose_origin(const SceneWorld& scene);
  Key key_of(const World& world, BodyId body, Living& living) const;
  Living enrol(const SceneWorld& scene, const SceneNames& names, BodyId body);
  void animate(const Track& track, Animation& animation);
  void check_size(double bytes) const;

  std::filesystem::path target_;
  std::uint64_t most_bytes_;
  Spool nodes_;
  Spool accessors_;
  Spool times_;
  RecordedMeshes looks_;
  SortingSpool<Key> keys_;
  SortingSpool<Track> tracks_;  ///< of the bodies that have gone

  std::vector<Living> living_;  ///< by ascending id
  std::uint64_t moving_ = 0;    ///< how many of them
  Position origin_;             ///< which poses are measured from
  double start_ = 0;
  float time_ = 0;  ///< of the last frame
  std::uint32_t frames_ = 0;
};

}  // namespace scree::tools::gltf
