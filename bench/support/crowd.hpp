#pragma once

#include <roomwire/base/byte_writer.hpp>
#include <roomwire/cursor/decoder.hpp>
#include <roomwire/cursor/service.hpp>
#include <roomwire/json/build.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "support/allocations.hpp"
#include "support/copying_socket.hpp"
#include "support/witness.hpp"

namespace bench {

inline constexpr int extended = static_cast<int>(roomwire::cursor::schema::extended);

/// The `hello` of a client that takes every schema up to this one.
inline std::string hello_for(int schema) {
  roomwire::json::array caps;
  for (int i = 0; i < std::min(schema, 4); ++i)
    caps.add("cursor.protocol:" + std::to_string(i + 2));
  if (schema == extended) caps.add(roomwire::cursor::extended_capability);
  return std::string{roomwire::control_frame("hello").add("caps", caps).str()};
}

/// Who is in a benchmark's rooms, and where.
struct crowd_shape {
  std::size_t rooms = 1;
  /// In each room. The first `movers` subscribers move.
  std::size_t movers = 221;
  std::size_t subscribers = 1000;
  /// 0 is JSON.
  int schema = 2;
  /// The board's side, in viewports of 1920 by 1080.
  double side = 1;
  bool culled = false;
  /// One subscriber in this many pans at each flush; 0 for none.
  std::size_t pan_one_in = 0;
  /// How much of the board's side the cursors keep to.
  double spread = 1;
  /// Cursors keep a velocity of whole pixels, and turn at the edges. Otherwise each step is random.
  bool drifting = false;
  /// Each cursor has a tool and a colour.
  bool stateful = false;
};

/// The same crowd, culled on a board 50 viewports large where 5% of subscribers pan.
inline crowd_shape on_large_board(crowd_shape shape) {
  shape.side = std::sqrt(50.0);
  shape.culled = true;
  shape.pan_one_in = 20;
  return shape;
}

/// Connections to a real hub and cursor service, whose cursors keep moving.
template <class Socket = copying_socket>
class crowd {
 public:
  struct person {
    roomwire::connection_id id;
    std::string topic;
    roomwire::cursor::point at;
    roomwire::cursor::rect shown;
    bool moves = false;
    roomwire::cursor::point velocity{};
  };

  explicit crowd(const crowd_shape& chosen, roomwire::cursor::options options = {})
      : shape{chosen},
        sockets(shape.rooms * shape.subscribers),
        cursors{hub, [](int number) { return roomwire::json::object{}.add("id", number); },
                with_culling(std::move(options))} {
    for (std::size_t i = 0; i < sockets.size(); ++i) {
      const auto id = hub.opened(sockets[i], static_cast<int>(i));
      hub.received(id, roomwire::message_kind::text, hello);
      people.push_back({id,
                        "room" + std::to_string(i / shape.subscribers),
                        {between(0, width() * shape.spread), between(0, height() * shape.spread)},
                        {between(0, width() - 1920), between(0, height() - 1080), 1920, 1080},
                        i % shape.subscribers < shape.movers});
      if (shape.drifting) {
        people[i].at = {std::floor(people[i].at.x), std::floor(people[i].at.y)};
        people[i].velocity = {std::floor(between(-4, 5)), std::floor(between(-4, 5))};
      }
    }
    // Cursors first: a snapshot each is far less work than a join from everyone to everyone.
    move();
    flush();
    for (std::size_t i = 0; i < people.size(); ++i) {
      cursors.snapshot(people[i].id, people[i].topic).value();
      if (shape.culled)
        cursors.set_viewport(people[i].id, people[i].topic, people[i].shown).value();
      if constexpr (requires { sockets[i].shrink(); }) sockets[i].shrink();
    }
    are_watching_ = true;
    // Long enough for everyone to have panned, and for every buffer to be warm.
    for (std::size_t i = 0; i < 5 + shape.pan_one_in; ++i) {
      move();
      flush();
    }
  }

