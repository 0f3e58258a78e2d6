#pragma once

#include <roomwire/testing/detail/trial.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

// What a transport says of its queue is true.
namespace roomwire::testing::detail {

/// Stops the client reading, and sends until the system's buffers are full and a queue stands
/// behind them. Gives the messages that were accepted. `when_drained` hears of later drains.
inline result<std::vector<recorded_message>> stall(trial& run, const link& ends,
                                                   const std::function<void()>& when_drained = {}) {
  constexpr std::size_t size = 32768;
  constexpr std::size_t standing = 8 * size;
  constexpr int settled = 5;
  constexpr std::size_t most_attempts = (std::size_t{64} << 20U) / size;
  ends.client.reading = false;
  std::vector<recorded_message> accepted;
  std::size_t attempts = 0;
  int still_rounds = 0;
  bool truthful = true;

  const auto buffered = [&] { return run.host().buffered_amount(ends.server.id); };
  const auto top_up = [&] {
    ++still_rounds;
    ends.server.buffered_at_last_drain.reset();
    while (buffered() < standing && attempts < most_attempts) {
      recorded_message out = numbered(message_kind::binary, attempts++, size);
      const send_status status = run.probe().send(ends.server.id, out);
      if (!is_accepted(status)) break;
      truthful = truthful && (status == send_status::queued) == (buffered() > 0);
      accepted.push_back(std::move(out));
      still_rounds = 0;
    }
    if (still_rounds == settled) ends.server.when_drained = when_drained;
  };
  while (still_rounds < settled) {
    run.pause(std::chrono::milliseconds{5});
    run.on_hub(top_up);
  }

  ROOMWIRE_CHECK(expect(attempts < most_attempts,
                        "buffered_amount did not grow while the client was not reading"));
  ROOMWIRE_CHECK(expect(truthful, "send said written with bytes queued, or queued with none"));
  return accepted;
}

inline result<void> check_stalled_reader(trial& run) {
  ROOMWIRE_TRY(stalled, run.connect());
  ROOMWIRE_TRY(other, run.connect());
  ROOMWIRE_TRY(accepted, stall(run, stalled));
  ROOMWIRE_CHECK(run.still_works(other));
  stalled.client.reading = true;
  ROOMWIRE_CHECK(run.client_gets(stalled, accepted));
  return run.await([&] { return run.host().buffered_amount(stalled.server.id) == 0; },
                   "buffered_amount did not return to 0");
}

inline result<void> check_drain(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  const recorded_message last = numbered(message_kind::text, 0, 8);
  const auto send_once_empty = [&run, ends, last, sent = false]() mutable {
    if (ends.server.buffered_at_last_drain != 0U || std::exchange(sent, true)) return;
    run.probe().send(ends.server.id, last);
  };
  ROOMWIRE_TRY(accepted, stall(run, ends, send_once_empty));
  accepted.push_back(last);
  ends.client.reading = true;
  ROOMWIRE_CHECK(run.await([&] { return ends.server.buffered_at_last_drain == 0U; },
                           "the hub was not told when the queue had emptied"));
  return run.client_gets(ends, accepted);
}

}  // namespace roomwire::testing::detail
