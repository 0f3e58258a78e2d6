#pragma once

#include <roomwire/base/byte_reader.hpp>
#include <roomwire/base/byte_writer.hpp>

#include <string>
#include <string_view>

#include "frames/members.hpp"

// Floats cross the exchange as their bits in hex, so that no language's printing is on trial.
namespace roomwire::tool {

inline std::string bits_of(float value) {
  std::string bytes;
  byte_writer{bytes}.f32(value);
  return to_hex(bytes);
}

inline std::string bits_of(double value) {
  std::string bytes;
  byte_writer{bytes}.f64(value);
  return to_hex(bytes);
}

inline double binary64_member(json::view object, std::string_view name) {
  const std::string bytes = hex_member(object, name);
  if (bytes.size() != 8) misshapen(name, "the 16 hex digits of a binary64");
  return byte_reader{bytes}.f64().value();
}

}  // namespace roomwire::tool
