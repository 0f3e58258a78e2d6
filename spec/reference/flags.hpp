#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace roomwire::tool {

using arguments = std::span<const std::string_view>;

/// A mistake on the command line. `main` prints it and exits with 2.
class usage_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown for `--help`. `main` prints the text and exits with 0.
class help_request : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string in_quotes(std::string_view text) { return "'" + std::string{text} + "'"; }

/// One command's flags, each given as `--name VALUE` or `--name=VALUE`. Of a repeated flag the last
/// counts. Targets must outlive `parse`. The help of a `text` or `number` gives its target's first
/// value as the default.
///
///     flags known{"load URL [FLAG...]", "Drives a server."};
///     known.number("--clients", "N", "how many connect", clients, 1, 100000);
///     const auto given = known.parse(words, 1);
class flags {
 public:
  struct rest {
    /// The arguments that are not flags.
    std::vector<std::string_view> operands;
    /// All that follows `--`, untouched.
    std::vector<std::string_view> after_dashes;
  };

  static constexpr std::size_t any_number = (std::numeric_limits<std::size_t>::max)();

  flags(std::string usage, std::string about)
      : usage_{std::move(usage)}, about_{std::move(about)} {}

  /// A flag with no value, which sets `target` to `value`.
  void toggle(std::string name, std::string help, bool& target, bool value = true) {
    add(std::move(name), "", std::move(help), [&target, value](auto) { target = value; });
  }

  void text(std::string name, std::string placeholder, std::string help, std::string& target) {
    if (!target.empty()) help += " (" + target + ")";
    add(std::move(name), std::move(placeholder), std::move(help),
        [&target](std::string_view value) { target = value; });
  }

  /// A whole number, or for a floating `T` any number, from `least` to `most`.
  template <class T>
  void number(std::string name, std::string placeholder, std::string help, T& target,
              std::type_identity_t<T> least, std::type_identity_t<T> most) {
    add(std::move(name), std::move(placeholder), with_default(std::move(help), target),
        [&target, least, most](std::string_view value) { target = to_number(value, least, most); });
  }

  /// Any flag. `take` throws `usage_error` to say what it expected, such as "a list of names".
  void add(std::string name, std::string placeholder, std::string help,
           std::function<void(std::string_view)> take) {
    known_.push_back({std::move(name), std::move(placeholder), std::move(help), std::move(take)});
  }

  /// Throws `usage_error` or `help_request`. `--` is taken only if `takes_dashes`.
  rest parse(arguments words, std::size_t max_operands = 0, bool takes_dashes = false) const;

  /// For the help of a flag that has its own `take`.
  template <class T>
  static std::string with_default(std::string help, T number) {
    return std::move(help) + " (" + spell(number) + ")";
  }

  /// A cursor schema from `least` to 4, or 128.
  static std::uint8_t to_schema(std::string_view text, std::uint8_t least);

  /// The items between commas, without the spaces around them. An item may be empty.
  static std::vector<std::string_view> to_list(std::string_view text);

  /// As `number` reads it. Like the two above, it is for a flag's own `take`.
  template <class T>
  static T to_number(std::string_view text, T least, T most) {
    T value{};
    const char* const end = text.data() + text.size();
    const auto read = std::from_chars(text.data(), end, value);
    if (read.ec == std::errc{} && read.ptr == end && value >= least && value <= most) return value;
    throw usage_error{(std::is_integral_v<T> ? "a whole number from " : "a number from ") +
                      spell(least) + " to " + spell(most)};
  }

 private:
  struct flag {
    std::string name;
    std::string placeholder;
    std::string help;
    std::function<void(std::string_view)> take;
  };

  template <class T>
  static std::string spell(T number) {
    std::string text(32, '\0');
    const char* const end = std::to_chars(text.data(), text.data() + text.size(), number).ptr;
    text.resize(static_cast<std::size_t>(end - text.data()));
    return text;
  }

  /// Takes the flag at the front of `words`, and gives what is left.
  [[nodiscard]] arguments take_flag(arguments words) const;
  [[nodiscard]] std::string help() const;

  std::string usage_;
  std::string about_;
  std::vector<flag> known_;
};

}  // namespace roomwire::tool
