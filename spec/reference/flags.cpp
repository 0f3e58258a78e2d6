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
