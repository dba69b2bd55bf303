// OBJ is read here and not by tinyobjloader, which takes a number that it cannot parse for zero without a word.
#include "input/mesh_file.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory_resource>
#include <sstream>
#include <tuple>
#include <unordered_map>

#include "input/input_file.hpp"
#include "input/polygon.hpp"
#include "input/text_file.hpp"
#include "output/bytes.hpp"
#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t stl_header_size = 84;
constexpr std::size_t stl_triangle_size = 50;

/// Exporters write comments and names in the local code page. No number depends on them, so they need not be UTF-8.
std::string text_of(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  return TextStream(stream, {.is_strict = false}).take_all();
}

/// Removes the characters before the first that passes a test, and returns them.
template <class Test>
std::string_view take_until(std::string_view& text, Test test) {
  const std::string_view taken(text.begin(), std::ranges::find_if(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

/// Splits text into lines and words. Any kind of line end will do.
class WordReader {
 public:
  explicit WordReader(std::string_view text) : rest_(text) {
    if (text.find('\0') != std::string_view::npos) throw Error("holds zero bytes; save it as UTF-8 text");
  }

  bool next_line() {
    if (rest_.empty()) return false;
    line_ = take_until(rest_, [](char c) { return c == '\n' || c == '\r'; });
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++line_number;
    return true;
  }

  /// Empty at a comment or the end of the line, unless a backslash continues it.
  std::string_view word() {
    for (;;) {
      take_until(line_, [](unsigned char c) { return c > ' '; });
      const std::string_view found = take_until(line_, [](unsigned char c) { return c <= ' ' || c == '#'; });
      if (!found.ends_with('\\') || !trimmed(line_.substr(0, line_.find('#'))).empty()) return found;
      if (!next_line() || found.size() > 1) return found.substr(0, found.size() - 1);
    }
  }

  /// The rest of the line. 3ds Max writes names such as "Material #25", so here a # starts no comment.
  [[nodiscard]] std::string_view name() const { return trimmed(line_); }
  Vec3 vertex() { return {coordinate(), coordinate(), coordinate()}; }  // Braces keep the calls in order.
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("line " + number_text(line_number) + ": " + cause);
  }

  std::size_t line_number = 0;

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
};

/// The vertex of "7", "7/2", "7//5" or "7/2/5", counted from 0.
std::uint32_t read_corner(std::string_view corner, std::size_t vertices_so_far, const WordReader& reader) {
  double index = parse_number(corner.substr(0, corner.find('/'))).value_or(0);
  if (index < 0) index += static_cast<double>(vertices_so_far) + 1;  // it counts back from the latest vertex
  if (index < 1 || index != std::floor(index) || index > std::numeric_limits<std::uint32_t>::max())
    reader.fail(in_quotes(corner) + " names no vertex");
  return static_cast<std::uint32_t>(index - 1);
}

MeshFile read_obj(std::string_view text) {
  struct Face {
    std::size_t start, size;  ///< in `corners`
    std::size_t line;
    std::string_view material;
  };
  std::vector<Face> faces;
  std::vector<std::uint32_t> corners;
  MeshFile file;
  auto& [mesh, runs] = file;
  WordReader reader(text);
  for (std::string_view material; reader.next_line();) {
    const std::string statement = lower_case(reader.word());
    if (statement == "v") mesh.vertices.push_back(reader.vertex());
    if (statement == "usemtl") material = reader.name();
    if (statement == "surf") reader.fail("a free-form surface (NURBS) is not read; export it as a polygon mesh");
    if (statement != "f") continue;
    const std::size_t start = corners.size();
    for (std::string_view corner = reader.word(); !corner.empty(); corner = reader.word())
      corners.push_back(read_corner(corner, mesh.vertices.size(), reader));
    const std::size_t size = corners.size() - start;
    if (size > most_polygon_corners) reader.fail("a face has over " + count_text(most_polygon_corners) + " corners");
    if (size >= 3) faces.push_back({start, size, reader.line_number, material});  // A loose edge has no surface.
  }
  // A face may name a vertex that comes later, so polygons are cut into triangles only once all has been read.
  for (const Face& face : faces) {
    const auto polygon = std::span(corners).subspan(face.start, face.size);
    reader.line_number = face.line;
    if (const std::size_t last = std::ranges::max(polygon); last >= mesh.vertices.size())
      reader.fail("a face names vertex " + number_text(last + 1) + ", but the file has " +
                  count_text(mesh.vertices.size()));
    add_polygon(mesh, polygon);
    if (runs.empty() || runs.back().name != face.material) runs.push_back({std::string(face.material)});
    runs.back().end = mesh.triangles.size();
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

std::vector<Vec3> read_binary_stl(std::string_view bytes) {
  if (bytes.size() < stl_header_size) throw Error("is too short for a binary STL file; it may have been cut off");
  std::size_t stated = from_bytes<std::uint32_t>(bytes.substr(stl_header_size - 4));
  bytes.remove_prefix(stl_header_size);
  const std::size_t present = bytes.size() / stl_triangle_size;
  // A writer that cannot seek leaves the count at 0. Zeros at the end are then padding.
  if (stated == 0) stated = std::min(present, (bytes.find_last_not_of('\0') + stl_triangle_size) / stl_triangle_size);
  // Padding or a note may follow. What could be whole triangles that the count leaves out is not dropped.
  const std::string_view tail = bytes.substr(std::min(bytes.size(), stated * stl_triangle_size));
  const bool is_filler = std::ranges::all_of(tail, [&](char byte) { return byte == tail[0]; }) ||
                         std::ranges::all_of(tail, [](char byte) { return byte >= '\t' && byte <= '~'; });
  if (stated > present || (tail.size() % stl_triangle_size == 0 && !is_filler)) {
    throw Error("its header counts " + count_text(stated) + " triangles, but it holds " + count_text(present) +
                (present < stated ? "; it may have been cut off" : ""));
  }
  std::vector<Vec3> vertices;
  vertices.reserve(3 * stated);
  for (std::size_t triangle = 0; triangle < stated; ++triangle) {
    const auto coordinate = [&](std::size_t field) {
      const auto value = from_bytes<float>(bytes.substr(triangle * stl_triangle_size + 4 * field));
      if (!std::isfinite(value)) throw Error("triangle " + number_text(triangle + 1) + ": a vertex is not finite");
      return value;
    };
    // Fields 0 to 2 are the normal.
    for (const std::size_t x : {3, 6, 9}) vertices.push_back({coordinate(x), coordinate(x + 1), coordinate(x + 2)});
  }
  return vertices;
}

MeshFile read_stl(std::string bytes) {
  // Many binary files also start with "solid". But their count and first triangles hold zeros, which text never does.
  const std::string start = text_of(bytes.substr(0, stl_header_size + 8 * stl_triangle_size));
  const bool is_binary = start.find('\0') != std::string::npos;
  const std::vector<Vec3> corners = is_binary ? read_binary_stl(bytes) : read_text_stl(text_of(std::move(bytes)));
  // STL repeats a vertex for each of its six or so triangles.
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<std::string_view, std::uint32_t> indices(corners.size() / 4, &memory);
  Mesh mesh;
  mesh.triangles.resize(corners.size() / 3);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const auto [entry, is_new] =
        indices.try_emplace({reinterpret_cast<const char*>(&corners[i]), sizeof(Vec3)}, indices.size());
    if (is_new) mesh.vertices.push_back(corners[i]);
    mesh.triangles[i / 3][i % 3] = entry->second;
  }
  return {.mesh = std::move(mesh), .material_runs = {{.end = corners.size() / 3}}};
}

MeshFile read_file(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".obj" && extension != ".stl") throw Error("must be an OBJ or STL file, named .obj or .stl");
  std::error_code unknown;
  if (std::filesystem::is_other(path, unknown)) throw Error("is not a regular file");
  if (std::filesystem::file_size(path, unknown) > largest_text_file && !unknown) throw Error("is larger than 1 GB");
  std::string bytes = read_bytes(path, largest_text_file);
  return extension == ".obj" ? read_obj(text_of(std::move(bytes))) : read_stl(std::move(bytes));
}

}  // namespace

MeshFile read_mesh(const std::filesystem::path& path) {
  MeshFile file = read_file(path);
  if (file.mesh.triangles.empty()) throw Error("holds no faces");
  return file;
}

std::vector<Vec3> read_vertices(const std::filesystem::path& path) {
  const Mesh mesh = read_file(path).mesh;
  if (mesh.vertices.empty()) throw Error("holds no vertices");
  std::vector<Vec3> vertices = mesh.triangles.empty() ? mesh.vertices : std::vector<Vec3>();
  for (const auto& [a, b, c] : mesh.triangles)
    vertices.insert(vertices.end(), {mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]});

  for (Vec3& vertex : vertices) vertex += Vec3{};  // turns -0 into 0, so that equal vertices have equal bits
  std::ranges::sort(vertices, {}, [](const Vec3& v) { return std::tie(v.x, v.y, v.z); });
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  return vertices;
}

}  // namespace scree::tools
