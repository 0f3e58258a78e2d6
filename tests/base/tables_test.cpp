#include <roomwire/base/detail/radix_sort.hpp>
#include <roomwire/base/seed.hpp>
#include <roomwire/base/slot_map.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/catch.hpp"

namespace tables_test {

using namespace roomwire;

struct thing {
  thing(handle<thing> own, int given) : id{own}, value{given} {}

  handle<thing> id;
  int value;
};

TEST_CASE("a handle names nothing once its slot is reused, and values keep their addresses") {
  detail::slot_map<thing> things;
  const thing* const kept = &things.emplace(1);
  const handle<thing> stale = things.emplace(2).id;
  things.erase(stale);
  const handle<thing> fresh = things.emplace(3).id;
  for (int i = 0; i < 1000; ++i) things.emplace(i);

  CHECK(fresh.index == stale.index);
  CHECK(things.find(stale) == nullptr);
  CHECK(things.find({}) == nullptr);
  CHECK(things.find(fresh)->value == 3);
  CHECK(things.find(kept->id) == kept);
  CHECK(things.size() == 1002);
}

TEST_CASE("a side table is blind to other generations, and may change while it is walked") {
  side_table<thing, int> notes;
  notes[{5, 2}] = 50;
  notes[{6, 1}] = 60;
  notes.erase({5, 1});
  CHECK(notes.find({5, 3}) == nullptr);

  std::vector<int> seen;
  notes.for_each([&](handle<thing> id, int value) {
    seen.push_back(value);
    if (id.index != 5) return;
    notes.erase({6, 1});
    notes[{900, 1}] = 9000;
  });
  CHECK(seen == std::vector{50, 9000});
}

TEST_CASE("the seeded hash is SipHash-1-3") {
  // CPython 3.11 gives these for `hash(bytes)` when PYTHONHASHSEED is 0.
  constexpr seed zero{0};
  CHECK(zero.hash("a") == 0x407448d2b89b1813U);
  CHECK(zero.hash("1234567") == 0xa33d651594fdae81U);
  CHECK(zero.hash("12345678") == 0x3489982430560a87U);
  CHECK(zero.hash("a topic of some length") == 0xfcd85e7267908319U);
  CHECK(zero.hash(std::uint64_t{0x3837363534333231U}) == zero.hash("12345678"));

  CHECK(seed{1, 0}.hash("a") != zero.hash("a"));
  CHECK(seed{0, 1}.hash("a") != zero.hash("a"));
  CHECK(zero.derive("one").hash("a") != zero.derive("other").hash("a"));
}

TEST_CASE("the radix sort agrees with a stable sort") {
  using item = std::pair<std::uint64_t, int>;
  const std::uint64_t mask = GENERATE(as<std::uint64_t>{}, 0, 0x0F, 0xFF00'0000'0300, ~0ULL);
  random_stream random{seed{mask}};
  std::vector<item> items;
  for (int i = 0; i < 300; ++i) items.emplace_back(random.next() & mask, i);
  std::vector<item> expected = items;
  std::sort(expected.begin(), expected.end());

  std::vector<item> scratch;
  detail::radix_sort(items, scratch, [](const item& each) { return each.first; });
  CHECK(items == expected);
}

}  // namespace tables_test
