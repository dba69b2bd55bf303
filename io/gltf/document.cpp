#include "gltf/document.hpp"

#include <tiny_gltf.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "gltf/format.hpp"
#include "input/input_file.hpp"
#include "input/json_reader.hpp"
#include "output/text.hpp"
#include "output/utf8_path.hpp"
#include "scree/error.hpp"

namespace scree::tools::gltf {
namespace {

std::string_view take(std::string_view& rest, std::size_t count, const std::string& what) {
  if (count > rest.size()) throw Error("the file ends within " + what + "; it may have been cut off");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

template <class Header>
Header take_header(std::string_view& rest, const std::string& what) {
  Header header;
  std::memcpy(&header, take(rest, sizeof header, what).data(), sizeof header);
  return header;
}

/// A % that begins no escape stands for itself, as some exporters leave it.
std::string percent_decoded(std::string_view uri) {
  std::string text;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                           std::from_chars(&uri[i + 1], &uri[i + 2] + 1, byte, 16).ptr == &uri[i + 2] + 1 && byte != 0;
    text += is_escape ? static_cast<char>(byte) : uri[i];
    if (is_escape) i += 2;
  }
  return text;
}

void check_version(const JsonValue& root) {
  if (!root.is(JsonKind::Object) || !root.find("asset")) throw Error(R"(is not glTF: it has no "asset")");
  const JsonValue version = root.at("asset").at("version");
  if (!version.string().starts_with("2.")) version.fail_expecting("2.0, or another version that begins with 2");
}

}  // namespace

std::optional<JsonValue> find_path(const JsonValue& start, std::initializer_list<std::string_view> keys) {
  std::optional<JsonValue> value = start;
  for (const std::string_view key : keys) {
    if (value) value = value->find(key);
  }
  return value;
}

std::vector<JsonValue> items_of(const JsonValue& object, std::string_view key) { return List(object, {key}).items(); }

List::List(const JsonValue& root, std::initializer_list<std::string_view> keys) : name_(*std::rbegin(keys)) {
  const std::optional<JsonValue> array = find_path(root, keys);
  if (!array) return;
  for (const JsonValue item : array->expect(JsonKind::Array)) items_.push_back(item);
}

std::size_t List::index_of(const JsonValue& reference) const {
  const std::uint64_t index = reference.whole(0, most_file_bytes);
  if (index >= items_.size()) {
    reference.fail("there is no " + std::string(name_) + "[" + number_text(index) + "]; the file has " +
                   (items_.empty() ? "none" : count_text(items_.size())));
  }
  return index;
}

Document::Document(const std::filesystem::path& path) : folder_(path.parent_path()) {
  std::error_code unknown;
  if (std::filesystem::file_size(path, unknown) > most_file_bytes && !unknown) throw Error("is larger than 4 GiB");
  file_ = read_bytes(path, most_file_bytes);
  tree_ = parse_json(file_.starts_with("glTF") ? split_chunks() : file_);
  check_version(root());
}

/// Returns the JSON.
std::string_view Document::split_chunks() {
  std::string_view rest = file_;
  const auto header = take_header<GlbHeader>(rest, "its header");
  if (header.version != GlbHeader{}.version) {
    throw Error("is a .glb of version " + number_text(header.version) + "; only version 2 is read");
  }
  if (header.length > file_.size()) {
    throw Error("has " + count_text(file_.size()) + " of the " + count_text(header.length) +
                " bytes that its header states; it may have been cut off");
  }
  rest = rest.substr(0, std::max<std::size_t>(header.length, sizeof header) - sizeof header);
  const auto first = take_header<ChunkHeader>(rest, "its JSON chunk");
  if (first.type != ChunkHeader::json) throw Error("its first chunk is not JSON");
  const std::string_view json = take(rest, first.length, "its JSON chunk");
  if (!rest.empty()) {
    const auto second = take_header<ChunkHeader>(rest, "its binary chunk");
    if (second.type == ChunkHeader::binary) binary_chunk_ = take(rest, second.length, "its binary chunk");
  }
  return json.substr(0, json.find_last_not_of('\0') + 1);  // some exporters pad it with zeros
}

std::string_view Document::bytes_of(const JsonValue& buffer) {
  const JsonValue stated = buffer.at("byteLength");
  const std::size_t length = stated.whole(1, most_file_bytes);
  std::string_view bytes;
  if (const auto uri = buffer.find("uri")) {
    if (!buffers_.contains(buffer.position())) buffers_[buffer.position()] = fetch(*uri, length);
    bytes = buffers_[buffer.position()];
  } else {
    if (buffer.position() != 0 || !binary_chunk_) buffer.fail(R"(has no "uri", and is not the binary chunk of a .glb)");
    bytes = *binary_chunk_;
  }
  if (bytes.size() < length) {
    stated.fail("is " + count_text(length) + ", but there are only " + count_text(bytes.size()) + " bytes");
  }
  return bytes.substr(0, length);
}

std::string Document::fetch(const JsonValue& uri, std::size_t length) {
  const std::string text(uri.string());
  if (text.starts_with("data:")) {
    std::vector<unsigned char> bytes;
    std::string media_type;
    if (!tinygltf::DecodeDataURI(&bytes, media_type, text, 0, /*checkSize=*/false))
      uri.fail("must be base64 data of type application/octet-stream or application/gltf-buffer");
    return {bytes.begin(), bytes.end()};
  }
  if (text.find("://") != std::string::npos) uri.fail(in_quotes(text) + " is not fetched; give a relative path");

  const std::filesystem::path path = folder_ / utf8_path(percent_decoded(text));
  try {
    std::error_code ignored;
    if (std::filesystem::is_other(path, ignored)) throw Error("is a device or a pipe, not a file");
    buffer_files_.push_back(path);
    return read_bytes(path, length);
  } catch (const Error& error) {
    uri.fail(in_quotes(percent_decoded(text)) + " " + error.what());
  }
}

}  // namespace scree::tools::gltf
