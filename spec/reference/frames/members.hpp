#pragma once

#include <roomwire/base/varint.hpp>
#include <roomwire/json/view.hpp>
#include <roomwire/json/write.hpp>

#include <cstdint>
#include <string>
#include <string_view>

#include "frames/byte_text.hpp"
#include "frames/text_file.hpp"

// Members that a line of JSON must have. Each call throws `bad_input`, naming the member.
namespace roomwire::tool {

inline std::string json_string(std::string_view text) {
  std::string out;
  json::write(out, text);
  return out;
}

[[noreturn]] inline void misshapen(std::string_view name, const std::string& expected) {
  throw bad_input{json_string(name) + " must be " + expected};
}

inline json::view any_member(json::view object, std::string_view name) {
  const auto value = object.find(name);
  if (!value) throw bad_input{json_string(name) + " is missing"};
  return *value;
}

inline json::view array_member(json::view object, std::string_view name) {
  const json::view value = any_member(object, name);
  if (!value.is_array()) misshapen(name, "an array");
  return value;
}

inline std::string string_member(json::view object, std::string_view name) {
  const auto text = any_member(object, name).as_string();
  if (!text) misshapen(name, "a string");
  return *text;
}

inline std::uint64_t whole_member(json::view object, std::string_view name,
                                  std::uint64_t most = max_wire_integer) {
  const auto number = any_member(object, name).as_unsigned();
  if (!number || *number > most) {
    misshapen(name, "a whole number from 0 to " + std::to_string(most));
  }
  return *number;
}

inline std::uint8_t byte_member(json::view object, std::string_view name) {
  return static_cast<std::uint8_t>(whole_member(object, name, 255));
}

inline std::string hex_bytes(json::view value, std::string_view name) {
  const auto text = value.as_string();
  if (!text) misshapen(name, "a string of hex");
  auto bytes = from_hex(*text);
  if (!bytes) misshapen(name, "hex: " + at_column(bytes.error()) + " of the string");
  return *std::move(bytes);
}

inline std::string hex_member(json::view object, std::string_view name) {
  return hex_bytes(any_member(object, name), name);
}

/// The text of a string member that holds JSON.
inline std::string json_text_member(json::view object, std::string_view name) {
  const std::string text = string_member(object, name);
  const auto value = json::parse(text);
  if (!value) misshapen(name, "a string that holds JSON: " + at_column(value.error()));
  return std::string{value->str()};
}

}  // namespace roomwire::tool
