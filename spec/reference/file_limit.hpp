#pragma once

#include <sys/resource.h>

namespace roomwire::tool {

/// The usual soft limit of 1,024 files would cap a room at about that many people.
inline void allow_many_sockets() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace roomwire::tool
