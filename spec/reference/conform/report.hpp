#pragma once

#include <roomwire/json/build.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clip.hpp"
#include "conform/rule_text.hpp"
#include "frames/members.hpp"

namespace roomwire::tool {

/// A vector, or a live scenario.
struct case_label {
  /// "FILE:LINE".
  std::string place;
  std::string name{};
  /// Each is `PAGE#ID`, an anchor in spec/wire.
  std::vector<std::string> rules{};
};

/// Chooses the cases of a run of `conform`, prints what became of them, and keeps count.
class conform_report {
 public:
  struct options {
    std::string only;
    bool json = false;
    /// A case that is skipped fails.
    bool strict = false;
  };

  explicit conform_report(options chosen) : chosen_{std::move(chosen)} {}

  /// Whether `--only` is in the case's name, its file's name or a rule's.
  [[nodiscard]] bool selects(const case_label& label) const {
    std::string words = label.place.substr(label.place.rfind('/') + 1) + '\n' + label.name;
    for (const std::string& rule : label.rules) words += '\n' + rule;
    return words.find(chosen_.only) != std::string::npos;
  }

  void pass(const case_label& label) {
    ++passed_;
    record(label, "passed", "");
  }

  /// `detail` goes on from the heading, so each of its rows starts with a line break.
  void fail(const case_label& label, const std::string& detail) {
    ++failed_;
    record(label, "failed", detail);
    if (++reported_ <= max_shown) show(label, detail);
  }

  /// The same for a failure that ends the run, which is shown however many came before it.
  void stop(const case_label& label, const std::string& detail) {
    ++failed_;
    record(label, "failed", detail);
    show(label, detail);
  }

  /// Each reason goes on from the word "skipped".
  void skip(const case_label& label, const std::vector<std::string>& reasons) {
    std::string detail;
    for (const std::string& reason : reasons) {
      detail += "\n  skipped " + reason;
      count_as(std::string{chosen_.strict ? "failed by --strict, " : ""} + "skipped " + reason);
    }
    if (chosen_.strict) return fail(label, detail + ", and --strict allows no skips");
    ++skipped_;
    record(label, "skipped", detail);
  }

  /// A line that is no case. It fails whatever `--only` says, since it may be one that was wanted.
  void refuse(const std::string& place, const std::string& cause) {
    ++failed_;
    record({place}, "failed", cause);
    print_line(stderr, place + ": " + cause);
  }

  /// Adds one to the summary's line "N cases `words`".
  void count_as(const std::string& words) { ++notes_[words]; }

  /// Prints the summary, and gives the exit status.
  [[nodiscard]] int finish() const {
    if (passed_ + failed_ + skipped_ == 0 && !chosen_.only.empty()) {
      print_line(stderr,
                 "no case has " + json_string(chosen_.only) + " in its name, file or rules");
    }
    if (chosen_.json) {
      json::object all;
      all.add("passed", passed_).add("failed", failed_).add("skipped", skipped_);
      print_line(stdout, all.add("cases", cases_).str());
    } else {
      print_summary();
    }
    return passed_ > 0 && failed_ == 0 ? 0 : 1;
  }

 private:
  static constexpr std::size_t max_shown = 25;

  static std::string describe(const std::string& rule) {
    const std::string text = rule_text(rule);
    return clip(text.empty() ? rule : rule + ": " + text, 400);
  }

  void show(const case_label& label, const std::string& detail) const {
    if (chosen_.json) return;
    std::string text = "FAIL " + label.place + ": " + clip(json_string(label.name)) + detail;
    for (const std::string& rule : label.rules) text += "\n  rule      " + describe(rule);
    print_line(stdout, text + "\n");
  }

  static void print_note(std::size_t count, const std::string& words) {
    print_line(stdout, std::to_string(count) + (count == 1 ? " case " : " cases ") + words);
  }

  void print_summary() const {
    if (reported_ > max_shown) print_note(reported_ - max_shown, "also failed, not shown");
    for (const auto& [words, count] : notes_) print_note(count, words);
    if (passed_ + failed_ == 0) print_line(stdout, "no case ran in full");
    print_line(stdout, std::to_string(passed_) + " passed, " + std::to_string(failed_) +
                           " failed, " + std::to_string(skipped_) + " skipped");
  }

  void record(const case_label& label, std::string_view outcome, const std::string& detail) {
    if (!chosen_.json) return;
    json::array rules;
    for (const std::string& rule : label.rules) rules.add(rule);
    json::object entry;
    entry.add("name", label.name).add("place", label.place).add("result", outcome);
    entry.add("rules", rules);
    if (!detail.empty()) entry.add("detail", detail.substr(detail.find_first_not_of(",\n ")));
    cases_.add(entry);
  }

  options chosen_;
  std::size_t passed_ = 0;
  std::size_t failed_ = 0;
  std::size_t skipped_ = 0;
  std::size_t reported_ = 0;
  std::map<std::string, std::size_t> notes_;
  json::array cases_;
};

}  // namespace roomwire::tool
