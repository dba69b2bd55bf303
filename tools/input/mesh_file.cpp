// OBJ is read here and not by tinyobjloader, which takes a number that it cannot parse for zero without a word.
#include "input/mesh_file.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <tuple>

#include "input/input_file.hpp"
#include "input/polygon.hpp"
#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t largest_file = 1'000'000'000;
constexpr std::size_t stl_header_size = 84;
constexpr std::size_t stl_triangle_size = 50;

constexpr auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; };

/// How many characters come before the first that passes a test.
template <class Test>
std::size_t length_until(std::string_view text, Test test) {
  return static_cast<std::size_t>(std::find_if(text.begin(), text.end(), test) - text.begin());
}

std::string_view from_first_word(std::string_view text) {
  return text.substr(length_until(text, std::not_fn(is_blank)));
}

/// Splits text into lines and words. Any kind of line end will do.
class WordReader {
 public:
  explicit WordReader(std::string_view text) : rest_(text) {
    refuse_wide_text(text);
    if (text.find('\0') != std::string_view::npos) throw Error("holds zero bytes, so it is not a text file");
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  }

  bool next_line() {
    if (rest_.empty()) return false;
    const std::size_t end = length_until(rest_, [](char c) { return c == '\n' || c == '\r'; });
    line_ = rest_.substr(0, std::min(end, rest_.substr(0, end).find('#')));
    comment_size_ = end - line_.size();
    rest_.remove_prefix(end);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++line_number_;
    return true;
  }

  /// Empty at the end of the line, unless a backslash continues it.
  std::string_view word() {
    for (;;) {
      line_ = from_first_word(line_);
      std::string_view found = line_.substr(0, length_until(line_, is_blank));
      const bool continues = found.ends_with('\\') && from_first_word(line_.substr(found.size())).empty();
      if (continues) found.remove_suffix(1);
      line_.remove_prefix(found.size());
      if (!continues || !found.empty() || !next_line()) return found;
    }
  }

  /// The rest of the line. 3ds Max writes names such as "Material #25", so here a # starts no comment.
  [[nodiscard]] std::string_view name() const {
    std::string_view text = from_first_word({line_.data(), line_.size() + comment_size_});
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
  }

  Vec3 vertex() {
    const float x = coordinate();
    const float y = coordinate();
    const float z = coordinate();
    return {x, y, z};
  }

  [[nodiscard]] std::size_t line_number() const { return line_number_; }
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("line " + number_text(line_number_) + ": " + cause);
  }

 private:
  float coordinate() {
    const std::string_view text = word();
    if (text.empty()) fail("a vertex needs three numbers");
    const std::optional<double> number = parse_number(text);
    if (!number) fail(in_quotes(text) + " is not a finite number");
    if (std::abs(*number) > std::numeric_limits<float>::max()) fail(in_quotes(text) + " is too large");
    return static_cast<float>(*number);
  }

  std::string_view rest_;
  std::string_view line_;
  std::size_t comment_size_ = 0;
  std::size_t line_number_ = 0;
};

/// A face may name a vertex that comes later, so polygons are cut into triangles only once all has been read.
struct ObjFile {
  struct Face {
    std::size_t end = 0;  ///< in `corners`
    std::size_t line = 0;
    std::string_view material;
  };

  std::vector<Vec3> vertices;
  std::vector<std::uint32_t> corners;
  std::vector<Face> faces;
};

/// The vertex of "7", "7/2", "7//5" or "7/2/5", counted from 0.
std::uint32_t read_corner(std::string_view corner, std::size_t vertices_so_far, const WordReader& reader) {
  double index = parse_number(corner.substr(0, corner.find('/'))).value_or(0);
  if (index < 0) index += static_cast<double>(vertices_so_far) + 1;  // it counts back from the latest vertex
  if (index < 1 || index != std::floor(index) || index > std::numeric_limits<std::uint32_t>::max()) {
    reader.fail(in_quotes(corner) + " names no vertex");
  }
  return static_cast<std::uint32_t>(index - 1);
}

