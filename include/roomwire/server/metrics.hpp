#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roomwire {

struct metric {
  enum class kind : std::uint8_t {
    counter,  ///< Only ever rises.
    gauge,    ///< A present level.
  };

  /// Stable from release to release, and of the form `part.thing`.
  std::string name;
  kind type = kind::counter;
  double value = 0;
};

/// A copyable snapshot of every counter and gauge of a hub and its plug-ins, in a steady order.
class metrics {
 public:
  template <class Number>
  void counter(std::string_view name, Number value) {
    all_.push_back({std::string{name}, metric::kind::counter, static_cast<double>(value)});
  }

  template <class Number>
  void gauge(std::string_view name, Number value) {
    all_.push_back({std::string{name}, metric::kind::gauge, static_cast<double>(value)});
  }

  [[nodiscard]] std::optional<double> find(std::string_view name) const noexcept {
    for (const metric& each : all_) {
      if (each.name == name) return each.value;
    }
    return std::nullopt;
  }

  [[nodiscard]] auto begin() const noexcept { return all_.begin(); }
  [[nodiscard]] auto end() const noexcept { return all_.end(); }

 private:
  std::vector<metric> all_;
};

}  // namespace roomwire
