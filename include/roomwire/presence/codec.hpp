#pragma once

// The presence codec, both ways, with no connection and no clock.
#include <roomwire/presence/decoder.hpp>
#include <roomwire/presence/encoder.hpp>
#include <roomwire/presence/format.hpp>
