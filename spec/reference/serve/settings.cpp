#include "serve/settings.hpp"

#include <chrono>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::tool {
namespace {

constexpr std::int64_t max_milliseconds = 86'400'000;
constexpr std::size_t max_bytes = std::size_t{1} << 30U;
constexpr std::size_t max_bots = 2000;
constexpr std::size_t max_connections = 100'000'000;
constexpr std::size_t max_members = 1'000'000;
constexpr std::size_t max_threads = 256;

void add_milliseconds(flags& known, std::string name, std::string help, duration& target) {
  const auto preset = std::chrono::duration_cast<std::chrono::milliseconds>(target).count();
  known.add(std::move(name), "MS", flags::with_default(std::move(help), preset),
            [&target](std::string_view text) {
              target = std::chrono::milliseconds{
                  flags::to_number<std::int64_t>(text, 0, max_milliseconds)};
            });
}

void add_seconds(flags& known, std::string name, std::string help, duration& target) {
  using seconds = std::chrono::duration<double>;
  known.add(std::move(name), "SECONDS",
            flags::with_default(std::move(help), seconds{target}.count()),
            [&target](std::string_view text) {
              const seconds given{flags::to_number(text, 0.0, 86'400.0)};
              target = std::chrono::ceil<std::chrono::milliseconds>(given);
            });
}

std::vector<std::string> to_names(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string_view name : flags::to_list(list)) {
    if (name.empty()) throw usage_error{"field names with commas between"};
    names.emplace_back(name);
  }
  return names;
}

/// As a browser writes it. A value that none would send is refused, since it could never match.
std::string to_origin(std::string_view text) {
  if (text.ends_with('/')) text.remove_suffix(1);
  std::string origin;
  for (const char each : text) {
    origin += each >= 'A' && each <= 'Z' ? static_cast<char>(each - 'A' + 'a') : each;
  }
  constexpr std::string_view host_letters = "abcdefghijklmnopqrstuvwxyz0123456789-._:[]";
  const std::size_t scheme_end = origin.find("://");
  if (scheme_end == std::string::npos || origin.find_first_not_of(host_letters) != scheme_end + 1 ||
      origin.find_first_not_of(host_letters, scheme_end + 3) != std::string::npos) {
    throw usage_error{
        "an origin with no path or wildcard, in ASCII, such as http://localhost:5173"};
  }
  const std::string scheme = origin.substr(0, scheme_end);
  if (scheme == "ws" || scheme == "wss") {
    throw usage_error{"the origin of the page, such as http://localhost:5173"};
  }
  if ((scheme == "http" && origin.ends_with(":80")) ||
      (scheme == "https" && origin.ends_with(":443"))) {
    origin.resize(origin.rfind(':'));
  }
  return origin;
}

void add_cursor_flags(flags& known, cursor::options& cursors) {
  add_milliseconds(known, "--throttle", "least time between broadcasts of one cursor",
                   cursors.throttle);
  add_milliseconds(known, "--topic-throttle", "least time between cursor flushes of one topic",
                   cursors.topic_throttle);
  known.number("--min-move", "N", "hold back moves shorter than this", cursors.min_move, 0, 1e9);
  known.add("--viewport", "", "send each client only the cursors near its view",
            [&cursors](std::string_view) { cursors.viewport.emplace(); });
  known.add("--backpressure", "BYTES", "skip cursor flushes for a client with more queued (off)",
            [&cursors](std::string_view text) {
              cursors.backpressure = {flags::to_number<std::size_t>(text, 1, max_bytes)};
            });
  known.toggle("--no-dictionary", "serve cursor schema 1 to binary clients", cursors.dictionary,
               false);
  known.add("--max-schema", "N",
            flags::with_default("the highest cursor schema to serve: 1 to 4, or 128",
                                static_cast<int>(cursors.max_schema)),
            [&cursors](std::string_view text) {
              cursors.max_schema = cursor::schema{flags::to_schema(text, 1)};
            });
}

void add_presence_flags(flags& known, presence::options& presence) {
  add_milliseconds(known, "--heartbeat", "time between presence heartbeats; 0 for none",
                   presence.heartbeat);
  known.add("--transient", "a,b", "presence fields that go out live and are never stored",
            [&presence](std::string_view text) { presence.transient = to_names(text); });
  known.number("--max-members", "N", "the users that one room's roster takes", presence.max_members,
               1, max_members);
}

void add_connection_flags(flags& known, serve_settings& chosen) {
  known.toggle("--no-binary", "send cursors and presence as JSON", chosen.cursors.binary, false);
  known.number("--max-backpressure", "BYTES", "drop data for a client with more queued",
               chosen.hub.max_backpressure, 1, max_bytes);
  known.add(
      "--allow-origin", "ORIGIN", "let pages from there connect; may be repeated",
      [&chosen](std::string_view text) { chosen.allowed_origins.push_back(to_origin(text)); });
  known.toggle("--compression", "offer permessage-deflate", chosen.compression);
  known.number("--max-connections", "N", "answer 503 past this many WebSockets; 0 for no limit",
               chosen.max_connections, 0, max_connections);
  add_seconds(known, "--idle-timeout", "drop a client that is silent this long; 0 for never",
              chosen.idle_timeout);
  add_seconds(known, "--ping-interval", "time between pings to each client; 0 for none",
              chosen.ping_interval);
  known.add("--upgrade-rate-limit", "N", "upgrades from one address in 10 s; 0 for no limit (0)",
            [&limit = chosen.admission.per_address](std::string_view text) {
              limit =
                  address_limit{.attempts = flags::to_number<std::uint32_t>(text, 0, 1'000'000)};
              if (limit->attempts == 0) limit.reset();
            });
}

}  // namespace

serve_settings read_serve_flags(arguments words) {
  serve_settings chosen;
  flags known{"serve [FLAG...]",
              "Serves a live board at /, its WebSocket at /ws, and /stats, /metrics and /healthz.\n"
              "It is a test bed with no authentication: anyone can join, under any name.\n"
              "If the URL of --redis has no password, it takes that in ROOMWIRE_REDIS_PASSWORD."};
  known.text("--host", "H", "the address to listen on", chosen.host);
  known.number("--port", "N", "the port; 0 for any that is free", chosen.port, 0, 65535);
  add_cursor_flags(known, chosen.cursors);
  add_presence_flags(known, chosen.presence);
  add_connection_flags(known, chosen);
  known.number("--bots", "N", "moving cursors to put on the board", chosen.bots, 0, max_bots);
  known.number("--threads", "N", "hubs that share the rooms, each on a thread", chosen.threads, 1,
               max_threads);
  // Read afterwards, since a refused flag is quoted and this one may hold a password.
  std::optional<std::string_view> redis_url;
  known.add("--redis", "URL",
            "share the rooms through redis[s]://[:PASSWORD@]HOST[:PORT] or unix://PATH",
            [&redis_url](std::string_view text) { redis_url = text; });
  known.parse(words);
  if (redis_url) {
    const auto redis = parse_redis_url(*redis_url);
    if (!redis) throw usage_error{std::string{"--redis: "} + redis.error().message};
    chosen.redis = *redis;
    const char* const password = std::getenv("ROOMWIRE_REDIS_PASSWORD");
    if (password != nullptr && redis->password.empty()) chosen.redis->password = password;
  }
  chosen.presence.binary = chosen.cursors.binary;
  return chosen;
}

}  // namespace roomwire::tool
