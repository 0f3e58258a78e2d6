#pragma once

#include <roomwire/testing/detail/trial.hpp>

#include <cstddef>
#include <string>
#include <vector>

// Messages arrive whole, in order and as what they are.
namespace roomwire::testing::detail {

inline result<void> check_order(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  std::vector<recorded_message> messages;
  for (std::size_t i = 0; i < 200; ++i) messages.push_back(numbered(message_kind::text, i, 8 + i));
  return run.exchange(ends, messages);
}

inline result<void> check_text_and_binary(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  std::vector<recorded_message> messages{{message_kind::text, false, "\xF0\x9F\x96\xB1 \xC3\xA9"}};
  // Each side of the sizes at which a frame's header grows.
  for (const std::size_t size : {0U, 1U, 125U, 126U, 65535U, 65536U}) {
    messages.push_back(numbered(message_kind::text, size, size));
    messages.push_back(numbered(message_kind::binary, size, size));
  }
  return run.exchange(ends, messages);
}

inline result<void> check_head_and_body(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  std::vector<recorded_message> sent;
  run.on_hub([&] {
    for (std::size_t head = 1; head <= message::max_head_size; ++head) {
      for (const std::size_t body : {0U, 100U}) {
        sent.push_back(numbered(message_kind::binary, sent.size(), head + body));
        run.probe().send(ends.server.id, sent.back(), head);
      }
    }
  });
  return run.client_gets(ends, sent);
}

inline result<void> check_fragments(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  ends.client.send({opcode::text, "caf\xC3", false});
  ends.client.send({opcode::ping, "between"});
  ends.client.send({opcode::continuation, "", false});
  ends.client.send({opcode::continuation, "\xA9"});
  ROOMWIRE_CHECK(run.hub_gets(ends, {{message_kind::text, false, "caf\xC3\xA9"}}));
  return run.await([&] { return ends.client.pongs == std::vector<std::string>{"between"}; },
                   "a client's ping was not answered");
}

inline std::size_t max_payload_of(trial& run) {
  std::size_t size = 0;
  run.on_hub([&] { size = run.host().options().max_payload; });
  return size;
}

inline result<void> check_large_messages(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  return run.exchange(ends, {numbered(message_kind::binary, 1, max_payload_of(run))});
}

inline result<void> check_endless_message(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  const std::string part(max_payload_of(run) + 1, 'x');
  ends.client.send({opcode::binary, part, false});
  ends.client.send({opcode::continuation, part, false});
  return run.await([&] { return ends.server.closed.has_value(); },
                   "a message that never ends was collected past twice max_payload");
}

inline result<void> check_invalid_text(trial& run) {
  ROOMWIRE_TRY(ends, run.connect());
  ends.client.send({opcode::text, "caf\xE9!"});
  return run.await([&] { return ends.server.closed && ends.server.messages.empty(); },
                   "text that is not UTF-8 reached the hub, or left the connection open");
}

inline result<void> check_compression(trial& run) {
  ROOMWIRE_TRY(ends, run.connect(true));
  const recorded_message plain = numbered(message_kind::text, 7, 4096);
  run.on_hub([&] {
    run.probe().send(ends.server.id, {plain.kind, true, plain.bytes});
    run.probe().send(ends.server.id, plain);
  });
  const std::vector<recorded_message>& got = ends.client.messages;
  ROOMWIRE_CHECK(run.await([&] { return got.size() == 2; }, "a message did not reach the client"));
  ROOMWIRE_CHECK(expect(got[0].compress && got[0].bytes.size() < plain.bytes.size(),
                        "a message that asked for compression came uncompressed"));
  return expect(got[1] == plain, "a message that asked for no compression came compressed");
}

}  // namespace roomwire::testing::detail
