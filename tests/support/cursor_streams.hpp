#pragma once

#include <roomwire/base/seed.hpp>
#include <roomwire/cursor/codec.hpp>
#include <roomwire/wire/envelope.hpp>
#include <roomwire/wire/frame.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Cursor traffic for tests, fuzzers and benchmarks.
namespace support {

inline constexpr std::array all_schemas{
    roomwire::cursor::schema::full_keys, roomwire::cursor::schema::dictionary,
    roomwire::cursor::schema::stamped, roomwire::cursor::schema::packed};

/// The event's name and JSON data, to compare and to show.
inline std::string describe(const roomwire::cursor::event& message) {
  std::string text{event_name(message.kind)};
  write_json(text += ' ', message);
  return text;
}

enum class motion : std::uint8_t {
  still,     ///< Nobody moves.
  drifting,  ///< Whole pixels, at a constant velocity.
  jumping,   ///< Anywhere on the screen, to a fraction of a pixel.
};

inline constexpr std::string_view short_keys{};
inline constexpr std::string_view clustered_keys = "instance-7f3a9c:";

/// Cursors on a 1920 by 1080 screen, as in the reference implementation's benchmark.
class crowd {
 public:
  static constexpr std::size_t headline_size = 221;

  crowd(std::string_view key_prefix, motion kind, std::size_t size = headline_size) : kind_{kind} {
    for (std::size_t i = 0; i < size; ++i) {
      walker made{std::string{key_prefix} + std::to_string(i), whole(1920), whole(1080)};
      if (kind == motion::drifting) made = {made.key, made.x, made.y, whole(9) - 4, whole(9) - 4};
      walkers_.push_back(made);
    }
    step();
  }

  /// Moves on by one frame.
  void step() {
    now_ms_ += 16;
    for (walker& each : walkers_) {
      each.x = kind_ == motion::jumping ? random_.fraction() * 1920 : each.x + each.dx;
      each.y = kind_ == motion::jumping ? random_.fraction() * 1080 : each.y + each.dy;
    }
  }

  [[nodiscard]] std::int64_t now_ms() const { return now_ms_; }

  /// The keys are views of this crowd.
  [[nodiscard]] std::vector<roomwire::cursor::keyed_position> positions() const {
    std::vector<roomwire::cursor::keyed_position> all;
    for (const walker& each : walkers_) {
      all.push_back({each.key, roomwire::cursor::narrow(each.x, each.y).value()});
    }
    return all;
  }

  /// The whole envelope of a bulk, with the numbers as browsers report them.
  [[nodiscard]] std::string envelope() const {
    namespace json = roomwire::json;
    std::string data;
    for (const walker& each : walkers_) {
      json::write(data += data.empty() ? R"([{"key":)" : R"(,{"key":)", each.key);
      json::write(data += R"(,"data":{"x":)", each.x);
      json::write(data += R"(,"y":)", each.y);
      data += "}}";
    }
    data += ']';
    std::string text;
    roomwire::encode_envelope(text, {"__cursor:board", "bulk", json::view::unchecked(data), 1})
        .value();
    return text;
  }

  /// The whole frame of the same bulk.
  [[nodiscard]] std::string frame(roomwire::cursor::encoder& encoder) const {
    std::string bytes;
    roomwire::encode_frame(bytes, {static_cast<std::uint8_t>(encoder.form()), 1, 1}).value();
    return encoder.bulk(bytes, positions(), now_ms_) ? bytes : envelope();
  }

 private:
  struct walker {
    std::string key;
    double x = 0;
    double y = 0;
    double dx = 0;
    double dy = 0;
  };

  double whole(std::uint64_t below) { return static_cast<double>(random_.next() % below); }

  motion kind_;
  roomwire::random_stream random_{roomwire::seed{headline_size}};
  std::vector<walker> walkers_;
  std::int64_t now_ms_ = 1'720'094'400'000;
};

}  // namespace support
