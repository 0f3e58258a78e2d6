#pragma once

#include <roomwire/client/status.hpp>
#include <roomwire/json/build.hpp>

#include <cinttypes>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "load/latencies.hpp"

namespace roomwire::tool {

/// What all clients together have counted.
struct load_totals {
  load_totals& operator+=(const client_stats& one) noexcept {
    opens += one.opens;
    messages_in += one.messages_in;
    bytes_in += one.bytes_in;
    messages_out += one.messages_out;
    bytes_out += one.bytes_out;
    undecodable += one.undecodable;
    return *this;
  }

  std::uint64_t opens = 0;
  std::uint64_t messages_in = 0;
  std::uint64_t bytes_in = 0;
  std::uint64_t messages_out = 0;
  std::uint64_t bytes_out = 0;
  std::uint64_t undecodable = 0;
};

struct load_report {
  [[nodiscard]] double a_second(std::uint64_t total) const noexcept {
    return std::round(static_cast<double>(total) / seconds);
  }

  std::size_t clients = 0;
  /// While input lasted.
  double seconds = 0;
  load_totals traffic;
  latencies delays;
  std::uint64_t stalls = 0;
  std::uint64_t cuts = 0;
  std::uint64_t replaced = 0;

  /// Until the end.
  load_totals whole;
  double settle_seconds = 0;
  /// One for each client that did not converge.
  std::vector<std::string> faults;
};

inline void print_as_text(const load_report& run) {
  constexpr std::size_t max_faults_shown = 5;
  std::printf("clients      %zu for %.1f s\n", run.clients, run.seconds);
  std::printf("received     %.0f messages/s, %.0f bytes/s\n", run.a_second(run.traffic.messages_in),
              run.a_second(run.traffic.bytes_in));
  std::printf("sent         %.0f messages/s, %.0f bytes/s\n",
              run.a_second(run.traffic.messages_out), run.a_second(run.traffic.bytes_out));
  if (run.delays.count() == 0) {
    std::printf("latency      no move was seen\n");
  } else {
    std::printf("latency      median %.1f ms, 99th percentile %.1f ms, worst %.1f ms\n",
                run.delays.milliseconds(0.5), run.delays.milliseconds(0.99),
                run.delays.milliseconds(1));
  }
  std::printf("connections  %" PRIu64 " opened, %" PRIu64 " stalled, %" PRIu64 " cut, %" PRIu64
              " replaced\n",
              run.whole.opens, run.stalls, run.cuts, run.replaced);
  std::printf("undecodable  %" PRIu64 "\n", run.whole.undecodable);
  std::printf("converged    %s: %zu of %zu clients after %.1f s\n",
              run.faults.empty() ? "yes" : "no", run.clients - run.faults.size(), run.clients,
              run.settle_seconds);
  for (std::size_t i = 0; i < run.faults.size() && i < max_faults_shown; ++i) {
    std::printf("  %s\n", run.faults[i].c_str());
  }
}

inline void print_as_json(const load_report& run) {
  const auto rates = [&](std::uint64_t messages, std::uint64_t bytes) {
    return json::object{}
        .add("messagesPerSecond", run.a_second(messages))
        .add("bytesPerSecond", run.a_second(bytes));
  };
  json::object delays;
  delays.add("samples", run.delays.count()).add("median", run.delays.milliseconds(0.5));
  delays.add("p99", run.delays.milliseconds(0.99)).add("worst", run.delays.milliseconds(1));
  json::array faults;
  for (const std::string& each : run.faults) faults.add(each);

  json::object all;
  all.add("clients", run.clients).add("seconds", run.seconds);
  all.add("received", rates(run.traffic.messages_in, run.traffic.bytes_in));
  all.add("sent", rates(run.traffic.messages_out, run.traffic.bytes_out));
  all.add("latencyMs", delays).add("opened", run.whole.opens).add("stalled", run.stalls);
  all.add("cut", run.cuts).add("replaced", run.replaced).add("undecodable", run.whole.undecodable);
  all.add("converged", run.faults.empty()).add("settleSeconds", run.settle_seconds);
  all.add("faults", faults);
  std::puts(std::string{all.str()}.c_str());
}

}  // namespace roomwire::tool
