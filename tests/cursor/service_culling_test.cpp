#include <roomwire/cursor/service.hpp>

#include <chrono>
#include <stdexcept>

#include "support/catch.hpp"
#include "support/cursor_room.hpp"

namespace cursor_service_culling_test {

using namespace roomwire;
using namespace std::chrono_literals;
using support::cursor_peer;
using support::cursor_room;
using support::drawing;
using support::lines;

/// Ann, key 1, who never reports, and a watcher of the square from 0 to 100 with a padding of 10.
struct scene {
  explicit scene(cursor::options options = {}) : room{with_viewport(std::move(options))} {
    watcher.look(0, 0);
    step();
  }

  static cursor::options with_viewport(cursor::options options) {
    options.viewport = {.padding = 10};
    return options;
  }

  /// What the watcher gets in the next few flushes.
  lines step() {
    room.run_until(ms += 100);
    return watcher.events();
  }

  lines move(double x, double y) {
    ann.move(x, y);
    return step();
  }

  lines pan(double x, double y) {
    watcher.look(x, y);
    return step();
  }

  cursor_room room;
  cursor_peer ann{room, "Ann"};
  cursor_peer watcher{room, "W"};
  long long ms = 0;
};

TEST_CASE("a reporter gets what is in its padded rect, and others get everything") {
  scene it;
  CHECK(it.move(111, 0) == lines{R"(join 1="Ann")"});
  CHECK(it.ann.drawn() == drawing{{"1", "111,0"}});
  CHECK(it.ann.last_seq == 0);
  CHECK(it.move(110, -10) == lines{"update 1@110,-10"});

  const cursor::service_stats& stats = it.room.cursors.stats();
  CHECK(stats.viewports_reported == 1);
  CHECK(stats.per_subscriber_flushes == 2);
  CHECK(stats.culled_entries_dropped == 1);
}

TEST_CASE("a topic where nobody reports stays on the shared frame") {
  scene it;
  it.watcher.close();
  it.move(5000, 5000);
  CHECK(it.ann.drawn().size() == 1);
  CHECK(it.ann.last_seq == 2);
  CHECK(it.room.cursors.stats().per_subscriber_flushes == 0);
  CHECK(it.room.cursors.stats().viewports_reported == 0);
}

TEST_CASE("without the viewport option a rect is recorded and culls nothing") {
  cursor_room room;
  cursor_peer ann{room, "Ann"};
  CHECK(!room.cursors.viewport(ann.id, "b"));
  REQUIRE(room.cursors.set_viewport(ann.id, "b", {1, 2, 3, 4}));
  CHECK(room.cursors.set_viewport(ann.id, "b", {}).error().code == errc::out_of_range);
  CHECK(room.cursors.set_viewport(ann.id, "c", {1, 2, 3, 4}).error().code == errc::not_member);
  ann.look(0, 0, -1);
  ann.move(5000, 5000);
  room.run_until(0);
  CHECK(ann.drawn().size() == 1);
  CHECK(room.cursors.viewport(ann.id, "b") == cursor::rect{1, 2, 3, 4});
  CHECK(room.cursors.stats().invalid_rects == 2);
}

TEST_CASE("a cursor that leaves the view gets one last position, and its remove") {
  scene it;
  it.move(50, 50);
  CHECK(it.move(500, 50) == lines{"update 1@500,50"});
  CHECK(it.move(900, 50).empty());
  it.ann.close();
  CHECK(it.watcher.events() == lines{"remove 1"});
}

TEST_CASE("a pan brings resting cursors up to date") {
  scene it;
  it.move(550, 50);
  CHECK(it.pan(200, 0).empty());
  CHECK(it.pan(500, 0) == lines{"update 1@550,50"});
  CHECK(it.pan(510, 0).empty());
}

TEST_CASE("a pan over a parked position leaves no ghost") {
  scene it;
  SECTION("parked as it left the view") {
    it.move(50, 50);
    it.move(550, 50);
  }
  SECTION("parked as the view left it") {
    it.pan(500, 0);
    it.move(550, 50);
    it.pan(0, 0);
  }
  SECTION("parked by a snapshot") {
    it.move(550, 50);
    it.watcher.ask("cursor-snapshot", "b");
    it.step();
  }
  CHECK(it.move(2000, 2000).empty());
  CHECK(it.pan(1000, 1000).empty());
  CHECK(it.pan(500, 0) == lines{"update 1@2000,2000"});
}

TEST_CASE("a position that only a snapshot showed is corrected") {
  scene it{{.throttle = 1000ms}};
  it.move(500, 500);
  it.ann.move(50, 50);
  it.watcher.ask("cursor-snapshot", "b");
  CHECK(it.watcher.drawn() == drawing{{"1", "50,50"}});
  it.ann.move(900, 900);
  it.room.run_until(5000);
  CHECK(it.watcher.drawn() == drawing{{"1", "900,900"}});
}

TEST_CASE("a flood of rects is answered once, for the last") {
  scene it;
  it.move(550, 50);
  for (int i = 0; i < 1000; ++i) it.watcher.look(i % 2 == 0 ? 0 : 500, 0);
  CHECK(it.step() == lines{"update 1@550,50"});
}

TEST_CASE("data with no point goes to everyone, and so does the move after it") {
  scene it{{.position = [](json::view data) -> std::optional<cursor::point> {
    if (data.is_string()) throw std::runtime_error{"no point"};
    const auto x = data["at"].as_number();
    return x ? std::optional{cursor::point{*x, 0}} : std::nullopt;
  }}};
  const auto move = [&](std::string_view data) {
    it.ann.move(data);
    return it.step().size();
  };
  CHECK(move(R"({"at":500})") == 1);
  CHECK(move(R"({"at":600})") == 0);
  CHECK(move(R"({"x":9000,"y":9000})") == 1);
  CHECK(move(R"("thrown")") == 1);
  CHECK(move(R"({"at":700})") == 1);
  CHECK(move(R"({"at":800})") == 0);
  CHECK(move(R"({"at":1e999})") == 0);
  CHECK(it.room.cursors.stats().invalid_moves == 1);
}

TEST_CASE("huge rects and coordinates pass") {
  scene it;
  it.watcher.look(-1e308, -1e308, 1.7e308, 1.7e308, 1e-300);
  it.move(1, 1);
  CHECK(it.move(1e300, -1e300) == lines{R"(update 1@{"x":1e+300,"y":-1e+300})"});
}

TEST_CASE("a stalled reporter is repaired for all that crossed its view") {
  scene it{{.backpressure = {{.max_buffered_bytes = 1}}}};
  it.move(50, 50);
  it.watcher.socket.stall();
  it.move(60, 60);
  it.move(70, 70);
  it.move(900, 900);
  it.move(950, 950);
  it.watcher.drain();
  CHECK(it.watcher.events() == lines{"update 1@60,60", "update 1@950,950"});
}

}  // namespace cursor_service_culling_test
