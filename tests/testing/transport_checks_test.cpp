#include <roomwire/testing/transport_checks.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "examples/own_transport.hpp"
#include "support/catch.hpp"
#include "support/toy_library.hpp"

namespace transport_checks_test {

using toy::fault;
using lines = std::vector<std::string>;

class toy_rig : public roomwire::testing::transport_rig {
 public:
  explicit toy_rig(fault broken) : server_{broken} {}

  void on_hub(const std::function<void(roomwire::hub<>&)>& work) override { work(hub_); }
  std::unique_ptr<roomwire::testing::byte_stream> connect() override { return server_.connect(); }
  void pause(roomwire::duration length) override { server_.run_for(length); }

 private:
  toy::server server_;
  roomwire::hub<> hub_{roomwire::seed{1}};
  example::toy_adapter adapter_{server_, hub_};
};

lines check(fault broken, const std::string& only = {}) {
  toy_rig rig{broken};
  return roomwire::testing::check_transport(rig, {.patience = std::chrono::milliseconds{400},
                                                  .idle_timeout = toy::idle_timeout,
                                                  .compresses_by_message = true,
                                                  .only = only});
}

TEST_CASE("a sound transport passes every check") { CHECK(check(fault::none) == lines{}); }

TEST_CASE("a check that does not exist is a failure") {
  CHECK(check(fault::none, "ordre") == lines{"ordre: no such check, or the options leave it out"});
}

TEST_CASE("a server that does not speak WebSocket is named as the cause") {
  struct mute_stream final : roomwire::testing::byte_stream {
    std::size_t write(std::string_view bytes) override { return bytes.size(); }
    bool read(std::string& /*into*/) override { return true; }
  };
  struct mute_rig final : toy_rig {
    using toy_rig::toy_rig;
    std::unique_ptr<roomwire::testing::byte_stream> connect() override {
      return std::make_unique<mute_stream>();
    }
  } rig{fault::none};
  CHECK(roomwire::testing::check_transport(rig, {.only = "order"}) ==
        lines{"order: the server did not answer a WebSocket handshake on its path with 101"});
}

TEST_CASE("each broken rule fails its check, which names the cause") {
  const struct {
    fault broken;
    std::string name;
    std::string cause;
  } cases[] = {
      {fault::swaps_messages, "order", "the client got other messages"},
      {fault::sends_all_as_text, "text and binary", "the client got other messages"},
      {fault::receives_all_as_text, "text and binary", "the hub got other messages"},
      {fault::skips_empty_messages, "text and binary", "a message that the transport accepted"},
      {fault::forgets_the_head, "head and body", "the client got other messages"},
      {fault::keeps_views, "head and body", "the client got other messages"},
      {fault::passes_on_fragments, "fragments", "the hub got other messages"},
      {fault::ignores_pings, "fragments", "a client's ping was not answered"},
      {fault::cuts_long_messages, "large messages", "the client got other messages"},
      {fault::has_no_size_limit, "endless message", "a message that never ends"},
      {fault::takes_any_text, "invalid text", "text that is not UTF-8"},
      {fault::compresses_all, "compression", "a message that asked for no compression"},
      {fault::compresses_nothing, "compression", "a message that asked for compression"},
      {fault::hides_its_queue, "stalled reader", "buffered_amount did not grow"},
      {fault::says_written_when_queued, "stalled reader", "send said written"},
      {fault::loses_what_does_not_fit, "stalled reader", "a message that the transport accepted"},
      {fault::reports_no_drain, "drain", "the hub was not told when the queue had emptied"},
      {fault::closes_ahead_of_the_queue, "close by the hub", "the close overtook"},
      {fault::closes_with_its_own_code, "close by the hub", "the close frame had another code"},
      {fault::stays_open_after_closing, "close by the hub", "a closed socket was left open"},
      {fault::cuts_the_reason, "long close reason", "the close frame had another code or reason"},
      {fault::hides_the_clients_code, "close by the client", "the hub was given another code"},
      {fault::hides_a_lost_client, "lost client", "the hub was not told of a connection"},
      {fault::ignores_close_in_callbacks, "close in callbacks", "the hub's close did not reach"},
      {fault::has_a_stale_clock, "clock", "a message reached the hub with the time of an earlier"},
      {fault::keeps_a_later_timer, "timer", "a deadline that posted work had set did not fire"},
      {fault::never_times_out, "silent peer", "a client that answers no ping was not closed"},
      {fault::never_pings, "silent peer", "a quiet client that answers pings was closed"},
  };
  for (const auto& [broken, name, cause] : cases) {
    const lines failures = check(broken, name);
    CAPTURE(static_cast<int>(broken), name, failures);
    CHECK((failures.size() == 1 && failures[0].starts_with(name + ": " + cause)));
  }
}

}  // namespace transport_checks_test
