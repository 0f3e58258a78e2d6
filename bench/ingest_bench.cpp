// All that a hub does with a client's move until the flush, in each spelling: it sorts the message,
// reads and checks it, finds the cursor and stores its data.

#include <roomwire/cursor/service.hpp>
#include <roomwire/json/build.hpp>

#include <benchmark/benchmark.h>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "support/copying_socket.hpp"
#include "support/move_spellings.hpp"
#include "support/turns.hpp"

namespace ingest_hub_bench {
namespace {

using namespace roomwire;

void hub_ingest(benchmark::State& state, const bench::move_spelling& spelling) {
  const std::vector<bench::spelled_move> moves = bench::spelled_moves(spelling);
  bench::copying_socket socket;
  hub<int> host{seed{1}, {.read_type_anywhere = true}};
  cursor::service cursors{host, [](int number) { return json::object{}.add("id", number); }};

  // One client for each topic.
  std::map<std::string, connection_id> clients;
  std::vector<connection_id> senders;
  for (const bench::spelled_move& each : moves) {
    const auto [client, is_new] = clients.try_emplace(each.topic);
    if (is_new) {
      client->second = host.opened(socket, 0);
      cursors.snapshot(client->second, each.topic).value();
    }
    senders.push_back(client->second);
  }

  const auto work = [&](std::size_t i) {
    host.received(senders[i], message_kind::text, moves[i].text);
    return i;
  };
  bench::time_turns(state, moves.size(), work, [&](std::size_t i, std::size_t /*same*/) {
    const auto listed = cursors.list(moves[i].topic);
    const json::view sent = json::parse(moves[i].text).value()["data"];
    return listed.size() == 1 && json::view{listed[0].data}.str() == sent.str();
  });
}

const struct benchmarks {
  benchmarks() {
    for (const bench::move_spelling& spelling : bench::move_spellings) {
      const std::string name = std::string{"ingest/hub/"} + spelling.name;
      benchmark::RegisterBenchmark(name.c_str(), hub_ingest, spelling);
    }
  }
} declared;

}  // namespace
}  // namespace ingest_hub_bench
