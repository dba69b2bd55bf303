// OBJ is read here and not by tinyobjloader, which takes a number that it cannot parse for zero without a word.
#include "input/vertex_file.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>

#include "input/input_file.hpp"
#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t largest_file = 256'000'000;
constexpr std::size_t stl_header_size = 84;
constexpr std::size_t stl_triangle_size = 50;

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
    const std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size());
    line_ = rest_.substr(0, end);
    line_ = line_.substr(0, line_.find('#'));
    rest_.remove_prefix(end);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++line_number_;
    return true;
  }

  /// Empty at the end of the line, unless a backslash continues it.
  std::string_view word() {
    for (;;) {
      constexpr std::string_view blanks = " \t\f\v";
      line_.remove_prefix(std::min(line_.find_first_not_of(blanks), line_.size()));
      std::string_view found = line_.substr(0, line_.find_first_of(blanks));
      const bool continues = found.ends_with('\\') && line_.find_first_not_of(blanks, found.size()) == line_.npos;
      if (continues) found.remove_suffix(1);
      line_.remove_prefix(found.size());
      if (!continues || !found.empty() || !next_line()) return found;
    }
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
  std::size_t line_number_ = 0;
};

/// A hull needs no faces, but one that names a missing vertex shows that the file is damaged.
std::vector<Vec3> read_obj(std::string_view text) {
  WordReader reader(text);
  std::vector<Vec3> vertices;
  double highest_index = 0;
  std::size_t highest_line = 0;
  while (reader.next_line()) {
    const std::string statement = lower_case(reader.word());
    if (statement == "v") vertices.push_back(reader.vertex());
    if (statement != "f") continue;
    for (std::string_view corner = reader.word(); !corner.empty(); corner = reader.word()) {
      const double index = parse_number(corner.substr(0, corner.find('/'))).value_or(0);
      // A negative index counts back from the latest vertex.
      if (index == 0 || index != std::floor(index) || -index > static_cast<double>(vertices.size())) {
        reader.fail(in_quotes(corner) + " names no vertex");
      }
      if (index > highest_index) std::tie(highest_index, highest_line) = std::pair(index, reader.line_number());
    }
  }
  if (highest_index > static_cast<double>(vertices.size())) {
    throw Error("line " + number_text(highest_line) + ": a face names vertex " + number_text(highest_index) +
                ", but the file has " + count_text(vertices.size()));
  }
  return vertices;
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

/// Many binary files also start with "solid". But the top byte of any count below 16 million is zero, which text
/// never holds.
std::vector<Vec3> read_stl(std::string_view bytes) {
  const bool is_binary = bytes.substr(0, stl_header_size).find('\0') != std::string_view::npos;
  return is_binary ? read_binary_stl(bytes) : read_text_stl(bytes);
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

std::vector<Vec3> read_vertices(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".obj" && extension != ".stl") throw Error("must be an OBJ or STL file, named .obj or .stl");
  const std::string bytes = contents_of(path);
  std::vector<Vec3> vertices = extension == ".obj" ? read_obj(bytes) : read_stl(bytes);
  if (vertices.empty()) throw Error("holds no vertices");

  for (Vec3& vertex : vertices) vertex += Vec3{};  // turns -0 into 0, so that equal vertices have equal bits
  std::sort(vertices.begin(), vertices.end(),
            [](const Vec3& a, const Vec3& b) { return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z); });
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  return vertices;
}

}  // namespace scree::tools
