#pragma once

/// The first number of the library's version, as a macro so that `#if` can test it.
#define ROOMWIRE_VERSION_MAJOR 0
/// The second.
#define ROOMWIRE_VERSION_MINOR 2
/// The third.
#define ROOMWIRE_VERSION_PATCH 0
/// All three, with dots between.
#define ROOMWIRE_VERSION_STRING "0.2.0"

/// One number that grows with each release: 1.2.3 is 10203.
#define ROOMWIRE_VERSION \
  (ROOMWIRE_VERSION_MAJOR * 10000 + ROOMWIRE_VERSION_MINOR * 100 + ROOMWIRE_VERSION_PATCH)
