// The presence roster and service: how updates, mass joins and churn grow with size.
#include <roomwire/presence/roster.hpp>
#include <roomwire/presence/service.hpp>

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/allocations.hpp"
#include "support/copying_socket.hpp"
#include "support/figure.hpp"
#include "support/instant_transport.hpp"
#include "support/presence_values.hpp"
#include "support/presence_workload.hpp"

namespace {

using namespace roomwire;

std::string key_of(std::size_t number) { return "user-" + std::to_string(number); }

json::text identity_of(std::size_t number) { return bench::user(key_of(number), number); }

std::size_t size_of(const benchmark::State& state) {
  return static_cast<std::size_t>(state.range(0));
}

/// Large fixtures are made once, and serve every repetition.
template <class Fixture, auto... Shape>
Fixture& fixture_of(const benchmark::State& state) {
  static std::map<std::size_t, Fixture> made;
  return made.try_emplace(size_of(state), size_of(state), Shape...).first->second;
}

/// A hub whose users are numbers.
struct server {
  explicit server(const presence::options& chosen = {.client_fields = {"away"}})
      : service{host, identity_of, chosen} {}

  /// Every other user takes binary.
  connection_id enter(transport_ref socket, std::size_t user, std::string_view topic) {
    const connection_id id = host.opened(socket, user);
    if (user % 2 == 1) say(id, R"({"type":"hello","caps":["presence.protocol:1"]})");
    say(id, control_frame("subscribe").add("topic", topic).str());
    return id;
  }

  void say(connection_id id, std::string_view text) { host.received(id, message_kind::text, text); }

  hub<std::size_t> host{seed{1}};
  presence::service service;
};

/// All but one of its members are another node's, so there is no fan-out.
struct large_room : server {
  explicit large_room(std::size_t size) {
    for (std::size_t i = 1; i < size; ++i) {
      service.apply(1, "r", key_of(i), {identity_of(i)}).value();
    }
    service.flush();
    id = enter(socket, 0, "r");
    service.flush();
  }

  void toggle() {
    is_away = !is_away;
    say(id, is_away ? R"({"type":"presence-update","topic":"r","fields":{"away":true}})"
                    : R"({"type":"presence-update","topic":"r","fields":{"away":false}})");
    service.flush();
  }

