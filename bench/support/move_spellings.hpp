// A client's move, as different JSON libraries and applications spell it.
#pragma once

#include <roomwire/cursor/point.hpp>
#include <roomwire/json/build.hpp>

#include <array>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// In `pattern`, `T` stands for the topic, `X` and `Y` for the position, and `S` for `state`.
struct move_spelling {
  const char* name;
  std::string_view pattern;
  enum : unsigned char { none, tool, pen, selection } state = none;
};

inline constexpr std::array<move_spelling, 8> move_spellings{{
    // As `JSON.stringify` writes the reference client's.
    {"usual", R"({"type":"cursor","topic":T,"data":{"x":X,"y":Y}})"},
    {"y_first", R"({"type":"cursor","topic":T,"data":{"y":Y,"x":X}})"},
    // As libraries that sort members do.
    {"sorted", R"({"data":{"x":X,"y":Y},"topic":T,"type":"cursor"})"},
    // As Python's `json.dumps` does.
    {"spaced", R"({"type": "cursor", "topic": T, "data": {"x": X, "y": Y}})"},
    {"tool", R"({"type":"cursor","topic":T,"data":{"x":X,"y":Y,S}})", move_spelling::tool},
    {"pen_sorted", R"({"data":{S,"x":X,"y":Y},"topic":T,"type":"cursor"})", move_spelling::pen},
    {"selection", R"({"type":"cursor","topic":T,"data":{"x":X,"y":Y,S}})",
     move_spelling::selection},
    // No pattern: each frame has any of those above, as where clients differ.
    {"all", ""},
}};

struct spelled_move {
  std::string text;
  std::string topic;
  roomwire::cursor::point at;
  bool has_state = false;
};

/// The members of the data other than `x` and `y`.
inline std::string state_of(const move_spelling& spelling, std::mt19937& random) {
  constexpr std::array tools{"pen", "select", "eraser", "highlighter"};
  constexpr std::array labels{"", "Frame 12", "Größe ändern", "say \"hi\""};
  roomwire::json::object state;
  state.add("color", "#" + std::to_string(100'000 + (random() % 900'000)));
  if (spelling.state == move_spelling::pen) {
    state.add("down", random() % 2 == 0)
        .add("pressure", static_cast<double>(random() % 1024) / 1024);
  } else if (spelling.state == move_spelling::selection) {
    roomwire::json::array ids;
    for (auto left = random() % 5; left > 0; --left) ids.add(random() % 10'000);
    roomwire::json::object selection;
    state.add("selection", selection.add("ids", ids).add("label", labels[random() % 4]));
  }
  state.add("tool", tools[random() % 4]);
  return std::string{state.str().substr(1, state.str().size() - 2)};
}

/// 4,096 moves in 500 topics. Coordinates are as browsers write them: mostly quarter pixels, and
/// otherwise a binary32 at some zoom, printed as a binary64.
inline std::vector<spelled_move> spelled_moves(const move_spelling& chosen) {
  std::mt19937 random{1};
  const auto coordinate = [&random] {
    const auto quarters = static_cast<double>(random() % 8000) / 4;
    return random() % 4 == 0 ? static_cast<double>(static_cast<float>(quarters / 1.1)) : quarters;
  };
  std::vector<spelled_move> moves(4096);
  for (spelled_move& move : moves) {
    const move_spelling& spelling =
        chosen.pattern.empty() ? move_spellings[random() % (move_spellings.size() - 1)] : chosen;
    move.at = {coordinate(), coordinate()};
    move.topic = "board:" + std::to_string(random() % 500);
    move.has_state = spelling.state != move_spelling::none;
    for (const char c : spelling.pattern) {
      switch (c) {
        case 'T': roomwire::json::write(move.text, move.topic); break;
        case 'X': roomwire::json::write(move.text, move.at.x); break;
        case 'Y': roomwire::json::write(move.text, move.at.y); break;
        case 'S': move.text += state_of(spelling, random); break;
        default: move.text += c;
      }
    }
  }
  return moves;
}

}  // namespace bench
