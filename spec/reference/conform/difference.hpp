#pragma once

#include <roomwire/json/view.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "clip.hpp"
#include "frames/byte_text.hpp"

namespace roomwire::tool {

/// Finds the first place where a port's answer is not the expected one. Member order and spelling
/// never matter, and numbers are equal if they are the same binary64.
class difference {
 public:
  /// Such as `entries[2].x: expected "3f800000", got "0000803f"`.
  static std::optional<std::string> between(json::view expected, json::view actual) {
    return difference{"", false}.compare(expected, actual);
  }

  /// The same for JSON that came from the wire, where no member's name means anything.
  static std::optional<std::string> between_texts(std::string_view expected,
                                                  std::string_view actual) {
    return difference{"", true}.compare_texts(expected, actual);
  }

 private:
  using finding = std::optional<std::string>;
  using members = std::map<std::string, json::view>;

  difference(std::string path, bool is_user_data) : path_{std::move(path)}, opaque_{is_user_data} {}

  [[nodiscard]] finding differ(std::string_view expected, std::string_view actual) const {
    return (path_.empty() ? "" : path_ + ": ") + "expected " + clip(expected, 120) + ", got " +
           clip(actual, 120);
  }

  [[nodiscard]] finding compare(json::view expected, json::view actual) const {
    if (expected.str() == actual.str()) return std::nullopt;
    if (expected.kind() == actual.kind()) {
      if (expected.is_object()) return compare_objects(expected, actual);
      if (expected.is_array()) return compare_arrays(expected, actual);
      if (expected.is_number() && expected.as_number() == actual.as_number()) return std::nullopt;
      if (expected.is_string() && expected.as_string() == actual.as_string()) return std::nullopt;
    }
    return differ(expected.str(), actual.str());
  }

  [[nodiscard]] finding compare_texts(std::string_view expected, std::string_view actual) const {
    const auto ours = json::parse(expected);
    const auto theirs = json::parse(actual);
    if (!ours || !theirs) return differ(expected, std::string{actual} + ", which is not JSON");
    return difference{path_, true}.compare(*ours, *theirs);
  }

  [[nodiscard]] finding compare_arrays(json::view expected, json::view actual) const {
    auto ours = expected.elements();
    auto theirs = actual.elements();
    for (std::size_t i = 0; !ours.empty() || !theirs.empty(); ++ours, ++theirs, ++i) {
      if (!ours.empty() && !theirs.empty() && (*ours).str() == (*theirs).str()) continue;
      const difference inner{path_ + "[" + std::to_string(i) + "]", opaque_};
      if (ours.empty()) return inner.differ("nothing", (*theirs).str());
      if (theirs.empty()) return inner.differ((*ours).str(), "nothing");
      if (auto found = inner.compare(*ours, *theirs)) return found;
    }
    return std::nullopt;
  }

  /// In the exchange itself, a member that is `null` counts as absent.
  [[nodiscard]] members members_of(json::view object) const {
    members all;
    for (const auto& [name, value] : object.members()) {
      if (opaque_ || !value.is_null()) all[name.as_string().value_or("")] = value;
    }
    return all;
  }

  [[nodiscard]] difference member(const std::string& name) const {
    return {path_ + (path_.empty() ? "" : ".") + clip(name, 40), opaque_};
  }

  [[nodiscard]] finding compare_objects(json::view expected, json::view actual) const {
    const members ours = members_of(expected);
    const members theirs = members_of(actual);
    for (const auto& [name, value] : ours) {
      const auto match = theirs.find(name);
      if (match == theirs.end()) return member(name).differ(value.str(), "nothing");
      if (auto found = member(name).compare_member(name, value, match->second)) return found;
    }
    for (const auto& [name, value] : theirs) {
      if (!ours.contains(name)) return member(name).differ("nothing", value.str());
    }
    return std::nullopt;
  }

  /// Some strings of the exchange hold JSON or hex, which have spellings of their own.
  [[nodiscard]] finding compare_member(std::string_view name, json::view expected,
                                       json::view actual) const {
    const auto ours = expected.as_string();
    const auto theirs = actual.as_string();
    if (opaque_ || !ours || !theirs) return compare(expected, actual);
    if (name == "data" || name == "user" || name == "value" || name == "state")
      return compare_texts(*ours, *theirs);
    if (name == "x" || name == "y" || name == "j" || name == "payload") {
      const auto bytes = from_hex(*theirs);
      if (bytes && to_hex(*bytes) == *ours) return std::nullopt;
    }
    return compare(expected, actual);
  }

  std::string path_;
  bool opaque_;
};

}  // namespace roomwire::tool
