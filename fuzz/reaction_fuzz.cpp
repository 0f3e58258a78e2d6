// Four clients of a hub with reactions, who may put any text in a `game` frame.
//
// An input is lines, each a letter, a client and the rest:
//   g TEXT     a `game` frame with TEXT as its other members
//   s u r n    the client subscribes, unsubscribes, is revoked or is granted; then the room
//   a d        the host allows or denies the oldest check for `write`
//   b c        the client asks for batches; it closes, and another takes its place
//   t BYTE     time passes

#include <roomwire/reaction/service.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "support/peer.hpp"
#include "support/target.hpp"

namespace {

using namespace roomwire;

class story final : reaction::observer {
 public:
  story() {
    reactions_.add_observer(*this);
    hub_.authorise([this](const access_request& asked, const std::size_t& /*user*/) {
      if (asked.wants != access::write) return verdict::allow();
      tickets_.push_back(asked.ticket);
      return verdict::later();
    });
    for (std::size_t who = 0; who < clients_.size(); ++who) open(who);
  }
  ~story() override {
    for (auto& each : clients_) each.reset();
    reactions_.remove_observer(*this);
  }

  void step(fuzz::input line) {
    const char op = static_cast<char>(line.byte());
    const std::size_t who = line.byte() % clients_.size();
    client& actor = *clients_[who];
    const std::string_view room = line.rest().starts_with('c') ? "c" : "b";
    switch (op) {
      case 'g': react(actor, line.rest()); break;
      case 's': actor.ask("subscribe", room); break;
      case 'u': actor.ask("unsubscribe", room); break;
      case 'r': hub_.revoke(actor.id, room); break;
      case 'n':
        ROOMWIRE_REQUIRE(static_cast<bool>(reactions_.set_default_room(actor.id, room)) ==
                         hub_.is_subscribed(actor.id, room));
        break;
      case 'a':
      case 'd': answer(op == 'a'); break;
      case 'b': actor.hello({"batch"}); break;
      case 'c': open(who); break;
      case 't': support::run_until(hub_, now_ += 30LL * line.byte()); break;
      default: break;
    }
    for (std::size_t each = 0; each < clients_.size(); ++each) read(each);
  }

  /// Every frame has been taken or refused, and once all have left nothing is kept.
  void end() {
    for (auto& each : clients_) each.reset();
    const reaction::service_stats& totals = reactions_.stats();
    ROOMWIRE_REQUIRE(frames_ == totals.accepted + totals.forbidden + totals.invalid +
                                    totals.too_large + totals.over_rate + totals.over_flush);
    ROOMWIRE_REQUIRE(rooms_ == 0 && hub_.stats().charged_bytes == 0 && !hub_.next_deadline());
  }

 private:
  struct client : support::peer {
    using peer::peer;

    std::map<std::string, std::uint64_t> seqs;
  };

  void on_occupied(std::string_view /*topic*/) override { ++rooms_; }
  void on_vacated(std::string_view /*topic*/) override { --rooms_; }

  void open(std::size_t who) { clients_[who].emplace(hub_, ++opened_); }

  void react(client& actor, std::string_view members) {
    const std::string text = R"({"type":"game",)" + std::string{members} + '}';
    const auto frame = json::parse(text);
    if (frame && !(*frame)["type"].is("game")) return;
    if (frame && text.size() < control_frame_limit) ++frames_;
    actor.say(fuzz::fenced{text}.view());
  }

  void answer(bool allowed) {
    if (tickets_.empty()) return;
    hub_.resolve(tickets_.front(), allowed);
    tickets_.pop_front();
  }

  void read(std::size_t who) {
    for (const std::string& text : clients_[who]->heard()) {
      const auto message = json::parse(text);
      ROOMWIRE_REQUIRE(static_cast<bool>(message));
      if (!message->find("type")) expect_genuine(who, *message);
      for (const json::view each : (*message)["events"].elements()) expect_genuine(who, each);
    }
    std::erase_if(clients_[who]->seqs, [&](const auto& each) {
      return !hub_.is_subscribed(clients_[who]->id, each.first);
    });
  }

  /// It is from another client, on the channel of a room that this one is in, and in order.
  void expect_genuine(std::size_t who, json::view event) {
    const std::string channel = event["topic"].as_string().value_or("");
    ROOMWIRE_REQUIRE(channel.starts_with(reaction::channel_prefix));
    const std::string room = channel.substr(reaction::channel_prefix.size());
    ROOMWIRE_REQUIRE(hub_.is_subscribed(clients_[who]->id, room));
    const std::uint64_t sender = event["from"].as_unsigned().value_or(0);
    ROOMWIRE_REQUIRE(sender > 0 && sender <= opened_);
    ROOMWIRE_REQUIRE(sender != *hub_.user(clients_[who]->id));
    const std::uint64_t seq = event["seq"].as_unsigned().value_or(0);
    ROOMWIRE_REQUIRE(std::exchange(clients_[who]->seqs[room], seq) < seq);
  }

  /// Each connection's value is its place in the order of opening.
  hub<std::size_t> hub_{seed{1}};
  reaction::service reactions_{
      hub_, [](std::size_t user) { return json::to_text(user); }, {.burst = 6, .max_per_flush = 3}};
  std::array<std::optional<client>, 4> clients_;
  std::deque<ticket> tickets_;
  std::uint64_t frames_ = 0;
  std::size_t rooms_ = 0;
  std::size_t opened_ = 0;
  long long now_ = 0;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::input in{fuzz::text_of(data, size)};
  story run;
  for (int steps = 0; steps < 128 && !in.empty(); ++steps) run.step(fuzz::input{in.until('\n')});
  run.end();
  return 0;
}
