#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/json/build.hpp>
#include <roomwire/presence/detail/roster/field_buffer.hpp>
#include <roomwire/presence/detail/roster/tabs.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace roomwire::presence::detail {

/// Turns the tab fields of an update into a new value of `tabs`. Its storage is reused.
class tab_folder {
 public:
  /// An update by one owner, with its tab fields replaced by the `tabs` that they give `local`. The
  /// result lasts until the next call.
  result<std::span<const field>> fold(std::span<const field> update, std::uint64_t owner,
                                      const share& local, const share& shown,
                                      const options& limits) {
    folded_.clear();
    for (const field& each : update) {
      if (each.name == tabs_field) return error{errc::forbidden, "tabs is set through tab_fields"};
      if (!is_tab_field(limits, each.name)) folded_.add(each.name, each.value, each.written);
    }
    if (folded_.size() == update.size()) return update;

    write_tab_id(id_, limits, owner);
    write_state(tabs_of(local)[id_], update, limits);
    write_tabs_with_state(tabs_of(shown));
    if (tabs_.str().size() > limits.max_tabs_bytes) {
      return error{errc::too_large, "the tabs are over max_tabs_bytes"};
    }
    if (&shown != &local) write_tabs_with_state(tabs_of(local));
    folded_.add(tabs_field, tabs_);
    return std::span<const field>{folded_};
  }

  /// All the memory that it holds.
  [[nodiscard]] std::size_t storage() const noexcept {
    return folded_.storage() + id_.capacity() + name_.capacity() + state_.capacity() +
           tabs_.capacity();
  }

 private:
  /// A field that the tab has already keeps its position.
  void write_state(json::view old, std::span<const field> update, const options& limits) {
    state_.clear();
    for (const auto& [name, value] : old.members()) {
      const std::string_view text = *name.as_string(name_);
      const field* const next = find_field(update, text);
      state_.add(text, next == nullptr ? value : next->value.view());
    }
    for (const field& each : update) {
      if (!is_tab_field(limits, each.name) || old.find(each.name)) continue;
      state_.add(each.name, each.value.view());
    }
  }

  /// Tabs are listed in the order of their ids.
  void write_tabs_with_state(json::view old) {
    tabs_.clear();
    bool is_placed = false;
    for (const auto& [name, state] : old.members()) {
      const std::string_view id = *name.as_string(name_);
      if (!is_placed && id >= id_) tabs_.add(id_, state_.view());
      is_placed = is_placed || id >= id_;
      if (id != id_) tabs_.add(id, state);
    }
    if (!is_placed) tabs_.add(id_, state_.view());
  }

  field_buffer folded_;
  std::string id_;
  std::string name_;
  json::object state_;
  json::object tabs_;
};

}  // namespace roomwire::presence::detail