  /// One frame's input: every mover drifts, or steps up to 8 pixels each way, and some subscribers
  /// pan.
  void move(roomwire::duration after = std::chrono::milliseconds{16}) {
    hub.clock().set_time(now_ += after);
    ++frame_;
    for (std::size_t i = 0; i < people.size(); ++i) {
      person& each = people[i];
      if (each.moves && shape.drifting) {
        each.at = {drift(each.at.x, each.velocity.x, width()),
                   drift(each.at.y, each.velocity.y, height())};
      } else if (each.moves) {
        each.at = {step(each.at.x, 8, width() * shape.spread),
                   step(each.at.y, 8, height() * shape.spread)};
      }
      if (each.moves) send_move(each);
      if (shape.pan_one_in != 0 && frame_ > 1 && i > 0 && (i + frame_) % shape.pan_one_in == 0) {
        each.shown.x = step(each.shown.x, 100, width() - 1920);
        each.shown.y = step(each.shown.y, 100, height() - 1080);
        cursors.set_viewport(each.id, each.topic, each.shown).value();
      }
    }
  }

  void flush() { hub.advance(now_); }

  /// Lets every cursor come to rest.
  void pause() { hub.advance(now_ += std::chrono::milliseconds{200}); }

  /// One person closes, and a newcomer says hello, asks for a snapshot, and goes on for them.
  void replace(std::size_t i) {
    constexpr auto text = roomwire::message_kind::text;
    person& who = people[i];
    hub.closed(who.id);
    who.id = hub.opened(sockets[i], static_cast<int>(i));
    hub.received(who.id, text, hello);
    hub.received(who.id, text,
                 roomwire::control_frame("cursor-snapshot").add("topic", who.topic).str());
    if (shape.culled) cursors.set_viewport(who.id, who.topic, who.shown).value();
    if (who.moves) send_move(who);
  }

  /// As a frame from the client, which must be watching; otherwise by the host's own call.
  void send_move(const person& who) {
    data_.clear();
    data_.add("x", who.at.x).add("y", who.at.y);
    if (shape.stateful) data_.add("tool", "pen").add("color", "#a0b0c0");
    if (!are_watching_) return cursors.move(who.id, who.topic, data_).value();
    frame_text_.clear();
    frame_text_.add("type", "cursor").add("topic", who.topic).add("data", data_);
    hub.received(who.id, roomwire::message_kind::text, frame_text_.str());
  }

  /// Adds a subscriber to the first room, who sees all of it.
  roomwire::connection_id watch(witness& reader) {
    const roomwire::connection_id id = hub.opened(reader, -1);
    hub.received(id, roomwire::message_kind::text, hello);
    cursors.snapshot(id, "room0").value();
    if (shape.culled) cursors.set_viewport(id, "room0", {0, 0, 1e6, 1e6}).value();
    return id;
  }

  /// Closes that subscriber after a pause, and says whether it had every cursor right.
  [[nodiscard]] bool has_converged(roomwire::connection_id id, witness& reader) {
    pause();
    hub.closed(id);
    const auto all = cursors.list("room0");
    return reader.schema == shape.schema &&
           reader.positions.size() + reader.data.size() == shape.movers &&
           std::all_of(all.begin(), all.end(), [&](const auto& each) {
             if (reader.schema == extended) return reader.data[each.key] == each.data.str();
             return reader.positions[each.key] == roomwire::cursor::plain_position(each.data);
           });
  }

  /// A decoder that knows the first room's ids, with each as its own key.
  [[nodiscard]] roomwire::cursor::decoder warm_decoder() const {
    roomwire::cursor::decoder decoder;
    std::string catalog;
    roomwire::byte_writer out{catalog};
    out.u8(static_cast<std::uint8_t>(roomwire::cursor::event_kind::catalog)).varint(shape.movers);
    for (std::size_t i = 0; i < shape.movers; ++i) {
      out.u8(0).varint(i).str(std::to_string(i)).str("null");
    }
    static_cast<void>(decoder.decode(roomwire::cursor::schema::dictionary, catalog).value());
    return decoder;
  }

