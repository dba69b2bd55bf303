#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <sstream>
#include <string>

#include "scene/scene_world.hpp"

namespace scree::tools {

inline const std::filesystem::path source_directory = SCREE_SOURCE_DIRECTORY;
inline const std::filesystem::path version_1_scene = source_directory / "tests/tools/data/version_1.json";

/// The message of the `Error` that a call throws.
template <class Call>
std::string error_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline std::string repeated(const std::string& text, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

/// Gives each test an empty directory.
class ScratchTest : public testing::Test {
 protected:
  void SetUp() override {
    const std::filesystem::path fresh = testing::TempDir() + "scree-test-" + std::to_string(std::random_device()());
    ASSERT_TRUE(std::filesystem::create_directory(fresh));
    directory = fresh;
  }
  void TearDown() override { std::filesystem::remove_all(directory); }

  std::filesystem::path write(const std::string& name, const std::string& bytes) {
    std::ofstream(directory / name, std::ios::binary) << bytes;
    return directory / name;
  }

  [[nodiscard]] std::string read(const std::filesystem::path& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(directory / name, std::ios::binary).rdbuf();
    return bytes.str();
  }

  [[nodiscard]] std::set<std::string> file_names() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(directory))
      names.insert(entry.path().filename().string());
    return names;
  }

  Scene load(const std::string& text) { return load_scene(write("scene.json", text)); }

  /// Why a scene cannot be loaded or made into a world, after the file's name, which must come first.
  std::string refusal(const std::string& text) {
    const std::string message = error_of([&] { make_world(load(text), {.threads = 1}); });
    const std::string file = (directory / "scene.json").string() + ": ";
    EXPECT_THAT(message, testing::StartsWith(file)) << text.substr(0, 200);
    return message.starts_with(file) ? message.substr(file.size()) : message;
  }

  std::filesystem::path directory;
};

}  // namespace scree::tools