/// A hull needs no faces, but one that names a missing vertex shows that the file is damaged.
ObjFile read_obj(std::string_view text) {
  WordReader reader(text);
  ObjFile file;
  std::string_view material;
  while (reader.next_line()) {
    const std::string statement = lower_case(reader.word());
    if (statement == "v") file.vertices.push_back(reader.vertex());
    if (statement == "usemtl") material = reader.name();
    if (statement != "f") continue;
    for (std::string_view corner = reader.word(); !corner.empty(); corner = reader.word()) {
      file.corners.push_back(read_corner(corner, file.vertices.size(), reader));
    }
    file.faces.push_back({file.corners.size(), reader.line_number(), material});
  }
  std::size_t corner = 0;
  for (const ObjFile::Face& face : file.faces) {
    for (; corner < face.end; ++corner) {
      if (file.corners[corner] < file.vertices.size()) continue;
      throw Error("line " + number_text(face.line) + ": a face names vertex " + number_text(file.corners[corner] + 1) +
                  ", but the file has " + count_text(file.vertices.size()));
    }
  }
  return file;
}

MeshFile mesh_of_obj(ObjFile obj) {
  MeshFile file{.mesh = {.vertices = std::move(obj.vertices)}};
  std::vector<MeshFile::MaterialRun>& runs = file.material_runs;
  file.mesh.triangles.reserve(obj.faces.size());
  std::size_t start = 0;
  for (const ObjFile::Face& face : obj.faces) {
    const std::size_t size = face.end - start;
    if (size < 3 || size > most_polygon_corners) {
      throw Error("line " + number_text(face.line) + ": a face must have from 3 to " +
                  count_text(most_polygon_corners) + " corners, got " + count_text(size));
    }
    add_polygon(file.mesh, std::span(obj.corners).subspan(start, size));
    if (runs.empty() || runs.back().name != face.material) runs.push_back({std::string(face.material)});
    runs.back().end = file.mesh.triangles.size();
    start = face.end;
  }
  return file;
}

std::vector<Vec3> read_text_stl(std::string_view text) {
  WordReader reader(text);
  std::vector<Vec3> vertices;
  bool has_ended = false;
  while (reader.next_line()) {
    for (std::string word = lower_case(reader.word()); !word.empty(); word = lower_case(reader.word())) {
      if (word == "solid" || word == "endsolid") {
        has_ended = word == "endsolid";
        break;  // the rest of the line is a name
      }
      if (word == "vertex") vertices.push_back(reader.vertex());
      if (word == "endloop" && vertices.size() % 3 != 0) reader.fail("a facet must have three vertices");
    }
  }
  if (has_ended && vertices.size() % 3 != 0) reader.fail("a facet must have three vertices");
  if (!has_ended && !vertices.empty()) reader.fail("there is no \"endsolid\"; the file may have been cut off");
  return vertices;
}

std::uint32_t little_endian_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  for (std::size_t i = 0; i < 4; ++i) word |= std::uint32_t{static_cast<unsigned char>(bytes[offset + i])} << (8 * i);
  return word;
}

std::vector<Vec3> read_binary_stl(std::string_view bytes) {
  if (bytes.size() < stl_header_size) throw Error("is too short for a binary STL file; it may have been cut off");
  const std::size_t stated = little_endian_at(bytes, stl_header_size - 4);
  const std::size_t present = (bytes.size() - stl_header_size) / stl_triangle_size;
  if (stated != present) {
    refuse_wide_text(bytes);
    throw Error("its header counts " + count_text(stated) + " triangles, but it holds " + count_text(present) +
                (present < stated ? "; it may have been cut off" : ""));
  }
  std::vector<Vec3> vertices;
  vertices.reserve(3 * stated);
  for (std::size_t triangle = 0; triangle < stated; ++triangle) {
    const auto coordinate = [&](std::size_t field) {
      const std::size_t offset = stl_header_size + triangle * stl_triangle_size + 4 * field;
      const auto value = std::bit_cast<float>(little_endian_at(bytes, offset));
      if (!std::isfinite(value)) throw Error("triangle " + number_text(triangle + 1) + ": a vertex is not finite");
      return value;
    };
    // Fields 0 to 2 are the normal.
    for (const std::size_t x : {3, 6, 9}) vertices.push_back({coordinate(x), coordinate(x + 1), coordinate(x + 2)});
  }
  return vertices;
}

