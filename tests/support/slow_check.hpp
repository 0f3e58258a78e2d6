#pragma once

#include <roomwire/server/hub.hpp>

#include <string>
#include <vector>

namespace support {

/// Puts off every check, and keeps the tickets.
struct slow_check {
  explicit slow_check(roomwire::hub<std::string>& server) {
    server.authorise([this](const roomwire::access_request& asked, const std::string& /*user*/) {
      tickets.push_back(asked.ticket);
      return roomwire::verdict::later();
    });
  }

  std::vector<roomwire::ticket> tickets;
};

}  // namespace support
