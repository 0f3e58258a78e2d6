#pragma once

#include <roomwire/testing/detail/trial.hpp>

#include <chrono>
#include <memory>

// The adapter keeps the hub's time, and its peers'.
namespace roomwire::testing::detail {

inline result<void> check_clock(trial& run) {
  constexpr std::chrono::milliseconds quiet{50};
  ROOMWIRE_TRY(ends, run.connect());
  const auto heard_at = std::make_shared<time_point>();
  time_point before;
  run.on_hub([&] {
    before = run.host().clock().now();
    ends.server.when_message = [&run, heard_at] { *heard_at = run.host().clock().now(); };
  });
  run.pause(quiet);
  ends.client.send({opcode::text, "now"});
  return run.await([&] { return *heard_at - before >= quiet; },
                   "a message reached the hub with the time of an earlier call");
}

/// The wait is on the client's side alone, since a visit to the hub's thread could wake its timer.
inline result<void> check_timer(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  const auto send_soon = [&run, id = ends.server.id] {
    run.probe().after(std::chrono::milliseconds{20}, [&run, id] {
      static_cast<void>(run.host().send_raw(id, message_kind::text, "due"));
    });
  };
  const auto arrives = [&] {
    constexpr std::chrono::milliseconds step{5};
    ends.client.messages.clear();
    for (duration waited{}; waited < run.options.patience; waited += step) {
      ends.client.pump();
      if (!ends.client.messages.empty()) return true;
      run.pause(step);
    }
    return false;
  };
  run.on_hub([&] {
    run.probe().after(std::chrono::hours{1}, [] {});
    ends.server.when_message = send_soon;
    send_soon();
  });
  ROOMWIRE_CHECK(expect(arrives(), "a deadline that posted work had set did not fire"));
  ends.client.send({opcode::text, "again"});
  return expect(arrives(), "a deadline that a client's message had set did not fire");
}

inline result<void> check_silent_peer(trial& run) {
  const duration timeout = run.options.idle_timeout.value_or(duration{});
  ROOMWIRE_TRY(quiet, run.connect());
  ROOMWIRE_TRY(silent, run.connect());
  silent.client.reading = false;
  ROOMWIRE_CHECK(expect(run.holds_within(timeout + run.options.patience,
                                         [&] { return silent.server.closed.has_value(); }),
                        "a client that answers no ping was not closed"));
  return expect(!run.holds_within(timeout / 2, [&] { return quiet.server.closed.has_value(); }),
                "a quiet client that answers pings was closed");
}

}  // namespace roomwire::testing::detail
