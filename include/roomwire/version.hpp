#pragma once

/// The library's version, as macros so that `#if` can test it.
#define ROOMWIRE_VERSION_MAJOR 0
#define ROOMWIRE_VERSION_MINOR 1
#define ROOMWIRE_VERSION_PATCH 0
#define ROOMWIRE_VERSION_STRING "0.1.0"

/// One number that grows with each release: 1.2.3 is 10203.
#define ROOMWIRE_VERSION \
  (ROOMWIRE_VERSION_MAJOR * 10000 + ROOMWIRE_VERSION_MINOR * 100 + ROOMWIRE_VERSION_PATCH)
