#pragma once

#include <vector>

#include "simulation/session.hpp"

namespace simulation {

/// A JSON and a binary observer of the first topic's presence, on sound links, who do the same
/// things at the same times, and so must hear the same events.
class witnesses {
 public:
  witnesses(const plan& story, node& server)
      : story_{&story},
        json_{server, story, {}, 0, 0, "the JSON witness"},
        binary_{server, story, {}, 1, 0, "the binary witness"} {
    for (session* const each : {&json_, &binary_}) {
      each->marks = inspector::has_entered(0);
      each->hello();
    }
    take_snapshot();
  }

  void take_snapshot() {
    for (session* const each : {&json_, &binary_}) {
      static_cast<void>(each->server->presence.snapshot(each->id, story_->topics[0]));
    }
  }

  void compare() {
    const std::vector<event> as_json = heard_by(json_);
    const std::vector<event> as_binary = heard_by(binary_);
    expect(as_json.size() == as_binary.size(), "the JSON witness heard ", as_json.size(),
           " events, and the binary one ", as_binary.size());
    for (std::size_t i = 0; i < as_json.size(); ++i) {
      const event& one = as_json[i];
      const event& other = as_binary[i];
      expect(one.what == other.what && one.seq == other.seq && one.entries == other.entries,
             "the witnesses differ: ", one, " against ", other);
    }
  }

  void leave() {
    json_.hang_up();
    binary_.hang_up();
  }

 private:
  static std::vector<event> heard_by(session& witness) {
    std::vector<event> all;
    witness.read([&](const event& heard) { all.push_back(heard); });
    return all;
  }

  const plan* story_;
  session json_;
  session binary_;
};

}  // namespace simulation
