#pragma once

#include <cstdlib>
#include <cstring>
#include <deque>
#include <string>

#include "simulation/fault.hpp"

namespace simulation {

/// The model's own JSON reader, so that the library's cannot hide a fault in its writer. It knows
/// only the escapes that the simulation uses.
class json_tree {
 public:
  struct node {
    [[nodiscard]] bool is_object() const noexcept { return *begin == '{'; }
    [[nodiscard]] bool is_array() const noexcept { return *begin == '['; }
    [[nodiscard]] bool is_number() const noexcept {
      return *begin == '-' || (*begin >= '0' && *begin <= '9');
    }
    [[nodiscard]] double number() const noexcept { return std::strtod(begin, nullptr); }
    [[nodiscard]] std::string text() const { return {begin, size}; }
    [[nodiscard]] std::string name() const { return unquoted(label); }

    [[nodiscard]] std::string string() const {
      if (*begin != '"') fail(text(), " is not a string");
      return unquoted(begin);
    }

    /// Null if there is no such member.
    [[nodiscard]] const node* find(const char* wanted) const noexcept {
      const std::size_t length = std::strlen(wanted);
      for (const node* each = is_object() ? first : nullptr; each != nullptr; each = each->next) {
        const char* const letters = each->label + 1;
        if (std::strncmp(letters, wanted, length) == 0 && letters[length] == '"') return each;
      }
      return nullptr;
    }

    const node& operator[](const char* wanted) const {
      const node* const found = find(wanted);
      if (found == nullptr) fail("no ", wanted, " in ", text());
      return *found;
    }

    const char* label = nullptr;
    const char* begin = nullptr;
    std::size_t size = 0;
    const node* first = nullptr;
    const node* next = nullptr;
  };

  /// The tree views `text`, and lasts until the next call.
  const node& parse(const std::string& text) {
    used_ = 0;
    at_ = whole_ = text.c_str();
    const node& root = value();
    need(at_ == whole_ + text.size());
    return root;
  }

 private:
  static std::string unquoted(const char* quote) {
    std::string out;
    for (const char* from = quote + 1;;) {
      const char* const stop = from + std::strcspn(from, "\"\\");
      out.append(from, static_cast<std::size_t>(stop - from));
      if (*stop == '"') return out;
      out += stop[1];
      from = stop + 2;
    }
  }

  void need(bool holds) const {
    if (!holds) fail("not JSON at byte ", at_ - whole_, ": ", whole_);
  }

  node& value() {
    if (used_ == nodes_.size()) nodes_.emplace_back();
    node& made = nodes_[used_++] = {.begin = at_};
    if (*at_ == '{' || *at_ == '[') {
      children(made);
    } else if (*at_ == '"') {
      skip_string();
    } else if (made.is_number()) {
      at_ += std::strspn(at_, "0123456789+-.eE");
    } else {
      const char* const word = *at_ == 't' ? "true" : *at_ == 'f' ? "false" : "null";
      need(std::strncmp(at_, word, std::strlen(word)) == 0);
      at_ += std::strlen(word);
    }
    made.size = static_cast<std::size_t>(at_ - made.begin);
    return made;
  }

  void children(node& parent) {
    const char closer = *at_++ == '{' ? '}' : ']';
    for (const node** link = &parent.first; *at_ != closer;) {
      if (parent.first != nullptr) need(*at_++ == ',');
      const char* const label = at_;
      if (closer == '}') {
        skip_string();
        need(*at_++ == ':');
      }
      node& child = value();
      child.label = label;
      *link = &child;
      link = &child.next;
    }
    ++at_;
  }

  void skip_string() {
    need(*at_ == '"');
    for (++at_; *at_ != '"'; ++at_) {
      if (*at_ == '\\') need(*++at_ == '"' || *at_ == '\\');
      if (static_cast<unsigned char>(*at_) < ' ') need(false);
    }
    ++at_;
  }

  std::deque<node> nodes_;
  std::size_t used_ = 0;
  const char* whole_ = nullptr;
  const char* at_ = nullptr;
};

}  // namespace simulation
