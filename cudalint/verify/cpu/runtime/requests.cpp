#include "requests.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "report.h"

namespace cudalint {
namespace {

constexpr Size sector_bytes = 32;
constexpr Size bank_bytes = 4;
constexpr Size bank_count = 32;

SiteCounts& counts_at(Site site) {
  static unsigned* const numbers = table_by_site<unsigned>();
  if (!numbers[site]) {
    counts_by_site.push_back({site});
    numbers[site] = counts_by_site.size();
  }
  return counts_by_site[numbers[site] - 1];
}

// The distinct values among those of one request.
class Distinct {
 public:
  bool add(Address value) {
    if (count_ && value <= highest_) {
      for (unsigned i = count_; i--;)
        if (values_[i] == value) return false;
    } else {
      highest_ = value;
    }
    values_[count_++] = value;
    return true;
  }
  unsigned count() const { return count_; }

 private:
  Address values_[warp_size], highest_ = 0;
  unsigned count_ = 0;
};

unsigned sectors_of(const Address* addresses, unsigned lanes) {
  Distinct sectors;
  for_each_bit(lanes, [&](unsigned lane) { sectors.add(addresses[lane] / sector_bytes); });
  return sectors.count();
}

// Wide accesses go by half or quarter warps, and two of them share all their banks or none.
unsigned conflicts_of(const Address* addresses, unsigned lanes, Size bytes) {
  const unsigned lanes_in_phase = bank_count * bank_bytes / std::max(bytes, bank_bytes);
  const unsigned phase = all_lanes >> (warp_size - lanes_in_phase);
  unsigned conflicts = 0;
  for (unsigned first = 0; first < warp_size; first += lanes_in_phase) {
    Distinct words;
    std::uint8_t words_in_bank[bank_count] = {}, wavefronts = 1;
    for_each_bit(lanes & phase << first, [&](unsigned lane) {
      const Address word = addresses[lane] / bank_bytes;
      if (words.add(word)) wavefronts = std::max(wavefronts, ++words_in_bank[word % bank_count]);
    });
    conflicts += wavefronts - 1;
  }
  return conflicts;
}

bool are_equal(const Address* values, unsigned lanes) {
  bool equal = true;
  for_each_bit(lanes, [&](unsigned lane) { equal &= values[lane] == values[lowest(lanes)]; });
  return equal;
}

void count_request(Event::Step step, const Address* addresses, unsigned lanes) {
  if (step.kind >= EventKind::loop_repeats) {
    warp_steps += step.kind == EventKind::loop_repeats;
    if (step.kind == EventKind::branch && !are_equal(addresses, lanes))
      counts_at(step.site).divergent_branches += 1;
    return;
  }
  SiteCounts& counts = counts_at(step.site);
  if (step.kind == EventKind::global_access) {
    counts.global_requests += 1;
    counts.sectors += sectors_of(addresses, lanes);
  } else {
    counts.shared_requests += 1;
    counts.bank_conflicts += conflicts_of(addresses, lanes, step.bytes);
  }
}

bool is_same(const Event::Step& a, const Event::Step& b) {
  return std::memcmp(&a, &b, sizeof a) == 0;
}

// Code is laid out in source order, so lanes reconverge if those furthest behind go first. A lane
// that repeats a loop waits at its end; of two loops that end together, the inner goes first.
bool is_behind(Event::Step a, Event::Step b) {
  if (a.call_depth != b.call_depth) return a.call_depth > b.call_depth;
  auto position = [](Event::Step step) {
    return step.kind == EventKind::loop_repeats ? loop_end[step.site] + 1 : step.site;
  };
  return position(a) != position(b) ? position(a) < position(b) : a.site > b.site;
}

}  // namespace

__attribute__((noinline)) void LaneTrace::grow() {
  const Size count = size(), capacity = count * 2 + 61;
  begin = static_cast<Event*>(std::realloc(begin, capacity * sizeof(Event)));
  if (!begin) fail_for_memory();
  end = begin + count;
  capacity_end_ = begin + capacity;
}

void count_requests(WarpTrace& trace, unsigned unfinished) {
  const Event* next[warp_size];
  unsigned pending = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    next[lane] = trace.lanes[lane].begin;
    pending |= unsigned(trace.lanes[lane].size() != 0) << lane;
  }
  const unsigned had_events = pending;

  while (pending && !(unfinished & ~pending)) {
    Event::Step step = next[lowest(pending)]->step;
    unsigned lanes = 0;
    for_each_bit(pending, [&](unsigned lane) {
      if (is_same(next[lane]->step, step)) {
        lanes |= 1u << lane;
      } else if (is_behind(next[lane]->step, step)) {
        step = next[lane]->step;
        lanes = 1u << lane;
      }
    });
    Address addresses[warp_size];
    for_each_bit(lanes, [&](unsigned lane) {
      addresses[lane] = next[lane]++->address;
      if (next[lane] == trace.lanes[lane].end) pending &= ~(1u << lane);
    });
    count_request(step, addresses, lanes);
  }

  for_each_bit(had_events, [&](unsigned lane) {
    LaneTrace& each = trace.lanes[lane];
    if (next[lane] != each.begin)
      each.end = std::copy(next[lane], static_cast<const Event*>(each.end), each.begin);
  });
}

}  // namespace cudalint
