#include "input/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <system_error>

#include "input/from_text.hpp"

namespace scree::tools {

std::ifstream open_input(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw Error("is a directory, not a file", ErrorCode::InputOutput);
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw Error("cannot be read: " + std::generic_category().message(errno), ErrorCode::InputOutput);
  if (stream.peek() == std::ifstream::traits_type::eof())
    throw stream.bad() ? Error("cannot be read", ErrorCode::InputOutput) : Error("is empty");
  // Taken from the stream's buffer and put back, since a pipe cannot be read again.
  std::string start(32, '\0');
  for (auto taken = stream.readsome(start.data(), std::ssize(start)); taken > 0; --taken) stream.unget();
  if (start.starts_with("version https://git-lfs")) throw Error("is a Git LFS pointer; fetch it with git lfs pull");
  if (start.starts_with("\x1F\x8B")) throw Error("is compressed with gzip; unpack it");
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0"))
    throw Error("is a workbook or an archive; save the sheet as CSV, or unpack the file");
  return stream;
}

std::string read_bytes(const std::filesystem::path& path, std::uint64_t most) {
  std::ifstream stream = open_input(path);
  std::string bytes;
  while (stream && bytes.size() < most) {
    const std::size_t done = bytes.size();
    bytes.resize(done + std::min<std::uint64_t>(most - done, std::size_t{1} << 20));
    stream.read(bytes.data() + done, static_cast<std::streamsize>(bytes.size() - done));
    bytes.resize(done + static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.bad()) throw Error("cannot be read to its end", ErrorCode::InputOutput);
  return bytes;
}

void refuse_file(const std::filesystem::path& path, const Error& error) {
  throw Error(path.string() + ": " + error.what(),
              error.code() == ErrorCode::InputOutput ? error.code() : ErrorCode::BadFile);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::optional<double> number = from_text<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

}  // namespace scree::tools
