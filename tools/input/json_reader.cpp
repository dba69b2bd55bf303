#include "input/json_reader.hpp"

#include <cctype>
#include <iterator>
#include <nlohmann/json.hpp>

#include "input/input_file.hpp"
#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t most_characters_held = std::size_t{1} << 30;

/// The bytes of a file, a block at a time, and where the last one that was taken stands.
class Source {
 public:
  /// What the parser asks of an input iterator. Any two are equal once the file has ended.
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    Source* source;

    char operator*() const { return source->peek(); }
    Iterator& operator++() {
      source->take();
      return *this;
    }
    bool operator==(const Iterator& /*end*/) const { return source->at_end(); }
  };

  explicit Source(const std::filesystem::path& path) : stream_(open_input(path)) {
    refill();
    refuse_wide_text(unread_);
  }
  explicit Source(std::string_view text) : unread_(text) { refuse_wide_text(unread_); }

  bool at_end() { return unread_.empty() && !refill(); }
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] char peek() const { return unread_.front(); }

  char take() {
    const char byte = peek();
    unread_.remove_prefix(1);
    if (after_line_end_) {
      ++line_;
      column_ = 0;
    }
    after_line_end_ = byte == '\n';
    if ((byte & 0xC0) != 0x80) ++column_;  // the later bytes of a UTF-8 character take no column
    // The parser would take it for the end of the file, and overlook the rest.
    if (byte == '\0') throw Error(where() + ": a zero byte; this is not JSON text");
    return byte;
  }

  [[nodiscard]] std::string where() const { return "line " + number_text(line_) + ", column " + number_text(column_); }

 private:
  bool refill() {
    stream_.read(block_.data(), static_cast<std::streamsize>(block_.size()));
    if (stream_.bad()) throw Error("cannot be read past " + where());
    unread_ = {block_.data(), static_cast<std::size_t>(stream_.gcount())};
    has_ended_ = unread_.empty();
    return !has_ended_;
  }

  std::ifstream stream_;
  std::vector<char> block_ = std::vector<char>(std::size_t{1} << 16);
  std::string_view unread_;
  std::size_t line_ = 1;
  std::size_t column_ = 0;
  bool after_line_end_ = false;
  bool has_ended_ = false;
};

bool is_letter(char character) { return std::isalpha(static_cast<unsigned char>(character)) != 0; }

/// Takes the events of nlohmann's SAX parser, which fixes the names of the public functions.
class TreeBuilder {
 public:
  TreeBuilder(JsonTree& tree, Source& source, const JsonItemSink& take_item, std::size_t longest_string)
      : tree_(tree), source_(source), take_item_(take_item), longest_string_(longest_string) {}

  bool null() { return add({.kind = JsonKind::Null}); }
  bool boolean(bool value) { return add({.kind = JsonKind::Boolean, .number = value ? 1.0 : 0.0}); }
  /// Only numbers with a minus sign come here, so a zero is -0.
  bool number_integer(std::int64_t value) { return number_float(value == 0 ? -0.0 : static_cast<double>(value), {}); }
  bool number_unsigned(std::uint64_t value) {
    return add({.kind = JsonKind::Number, .is_unsigned = true, .number = static_cast<double>(value), .whole = value});
  }
  bool number_float(double value, const std::string& /*text*/) {
    return add({.kind = JsonKind::Number, .number = value});
  }
  bool string(const std::string& value) { return add({.kind = JsonKind::String, .text = keep(value)}); }
  bool binary(const nlohmann::json::binary_t& /*value*/) { return false; }