/// Many binary files also start with "solid". But their count and first triangles hold zero bytes, which text never
/// does.
std::vector<Vec3> read_stl(std::string_view bytes) {
  const bool is_binary = bytes.substr(0, stl_header_size + 8 * stl_triangle_size).find('\0') != std::string_view::npos;
  return is_binary ? read_binary_stl(bytes) : read_text_stl(bytes);
}

/// STL repeats a vertex for each of its six or so triangles. A hash table with linear probing finds the twins.
MeshFile mesh_of_stl(std::span<const Vec3> corners) {
  constexpr std::uint32_t vacant = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> table(std::bit_ceil(2 * corners.size()), vacant);
  Mesh mesh;
  const auto index_of = [&](const Vec3& vertex) {
    std::uint64_t hash = 0;
    for (const float coordinate : {vertex.x, vertex.y, vertex.z}) {
      hash = (hash ^ (hash >> 32) ^ std::bit_cast<std::uint32_t>(coordinate)) * 0x9E3779B97F4A7C15;
    }
    for (std::size_t place = hash >> 32;; ++place) {
      std::uint32_t& entry = table[place & (table.size() - 1)];
      if (entry == vacant) {
        entry = static_cast<std::uint32_t>(mesh.vertices.size());
        mesh.vertices.push_back(vertex);
      }
      if (mesh.vertices[entry] == vertex) return entry;
    }
  };
  mesh.triangles.reserve(corners.size() / 3);
  for (std::size_t i = 0; i < corners.size(); i += 3) {
    mesh.triangles.push_back({index_of(corners[i]), index_of(corners[i + 1]), index_of(corners[i + 2])});
  }
  return {.mesh = std::move(mesh), .material_runs = {{.end = corners.size() / 3}}};
}

/// False for STL. Any other kind of file is refused.
bool is_obj(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".obj" && extension != ".stl") throw Error("must be an OBJ or STL file, named .obj or .stl");
  return extension == ".obj";
}

std::string contents_of(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) throw Error("is not a regular file");
  std::ifstream stream = open_input(path);
  const std::uintmax_t size = std::filesystem::file_size(path);
  if (size > largest_file) throw Error("is larger than " + count_text(largest_file) + " bytes");
  std::string bytes(size, '\0');
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) throw Error("cannot be read to its end");
  return bytes;
}

}  // namespace

MeshFile read_mesh(const std::filesystem::path& path) {
  MeshFile file = is_obj(path) ? mesh_of_obj(read_obj(contents_of(path))) : mesh_of_stl(read_stl(contents_of(path)));
  if (file.mesh.triangles.empty()) throw Error("holds no faces");
  return file;
}

std::vector<Vec3> read_vertices(const std::filesystem::path& path) {
  std::vector<Vec3> vertices = is_obj(path) ? read_obj(contents_of(path)).vertices : read_stl(contents_of(path));
  if (vertices.empty()) throw Error("holds no vertices");

  for (Vec3& vertex : vertices) vertex += Vec3{};  // turns -0 into 0, so that equal vertices have equal bits
  std::sort(vertices.begin(), vertices.end(),
            [](const Vec3& a, const Vec3& b) { return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z); });
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  return vertices;
}

}  // namespace scree::tools
