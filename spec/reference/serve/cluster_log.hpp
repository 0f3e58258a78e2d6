#pragma once

#include <roomwire/adapters/redis_status.hpp>

#include <mutex>
#include <set>
#include <string>

#include "serve/warning.hpp"

namespace roomwire::tool {

/// Tells of Redis's outages on standard error, once for the process: each thread has its own link.
class redis_log {
 public:
  void write(const void* link, const redis_status& change) {
    const std::scoped_lock lock{mutex_};
    if (!change.is_linked) {
      lost_.insert(link);
      if (causes_.insert(change.message).second) log_line(change.message + "; retrying");
    } else if (lost_.erase(link) > 0 && lost_.empty()) {
      causes_.clear();
      log_line(change.message);
    }
  }

 private:
  std::mutex mutex_;
  std::set<const void*> lost_;
  std::set<std::string> causes_;
};

}  // namespace roomwire::tool
