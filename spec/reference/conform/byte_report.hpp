#pragma once

#include <roomwire/base/utf8.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>
#include <string_view>

#include "conform/examiner.hpp"
#include "frames/explainer.hpp"

namespace roomwire::tool {

/// Fails the case with both byte strings, lined up, and the expected field in which they part.
[[noreturn]] inline void fail_bytes(const examiner& exam, std::string_view expected,
                                    std::string_view actual, const explanation& labels,
                                    const std::string& afterword = {}) {
  constexpr std::size_t bytes_before = 16;
  constexpr std::size_t bytes_shown = 28;
  const auto at = static_cast<std::size_t>(
      std::mismatch(expected.begin(), expected.end(), actual.begin(), actual.end()).first -
      expected.begin());
  std::size_t bit = at * 8;
  if (at < expected.size() && at < actual.size()) {
    const auto changed = detail::to_byte(static_cast<char>(expected[at] ^ actual[at]));
    bit += static_cast<std::size_t>(std::countl_zero(changed));
  }

  const std::size_t from = at > bytes_before ? at - bytes_before : 0;
  const std::string lead = from > 0 ? "... " : "";
  const auto window = [&](std::string_view bytes) {
    return lead + to_hex(bytes.substr(from, bytes_shown), " ") +
           (bytes.size() > from + bytes_shown ? " ..." : "");
  };
  std::string cause = "they part at byte " + std::to_string(at);
  if (at == expected.size()) cause += ", past the last field";
  for (const field& each : labels.fields) {
    if (bit < each.first_bit || bit >= each.end_bit) continue;
    cause += ", in " + each.name + (each.value.empty() ? "" : " = " + clip(each.value, 120));
  }
  exam.fail(cause + (afterword.empty() ? "" : "\n  " + afterword),
            examiner::row("expected", window(expected)) + examiner::row("actual", window(actual)) +
                examiner::row("", std::string(lead.size() + (3 * (at - from)), ' ') + "^^"));
}

}  // namespace roomwire::tool
