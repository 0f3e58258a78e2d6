#pragma once

#include <roomwire/testing/detail/queue_checks.hpp>
#include <roomwire/testing/detail/trial.hpp>

#include <string>
#include <string_view>

// However a connection ends, both sides learn of it and no other suffers.
namespace roomwire::testing::detail {

inline result<void> client_is_closed(trial& run, const link& ends, std::string_view reason) {
  ROOMWIRE_CHECK(run.await([&] { return ends.client.close_frame.has_value(); },
                           "the hub's close did not reach the client"));
  ROOMWIRE_CHECK(expect(ends.client.close_frame == close_payload(close_code::forbidden, reason),
                        "the close frame had another code or reason than the hub gave"));
  return run.await([&] { return ends.client.has_ended(); }, "a closed socket was left open");
}

inline result<void> check_close_by_hub(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  ROOMWIRE_TRY(accepted, stall(run, ends));
  run.on_hub([&] { run.host().close(ends.server.id, close_code::forbidden, "enough"); });
  ends.client.reading = true;
  ROOMWIRE_CHECK(client_is_closed(run, ends, "enough"));
  return expect(ends.client.messages == accepted, "the close overtook messages that were queued");
}

/// A close frame has room for 123 bytes of reason, and a client refuses half a character.
inline result<void> check_long_close_reason(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  std::string reason;
  while (reason.size() < 200) reason += "\xC3\xA9";
  run.on_hub([&] { run.host().close(ends.server.id, close_code::forbidden, reason); });
  return client_is_closed(run, ends, reason.substr(0, 122));
}

inline result<void> check_close_by_client(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  const recorded_message last = numbered(message_kind::text, 1, 8);
  ends.client_sends(last);
  ends.client.close(close_payload(4000, "goodbye"));
  ROOMWIRE_CHECK(run.hub_gets(ends, {last}));
  ROOMWIRE_CHECK(run.await([&] { return ends.server.closed.has_value(); },
                           "the hub was not told of the client's close"));
  ROOMWIRE_CHECK(expect(ends.server.closed->code == 4000 && ends.server.closed->reason == "goodbye",
                        "the hub was given another code or reason than the client sent"));
  return run.await([&] { return ends.client.close_frame.has_value(); },
                   "the client's close frame was not answered");
}

inline result<void> check_lost_client(trial& run) {
  ROOMWIRE_TRY(idle, run.connect());
  ROOMWIRE_TRY(behind, run.connect());
  ROOMWIRE_CHECK(stall(run, behind));
  for (const link& ends : {idle, behind}) {
    ends.client.vanish();
    ROOMWIRE_CHECK(run.await([&] { return ends.server.closed.has_value(); },
                             "the hub was not told of a connection that just ended"));
    ROOMWIRE_CHECK(expect(ends.server.closed->code == close_code::abnormal,
                          "a connection that just ended was not reported with code 1006"));
  }
  return {};
}

inline result<void> check_close_in_callbacks(trial& run) {
  const auto closer = [&run](const link& ends, const char* reason) {
    return [&run, id = ends.server.id, reason] {
      run.host().close(id, close_code::forbidden, reason);
    };
  };
  ROOMWIRE_TRY(other, run.connect());
  ROOMWIRE_TRY(talker, run.connect());
  run.on_hub([&] { talker.server.when_message = closer(talker, "in on_message"); });
  talker.client.send({opcode::text, "first"});
  talker.client.send({opcode::text, "in the same packet"});
  ROOMWIRE_CHECK(client_is_closed(run, talker, "in on_message"));

  ROOMWIRE_TRY(drainer, run.connect());
  ROOMWIRE_CHECK(stall(run, drainer, closer(drainer, "in on_drain")));
  drainer.client.reading = true;
  ROOMWIRE_CHECK(client_is_closed(run, drainer, "in on_drain"));

  run.on_hub([&] {
    run.probe().when_opened = [&run](connection_id id) {
      run.host().close(id, close_code::forbidden, "in on_open");
    };
  });
  ROOMWIRE_TRY(refused, run.connect());
  ROOMWIRE_CHECK(client_is_closed(run, refused, "in on_open"));
  return run.still_works(other);
}

}  // namespace roomwire::testing::detail