  bench::copying_socket socket;
  connection_id id;
  bool is_away = false;
};

/// From the client's frame to its diff.
void presence_update(benchmark::State& state) {
  large_room& room = fixture_of<large_room>(state);
  for (int i = 0; i < 4; ++i) room.toggle();
  const std::uint64_t diffs_before = room.service.stats().diffs;
  for ([[maybe_unused]] const auto iteration : state) room.toggle();
  if (room.service.stats().diffs - diffs_before != static_cast<std::uint64_t>(state.iterations()) ||
      room.socket.latest().find(R"("updates":{"user-0":{"away":)") == std::string_view::npos) {
    state.SkipWithError("an update did not go out");
  }
}
BENCHMARK(presence_update)->Arg(100)->Arg(100'000);

/// The same for each kind of value in turn, in a durable, a transient and a tab's field.
void presence_update_any(benchmark::State& state) {
  bench::copying_socket socket;
  server room{{.transient = {"typing"}, .any_client_field = true, .tab_fields = {"view"}}};
  const connection_id id = room.enter(socket, 0, "r");
  std::vector<std::string> frames;
  for (const char* const name : {"selection", "typing", "view"}) {
    for (const support::value_cycle& cycle : support::value_cycles) {
      for (const std::string_view value : cycle.values) {
        const auto fields = json::object{}.add(name, json::parse(value).value());
        frames.emplace_back(
            control_frame("presence-update").add("topic", "r").add("fields", fields).str());
      }
    }
  }
  const auto send_all = [&] {
    for (const std::string& frame : frames) {
      room.say(id, frame);
      room.service.flush();
    }
  };
  for (int i = 0; i < 3; ++i) send_all();
  const std::uint64_t diffs_before = room.service.stats().diffs;
  const bench::allocation_counter allocations;
  while (state.KeepRunningBatch(std::ssize(frames))) send_all();
  const auto allocated = static_cast<double>(allocations.count());

  state.counters["allocations"] = allocated / static_cast<double>(state.iterations());
  if (room.service.stats().diffs - diffs_before != static_cast<std::uint64_t>(state.iterations())) {
    state.SkipWithError("an update did not go out");
  }
}
BENCHMARK(presence_update_any);

/// Notes each different `state` that any connection is sent.
struct state_collector : support::instant_transport {
  send_status send(const message& out) {
    const std::string_view body = out.body.view();
    const bool is_state = out.kind == message_kind::binary
                              ? body.front() == static_cast<char>(presence::event_kind::state)
                              : body.starts_with(R"({"topic":"__presence:r","event":"state")");
    if (is_state && !different.contains(body)) different.emplace(body);
    return send_status::written;
  }

  std::set<std::string, std::less<>> different;
};

void presence_mass_join(benchmark::State& state) {
  for ([[maybe_unused]] const auto iteration : state) {
    state_collector sockets;
    server room;
    for (std::size_t i = 0; i < size_of(state); ++i) room.enter(sockets, i, "r");
    room.service.flush();
    const presence::service_stats& stats = room.service.stats();
    if (stats.states != size_of(state)) return state.SkipWithError("a joiner has no state");
    const auto encodes = static_cast<double>(stats.state_encodes);
    state.counters["encodes"] = encodes;
    state.counters["encodes_per_state"] = encodes / static_cast<double>(sockets.different.size());
  }
}
BENCHMARK(presence_mass_join)->Arg(1000);

/// Connections in rooms of `room_size`, of which the oldest keep giving way to new users.
struct churning_hub : server {
  churning_hub(std::size_t size, std::size_t room_size) : ids(size), per_room{room_size} {
    while (users < size) admit();
    service.flush();
  }

  void admit() {
    const std::size_t seat = users % ids.size();
    ids[seat] = enter(socket, users++, std::to_string(seat / per_room));
  }

  void replace_oldest() {
    host.closed(ids[users % ids.size()]);
    admit();
  }

  bench::copying_socket socket;
  std::vector<connection_id> ids;
  std::size_t per_room;
  std::size_t users = 0;
};

/// One window, in which five users go and five come.
template <std::size_t RoomSize>
void time_churn(benchmark::State& state) {
  churning_hub& crowd = fixture_of<churning_hub, RoomSize>(state);
  for ([[maybe_unused]] const auto iteration : state) {
    for (int i = 0; i < 5; ++i) crowd.replace_oldest();
    crowd.service.flush();
  }
  const presence::service_stats& stats = crowd.service.stats();
  if (stats.members != size_of(state) || stats.states != crowd.users) {
    state.SkipWithError("members were lost");
  }
}

void presence_hub_churn(benchmark::State& state) { time_churn<10>(state); }
BENCHMARK(presence_hub_churn)->Arg(1000)->Arg(10'000);

void presence_room_churn(benchmark::State& state) { time_churn<1000>(state); }
BENCHMARK(presence_room_churn)->Arg(100)->Arg(1000);

struct churning_roster {
  explicit churning_roster(std::size_t size) {
    while (users < size) admit();
    members.take_changes();
  }

  void admit() {
    members.join(key_of(users), 1, identity_of(users)).value();
    ++users;
  }

  presence::roster members{seed{1}};
  std::size_t users = 0;
};

void presence_roster_churn(benchmark::State& state) {
  churning_roster& room = fixture_of<churning_roster>(state);
  for ([[maybe_unused]] const auto iteration : state) {
    room.members.leave(key_of(room.users - size_of(state)), 1);
    room.admit();
    if (room.members.take_changes().size() != 2) return state.SkipWithError("a change was lost");
  }
}
BENCHMARK(presence_roster_churn)->Arg(1000)->Arg(10'000);

const bench::headline update_growth(
    {"presence_update_growth", "one update among 100,000 members against among 100",
     bench::time_ratio{"presence_update/100000", "presence_update/100"}, bench::at_most(1.25)});
const bench::headline update_allocations({"presence_update_allocations",
                                          "for one warm update of any value, and its diff",
                                          bench::counter{"presence_update_any", "allocations"},
                                          bench::at_most(0)});
const bench::headline encodes({"presence_encodes_per_state", "1,000 joins in one window",
                               bench::counter{"presence_mass_join/1000", "encodes_per_state"},
                               bench::at_most(1)});
const bench::headline hub_growth(
    {"presence_hub_churn_growth", "a leave and a join in rooms of ten, 10,000 users against 1,000",
     bench::time_ratio{"presence_hub_churn/10000", "presence_hub_churn/1000"}, bench::at_most(2)});
const bench::headline room_growth(
    {"presence_room_churn_growth", "the same in one room, 1,000 against 100: ten times the output",
     bench::time_ratio{"presence_room_churn/1000", "presence_room_churn/100"}, bench::at_most(12)});
const bench::headline roster_growth(
    {"presence_roster_churn_growth", "the same in a roster alone, 10,000 against 1,000",
     bench::time_ratio{"presence_roster_churn/10000", "presence_roster_churn/1000"},
     bench::at_most(2)});

}  // namespace
