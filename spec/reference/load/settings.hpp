#pragma once

#include <roomwire/adapters/detail/socket_url.hpp>
#include <roomwire/wire/names.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "flags.hpp"

namespace roomwire::tool {

enum class storm_kind : std::uint8_t { none, join, leave, greedy };

inline storm_kind to_storm(std::string_view name) {
  if (name == "join") return storm_kind::join;
  if (name == "leave") return storm_kind::leave;
  if (name == "greedy") return storm_kind::greedy;
  throw usage_error{"join, leave or greedy"};
}

struct load_settings {
  std::vector<std::string> urls;
  std::string topic = "board";
  std::size_t clients = 50;
  std::size_t watchers = 0;
  /// At most `clients`.
  std::size_t checked = 50;
  storm_kind storm = storm_kind::none;
  std::size_t cycles = 100;
  double seconds = 10;
  double settle_seconds = 30;
  double moves_a_second = 30;
  /// 0 is JSON.
  int schema = 4;
  bool compression = false;
  bool batch = true;
  bool as_json = false;

  // Times a minute, for each client.
  double pans = 30;
  double stalls = 2;
  double churn = 0;
  double cuts = 0;
};

inline load_settings read_load_settings(arguments words) {
  load_settings chosen;
  flags known{
      "load URL... [FLAG...]",
      "Drives clients against a room, such as ws://127.0.0.1:8080/ws, and then checks that a\n"
      "sample sees every cursor and member right; if not, it exits with 1. With several\n"
      "URLs the clients are spread over them, and fail over."};
  known.number("--clients", "N", "how many connect", chosen.clients, 1, 100'000);
  known.number("--watchers", "N", "how many of them never move", chosen.watchers, 0, 100'000);
  known.number("--checked", "N", "how many of them decode and check; the rest only count",
               chosen.checked, 1, 100'000);
  known.add("--storm", "KIND", "in place of steady input: join, leave or greedy",
            [&chosen](std::string_view name) { chosen.storm = to_storm(name); });
  known.number("--cycles", "N", "times that the greedy client comes and goes", chosen.cycles, 1,
               10'000);
  known.number("--seconds", "N", "how long they move", chosen.seconds, 0.1, 1'000'000);
  known.number("--rate", "N", "moves a second, for each mover", chosen.moves_a_second, 0.1, 1000);
  known.number("--pans", "N", "pans a minute, for every second client", chosen.pans, 0, 600);
  known.number("--stalls", "N", "times a minute that each stops reading for up to 2 s",
               chosen.stalls, 0, 600);
  known.number("--churn", "N", "times a minute that each leaves, and a new user comes",
               chosen.churn, 0, 600);
  known.number("--cuts", "N", "times a minute that each drops its socket without a word",
               chosen.cuts, 0, 600);
  known.number("--settle", "N", "seconds that they then have to converge", chosen.settle_seconds, 1,
               3600);
  known.add("--schema", "N",
            flags::with_default("the highest cursor schema to ask for: 1 to 4, 128, or 0 for JSON",
                                chosen.schema),
            [&chosen](std::string_view text) { chosen.schema = flags::to_schema(text, 0); });
  known.text("--topic", "T", "the room", chosen.topic);
  known.toggle("--compression", "offer permessage-deflate", chosen.compression);
  known.toggle("--no-batch", "the clients that only count do not offer batch", chosen.batch, false);
  known.toggle("--json", "print the report as JSON", chosen.as_json);

  for (const std::string_view url : known.parse(words, flags::any_number).operands) {
    if (const auto parts = detail::socket_url::parse(url); !parts) {
      throw usage_error{in_quotes(url) + ": " + parts.error().message};
    }
    chosen.urls.emplace_back(url.substr(0, url.find('#')));
  }
  if (chosen.urls.empty()) throw usage_error{"a URL is missing, such as ws://127.0.0.1:8080/ws"};
  if (chosen.watchers > chosen.clients) throw usage_error{"--watchers is more than --clients"};
  if (const auto valid = check_topic(chosen.topic, {.allow_non_ascii = true}); !valid) {
    throw usage_error{std::string{"--topic: "} + valid.error().message};
  }
  chosen.checked = (std::min)(chosen.checked, chosen.clients);
  return chosen;
}

}  // namespace roomwire::tool