  bool key(const std::string& value) {
    key_ = keep(value);
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(JsonKind::Object); }
  bool start_array(std::size_t /*size*/) { return open(JsonKind::Array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool parse_error(std::size_t /*offset*/, const std::string& token, const nlohmann::json::exception& error) {
    constexpr int number_overflow = 406;
    const std::string where = source_.where();
    const std::string cause = error.id == number_overflow ? "the number " + in_quotes(token) + " is too large"
                                                          : syntax_cause(token, error.what());
    const std::string place = place_being_read();
    throw Error(where + (place.empty() ? "" : ", at " + place) + ": " + cause);
  }

 private:
  JsonTree::Text keep(const std::string& text) {
    if (text.size() > longest_string_) fail("a string is longer than " + count_text(longest_string_) + " bytes");
    if (tree_.characters.size() > most_characters_held) fail("one item holds too much text");
    const auto start = static_cast<std::uint32_t>(tree_.characters.size());
    tree_.characters += text;
    return {start, static_cast<std::uint32_t>(text.size())};
  }

  std::uint32_t push(JsonTree::Node node) {
    if (tree_.nodes.size() == most_json_values_held) {
      fail("one item holds more than " + count_text(most_json_values_held) + " values");
    }
    if (!open_.empty()) {
      node.parent = open_.back();
      node.position = tree_.nodes[node.parent].size++;
    }
    node.key = key_.value_or(JsonTree::Text{});
    key_.reset();
    tree_.nodes.push_back(node);
    return static_cast<std::uint32_t>(tree_.nodes.size() - 1);
  }

  bool add(const JsonTree::Node& node) { return complete(push(node)); }

  bool open(JsonKind kind) {
    if (open_.size() == deepest_json_nesting) fail("nested more than " + count_text(deepest_json_nesting) + " deep");
    open_.push_back(push({.kind = kind}));
    if (open_.size() == 2) characters_before_item_ = tree_.characters.size();
    return true;
  }

  bool close() {
    const std::uint32_t node = open_.back();
    open_.pop_back();
    return complete(node);
  }

  bool complete(std::uint32_t node) {
    tree_.nodes[node].end = static_cast<std::uint32_t>(tree_.nodes.size());
    if (open_.size() != 2) return true;
    if (take_item_({tree_, node})) {
      tree_.nodes.resize(node);
      tree_.characters.resize(characters_before_item_);
    }
    characters_before_item_ = tree_.characters.size();
    return true;
  }

  [[nodiscard]] std::string place_being_read() const {
    if (open_.empty()) return "";
    const JsonValue container(tree_, open_.back());
    if (container.is(JsonKind::Array)) return container.place() + "[" + number_text(container.size()) + "]";
    return key_ ? member_place(container.place(), tree_.view(*key_)) : container.place();
  }

  /// A limit names only the item, since the whole place may be a hundred levels long.
  [[noreturn]] void fail(const std::string& cause) const {
    const std::string item = open_.size() > 2 ? JsonValue(tree_, open_[2]).place() : place_being_read();
    throw Error(source_.where() + (item.empty() ? "" : ", at " + item) + ": " + cause);
  }

  /// The parser stops within a bare word such as NaN. This reads on to its end.
  std::string word_ending(const std::string& token) {
    std::string word(std::find_if_not(token.rbegin(), token.rend(), is_letter).base(), token.end());
    while (!word.empty() && word.size() < 32 && !source_.at_end() && is_letter(source_.peek())) word += source_.take();
    return word;
  }

  /// `message` reads "... syntax error while parsing value - unexpected ']'; expected ...; last read: ...".
  std::string syntax_cause(const std::string& token, std::string_view message) {
    if (source_.has_ended() && tree_.nodes.empty()) return "the file holds no JSON value";
    if (source_.has_ended() && !open_.empty()) return "the file ends too soon; it may have been cut off";
    if (open_.empty() && !tree_.nodes.empty()) return "there is more text after the closing bracket";

    message = message.substr(0, message.find("; last read"));
    const auto says = [&](std::string_view part) { return message.find(part) != std::string_view::npos; };
    if (says("invalid literal") || says("after '-'")) {
      const std::string word = word_ending(token);
      const std::string lowered = lower_case(word);
      if (lowered == "nan" || lowered == "inf" || lowered == "infinity") return word + " is not a finite number";
      if (!word.empty())
        return in_quotes(word) + " is not JSON; text needs double quotes, and true and false are in lower case";
      if (says("invalid literal")) return "this character is not JSON here; text needs plain double quotes";
    }
    const bool wants_item = says("value - unexpected ']'") && !key_;
    if (wants_item || says("key - unexpected '}'")) return "a comma must not come before a closing bracket";
    if (says("ill-formed UTF-8")) return "the text is not UTF-8; save it as UTF-8";
    if (says("array - unexpected") || says("object - unexpected")) return "a comma or a closing bracket is missing";
    const std::size_t dash = message.find(" - ");
    return std::string(dash == std::string_view::npos ? message : message.substr(dash + 3));
  }

  JsonTree& tree_;
  Source& source_;
  const JsonItemSink& take_item_;
  std::size_t longest_string_;
  std::vector<std::uint32_t> open_;  ///< the arrays and objects that have begun and not ended
  std::optional<JsonTree::Text> key_;
  std::size_t characters_before_item_ = 0;
};

JsonTree parse(Source source, const JsonItemSink& take_item, std::size_t longest_string) {
  JsonTree tree;
  TreeBuilder builder(tree, source, take_item, longest_string);
  nlohmann::json::sax_parse(Source::Iterator{&source}, Source::Iterator{&source}, &builder,
                            nlohmann::json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return tree;
}

}  // namespace

JsonTree read_json(const std::filesystem::path& path, const JsonItemSink& take_item) {
  return parse(Source(path), take_item, longest_json_string);
}

JsonTree parse_json(std::string_view text) {
  const JsonItemSink keep_all = [](const JsonValue& /*item*/) { return false; };
  return parse(Source(text), keep_all, most_characters_held);
}

}  // namespace scree::tools
