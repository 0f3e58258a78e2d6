#pragma once

#include <roomwire/base/utf8.hpp>

#include <cstddef>
#include <string>
#include <string_view>

#include "frames/byte_text.hpp"

namespace roomwire::tool {

/// Any bytes as part of one line of a report: shortened, and with nothing that a terminal obeys.
inline std::string clip(std::string_view text, std::size_t most = 300) {
  std::string shown;
  while (!text.empty() && shown.size() < most) {
    const auto [point, size] = detail::first_character(text);
    const bool printable = size > 0 && point >= ' ' && (point < 0x7F || point > 0x9F);
    shown += printable ? std::string{text.substr(0, size)} : "\\x" + to_hex(text.substr(0, 1));
    text.remove_prefix(printable ? size : 1);
  }
  return text.empty() ? shown : shown + " ...";
}

}  // namespace roomwire::tool
