#include "flags.hpp"

#include <algorithm>

namespace roomwire::tool {

flags::rest flags::parse(arguments words, std::size_t max_operands, bool takes_dashes) const {
  rest found;
  while (!words.empty()) {
    const std::string_view word = words.front();
    if (word == "--help" || word == "-h") throw help_request{help()};
    if (word == "--" && takes_dashes) {
      found.after_dashes.assign(words.begin() + 1, words.end());
      break;
    }
    if (word.starts_with('-') && word != "-") {
      words = take_flag(words);
      continue;
    }
    if (found.operands.size() == max_operands) {
      throw usage_error{"unexpected argument " + in_quotes(word)};
    }
    found.operands.push_back(word);
    words = words.subspan(1);
  }
  return found;
}

std::uint8_t flags::to_schema(std::string_view text, std::uint8_t least) {
  if (text == "128") return 128;
  try {
    return to_number<std::uint8_t>(text, least, 4);
  } catch (const usage_error& expected) {
    throw usage_error{std::string{expected.what()} + ", or 128"};
  }
}

std::vector<std::string_view> flags::to_list(std::string_view text) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = (std::min)(text.find(',', start), text.size());
    std::string_view item = text.substr(start, end - start);
    while (item.starts_with(' ')) item.remove_prefix(1);
    while (item.ends_with(' ')) item.remove_suffix(1);
    items.push_back(item);
    start = end + 1;
  }
  return items;
}

arguments flags::take_flag(arguments words) const {
  const std::string_view word = words.front();
  const std::string_view name = word.substr(0, word.find('='));
  const auto match = std::find_if(known_.begin(), known_.end(),
                                  [name](const flag& each) { return each.name == name; });
  if (match == known_.end()) throw usage_error{"unknown flag " + in_quotes(name)};

  words = words.subspan(1);
  std::string_view value;
  if (name.size() < word.size()) {
    if (match->placeholder.empty()) throw usage_error{match->name + " takes no value"};
    value = word.substr(name.size() + 1);
  } else if (!match->placeholder.empty()) {
    if (words.empty() || words.front().starts_with("--")) {
      throw usage_error{match->name + " needs a value: " + match->name + " " + match->placeholder};
    }
    value = words.front();
    words = words.subspan(1);
  }
  try {
    match->take(value);
  } catch (const usage_error& expected) {
    throw usage_error{match->name + " takes " + expected.what() + ", not " + in_quotes(value)};
  }
  return words;
}

std::string flags::help() const {
  const auto heading = [](const flag& each) { return "  " + each.name + " " + each.placeholder; };
  std::size_t width = 0;
  for (const flag& each : known_) width = (std::max)(width, heading(each).size());

  std::string text = "Usage: roomwire " + usage_ + "\n\n" + about_ + "\n";
  if (!known_.empty()) text += '\n';
  for (const flag& each : known_) {
    std::string line = heading(each);
    line.resize(width + 2, ' ');
    text += line + each.help + '\n';
  }
  return text;
}

}  // namespace roomwire::tool
