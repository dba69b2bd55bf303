#include "input/json_reader.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "input/input_file.hpp"
#include "input/text_file.hpp"
#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t most_characters_held = std::size_t{1} << 30;

bool is_letter(int character) { return (character | 0x20) >= 'a' && (character | 0x20) <= 'z'; }

bool is_open_string(std::string_view token) {
  std::size_t end = 1;
  while (end < token.size() && token[end] != '"') end += token[end] == '\\' ? 2 : 1;
  return token.starts_with('"') && end >= token.size();
}

/// Takes the events of nlohmann's SAX parser, which fixes the names of the public functions.
class TreeBuilder {
 public:
  TreeBuilder(JsonTree& tree, TextStream& source, const JsonItemSink& take_item, std::size_t longest_string)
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
    const std::string where = locate(place_being_read());  // before `syntax_cause` reads on
    throw Error(where + (error.id == number_overflow ? "the number " + in_quotes(token) + " is too large"
                                                     : syntax_cause(token)));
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
    throw Error(locate(open_.size() > 2 ? JsonValue(tree_, open_[2]).place() : place_being_read()) + cause);
  }

  [[nodiscard]] std::string locate(const std::string& place) const {
    return source_.where() + (place.empty() ? "" : ", at " + place) + ": ";
  }

  /// The parser stops within a bare word such as NaN. This reads on to its end.
  std::string word_ending(const std::string& token) {
    std::string word(std::find_if_not(token.rbegin(), token.rend(), is_letter).base(), token.end());
    while (!word.empty() && word.size() < 32 && is_letter(source_.sgetc())) word += static_cast<char>(source_.sbumpc());
    return word;
  }

  /// `token` runs from the start of the last string or number to the character at which the parser stopped.
  std::string syntax_cause(const std::string& token) {
    if (source_.has_ended() && tree_.nodes.empty()) return "the file holds no JSON value";
    if (source_.has_ended() && !open_.empty()) return "the file ends too soon; it may have been cut off";
    if (open_.empty() && !tree_.nodes.empty()) return "there is more text after the closing bracket";
    if (is_open_string(token)) return R"(in text, a backslash must be written as \\, a line end as \n and a tab as \t)";

    const std::string word = word_ending(token);
    const std::string lowered = lower_case(word);
    if (lowered == "nan" || lowered == "inf" || lowered == "infinity") return word + " is not a finite number";
    if (!word.empty() && word != "true" && word != "false" && word != "null")
      return in_quotes(word) + " is not JSON; text needs double quotes, and true and false are in lower case";
    const auto ends_in = [&](std::string_view letters) {
      return !token.empty() && letters.find(token.back()) != std::string_view::npos;
    };
    if (!open_.empty() && !key_ && ends_in("]}") && token.find(',') != std::string::npos)
      return "a comma must not come before a closing bracket";
    if (!word.empty() || ends_in("\"[{0123456789") || (!key_ && ends_in("]}")))
      return key_ ? "a colon is missing" : "a comma or a closing bracket is missing";
    return "this character is not JSON here; text needs plain double quotes, and a decimal point a digit on each side";
  }

  JsonTree& tree_;
  TextStream& source_;
  const JsonItemSink& take_item_;
  std::size_t longest_string_;
  std::vector<std::uint32_t> open_;  ///< the arrays and objects that have begun and not ended
  std::optional<JsonTree::Text> key_;
  std::size_t characters_before_item_ = 0;
};

JsonTree parse(std::istream&& bytes, const JsonItemSink& take_item, std::size_t longest_string) {
  TextStream source(bytes);
  std::istream text(&source);
  JsonTree tree;
  TreeBuilder builder(tree, source, take_item, longest_string);
  nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  return tree;
}

}  // namespace

JsonTree read_json(const std::filesystem::path& path, const JsonItemSink& take_item) {
  return parse(open_input(path), take_item, longest_json_string);
}

JsonTree parse_json(std::string_view text) {
  const JsonItemSink keep_all = [](const JsonValue& /*item*/) { return false; };
  return parse(std::istringstream(std::string(text)), keep_all, most_characters_held);
}

}  // namespace scree::tools
