#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/base/time.hpp>

#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace roomwire {

/// The options of `redis_backplane`.
struct redis_options {
  std::string host = "127.0.0.1";
  std::uint16_t port = 6379;
  /// Empty for Redis's default user.
  std::string user{};
  /// Empty for none.
  std::string password{};
  /// Starts the name of every channel. Clusters that share a Redis need one each.
  std::string prefix = "roomwire:";

  /// A Redis that says nothing for this long, though it is pinged, counts as lost.
  duration timeout = std::chrono::seconds{5};
  /// The longest pause between attempts to reconnect.
  duration max_backoff = std::chrono::seconds{1};
  /// What may wait in each direction. Messages past it are dropped, and nodes repair the loss.
  std::size_t max_queued_bytes = std::size_t{64} << 20U;
};

/// Names the first option that is out of range.
inline result<void> validate(const redis_options& chosen) noexcept {
  const auto refuse = [](const char* message) { return error{errc::invalid_option, message}; };
  const auto is_period = [](duration it) { return is_valid_delay(it) && it > duration::zero(); };
  if (chosen.host.empty()) return refuse("the Redis host is empty");
  if (chosen.port == 0) return refuse("the Redis port must be from 1 to 65535");
  if (!is_period(chosen.timeout)) return refuse("timeout must be above 0 and at most a year");
  if (!is_period(chosen.max_backoff))
    return refuse("max_backoff must be above 0 and at most a year");
  if (chosen.max_queued_bytes == 0) return refuse("max_queued_bytes must be above 0");
  return {};
}

namespace detail {

constexpr error bad_redis_url(const char* message) noexcept { return {errc::wrong_shape, message}; }

template <class Number>
bool reads_as(std::string_view digits, Number& value, int base = 10) noexcept {
  const char* const end = digits.data() + digits.size();
  const auto read = std::from_chars(digits.data(), end, value, base);
  return read.ec == std::errc{} && read.ptr == end;
}

inline result<void> percent_decode(std::string_view text, std::string& out) {
  out.clear();
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<std::uint8_t>(text[at]);
    if (byte == '%') {
      if (text.size() - at < 3 || !reads_as(text.substr(at + 1, 2), byte, 16)) {
        return bad_redis_url("a % in a Redis URL needs two hex digits; write % itself as %25");
      }
      at += 2;
    }
    out += static_cast<char>(byte);
  }
  return {};
}

/// Gives what follows the first `mark`, and leaves what comes before it in `text`.
constexpr std::string_view cut_at(std::string_view& text, char mark) noexcept {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = text.substr(at + 1);
  text = text.substr(0, at);
  return rest;
}

inline result<void> read_redis_login(std::string_view login, redis_options& out) {
  if (login.find(':') == std::string_view::npos) {
    return bad_redis_url("a Redis password needs a colon before it: redis://:PASSWORD@HOST");
  }
  ROOMWIRE_CHECK(percent_decode(cut_at(login, ':'), out.password));
  return percent_decode(login, out.user);
}

inline result<void> read_redis_address(std::string_view address, redis_options& out) {
  const bool is_bracketed = address.starts_with('[');
  const std::size_t end = address.find(is_bracketed ? ']' : ':');
  if (is_bracketed && end == std::string_view::npos) {
    return bad_redis_url("the host in the Redis URL has no closing ]");
  }
  out.host = is_bracketed ? address.substr(1, end - 1) : address.substr(0, end);
  const std::string_view port = address.substr(out.host.size() + (is_bracketed ? 2 : 0));
  if (port.empty() || (port[0] == ':' && reads_as(port.substr(1), out.port))) return {};
  return bad_redis_url(
      "the Redis port must be from 1 to 65535; in a password, write / as %2F and ? as %3F");
}

}  // namespace detail

/// Reads `redis://[[USER]:PASSWORD@]HOST[:PORT][/DB][?prefix=PREFIX]`, with percent-escapes in the
/// user, the password and the prefix. DB has no effect, since Redis has one set of channels for all
/// its databases. An error never quotes the URL.
inline result<redis_options> parse_redis_url(std::string_view url) {
  using detail::bad_redis_url;
  constexpr std::string_view scheme = "redis://";
  constexpr std::string_view prefix_key = "prefix=";
  for (const char c : url) {
    if (static_cast<std::uint8_t>(c) <= ' ') {
      return bad_redis_url("the Redis URL holds a space, a line end or a control character");
    }
  }
  if (url.starts_with("rediss://")) {
    return bad_redis_url("rediss:// needs TLS, which is not supported; use a local TLS tunnel");
  }
  if (!url.starts_with(scheme)) return bad_redis_url("a Redis URL starts with redis://");
  url.remove_prefix(scheme.size());

  redis_options chosen;
  const std::string_view query = detail::cut_at(url, '?');
  const std::string_view database = detail::cut_at(url, '/');
  if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
    ROOMWIRE_CHECK(detail::read_redis_login(url.substr(0, at), chosen));
    url.remove_prefix(at + 1);
  }
  ROOMWIRE_CHECK(detail::read_redis_address(url, chosen));
  if (database.find_first_not_of("0123456789") != std::string_view::npos) {
    return bad_redis_url("the path of a Redis URL is a database number");
  }
  if (!query.empty()) {
    if (!query.starts_with(prefix_key) || query.find('&') != std::string_view::npos) {
      return bad_redis_url("the only parameter of a Redis URL is prefix=");
    }
    ROOMWIRE_CHECK(detail::percent_decode(query.substr(prefix_key.size()), chosen.prefix));
  }
  ROOMWIRE_CHECK(validate(chosen));
  return chosen;
}

}  // namespace roomwire
