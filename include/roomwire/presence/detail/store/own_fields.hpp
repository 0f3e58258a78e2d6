#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/base/time.hpp>
#include <roomwire/json/detail/members_by_name.hpp>
#include <roomwire/json/equal.hpp>
#include <roomwire/json/text.hpp>
#include <roomwire/presence/format.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>

namespace roomwire::presence::detail {

/// The latest value that a client has set for each field, to send to a server that lacks it.
class own_fields {
 public:
  /// Keeps all the members of an object, or none: it fails past the most that any server takes.
  result<void> set(json::view fields, time_point now) {
    const auto added = json::detail::members_by_name(fields);
    std::size_t count = all_.size();
    std::size_t bytes = bytes_;
    for (const auto& [name, value] : added) {
      const auto old = all_.find(name);
      if (old == all_.end()) ++count;
      bytes += value.str().size();
      bytes = old == all_.end() ? bytes + name.size() : bytes - old->second.value.str().size();
    }
    if (count > max_count || bytes > max_bytes) {
      return error{errc::limit_reached, "the fields are more than 1,024, or over 512 KiB"};
    }
    bytes_ = bytes;
    for (const auto& [name, value] : added) {
      kept& field = all_[name];
      field = {value, now, field.has_come_back && json::equal(field.value, value)};
    }
    is_awaiting_ = true;
    return {};
  }

  /// Call with a diff's joins and updates. A client does not know its own key, so any counts.
  void note_diff(std::span<const entry> changes) {
    if (!is_awaiting_) return;
    std::string scratch;
    bool has_found = false;
    for (const entry& each : changes) {
      for (const auto& [name, value] : each.value.members()) {
        const auto own = all_.find(*name.as_string(scratch));
        if (own == all_.end() || own->second.has_come_back) continue;
        if (json::equal(own->second.value, value)) own->second.has_come_back = has_found = true;
      }
    }
    if (!has_found) return;
    is_awaiting_ = false;
    for (const auto& [name, field] : all_) is_awaiting_ = is_awaiting_ || !field.has_come_back;
  }

  /// Calls `visit(name, value, age)` for each, with the `age` of spec/wire/presence.md.
  template <class Visit>
  void for_each(time_point now, Visit visit) const {
    for (const auto& [name, field] : all_) {
      const auto age = std::chrono::duration_cast<std::chrono::milliseconds>(now - field.set_at);
      visit(name, field.value.view(), field.has_come_back ? age.count() : 0);
    }
  }

 private:
  static constexpr std::size_t max_count = 1024;
  static constexpr std::size_t max_bytes = std::size_t{512} << 10U;

  struct kept {
    json::text value;
    time_point set_at{};
    /// Until then it may never have reached the server.
    bool has_come_back = false;
  };

  std::map<std::string, kept, std::less<>> all_;
  std::size_t bytes_ = 0;
  /// Whether any may have yet to come back.
  bool is_awaiting_ = false;
};

}  // namespace roomwire::presence::detail
