#pragma once

#include <roomwire/base/result.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace roomwire::detail {

/// The parts of `ws://HOST[:PORT][/PATH][?QUERY]`.
struct socket_url {
  /// Without the brackets of an IPv6 address.
  std::string host;
  std::uint16_t port = 80;
  /// Host and port as they were written, for the `Host` header.
  std::string authority;
  std::string target;

  static result<socket_url> parse(std::string_view text) {
    const auto refuse = [](const char* message) { return error{errc::invalid_option, message}; };
    if (std::any_of(text.begin(), text.end(), [](char c) { return c <= ' ' || c > '~'; })) {
      return refuse("a URL must have spaces and all but ASCII percent-encoded");
    }
    if (has_scheme(text, "wss://")) return refuse("wss:// needs a TLS stream of the host's own");
    if (!has_scheme(text, "ws://")) return refuse("the URL must start with ws://");
    text = text.substr(0, text.find('#')).substr(5);

    socket_url made;
    const std::string_view place = text.substr(0, text.find_first_of("/?"));
    made.authority = place;
    made.target = text.substr(place.size());
    if (!made.target.starts_with('/')) made.target.insert(0, 1, '/');
    if (place.find('@') != std::string_view::npos) return refuse("the URL must not name a user");

    const std::size_t colon = place.ends_with(']') ? std::string_view::npos : place.rfind(':');
    std::string_view name = place.substr(0, colon);
    if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
    if (name.empty()) return refuse("the URL has no host");
    made.host = name;
    if (colon == std::string_view::npos) return made;

    const char* const end = place.data() + place.size();
    const auto read = std::from_chars(place.data() + colon + 1, end, made.port);
    if (read.ec == std::errc{} && read.ptr == end && made.port != 0) return made;
    return refuse("the URL's port must be from 1 to 65535");
  }

 private:
  static bool has_scheme(std::string_view text, std::string_view scheme) noexcept {
    const auto same = [](char lower, char c) {
      return c == lower || (c >= 'A' && c <= 'Z' && c - 'A' + 'a' == lower);
    };
    return text.size() >= scheme.size() &&
           std::equal(scheme.begin(), scheme.end(), text.begin(), same);
  }
};

}  // namespace roomwire::detail
