#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <string_view>
#include <variant>

#include "support/figure.hpp"
#include "support/results.hpp"

namespace bench {

/// An SVG of pairs of bars, each pair to its own scale.
class chart {
 public:
  void add(const figure& declared, double ours, double theirs) {
    // A key names the contender last, as in `decode_vs_simdjson` and `fanout_over_memcpy`.
    const std::string contender = declared.key.substr(declared.key.rfind('_') + 1);
    body_ << R"(<text x="12" y=")" << (top_ += 26) << R"(" font-weight="600">)" << declared.key
          << "</text>\n";
    const double longest = (std::max)(ours, theirs);
    add_bar("roomwire", "#4f46e5", ours, longest);
    add_bar(contender, "#a1a1aa", theirs, longest);
  }

  [[nodiscard]] std::string svg() const {
    std::ostringstream out;
    out << R"(<svg xmlns="http://www.w3.org/2000/svg" width="640" height=")" << top_ + 16
        << R"(" font-family="sans-serif" font-size="12" fill="#18181b">)" << '\n'
        << R"(<rect width="100%" height="100%" fill="#fff"/>)" << '\n'
        << R"(<text x="628" y="20" text-anchor="end">time; shorter is better</text>)" << '\n'
        << body_.str() << "</svg>\n";
    return out.str();
  }

 private:
  void add_bar(std::string_view name, std::string_view colour, double seconds, double longest) {
    const int width = static_cast<int>(460 * seconds / longest) + 1;
    const bool in_milliseconds = seconds >= 1e-3;
    top_ += 16;
    body_.precision(3);
    body_ << R"(<text x="92" y=")" << top_ << R"(" text-anchor="end">)" << name << "</text>"
          << R"(<rect x="100" y=")" << top_ - 10 << R"(" width=")" << width
          << R"(" height="12" fill=")" << colour << R"("/><text x=")" << 106 + width << R"(" y=")"
          << top_ << R"(">)" << seconds * (in_milliseconds ? 1e3 : 1e6)
          << (in_milliseconds ? " ms" : " µs") << "</text>\n";
  }

  std::ostringstream body_;
  int top_ = 0;
};

/// The leading figures that compare two times, and were measured.
inline std::string draw_chart(const results& measured) {
  chart drawn;
  for (const std::string_view key : leading_keys) {
    for (const figure& declared : figures()) {
      const auto* const ratio = std::get_if<time_ratio>(&declared.source);
      if (declared.key != key || ratio == nullptr || !measured.value_of(declared)) continue;
      const double above = measured.seconds_of(ratio->numerator).value_or(0);
      const double below = measured.seconds_of(ratio->denominator).value_or(0);
      // A speed-up has our time below the line, and an overhead has it above.
      const bool is_speedup = declared.goal.kind == target::minimum;
      drawn.add(declared, is_speedup ? below : above, is_speedup ? above : below);
    }
  }
  return drawn.svg();
}

}  // namespace bench
