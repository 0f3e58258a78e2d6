#include <roomwire/cursor/codec.hpp>
#include <roomwire/cursor/store.hpp>

#include <initializer_list>
#include <optional>
#include <string>

#include "client/script.hpp"

namespace client_tests::extended_store {

using cursor::change;
using cursor::change_kind;
using cursor::point;
using cursor::visibility;

constexpr json::view pen = json::literal(R"({"tool":"pen"})");
constexpr point far_away{16832542.25, 20000001};

/// A client whose server speaks the extended wire in the topic "b".
struct board : script {
  explicit board(const cursor::store_options& chosen = {})
      : cursors{std::in_place, it, "b", chosen} {
    log_changes(*this, *cursors);
    first_words = open();
    bind("__cursor:b", 1);
  }

  lines tell(bool is_snapshot, std::initializer_list<change> changes) {
    std::string payload;
    encoder.start(payload, is_snapshot, now_ms += 16);
    for (const change& each : changes) encoder.add(payload, each).value();
    say_binary({128, 1, 0, payload});
    return told();
  }

  lines start() {
    return tell(true, {{change_kind::join, "a"}, {change_kind::position, "a", far_away, pen}});
  }

  [[nodiscard]] const cursor::store_entry& entry() const { return *cursors->find("a"); }

  std::optional<cursor::store> cursors;
  cursor::extended_encoder encoder;
  std::int64_t now_ms = 0;
  lines first_words;
};

TEST_CASE("a store offers the extended wire, and gives every digit of it and of JSON") {
  board run;
  CHECK(run.first_words[0].find(R"("cursor.protocol:5","roomwire.cursor:1")") != std::string::npos);
  if (GENERATE(true, false)) {
    CHECK(run.start() == lines{"+a"});
    CHECK(run.cursors->is_live());
    CHECK(run.entry().state.str() == pen.str());
    CHECK(run.entry().rich_data->str() == R"({"x":16832542.25,"y":20000001,"tool":"pen"})");
  } else {
    run.say("__cursor:b", "join", R"({"key":"a"})");
    run.say("__cursor:b", "update", R"({"key":"a","data":{"x":16832542.25,"y":20000001}})");
    CHECK(!run.entry().rich_data);
  }
  CHECK(run.entry().exact == far_away);
  CHECK(run.cursors->drawn_at(run.entry()) == far_away);
  CHECK(run.entry().at == cursor::position{16832542, 20000000});
}

TEST_CASE("a hidden cursor stays in the list with its state, on either wire") {
  board run;
  run.start();
  if (GENERATE(true, false)) {
    CHECK(run.tell(false, {{change_kind::hidden, "a"}}) == lines{"~a"});
  } else {
    run.say("__cursor:b", "update", R"({"key":"a","data":null})");
  }
  CHECK(run.entry().visibility == visibility::hidden);
  CHECK((!run.entry().at && !run.cursors->drawn_at(run.entry())));
  CHECK(run.entry().state.str() == pen.str());
}

TEST_CASE("a cursor that is out of view leaves the list, unless the store keeps it") {
  const bool keeps = GENERATE(false, true);
  board run{{.keep_out_of_view = keeps}};
  run.start();
  CHECK(run.tell(false, {{change_kind::out_of_view, "a"}, {change_kind::join, "b"}}) ==
        lines{keeps ? "~a +b" : "-a"});
  if (keeps) {
    CHECK(run.entry().visibility == visibility::out_of_view);
    CHECK(run.entry().exact == far_away);
    CHECK(!run.cursors->find("b")->exact);
  }
  CHECK(run.tell(false, {{change_kind::position, "a", far_away, pen}}) ==
        lines{keeps ? "~a" : "+a"});
  CHECK(run.entry().visibility == visibility::visible);
}

TEST_CASE("a snapshot or a new user reports only what differs") {
  board run;
  run.start();
  CHECK(run.start().empty());
  CHECK(run.tell(false, {{change_kind::join, "a", {}, pen}}) == lines{"~a"});
  CHECK(run.tell(true, {}) == lines{"-a"});
}

TEST_CASE("a cursor that comes again in one payload still counts against the store's limit") {
  board run{{.limits = {.max_bytes = 60}}};
  run.start();
  const lines said = run.tell(true, {{change_kind::join, "a"},
                                     {change_kind::position, "a", far_away, pen},
                                     {change_kind::join, "b"},
                                     {change_kind::position, "b", far_away, pen}});
  CHECK(said == lines{"a store is at one of its limits @b"});
}

TEST_CASE("a rest corrects a smooth cursor, and does not count as a move") {
  board run{{.smooth = true}};
  run.start();
  run.wait(1s);
  const point exact{far_away.x + 0.001, far_away.y};
  run.tell(false, {{change_kind::rest, "a", exact, pen}});
  CHECK(run.cursors->drawn_at(run.entry()) == exact);
  CHECK(run.entry().time_ms == 16);
}

TEST_CASE("a listener of the channel hears the events that have the same effect") {
  board run;
  run.cursors->on_change({});
  const auto raw = run.follow("__cursor:b");
  const std::string data = R"({"key":"a","data":{"x":16832542.25,"y":20000001,"tool":"pen"}})";
  CHECK(run.start() ==
        lines{R"(__cursor:b catalog [{"key":"a","user":null}])", "__cursor:b bulk [" + data + "]"});
  CHECK(run.tell(false, {{change_kind::out_of_view, "a"},
                         {change_kind::remove, "a"},
                         {change_kind::join, "b"}}) ==
        lines{R"(__cursor:b update {"key":"a","data":null})", R"(__cursor:b remove {"key":"a"})",
              R"(__cursor:b join {"key":"b","user":null})"});
}

TEST_CASE("frames that are on their way when a store goes and comes back do no harm") {
  board run;
  run.start();
  run.cursors.reset();
  const cursor::store other{run.it, "other"};
  run.bind("__cursor:other", 2);
  run.say_binary({128, 2, 0, std::string_view{"\2\0", 2}});
  run.tell(false, {{change_kind::move, "a", {1, 2}, pen}});
  run.cursors.emplace(run.it, "b");
  run.tell(false, {{change_kind::move, "a", {3, 4}, pen}});
  CHECK(run.cursors->list().empty());
  run.start();
  CHECK(run.entry().exact == far_away);
  CHECK(run.it.stats().undecodable == 0);
}

TEST_CASE("a store sends its state with each move, and null to hide") {
  board run;
  CHECK(run.cursors->move({1.5, 2}, pen));
  CHECK(run.sent() ==
        lines{R"({"type":"cursor","topic":"b","data":{"x":1.5,"y":2,"tool":"pen"}})"});
  run.cursors->hide();
  run.wait(20ms);
  CHECK(run.sent() == lines{R"({"type":"cursor","topic":"b","data":null})"});
  CHECK(run.cursors->move({1, 2}, parsed("[]")).error().code == errc::wrong_shape);
}

}  // namespace client_tests::extended_store
