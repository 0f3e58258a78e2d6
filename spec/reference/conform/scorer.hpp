#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "conform/examiner.hpp"
#include "frames/text_file.hpp"

namespace roomwire::tool {

using case_check = void (*)(examiner&, json::view vector);

/// Runs cases against a port, reports each failure as it comes, and keeps count.
class scorer {
 public:
  scorer(port& subject, bool exact) noexcept : port_{subject}, exact_{exact} {}

  void run(text_file& file, case_check check) {
    while (const auto line = file.next_line()) {
      try {
        run_case(file, parse_object_line(*line), check);
      } catch (const bad_input& fault) {
        ++failed_;
        print_line(stderr, file.place() + ": " + fault.what());
      }
    }
  }

  /// Prints the summary, and gives the exit status.
  [[nodiscard]] int finish() const {
    if (mismatches_ > max_reports) note(mismatches_ - max_reports, "also failed, not shown");
    note(respelled_, "passed by decoding, with ids or spellings of the port's own");
    note(oddities_, "skipped as oddities of the reference implementation");
    for (const auto& [op, count] : unsupported_) note(count, "skipped in part: no " + op);
    note(unreached_, "skipped because the port had stopped");
    if (passed_ + failed_ == 0) print_line(stdout, "no case ran in full");
    print_line(stdout, std::to_string(passed_) + " passed, " + std::to_string(failed_) +
                           " failed, " + std::to_string(oddities_ + incomplete_ + unreached_) +
                           " skipped");
    return passed_ > 0 && failed_ == 0 ? 0 : 1;
  }

 private:
  static constexpr std::size_t max_reports = 25;

  static void note(std::size_t count, const std::string& words) {
    if (count == 0) return;
    print_line(stdout, std::to_string(count) + (count == 1 ? " case " : " cases ") + words);
  }

  void run_case(const text_file& file, json::view vector, case_check check) {
    if (vector["kind"].is("oddity") || vector["oddity"].as_bool().value_or(false)) {
      ++oddities_;
      return;
    }
    if (stopped_) {
      ++unreached_;
      return;
    }
    const std::string heading = "FAIL " + file.place() + ": " + clip(vector["name"].str());
    examiner exam{port_, exact_};
    try {
      check(exam, vector);
      count(exam);
    } catch (const mismatch& wrong) {
      ++failed_;
      if (++mismatches_ <= max_reports) print_line(stdout, heading + wrong.what() + "\n");
    } catch (const port_failure& broken) {
      ++failed_;
      stopped_ = true;
      print_line(stdout, heading + exam.context() + "\n  " + broken.what() + "\n");
    }
  }

  /// A case passes only if all of it was checked.
  void count(const examiner& exam) {
    for (const std::string& op : exam.unsupported()) ++unsupported_[op];
    ++(exam.unsupported().empty() ? passed_ : incomplete_);
    if (exam.respelled() && exam.unsupported().empty()) ++respelled_;
  }

  port& port_;
  bool exact_;
  bool stopped_ = false;
  std::size_t passed_ = 0;
  std::size_t failed_ = 0;
  std::size_t mismatches_ = 0;
  std::size_t oddities_ = 0;
  std::size_t incomplete_ = 0;
  std::size_t unreached_ = 0;
  std::size_t respelled_ = 0;
  std::map<std::string, std::size_t> unsupported_;
};

}  // namespace roomwire::tool
