// The parsers of the scree program, which read files by name.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>
#include <system_error>

#include "fuzz/targets.hpp"
#include "gltf/format.hpp"
#include "gltf/load_gltf.hpp"
#include "input/mesh_file.hpp"
#include "scene/scene_world.hpp"

namespace scree::fuzz {
namespace {

namespace fs = std::filesystem;

/// A folder for this process, with the files that the seeds name.
class Scratch {
 public:
  Scratch() {
    do {
      folder_ = fs::temp_directory_path() / ("scree-fuzz-" + std::to_string(std::random_device()()));
    } while (!fs::create_directory(folder_));
    for (const char* source : {"examples", "tests/tools/data"}) {
      for (const fs::path& file : fs::directory_iterator(fs::path(SCREE_SOURCE_DIRECTORY) / source)) {
        if (file.extension() == ".obj" || file.extension() == ".stl" || file.extension() == ".csv")
          fs::copy_file(file, folder_ / file.filename(), fs::copy_options::skip_existing);
      }
    }
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  static fs::path write(const char* name, std::string_view bytes) {
    static const Scratch scratch;
    std::ofstream(scratch.folder_ / name, std::ios::binary) << bytes;
    return scratch.folder_ / name;
  }

 private:
  fs::path folder_;
};

/// A scene may rightly ask for millions of bodies, which would be taken for a hang. Each "count" and "rate" that is
/// within the stated limits is cut to a few.
std::string with_few_bodies(std::string text) {
  for (const std::string_view key : {"\"count\"", "\"rate\""}) {
    for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
      const std::size_t start = std::min(text.find_first_of("0123456789", at), text.size());
      char* end = nullptr;
      const double number = std::strtod(text.c_str() + start, &end);
      if (number > 30 && number <= 1e8) text.replace(start, static_cast<std::size_t>(end - text.c_str()) - start, "30");
    }
  }
  return text;
}

/// An input may name files, but only those in the scratch folder.
void keep_to_the_folder(std::string_view input) {
  for (const std::string_view way_out : {"\"/", "..", "\\/", "\"\\\\", "\\u002", "\\u005", "%2"}) {
    if (input.find(way_out) != std::string_view::npos) throw Error("the fuzzer keeps to its own folder");
  }
}

void load_and_step(const fs::path& path) {
  const tools::Scene scene = tools::is_gltf_path(path) ? tools::load_gltf(path) : tools::load_scene(path);
  tools::SceneWorld made = tools::make_world(scene, {.threads = 1});
  for (int step = 0; step < 2; ++step) made.step(scene.dt, std::min(scene.substeps, 2));
}

}  // namespace

void run_gltf(std::string_view input) {
  keep_to_the_folder(input);
  load_and_step(Scratch::write("input.gltf", input));
}

std::vector<std::string> gltf_seeds() {
  std::vector<std::string> seeds = files_in("examples", ".gltf");
  for (std::string json : files_in("tests/fuzz/seeds", ".gltf")) {
    seeds.push_back(json);
    // The same as a .glb, whose buffer has a tetrahedron's corners and then its triangles.
    const std::size_t uri = json.find("\"uri\"");
    json.erase(uri, json.find("\"byteLength\"", uri) - uri);
    constexpr std::array<float, 12> corners{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
    constexpr std::array<std::uint8_t, 12> triangles{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    const auto bytes = [](const auto& value) {
      return std::string(reinterpret_cast<const char*>(&value), sizeof value);
    };
    using tools::gltf::ChunkHeader;
    const std::string chunks = bytes(ChunkHeader{static_cast<std::uint32_t>(json.size()), ChunkHeader::json}) + json +
                               bytes(ChunkHeader{60, ChunkHeader::binary}) + bytes(corners) + bytes(triangles);
    seeds.push_back(bytes(tools::gltf::GlbHeader{.length = static_cast<std::uint32_t>(12 + chunks.size())}) + chunks);
  }
  return seeds;
}

// The first byte says what the rest is.
void run_mesh(std::string_view input) {
  const bool is_obj = input.starts_with('o') || input.starts_with('O');
  const bool as_hull = input.starts_with('O') || input.starts_with('S');
  const fs::path path = Scratch::write(is_obj ? "input.obj" : "input.stl", input.substr(input.empty() ? 0 : 1));
  World world({.threads = 1});
  const ShapeId shape =
      as_hull ? world.add_shape(Hull{tools::read_vertices(path)}) : world.add_shape(tools::read_mesh(path).mesh);
  world.add_body({.shape = shape, .motion = as_hull ? Motion::Dynamic : Motion::Static});
  world.add_body({.shape = world.add_shape(Box{}), .velocity = {0, -30, 0}});
  world.step(1.0F / 60, 1);
  static_cast<void>(cast_ray_all(world, {{0.1, 9, 0.1}, {0, -1, 0}}));
}

std::vector<std::string> mesh_seeds() {
  const std::vector<Vec3> corners{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  std::string text = "solid tetrahedron\n";
  std::string binary = std::string(80, '\0') + std::string("\4\0\0\0", 4);
  for (std::size_t face = 0; face < 4; ++face) {
    text += "facet normal 0 0 1\nouter loop\n";
    binary.append(sizeof(Vec3), '\0');
    for (std::size_t i = 0; i < 3; ++i) {
      const Vec3& corner = corners[(face + i) % 4];
      text +=
          "vertex " + std::to_string(corner.x) + ' ' + std::to_string(corner.y) + ' ' + std::to_string(corner.z) + '\n';
      binary.append(reinterpret_cast<const char*>(&corner), sizeof(corner));
    }
    text += "endloop\nendfacet\n";
    binary.append(2, '\0');
  }
  text += "endsolid\n";
  std::vector<std::string> seeds{
      "s" + text, "S" + text, "s" + binary, "S" + binary,
      "ov 0 0 0\nv 2 0 0\nv 1 0 \\\n 0.5\nv 2 0 2\nv 0 0 2\nusemtl a\nf 1/1 2//2 3 -2 -1 # bent\n"};
  for (const std::string& obj : files_in("examples", ".obj")) seeds.insert(seeds.end(), {"o" + obj, "O" + obj});
  return seeds;
}

void run_scene(std::string_view input) {
  keep_to_the_folder(input);
  load_and_step(Scratch::write("input.json", with_few_bodies(std::string(input))));
}

std::vector<std::string> scene_seeds() {
  std::vector<std::string> seeds = files_in("tests/tools/data", ".json");
  for (const std::string& example : files_in("examples", ".json")) seeds.push_back(with_few_bodies(example));
  return seeds;
}

void run_table(std::string_view input) {
  Scratch::write("input.csv", input);
  load_and_step(
      Scratch::write("table.json", R"({"version": 1, "shapes": {"cube": {"type": "box", "half_extents": [1, 1, 1]}},
                                                 "tables": [{"file": "input.csv"}]})"));
}

std::vector<std::string> table_seeds() {
  const std::string box = "ITEM: TIMESTEP\n5\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\n";
  return {"id,name,x,y,z,radius,vx,mass\n0,\"a, b\",0,1,0,0.5,1e-1,2\n1,c,0,2.5,0,0.25,0,\n",
          "Sample 7\r\n\r\nName;X (mm);Y (mm);Z (mm);Diameter (mm)\r\nfirst;12,5;4;0;8\r\nsecond;1.012,5;4;0;8\r\n",
          "x\ty\tz\tshape\tqx\tqy\tqz\tqw\nm\tcm\tin\t\t\t\t\t\n1\t2\t3\tcube\t0\t0\t0\t1\n",
          "# x [mm] y [mm] z [mm] r name\n1 2 3 0.5 \"a b\"\n",
          box + "ITEM: ATOMS id type xs ys zs radius\n1 1 0.5 0.5 0.5 1\n"};
}

}  // namespace scree::fuzz
