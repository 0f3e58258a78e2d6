#pragma once

#include <roomwire/adapters/detail/socket_url.hpp>
#include <roomwire/base/utf8.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What the tool's own WebSocket clients, in `load` and `conform`, have in common.
namespace roomwire::tool {

/// A URL or a request's target, with more parameters.
inline std::string with_query(const std::string& url, const std::string& parameters) {
  return url + (url.find('?') == std::string::npos ? "?" : "&") + parameters;
}

/// The key is fixed, since these clients do not check the answer to it.
inline std::string upgrade_request(const detail::socket_url& url, bool offers_compression = false) {
  return "GET " + url.target + " HTTP/1.1\r\nHost: " + url.authority +
         "\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
         "Sec-WebSocket-Key: cm9vbXdpcmUgY2xpZW50cw==\r\n" +
         (offers_compression ? "Sec-WebSocket-Extensions: permessage-deflate\r\n\r\n" : "\r\n");
}

/// The code in the payload of a close frame, if it has one.
inline std::optional<std::uint16_t> close_code_in(std::string_view payload) noexcept {
  if (payload.size() < 2) return std::nullopt;
  return static_cast<std::uint16_t>(detail::to_byte(payload[0]) << 8U |
                                    detail::to_byte(payload[1]));
}

}  // namespace roomwire::tool
