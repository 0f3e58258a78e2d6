#pragma once

#include <roomwire/adapters/detail/redis_url_text.hpp>
#include <roomwire/base/result.hpp>
#include <roomwire/base/time.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace roomwire {

/// How to trust a Redis over TLS, and be trusted by it. Files are PEM, and are read at each attempt
/// to connect.
struct redis_tls_options {
  /// The certificate authorities to trust. Empty for the system's.
  std::string ca_file{};
  /// The client's own certificate, for a Redis that asks for one. Empty for none.
  std::string certificate_file{};
  /// Its key, which must not be encrypted. Empty if that is in the same file.
  std::string key_file{};
  /// The name to ask for by SNI and to find in the certificate. Empty for the host.
  std::string server_name{};
  /// False takes any certificate, so whoever is on the path can pose as Redis.
  bool verify_peer = true;
};

/// The options of `redis_backplane`.
struct redis_options {
  /// @{
  /// Where Redis listens. The host is a name or an IP address.
  std::string host = "127.0.0.1";
  std::uint16_t port = 6379;
  /// @}
  /// Empty for Redis's default user.
  std::string user{};
  /// Empty for none.
  std::string password{};
  /// Starts the name of every Redis channel. Clusters that share a Redis need one each.
  std::string prefix = "roomwire:";

  /// A Redis that says nothing for this long, though it is pinged, counts as lost.
  duration timeout = std::chrono::seconds{5};
  /// The longest pause between attempts to reconnect.
  duration max_backoff = std::chrono::seconds{1};
  /// What may wait in each direction. Messages past it are dropped, and nodes repair the loss.
  std::size_t max_queued_bytes = std::size_t{64} << 20U;

  /// A Unix socket, to use in place of the host and the port. Empty for none.
  std::string socket_path{};
  /// Turns TLS on, for which the backplane must be given `redis_openssl`.
  std::optional<redis_tls_options> tls{};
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
  const auto has_nul = [](const auto&... names) {
    return ((names.find('\0') != std::string::npos) || ...);
  };
  if (has_nul(chosen.host, chosen.socket_path)) return refuse("the Redis address holds a NUL");
  if (!chosen.tls) return {};
  const redis_tls_options& tls = *chosen.tls;
  if (has_nul(tls.ca_file, tls.certificate_file, tls.key_file, tls.server_name)) {
    return refuse("a TLS file or server name holds a NUL");
  }
  if (!chosen.socket_path.empty()) return refuse("Redis has no TLS on a Unix socket");
  if (tls.certificate_file.empty() && !tls.key_file.empty()) {
    return refuse("a TLS key file needs a certificate file");
  }
  return {};
}

namespace detail {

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

/// What follows `redis://`, up to the parameters.
inline result<void> read_redis_host(std::string_view rest, redis_options& out) {
  const std::string_view database = cut_at(rest, '/');
  if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) {
    ROOMWIRE_CHECK(read_redis_login(rest.substr(0, at), out));
    rest.remove_prefix(at + 1);
  }
  ROOMWIRE_CHECK(read_redis_address(rest, out));
  if (is_digits(database)) return {};
  return bad_redis_url("the path of a Redis URL is a database number");
}

/// What follows `unix://`, up to the parameters.
inline result<void> read_redis_socket(std::string_view rest, redis_options& out) {
  const std::size_t at = rest.substr(0, rest.find('/')).rfind('@');
  if (at != std::string_view::npos) {
    ROOMWIRE_CHECK(read_redis_login(rest.substr(0, at), out));
    rest.remove_prefix(at + 1);
  }
  // Errors name the path, which must not be a password that was read wrongly.
  if (!rest.starts_with('/') && rest.find_first_of(":@") != std::string_view::npos) {
    return bad_redis_url("write unix://[[USER]:PASSWORD@]PATH, with / in a password as %2F");
  }
  if (rest.empty()) return bad_redis_url("the path of the Redis socket is empty");
  return percent_decode(rest, out.socket_path);
}

