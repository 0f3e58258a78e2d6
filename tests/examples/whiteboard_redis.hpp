// Shares a whiteboard's rooms with its other nodes, through Redis. It needs hiredis.
#pragma once

#include <roomwire/adapters/redis.hpp>
#include <roomwire/cluster/node.hpp>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/post.hpp>

#include <ostream>
#include <string_view>

#include "whiteboard_rooms.hpp"

namespace whiteboard {

class redis_node {
 public:
  /// Make it before the first client connects. Throws if the URL is bad or Redis cannot be used.
  /// Later it reconnects by itself, and `log` gets the cause of each outage, and its end.
  redis_node(const boost::asio::any_io_executor& executor, std::string_view url, rooms& boards,
             std::ostream& log)
      : executor_{executor},
        link_{roomwire::parse_redis_url(url).value(), [this] { wake(); }},
        node_{boards.hub, link_, {&boards.cursors, &boards.presence, &boards.reactions}} {
    log << "sharing rooms through Redis\n";
    link_.on_status(
        [&log](const roomwire::redis_status& change) { log << change.message << '\n'; });
  }

 private:
  /// Called from any thread, to have the hub's thread read what Redis has sent.
  void wake() {
    boost::asio::post(executor_, [this] { link_.poll(); });
  }

  boost::asio::any_io_executor executor_;
  roomwire::redis_backplane link_;
  roomwire::cluster::node node_;
};

}  // namespace whiteboard
