// The output of --record.
#pragma once

#include <cstdint>
#include <filesystem>

#include "gltf/recorder.hpp"
#include "input/input_file.hpp"
#include "run/run_output.hpp"

namespace scree::tools {

class RecordFile : public FileOutput {
 public:
  explicit RecordFile(const std::filesystem::path& path) : FileOutput(path), recorder_(path) {
    if (lower_case(path.extension().string()) == ".gltf")
      throw Error("--record " + path.string() + ": a recording is binary glTF, so its name must end in .glb");
  }

  void write_frame(const OpenScene& scene) override {
    recorder_.add_frame(scene.made, scene.names, scene.time);
    // Frames are evenly spaced from the second on, even in a resumed run. So one that cannot fit is refused early.
    if (++frames_ == 3 && scene.made.sinks().empty())
      recorder_.check_room_for(static_cast<std::uint64_t>(scene.steps_left / (scene.steps_done - last_step_)));
    last_step_ = scene.steps_done;
  }

  void end(const RunReport& /*report*/) override { recorder_.write(file()); }

 private:
  gltf::Recorder recorder_;
  std::int64_t frames_ = 0;
  std::int64_t last_step_ = 0;
};

}  // namespace scree::tools
