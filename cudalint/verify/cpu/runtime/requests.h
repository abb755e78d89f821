// Lanes run one after another and leave traces, which are then merged into the warp's requests.
#pragma once

#include <vector>

#include "basics.h"

namespace cudalint {

enum class EventKind : std::uint8_t { global_access, shared_access, loop_repeats, branch, call };

struct Event {
  // Lanes with equal steps are at the same point of the program.
  struct Step {
    // For `loop_repeats`, the head of the loop.
    Site site;
    std::uint16_t call_depth;
    std::uint8_t bytes;
    EventKind kind;
  } step;
  // For `branch`, the value that decides it.
  Address address;
};

class LaneTrace {
 public:
  void add(Event event) {
    if (end == capacity_end_) grow();
    *end++ = event;
  }
  Size size() const { return end - begin; }

  Event *begin = nullptr, *end = nullptr;

 private:
  void grow();
  Event* capacity_end_ = nullptr;
};

struct WarpTrace {
  LaneTrace lanes[warp_size];
};

struct SiteCounts {
  Site site;
  Word global_requests, sectors, shared_requests, bank_conflicts, divergent_branches;
};

inline std::vector<SiteCounts> counts_by_site;
// The warps that have started, and the trips that they have made round loops.
inline Word warp_steps;
// For the head of each loop, the last site from which it has been repeated.
inline Site* const loop_end = table_by_site<Site>();

// Counts and removes requests until the trace of one of the `unfinished` lanes runs out.
void count_requests(WarpTrace&, unsigned unfinished);

}  // namespace cudalint
