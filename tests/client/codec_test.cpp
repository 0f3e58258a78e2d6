#include "client/script.hpp"

namespace client_tests::codecs {

/// Gives the event `name`, whose data counts this connection's frames. It refuses an empty payload.
client_codec counter(std::string name, bool is_stateful = true) {
  return {.capabilities = {name + ":1"},
          .is_stateful = is_stateful,
          .decode = [name, count = 0, data = json::text{}](
                        std::string_view, const frame& got) mutable -> result<decoded_event> {
            if (got.payload.empty()) return error{errc::truncated, "empty"};
            data = json::to_text(++count);
            return decoded_event{name, data};
          }};
}

TEST_CASE("the longest prefix decodes, with state for each connection") {
  script run;
  auto several = counter("long");
  several.capabilities.emplace_back("long:2");
  CHECK(run.it.register_codec("p:", counter("short")));
  CHECK(run.it.register_codec("p:x", several));
  const auto a = run.follow("p:a");
  const auto x = run.follow("p:xy");
  CHECK(run.open().front() == hello(R"(,"short:1","long:1","long:2")"));
  run.bind("p:a", 1);
  run.bind("p:xy", max_wire_integer);
  run.bind("p:unheard", 3);
  for (const auto id : {std::uint64_t{1}, max_wire_integer, std::uint64_t{3}, std::uint64_t{1}}) {
    run.say_binary({1, id, 9, "."});
  }
  CHECK(run.told() == lines{"p:a short 1", "p:xy long 1", "p:a short 3"});

  CHECK(run.it.register_codec("p:", counter("new")));
  CHECK(run.sent() == lines{hello(R"(,"new:1","long:1","long:2")")});
  run.say_binary({1, 1, 0, "."});
  CHECK(parsed(run.reopen().back())["recover"]["p:a"].str() == R"({"offset":9})");
  run.bind("p:a", 1);
  run.say_binary({1, 1, 0, "."});
  CHECK(run.told() == lines{"p:a short 4", "p:a new 1"});
}

TEST_CASE("a decoder may build its event in locals, and is stateful unless it says not") {
  script run;
  const auto decode = [](std::string_view, const frame& got) -> result<decoded_event> {
    if (got.payload.empty()) return error{errc::truncated, "empty"};
    const std::string name(40, got.payload.front());
    const json::object data = json::object{}.add("name", name);
    return decoded_event{name, data};
  };
  CHECK(run.it.register_codec("p", {.decode = decode}));
  const auto p = run.follow("p");
  run.open();
  run.bind("p", 1);
  run.say_binary({1, 1, 0, "x"});
  const std::string name(40, 'x');
  CHECK(run.told() == lines{"p " + name + R"( {"name":")" + name + R"("})"});
  run.say_binary({1, 1, 0, ""});
  CHECK(run.it.stats().restarts == 1);
}

TEST_CASE("a sink delivers nothing and keeps no offset") {
  script run;
  const auto sink = [&](std::string_view, const frame& got) -> result<void> {
    run.note("sunk " + std::string{got.payload});
    return {};
  };
  CHECK(run.it.register_codec("doc", {.sink = sink}));
  const auto doc = run.follow("doc");
  run.open();
  run.bind("doc", 1);
  run.say_binary({1, 1, 9, "x"});
  CHECK(run.told() == lines{"sunk x"});
  CHECK(run.reopen().back() == R"({"type":"subscribe","topic":"doc","ref":2})");
}

TEST_CASE("a codec that could not work is refused") {
  script run;
  CHECK(run.it.register_codec("a", {}).error().code == errc::invalid_option);
  CHECK(run.it.register_codec("a", counter(std::string(8192, 'x'))).error().code ==
        errc::too_large);
  CHECK(run.open() == lines{hello()});
}

TEST_CASE("a stateless codec loses only the frame that it refuses") {
  script run;
  CHECK(run.it.register_codec("p", counter("c", false)));
  const auto p = run.follow("p");
  run.open();
  run.bind("p", 1);
  run.bind("other", 2);
  run.say_binary({1, 1, 0, ""});
  run.say_binary({1, 2, 0, "."});
  run.say_binary({1, 1, 0, "."});
  CHECK(run.told() == lines{"empty @p", "gap p", "the topic has no codec @other", "p c 1"});
  CHECK(run.it.stats().undecodable == 2);
}

TEST_CASE("being out of step restarts the connection, and at the third time asks for JSON") {
  const bool is_bound = GENERATE(true, false);
  script run;
  CHECK(run.it.register_codec("p", counter("c")));
  run.open();
  const auto spoil = [&] {
    if (is_bound) run.bind("p", 1);
    run.say_binary({1, 1, 0, ""});
    return run.it.status();
  };
  for (int round = 1; round <= 4; ++round) {
    // A fault after a long good spell starts the count again.
    if (round == 2) run.wait(1min);
    CHECK(spoil() == client_status::disconnected);
    CHECK(run.socket->closed()->reason == "out of step");
    CHECK(run.reopen().front() == (round < 4 ? hello(R"(,"c:1")") : hello()));
  }
  CHECK(spoil() == client_status::open);
  CHECK(run.it.stats().restarts == 4);
  CHECK(run.it.stats().undecodable == 5);
}

TEST_CASE("topic ids are capped in number and size") {
  script run{{.max_topic_ids = 2, .max_topic_id_bytes = 4}};
  run.open();
  run.bind("aaa", 1);
  run.bind("bb", 2);
  run.bind("a", 1);
  run.bind("bb", 2);
  run.bind("c", 3);
  CHECK(run.told() ==
        lines{"topic ids are past their limit @bb", "topic ids are past their limit @c"});
}

}  // namespace client_tests::codecs