/// The names are those of redis-py, which providers write into their URLs.
inline result<void> read_redis_tls_parameter(std::string_view name, std::string_view value,
                                             redis_tls_options& out) {
  if (name == "ssl_ca_certs") return percent_decode(value, out.ca_file);
  if (name == "ssl_certfile") return percent_decode(value, out.certificate_file);
  if (name == "ssl_keyfile") return percent_decode(value, out.key_file);
  if (name == "ssl_server_name") return percent_decode(value, out.server_name);
  if (name != "ssl_cert_reqs") {
    return bad_redis_url(
        "the TLS parameters of a Redis URL are ssl_ca_certs, ssl_certfile, ssl_keyfile, "
        "ssl_server_name and ssl_cert_reqs");
  }
  out.verify_peer = value != "none" && value != "CERT_NONE";
  if (!out.verify_peer || value == "required" || value == "CERT_REQUIRED") return {};
  return bad_redis_url("ssl_cert_reqs in a Redis URL is required or none");
}

inline result<void> read_redis_parameter(std::string_view name, redis_options& out) {
  const bool has_value = name.find('=') != std::string_view::npos;
  const std::string_view value = cut_at(name, '=');
  if (!has_value) return bad_redis_url("a parameter of a Redis URL is NAME=VALUE");
  if (name == "prefix") return percent_decode(value, out.prefix);
  if (name == "username") return percent_decode(value, out.user);
  if (name == "password") return percent_decode(value, out.password);
  if (name == "db" || name == "protocol" || name == "family") {
    if (is_digits(value)) return {};
    return bad_redis_url("db, protocol and family in a Redis URL are numbers");
  }
  if (!name.starts_with("ssl")) {
    return bad_redis_url(
        "the parameters of a Redis URL are prefix, username, password, db, protocol, family and "
        "those of TLS");
  }
  if (!out.tls) return bad_redis_url("for TLS and its parameters, start the URL with rediss://");
  return read_redis_tls_parameter(name, value, *out.tls);
}

}  // namespace detail

/// Reads `redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]`, `rediss://` likewise for TLS, or
/// `unix://[[USER]:PASSWORD@]PATH`; `valkey` may stand for `redis`. Each may end in parameters,
/// such as `?prefix=PREFIX`, which the manual lists. All but the host may hold percent-escapes. DB
/// has no effect, since Redis has one set of channels for all its databases. An error never quotes
/// the URL.
inline result<redis_options> parse_redis_url(std::string_view url) {
  using detail::bad_redis_url;
  for (const char c : url) {
    if (static_cast<std::uint8_t>(c) <= ' ') {
      return bad_redis_url("the Redis URL holds a space, a line end or a control character");
    }
  }
  const auto take = [&url](std::string_view scheme) {
    const bool is_there = url.starts_with(scheme);
    if (is_there) url.remove_prefix(scheme.size());
    return is_there;
  };
  redis_options chosen;
  std::string_view query = detail::cut_at(url, '?');
  if (take("rediss://") || take("valkeys://")) chosen.tls.emplace();
  if (chosen.tls || take("redis://") || take("valkey://")) {
    ROOMWIRE_CHECK(detail::read_redis_host(url, chosen));
  } else if (take("unix://") || take("redis+unix://") || take("valkey+unix://")) {
    ROOMWIRE_CHECK(detail::read_redis_socket(url, chosen));
  } else {
    return bad_redis_url(
        "a Redis URL starts with redis://, rediss://, valkey://, valkeys:// or unix://");
  }
  while (!query.empty()) {
    const std::string_view rest = detail::cut_at(query, '&');
    ROOMWIRE_CHECK(detail::read_redis_parameter(query, chosen));
    query = rest;
  }
  ROOMWIRE_CHECK(validate(chosen));
  return chosen;
}

}  // namespace roomwire
