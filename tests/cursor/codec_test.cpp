#include <roomwire/base/seed.hpp>
#include <roomwire/cursor/codec.hpp>
#include <roomwire/json/build.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/cursor_streams.hpp"

namespace cursor_codec_test {

using namespace roomwire;
using cursor::event_kind;
using cursor::schema;
using support::describe;
using support::motion;

/// Events whose numbers reach every code of schema 4.
class traffic {
 public:
  explicit traffic(std::uint64_t source) : random_{seed{source}} {}

  event_kind kind() { return below(2) == 0 ? event_kind::bulk : event_kind(below(5) + 1); }

  json::text data(event_kind kind) {
    if (kind != event_kind::bulk && kind != event_kind::catalog) return entry();
    json::array entries;
    for (std::size_t left = below(9); left > 0; --left) entries.add(entry().view());
    return entries;
  }

 private:
  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(random_.next() % limit); }

  json::object entry() {
    constexpr std::array keys{"a", "", "7", "\xEF\xBB\xBF", "quote\"d", "\xF0\x9F\x98\x80", "b\n"};
    const std::size_t pick = below(keys.size());
    json::object at;
    at.add("x", next(last_[pick][0])).add("y", next(last_[pick][1]));
    return json::object{}.add("key", keys[pick]).add("data", at.view()).add("user", below(100));
  }

  double next(double& last) {
    constexpr std::array extremes{0.0,    -1e-60,  1e-45,  3.4e38, -3.4e38,
                                  0x1p53, -0x1p52, 0x1p31, 0x1p24, -0x1p31};
    switch (below(8)) {
      case 0: return last;
      case 1: return last = extremes[below(extremes.size())];
      case 2: return last = (random_.fraction() - 0.5) * 4000;
      case 3: return last = static_cast<double>(below(5000));
      case 4: return last += 0.5;
      default: return last += static_cast<double>(below(std::size_t{2} << below(13))) - 64;
    }
  }

  random_stream random_;
  std::array<std::array<double, 2>, 7> last_{};
};

TEST_CASE("JSON and the four schemas give equal cursor events") {
  const std::size_t ids = GENERATE(0U, 1U, 3U, 65536U);
  INFO("ids and seed " << ids);
  traffic source{ids};
  cursor::decoder json_decoder;
  std::vector<cursor::encoder> encoders;
  for (const schema form : support::all_schemas) encoders.emplace_back(form, ids);
  std::vector<cursor::decoder> decoders(encoders.size());

  for (std::int64_t now_ms = 0; now_ms < 300 * 16; now_ms += 16) {
    const event_kind kind = source.kind();
    const json::text data = source.data(kind);
    const std::string expected = describe(json_decoder.decode(event_name(kind), data).value());
    for (std::size_t i = 0; i < encoders.size(); ++i) {
      std::string payload;
      REQUIRE(encoders[i].encode(payload, event_name(kind), data, now_ms));
      const auto message = decoders[i].decode(encoders[i].form(), payload).value();
      REQUIRE(describe(message) == expected);
      REQUIRE(message.time_ms.value_or(now_ms) == now_ms);
    }
  }
}

/// How much smaller a whole warm frame is than the whole envelope, in percent.
double saving(schema form, std::string_view key_prefix, motion kind) {
  support::crowd cursors{key_prefix, kind};
  cursor::encoder encoder{form};
  std::string frame;
  for (int i = 0; i < 3; ++i) {
    cursors.step();
    frame = cursors.frame(encoder);
  }
  const auto json_size = static_cast<double>(cursors.envelope().size());
  return 100 * (1 - (static_cast<double>(frame.size()) / json_size));
}

TEST_CASE("221 cursors are as much smaller than JSON as the headline says") {
  CHECK(saving(schema::full_keys, support::short_keys, motion::jumping) >= 82.8);
  CHECK(saving(schema::dictionary, support::clustered_keys, motion::jumping) >= 88.5);
  CHECK(saving(schema::packed, support::clustered_keys, motion::drifting) >= 95);
}

}  // namespace cursor_codec_test
