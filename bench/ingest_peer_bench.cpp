// Parsing and validating a client's move. Each contender checks the type, and ends with the topic
// and a position that is known to be finite and to be all of the data.

#include <roomwire/cursor/move_frame.hpp>
#include <roomwire/wire/control.hpp>

#include <benchmark/benchmark.h>
#include <simdjson.h>

#include <cmath>
#include <cstddef>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "support/figure.hpp"
#include "support/turns.hpp"

namespace ingest_bench {
namespace {

using roomwire::cursor::position;

enum class spelling {
  /// As browsers write pointer coordinates: a binary32 at some zoom, printed as a binary64.
  usual,
  /// The same with `y` first, which roomwire leaves to its general parser.
  reordered,
};

struct move {
  std::string_view topic;
  std::optional<position> at;
};

class moves {
 public:
  explicit moves(spelling style) {
    std::mt19937 random{1};
    const auto coordinate = [&random] {
      const auto quarters = static_cast<double>(random() % 8000) / 4;
      return random() % 4 == 0 ? static_cast<double>(static_cast<float>(quarters / 1.1)) : quarters;
    };
    for (std::size_t i = 0; i < 4096; ++i) {
      const double x = coordinate();
      const double y = coordinate();
      roomwire::json::object data;
      style == spelling::usual ? data.add("x", x).add("y", y) : data.add("y", y).add("x", x);
      topics_.push_back("board:" + std::to_string(random() % 500));
      texts.emplace_back(
          roomwire::control_frame("cursor").add("topic", topics_.back()).add("data", data).str());
      positions_.push_back({static_cast<float>(x), static_cast<float>(y)});
    }
  }

  template <class Read>
  void time(benchmark::State& state, Read read) const {
    bench::time_turns(
        state, texts.size(), [&](std::size_t i) { return read(texts[i]); },
        [&](std::size_t i, move got) {
          return got.topic == topics_[i] && got.at == positions_[i];
        });
  }

  /// Padded beforehand, which spares simdjson a copy that a server would have to make.
  std::vector<simdjson::padded_string> texts;

 private:
  std::vector<std::string> topics_;
  std::vector<position> positions_;
};

void roomwire_ingest(benchmark::State& state, spelling style) {
  std::string scratch;
  moves{style}.time(state, [&](std::string_view text) {
    const auto frame = roomwire::cursor::read_move(text, scratch);
    return frame ? move{frame->topic, frame->plain} : move{};
  });
}
BENCHMARK_CAPTURE(roomwire_ingest, usual, spelling::usual)->Name("ingest/usual");
BENCHMARK_CAPTURE(roomwire_ingest, reordered, spelling::reordered)->Name("ingest/reordered");

void simdjson_ingest(benchmark::State& state, spelling style) {
  simdjson::ondemand::parser parser;
  moves{style}.time(state, [&](const simdjson::padded_string& text) {
    simdjson::ondemand::document document = parser.iterate(text);
    simdjson::ondemand::object frame = document.get_object();
    if (std::string_view{frame.find_field("type")} != "cursor") return move{};
    const std::string_view topic = frame.find_field("topic");
    double x = NAN;
    double y = NAN;
    for (simdjson::ondemand::field member : frame.find_field("data").get_object()) {
      if (member.key() == "x") {
        x = member.value();
      } else if (member.key() == "y") {
        y = member.value();
      } else {
        return move{};
      }
    }
    return move{topic, roomwire::cursor::narrow(x, y)};
  });
}
BENCHMARK_CAPTURE(simdjson_ingest, usual, spelling::usual)->Name("ingest/simdjson/usual");
BENCHMARK_CAPTURE(simdjson_ingest, reordered, spelling::reordered)
    ->Name("ingest/simdjson/reordered");

const bench::headline usual({"ingest_vs_simdjson", "parsing and validating a client's move",
                             bench::time_ratio{"ingest/simdjson/usual", "ingest/usual"},
                             bench::at_least(1.3)});
const bench::headline reordered({"ingest_reordered_vs_simdjson", "the same, with y before x",
                                 bench::time_ratio{"ingest/simdjson/reordered",
                                                   "ingest/reordered"}});

}  // namespace
}  // namespace ingest_bench