  /// Whether the next schema 2 frame of the first subscriber, who never pans, has exactly the
  /// movers that are in its view or have just left it, each where it is.
  [[nodiscard]] bool next_flush_is_right() {
    const std::vector<person> before = people;
    move();
    flush();
    roomwire::cursor::decoder decoder = warm_decoder();
    const auto frame = roomwire::decode_frame(sockets[0].latest());
    if (!frame) return false;
    const auto event = decoder.decode(frame->schema, frame->payload);
    if (!event) return false;

    const roomwire::cursor::region view =
        roomwire::cursor::viewport_options{}.region_of(people[0].shown);
    std::size_t expected = 0;
    for (std::size_t i = 0; i < shape.movers; ++i) {
      const auto at = people[i].at;
      if (shape.culled && !view.contains(at) && !view.contains(before[i].at)) continue;
      const std::string key = std::to_string(i);
      const roomwire::cursor::keyed_position entry{key, *roomwire::cursor::narrow(at.x, at.y)};
      if (std::count(event->positions.begin(), event->positions.end(), entry) != 1) return false;
      ++expected;
    }
    return expected > 0 && expected == event->positions.size();
  }

  const crowd_shape shape;
  std::vector<Socket> sockets;
  roomwire::hub<int> hub{roomwire::seed{1}};
  roomwire::cursor::service cursors;
  std::vector<person> people;
  /// The frame that each has opened with.
  const std::string hello = hello_for(shape.schema);

 private:
  [[nodiscard]] roomwire::cursor::options with_culling(roomwire::cursor::options options) const {
    if (shape.culled) options.viewport.emplace();
    return options;
  }

  [[nodiscard]] double width() const noexcept { return 1920 * shape.side; }
  [[nodiscard]] double height() const noexcept { return 1080 * shape.side; }

  double between(double low, double high) {
    return std::uniform_real_distribution<double>{low, high}(random_);
  }

  /// In quarter pixels, as pointers report.
  double step(double from, double reach, double limit) {
    return std::clamp(std::round((from + between(-reach, reach)) * 4) / 4, 0.0, limit);
  }

  static double drift(double from, double& velocity, double limit) {
    if (from + velocity < 0 || from + velocity > limit) velocity = -velocity;
    return from + velocity;
  }

  std::mt19937 random_{7};
  roomwire::time_point now_;
  std::size_t frame_ = 0;
  bool are_watching_ = false;
  roomwire::json::object data_;
  roomwire::json::object frame_text_;
};

/// Times `work` alone, after an untimed `prepare` each time. The benchmark uses manual time.
template <class Prepare, class Work>
void time_after(benchmark::State& state, Prepare prepare, Work work) {
  for ([[maybe_unused]] const auto iteration : state) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    work();
    benchmark::ClobberMemory();
    state.SetIterationTime(
        std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count());
  }
}

/// Times the flush alone, and counts its allocations and the bytes it sends.
template <class Socket>
void time_flushes(benchmark::State& state, crowd<Socket>& people) {
  const std::uint64_t bytes_before = people.hub.stats().bytes_out;
  std::size_t allocations = 0;
  time_after(
      state, [&] { people.move(); },
      [&] {
        const allocation_counter counter;
        people.flush();
        allocations += counter.count();
      });
  const auto each = benchmark::Counter::kAvgIterations;
  state.counters["allocations"] = {static_cast<double>(allocations), each};
  state.counters["bytes"] = {static_cast<double>(people.hub.stats().bytes_out - bytes_before),
                             each};
}

/// The floor under any fan-out: copying one flush's heads and bodies into the same sockets. Bodies
/// come from one buffer that stays in cache, as an encoder's does.
inline void time_copies(benchmark::State& state, crowd<>& people) {
  std::vector<std::pair<std::size_t, std::size_t>> sizes;
  std::string source;
  const auto prepare = [&] {
    people.move();
    people.flush();
    sizes.clear();
    for (const copying_socket& socket : people.sockets) {
      sizes.emplace_back(socket.head_size(), socket.latest().size() - socket.head_size());
      if (socket.latest().size() > source.size()) source = socket.latest();
    }
  };
  time_after(state, prepare, [&] {
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const auto [head, body] = sizes[i];
      people.sockets[i].copy({source.data(), head}, {source.data() + head, body});
    }
  });
}

}  // namespace bench
