#pragma once

#include <roomwire/json/build.hpp>

#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "clip.hpp"
#include "conform/difference.hpp"
#include "conform/parts.hpp"
#include "conform/port.hpp"
#include "frames/members.hpp"

namespace roomwire::tool {

/// The port got a case wrong. The text is the lines of the report.
class mismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline json::object request(std::string_view op) {
  json::object made;
  made.add("op", op);
  return made;
}

/// Puts the questions of one case to a port. A wrong answer throws `mismatch`.
class examiner {
 public:
  /// With `exact`, an encoder may not choose its own ids or spellings.
  examiner(port& subject, bool exact, const claimed_parts& claimed) noexcept
      : port_{subject}, exact_{exact}, claimed_{claimed} {}

  /// Names the step of the case in what is reported from now on.
  void enter(std::string step) { step_ = std::move(step); }

  /// The answer, valid until the next question; nothing if the port does not support the request,
  /// or has not claimed its part.
  std::optional<json::view> ask(json::view question) {
    request_ = question.str();
    op_ = string_member(json::view::unchecked(request_), "op");
    if (!claimed_.covers(op_)) return std::nullopt;
    // A `new` request alone checks nothing.
    has_asked_ = has_asked_ || op_.find(".new") == std::string::npos;
    answer_.clear();
    answer_ = port_.answer(request_);
    const auto answer = json::parse(answer_);
    if (!answer || !answer->is_object()) {
      throw port_failure{"the port wrote a line that is not a JSON object: " +
                         (answer_.empty() ? "(an empty line)" : clip(answer_)) +
                         "; logs belong on standard error"};
    }
    if (!says(*answer, "unsupported")) return *answer;
    unsupported_.insert(op_);
    return std::nullopt;
  }

  /// The same, for a request that must not be refused.
  std::optional<json::view> ask_accepted(json::view question) {
    const auto answer = ask(question);
    if (answer && says(*answer, "refused")) fail("the port refused it, and must not");
    return answer;
  }

  // Each of these gives false if the port does not support the request.

  bool expect(json::view question, json::view expected) {
    const auto answer = ask_accepted(question);
    if (answer) compare(expected, *answer);
    return answer.has_value();
  }

  bool expect_refusal(json::view question) {
    const auto answer = ask(question);
    if (answer && !says(*answer, "refused")) fail("the port accepted it, and must refuse");
    return answer.has_value();
  }

  void compare(json::view expected, json::view actual) const {
    if (const auto found = difference::between(expected, actual)) {
      fail(*found, row("expected", expected.str()) + row("actual", actual.str()));
    }
  }

  /// Applies a reader from members.hpp to the answer, where a fault is the port's.
  template <class Read>
  auto read_answer(Read read, std::string_view name) const {
    try {
      return read(json::view::unchecked(json::parse(answer_).value().str()), name);
    } catch (const bad_input& fault) {
      fail(std::string{"in the answer, "} + fault.what());
    }
  }

  /// Output that is not the vector's, but may be legal: the caller goes on to judge it by decoding.
  /// False if that is not allowed.
  bool allow_own_spelling() noexcept {
    respelled_ = !exact_;
    return respelled_;
  }

  [[noreturn]] void fail(const std::string& cause) const { fail(cause, row("answer", answer_)); }

  [[noreturn]] void fail(const std::string& cause, const std::string& rows) const {
    throw mismatch{context() + rows + "\n  " + cause};
  }

  /// The step and request last put.
  [[nodiscard]] std::string context() const {
    return (step_.empty() ? "" : ", " + step_) + ", " + op_ + row("request", request_);
  }

  static std::string row(std::string label, std::string_view text) {
    label.resize(10, ' ');
    return "\n  " + label + clip(text);
  }

  [[nodiscard]] const std::set<std::string>& unsupported() const noexcept { return unsupported_; }
  [[nodiscard]] bool respelled() const noexcept { return respelled_; }
  [[nodiscard]] bool has_asked() const noexcept { return has_asked_; }

 private:
  static bool says(json::view answer, std::string_view name) {
    const json::view value = answer[name];
    return !value.is_null() && value.as_bool().value_or(true);
  }

  port& port_;
  bool exact_;
  const claimed_parts& claimed_;
  std::string step_;
  std::string op_;
  std::string request_;
  std::string answer_;
  std::set<std::string> unsupported_;
  bool respelled_ = false;
  bool has_asked_ = false;
};

}  // namespace roomwire::tool
