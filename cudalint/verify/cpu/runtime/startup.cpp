// Reads the plan that `plan.py` writes, and runs its launch unless the program has its own `main`.
#include <cxxabi.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "access.h"
#include "memory.h"
#include "report.h"
#include "scheduler.h"
#include "watchdog.h"

// Defined by `cudalint/entry.h` for a single kernel.
extern "C" __attribute__((weak)) void cudalint_run_thread(void* parameters);

namespace cudalint {
namespace {

class Plan {
 public:
  Plan() : file_(fdopen(std::atoi(std::getenv("CUDALINT_PLAN")), "r")) {}

  long long number() {
    long long value;
    if (std::fscanf(file_, "%lld", &value) != 1) std::abort();
    return value;
  }
  Shape shape() { return {unsigned(number()), unsigned(number()), unsigned(number())}; }
  std::string text() {
    std::string value(number(), 0);
    std::fgetc(file_);
    if (std::fread(value.data(), 1, value.size(), file_) != value.size()) std::abort();
    return value;
  }

 private:
  FILE* file_;
};

// `kernel(float*)::tile` is `tile` to its author.
std::string source_name(const std::string& symbol) {
  char* demangled = symbol.rfind("_Z", 0) == 0 ? abi::__cxa_demangle(symbol.c_str(), 0, 0, 0) : 0;
  const std::string name = demangled ? demangled : symbol;
  std::free(demangled);
  const Size scope_end = name.rfind("::");
  return "`" + (scope_end == name.npos ? name : name.substr(scope_end + 2)) + "`";
}

void read_variables(Plan& plan) {
  for (auto count = plan.number(); count--;) {
    const Address begin = plan.number();
    const Size size = plan.number(), reach = plan.number();
    const auto space = Space(plan.number());
    const std::string name = source_name(plan.text());
    Region* region = add_variable(begin, size, reach, space, name);
    if (space == Space::shared) region->name = "shared " + name;
  }
  dynamic_shared = region_near(address_of(cudalint_dynamic_shared));
  dynamic_shared->name = "dynamic shared memory";
  dynamic_shared->id = dynamic_shared_region;
}

Plan read_setting() {
  Plan plan;
  report_file = plan.number();
  const Word milliseconds = plan.number();
  start_watchdog(milliseconds, plan.number());
  max_shared_bytes = plan.number();
  for (auto count = plan.number(); count--;) is_vector_site[site_at(plan.number())] = true;
  read_variables(plan);
  std::atexit(report_totals);
  return plan;
}

// This object is linked first, so this comes before any constructor of the user's.
Plan the_plan = read_setting();

// A variable cannot be mapped from the file, so it is copied in and out.
struct MirroredVariable {
  Region *variable, *mirror;
};

std::vector<MirroredVariable> read_buffers(Plan& plan) {
  std::vector<MirroredVariable> variables;
  const int file = plan.number();
  for (int id = 0, count = plan.number(); id < count; ++id) {
    const Size file_offset = plan.number(), size = plan.number();
    const Address variable = plan.number();
    const bool has_data = plan.number();
    const std::string name = "`" + plan.text() + "`";
    Region* region = allocate(size, name, file, file_offset);
    if (!region)
      fail({"launch"}, "there is no room for %s, buffer %d of the launch", name.c_str(), id + 1);
    if (variable) {
      variables.push_back({region_near(variable), region});
      if (has_data) std::memcpy(reinterpret_cast<void*>(variable), region->bytes(), size);
      region = variables.back().variable;
    }
    region->id = id;
    named_regions.push_back(region);
  }
  return variables;
}

void read_addresses(Plan& plan, char* holder) {
  for (auto count = plan.number(); count--;) {
    const Size at = plan.number();
    const Region* target = named_regions[plan.number()];
    const Address address = target->begin + plan.number();
    std::memcpy(holder + at, &address, sizeof address);
  }
}

std::vector<void*> read_parameters(Plan& plan) {
  // In the executable, where copy constructors may read them.
  alignas(256) static char storage[1 << 20];
  std::vector<void*> parameters(plan.number());
  char* next = storage;
  for (void*& parameter : parameters) {
    const std::string bytes = plan.text();
    if (next + bytes.size() > std::end(storage)) fail({"launch"}, "the parameters are too large");
    bytes.copy(next, bytes.size());
    read_addresses(plan, next);
    parameter = next;
    next += (bytes.size() + 255) / 256 * 256;
  }
  return parameters;
}

void require_valid(const Launch& launch) {
  if (const std::string error = shape_error(launch); !error.empty())
    fail({"launch"}, "%s", error.c_str());
  Size shared_bytes = launch.shared_bytes;
  for (const Region* region : shared_regions)
    if (region != dynamic_shared) shared_bytes += region->size;
  if (shared_bytes > max_shared_bytes || launch.shared_bytes > max_shared_bytes)
    fail({"launch"}, "the block has %zu bytes of shared memory, and the limit is %zu", shared_bytes,
         max_shared_bytes);
}

void run_planned_launch(Plan& plan) {
  const std::vector<MirroredVariable> variables = read_buffers(plan);
  for (Region* region : named_regions) read_addresses(plan, region->bytes());
  std::vector<void*> parameters = read_parameters(plan);
  Launch launch{
      plan.shape(), plan.shape(), Size(plan.number()), {cudalint_run_thread, parameters.data()}};
  const bool runs_some_blocks = plan.number();
  std::vector<Shape> only_blocks(plan.number());
  for (Shape& index : only_blocks) index = plan.shape();
  if (runs_some_blocks) launch.only_blocks = &only_blocks;

  require_valid(launch);
  run_grid(launch);
  for (const auto [variable, mirror] : variables)
    std::memcpy(mirror->bytes(), variable->bytes(), mirror->size);
}

}  // namespace
}  // namespace cudalint

__attribute__((weak)) int main() {
  if (!cudalint_run_thread) cudalint::fail({"launch"}, "the program has no `main`");
  cudalint::run_planned_launch(cudalint::the_plan);
}
