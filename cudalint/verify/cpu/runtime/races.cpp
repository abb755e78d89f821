#include "races.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "ordering.h"
#include "report.h"

namespace cudalint {
namespace {

constexpr Size max_reported_races = 8;
constexpr unsigned max_site_number = (1 << 18) - 1;

// A record has no room for a whole site.
std::vector<Site> site_by_number{0};
unsigned* const number_by_site = table_by_site<unsigned>();

__attribute__((noinline)) unsigned number_new_site(Site site) {
  if (site_by_number.size() > max_site_number) return 0;
  site_by_number.push_back(site);
  return number_by_site[site] = site_by_number.size() - 1;
}

struct Race {
  const Region* region;
  Size offset;
  Record earlier, later;
};

struct UnsettledWrite {
  Race race;
  Size bytes;
  char old_value[16];
};

std::vector<UnsettledWrite> unsettled;
std::vector<std::pair<unsigned, unsigned>> reported_sites;

const char* verb_of(Record record) {
  constexpr const char* verbs[] = {"reads", "writes", "atomically updates", "accesses"};
  return verbs[record.kind];
}

void report_race(const Race& race) {
  const unsigned earlier = race.earlier.site_number, later = race.later.site_number;
  const std::pair sites{std::min(earlier, later), std::max(earlier, later)};
  if (std::count(reported_sites.begin(), reported_sites.end(), sites)) return;
  reported_sites.push_back(sites);
  report({"race", site_by_number[later], site_by_number[earlier], race.region,
          static_cast<long long>(race.offset)},
         "%s %s byte %zu of %s, which %s %s with nothing to order them",
         describe_running_thread().c_str(), verb_of(race.later), race.offset,
         race.region->name.c_str(),
         describe_thread(race.earlier.rank, block_running_at(race.earlier.time)).c_str(),
         verb_of(race.earlier));
}

__attribute__((noinline)) void suspect(const Region& region, Size offset, Size bytes,
                                       Record earlier, Record later) {
  if (reported_sites.size() >= max_reported_races || is_ordered_otherwise(earlier)) return;
  const Race race{&region, offset, earlier, later};
  if (Kind(earlier.kind) != Kind::write || Kind(later.kind) != Kind::write)
    return report_race(race);
  unsettled.push_back({race, bytes});
  std::memcpy(unsettled.back().old_value, region.bytes() + offset, bytes);
}

template <Kind kind> bool conflicts_with(Record other) {
  if (kind == Kind::write) return true;
  if (kind == Kind::read) return Kind(other.kind) == Kind::atomic;
  return kind == Kind::atomic && Kind(other.kind) == Kind::read;
}

template <Kind kind>
void check_cell(Cell& cell, const Region& region, Size offset, Size bytes, Record access) {
  const bool is_shared = region.space == Space::shared;
  if (!is_plainly_ordered(cell.write, is_shared))
    suspect(region, offset, bytes, cell.write, access);
  for (const Record other : {cell.oldest, cell.newest})
    if (conflicts_with<kind>(other) && !is_plainly_ordered(other, is_shared))
      suspect(region, offset, bytes, other, access);

  if (kind == Kind::write)
    cell.write = access;
  else if (!is_plainly_ordered(cell.oldest, is_shared))
    cell.newest = access;
  else if (Kind(cell.oldest.kind) == kind || !is_plainly_ordered(cell.newest, is_shared))
    cell.oldest = access;
  else
    // Both are kept, since what may follow an atomic may not follow a read.
    cell.newest = std::exchange(cell.oldest, access);
}

__attribute__((noinline)) void compare_unsettled_writes() {
  for (const UnsettledWrite& write : unsettled)
    if (std::memcmp(write.race.region->bytes() + write.race.offset, write.old_value, write.bytes))
      report_race(write.race);
  unsettled.clear();
}

}  // namespace

template <Kind kind> void check_for_races(Region& region, Size offset, Size bytes, Site site) {
  const unsigned site_number = number_by_site[site] ? number_by_site[site] : number_new_site(site);
  const Record access{now, running->rank, unsigned(kind), site_number};
  for (const Size end = offset + bytes; offset < end;) {
    const Size end_in_page = std::min(end, (offset | (Shadow::page_bytes - 1)) + 1);
    auto [cell, width] = region.shadow.cells(offset, end_in_page - offset);
    for (; offset < end_in_page; offset += width)
      check_cell<kind>(*cell++, region, offset, width, access);
  }
}

void settle_write() {
  if (!unsettled.empty()) compare_unsettled_writes();
}

}  // namespace cudalint
