#pragma once

#include <roomwire/cursor/decoder.hpp>
#include <roomwire/presence/decoder.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "conform/byte_report.hpp"
#include "conform/decoded_event.hpp"

namespace roomwire::tool {

/// Judges the payloads that a port's encoder writes in one case: first by their bytes, and where
/// those are not the vector's, by what the library decodes from them.
class payload_judge {
 public:
  payload_judge(examiner& exam, codec which, std::uint8_t schema) noexcept
      : exam_{exam}, codec_{which}, schema_{schema} {}

  /// `event` is what a decoder answers for `expected`. False if the request is not supported.
  bool judge(json::view question, const std::string& expected, json::view event) {
    if (!exam_.ask_accepted(question)) return false;
    std::string actual = exam_.read_answer(hex_member, "hex");
    // Once the port has chosen other ids, even the vector's own bytes may mean something else.
    if (actual == expected && !has_parted_) {
      agreed_.push_back(std::move(actual));
      return true;
    }
    catch_up();
    const explanation labels = vectors_reading_.explain(codec_, schema_, expected);
    const auto fault = fault_in(actual, event);
    if (!fault && exam_.allow_own_spelling()) return true;
    const std::string verdict = fault.value_or("they decode to the same event, but are not exact");
    if (actual == expected) exam_.fail("after the port's earlier payloads, " + verdict);
    fail_bytes(exam_, expected, actual, labels, verdict);
  }

 private:
  /// Most ports never part from the vectors, so nothing is decoded until one does.
  void catch_up() {
    has_parted_ = true;
    for (const std::string& payload : std::exchange(agreed_, {})) {
      vectors_reading_.explain(codec_, schema_, payload);
      ports_reading_.explain(codec_, schema_, payload);
      static_cast<void>(cursors_.decode(schema_, payload));
    }
  }

  std::optional<std::string> fault_in(const std::string& payload, json::view event) {
    const explanation labels = ports_reading_.explain(codec_, schema_, payload);
    if (labels.refusal) {
      return "a decoder refuses the actual bytes: " + std::string{labels.refusal->message} +
             " at byte " + std::to_string(labels.refusal->offset);
    }
    const json::object decoded =
        codec_ == codec::cursor ? as_answer(cursors_.decode(schema_, payload).value())
                                : as_answer(presence::decoder{}.decode(schema_, payload).value());
    const std::string ours = comparable(event);
    const std::string theirs = comparable(decoded);
    if (auto found =
            difference::between(json::view::unchecked(ours), json::view::unchecked(theirs))) {
      return "the actual bytes decode to another event, at " + *found;
    }
    if (const field* waste = labels.waste()) {
      return "an encoder may not write this: " + waste->name + " " + waste->value + " at byte " +
             std::to_string(waste->first_bit / 8);
    }
    return std::nullopt;
  }

  /// In schema 4, whether a zero keeps its sign depends on the code that the encoder picks.
  [[nodiscard]] std::string comparable(json::view event) const {
    std::string text{event.str()};
    if (cursor::schema{schema_} != cursor::schema::packed) return text;
    for (const std::string_view zero : {R"("x":"80000000")", R"("y":"80000000")"}) {
      for (auto at = text.find(zero); at != std::string::npos; at = text.find(zero, at)) {
        text[at + zero.find('8')] = '0';
      }
    }
    return text;
  }

  examiner& exam_;
  codec codec_;
  std::uint8_t schema_;
  std::vector<std::string> agreed_;
  bool has_parted_ = false;
  explainer vectors_reading_;
  explainer ports_reading_;
  cursor::decoder cursors_;
};

}  // namespace roomwire::tool
