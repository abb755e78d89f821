// Run-time support for the selectors that `cudalint dispatch` writes. It needs C++11 and the CUDA
// runtime, 11.3 or later.
//
// A selector times each variant of a kernel on a slice of the first large launch, and gives the
// rest of that launch, and later ones like it, to the fastest. All work goes into the caller's
// stream, and each block of the original grid takes effect exactly once. Meanwhile, other host
// threads wait to launch through any selector if their work could land between the slices.
//
// The environment variable CUDALINT_DISPATCH takes any of these, with commas between them:
//
//   log        say on stderr what each launch does, and why
//   force=N    run variant N without profiling; 0 is the original. force=KERNEL:N is for one kernel
//   winner=N   profile as usual, but let variant N win. Likewise winner=KERNEL:N
//   mode=M     productive, hybrid or swap, for the selectors that were written with sandboxes
//   flow=F     sync or async
//   slice=N    give each slice about N blocks, rather than enough to fill the device
#ifndef CUDALINT_DISPATCH_CUH
#define CUDALINT_DISPATCH_CUH

// A host compiler may come here through a header that declares a kernel, and needs nothing.
#ifdef __CUDACC__

// The C++ library is kept out. After `using namespace std`, its names would clash with the
// program's own `count`, `data` or `array`.
#include <cuda_runtime.h>
#include <float.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <initializer_list>
#ifndef __GNUC__
#include <atomic>
#endif

extern "C++" {
namespace cudalint_dispatch {

// What stood between <<< and >>>.
struct Launch {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;

  // A template, so that braces take an `int` without a word about narrowing. It is always inlined,
  // since each file has its own meaning for stream 0.
  template <class Grid = dim3, class Block = dim3, class Bytes = size_t>
  __forceinline__ Launch(Grid blocks, Block threads, Bytes bytes = 0, cudaStream_t given = 0)
      : grid(blocks), block(threads), shared_bytes(static_cast<size_t>(bytes)), stream(given) {
    // The runtime's own record, since a macro that is defined after its header has no effect.
#ifdef __CUDART_API_PER_THREAD_DEFAULT_STREAM
    if (!stream) stream = cudaStreamPerThread;
#else
    if (!stream) stream = cudaStreamLegacy;
#endif
  }
};

enum class Mode {
  productive,  // Each variant takes a slice of its own.
  hybrid,      // All take the same slice, and all but the original write to a sandbox.
  swap,        // All take the same slice in a sandbox each, and the winner's is kept.
};

enum class Flow {
  sync,   // The device is idle from the last slice until the host has chosen.
  async,  // Meanwhile it runs more blocks, with the best variant so far.
};

// How much of the grid must be launched to run a slice. A kernel can shadow `blockIdx` and
// `gridDim`, but its helpers see the real ones.
enum class Cover {
  slice,   // Just the slice.
  prefix,  // A helper reads `blockIdx`, so the blocks before the slice start too, and return.
  grid,    // A helper reads `gridDim`, so all of them do.
};

// A variant's first parameter: the blocks that it is to run, out of its own full grid.
struct Slice {
  uint3 first, last;
  dim3 grid;
  // The grid's extent before each coarsening of blocks.
  unsigned former_extents[3];
  // The launch is only to load the kernel, and to show that it can start.
  bool is_empty;

  __device__ uint3 block_index() const {
    return {first.x + blockIdx.x, first.y + blockIdx.y, first.z + blockIdx.z};
  }
  __device__ bool has_this_block() const {
    return !is_empty && first.x <= blockIdx.x && blockIdx.x <= last.x && first.y <= blockIdx.y &&
           blockIdx.y <= last.y && first.z <= blockIdx.z && blockIdx.z <= last.z;
  }
};

// The rest is hidden from cudalint's own parser, which would follow every launch through it.
#if !__has_include(<cudalint/compiler.h>)

// What is needed of `std::vector`.
template <class Item> class List {
 public:
  List() = default;
  List(std::initializer_list<Item> items) {
    for (const Item& each : items) add(each);
  }
  List(const List& other) { *this = other; }
  List& operator=(const List& other) {
    clear();
    for (const Item& each : other) add(each);
    return *this;
  }
  ~List() { delete[] items_; }

  void add(const Item& item) {
    if (size_ == room_) {
      Item* larger = new Item[room_ = 2 * room_ + 16];
      for (size_t at = 0; at < size_; ++at) larger[at] = items_[at];
      delete[] items_;
      items_ = larger;
    }
    items_[size_++] = item;
  }
  void clear() { size_ = 0; }

  size_t size() const { return size_; }
  Item* begin() const { return items_; }
  Item* end() const { return items_ + size_; }
  Item& operator[](size_t at) const { return items_[at]; }

 private:
  Item* items_ = nullptr;
  size_t size_ = 0, room_ = 0;
};

// ---- Describing the variants --------------------------------------------------------------------

// What one rewrite does to a launch, or needs of it.
struct Step {
  enum Kind { fewer_threads, fewer_blocks, split, joined, swapped, at_most, multiple_of } kind;
  int axis;
  unsigned amount, stride;
};

inline Step coarsen_threads(char axis, unsigned factor, unsigned stride = 1) {
  return {Step::fewer_threads, axis - 'x', factor, stride};
}
inline Step coarsen_blocks(char axis, unsigned factor, unsigned stride = 1) {
  return {Step::fewer_blocks, axis - 'x', factor, stride};
}
inline Step split_blocks(char axis, unsigned factor) {
  return {Step::split, axis - 'x', factor, 1};
}
inline Step join_blocks(char axis, unsigned factor) {
  return {Step::joined, axis - 'x', factor, 1};
}
inline Step swap_axes() { return {Step::swapped, 0, 1, 1}; }
inline Step block_at_most(char axis, unsigned threads) {
  return {Step::at_most, axis - 'x', threads, 1};
}
inline Step block_multiple_of(char axis, unsigned threads) {
  return {Step::multiple_of, axis - 'x', threads, 1};
}

// A __global__ function of any signature.
class Kernel {
 public:
  Kernel() = default;
  template <class... Parameters>
  Kernel(void (*function)(Parameters...))
      : address(reinterpret_cast<void*>(function)), start_(start_as<void(Parameters...)>) {}

  cudaError_t start(const Launch& launch, void** values) const {
    return start_(address, launch, values);
  }

  void* address;

 private:
  template <class Function>
  static cudaError_t start_as(void* function, const Launch& launch, void** values) {
    return cudaLaunchKernel(reinterpret_cast<Function*>(function), launch.grid, launch.block,
                            values, launch.shared_bytes, launch.stream);
  }

  cudaError_t (*start_)(void*, const Launch&, void**);
};

template <class Type> struct Undeduced { using Is = Type; };

// Of the functions with the kernel's name, such as `std::copy`, the one that matches its copy.
template <class... Parameters>
Kernel original(typename Undeduced<void (*)(Parameters...)>::Is function,
                void (*)(Slice, Parameters...)) {
  return function;
}

struct Variant {
  Variant() = default;
  Variant(const char* spec, Kernel function, std::initializer_list<Step> changes = {})
      : label(spec), kernel(function), steps(changes) {}

  const char* label;
  Kernel kernel;
  List<Step> steps;
};

struct Argument {
  const char* bytes;
  size_t length;
};
using Arguments = List<Argument>;

// The cast also drops `__restrict__`.
template <class Value> const char* bytes_of(const Value& value) {
  return (const char*)__builtin_addressof(value);
}

template <class... Values> Arguments arguments(const Values&... values) {
  return {Argument{bytes_of(values), sizeof values}...};
}

// A pointer among the arguments, and what the kernel does through it.
struct Pointer {
  const char* place;
  bool is_read, is_written;

  uintptr_t target() const {
    uintptr_t address;
    memcpy(&address, place, sizeof address);
    return address;
  }
};
using Pointers = std::initializer_list<Pointer>;

template <class Value> Pointer reads(const Value& p) { return {bytes_of(p), true, false}; }
template <class Value> Pointer writes(const Value& p) { return {bytes_of(p), false, true}; }
template <class Value> Pointer updates(const Value& p) { return {bytes_of(p), true, true}; }

namespace detail {

using Count = unsigned long long;

struct Extents {
  Count& operator[](int axis) { return along[axis]; }
  Count operator[](int axis) const { return along[axis]; }

  Count along[3];
};

// A slice fills the device at least once, and up to this many times if that costs little.
constexpr Count most_waves = 4;
constexpr double little_share = 0.025;
// A launch is small if profiling would take more of it than this.
constexpr double largest_share = 1.0 / 3;
// A variant must take less than this share of the original's time, or the gain may be noise.
constexpr float clear_gain = 0.98f;
constexpr int most_eager_slices = 2;

// The caller has no error pending, so clearing one of ours loses nothing.
inline bool succeeds(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

inline Count divided_up(Count dividend, Count divisor) {
  return (dividend + divisor - 1) / divisor;
}
inline Count lesser(Count one, Count other) { return one < other ? one : other; }
inline Count greater(Count one, Count other) { return one < other ? other : one; }
inline Count common_multiple(Count one, Count other) {
  Count multiple = greater(one, other);
  while (multiple % lesser(one, other)) multiple += greater(one, other);
  return multiple;
}

inline Extents extents_of(dim3 shape) { return {{shape.x, shape.y, shape.z}}; }
inline Extents transposed(Extents shape) { return {{shape[1], shape[0], shape[2]}}; }
inline Count volume(Extents shape) { return shape[0] * shape[1] * shape[2]; }
inline uint3 narrowed(Extents shape) {
  return {unsigned(shape[0]), unsigned(shape[1]), unsigned(shape[2])};
}

struct Settings {
  Settings(const char* kernel, Mode written_mode, Flow written_flow)
      : mode(written_mode), flow(written_flow) {
    const char* rest = getenv("CUDALINT_DISPATCH");
    char item[256];
    for (int used; rest && sscanf(rest, " %255[^, ]%n", item, &used) == 1;) {
      if (!read(item, kernel, written_mode != Mode::productive))
        fprintf(stderr, "cudalint dispatch: CUDALINT_DISPATCH cannot have `%s`\n", item);
      rest += used + strspn(rest + used, ", ");
    }
  }

  Mode mode;
  Flow flow;
  bool is_logged = false;
  int forced = -1, winner = -1, slice_blocks = 0;

 private:
  bool read(const char* item, const char* kernel, bool has_sandboxes) {
    const auto is = [item](const char* text) { return !strcmp(item, text); };
    if (is("log"))
      is_logged = true;
    else if (is("flow=sync") || is("flow=async"))
      flow = is("flow=sync") ? Flow::sync : Flow::async;
    else if (is("mode=productive"))
      mode = Mode::productive;
    else if (is("mode=hybrid") || is("mode=swap"))
      mode = !has_sandboxes ? mode : is("mode=swap") ? Mode::swap : Mode::hybrid;
    else
      return read_number(item, "force=", kernel, forced) ||
             read_number(item, "winner=", kernel, winner) ||
             read_number(item, "slice=", kernel, slice_blocks);
    return true;
  }

  static bool read_number(const char* item, const char* key, const char* kernel, int& number) {
    if (strncmp(item, key, strlen(key))) return false;
    const char* value = item + strlen(key);
    const char* colon = strrchr(value, ':');
    const char* digits = colon ? colon + 1 : value;
    const size_t length = strspn(digits, "0123456789");
    if (!length || length > 9 || digits[length]) return false;
    const size_t name_length = strlen(kernel);
    if (!colon || (colon == value + name_length && !strncmp(value, kernel, name_length)))
      number = atoi(digits);
    return true;
  }
};

// ---- Lining slices up ---------------------------------------------------------------------------

// The blocks from `from` up to `to` along one axis, with all of those along the others.
struct Slab {
  int axis;
  Count from, to;
};

// A launch, and a slab of the original's grid, as one variant sees them.
struct Geometry {
  Geometry(const Variant& variant, const Launch& launch, Slab original = {})
      : grid(extents_of(launch.grid)), block(extents_of(launch.block)), slab(original) {
    Count merged_along_slab = 1;
    unsigned* former = former_extents;
    for (const Step& step : variant.steps) {
      const Count group = Count(step.amount) * step.stride;
      const auto fewer = [&](Count extent) { return divided_up(extent, group) * step.stride; };
      const auto merge_blocks = [&] {
        grid[step.axis] = fewer(grid[step.axis]);
        work_per_block *= step.amount;
        if (step.axis != slab.axis) return;
        slab = {slab.axis, fewer(slab.from), fewer(slab.to)};
        period = common_multiple(period, merged_along_slab * group);
        merged_along_slab *= step.amount;
      };
      switch (step.kind) {
        case Step::at_most: fits &= block[step.axis] <= step.amount; break;
        case Step::multiple_of: fits &= block[step.axis] % step.amount == 0; break;
        case Step::fewer_threads:
          fits &= block[step.axis] % group == 0;
          block[step.axis] /= step.amount;
          break;
        case Step::fewer_blocks:
          *former++ = unsigned(grid[step.axis]);
          merge_blocks();
          break;
        case Step::joined:
          fits &= grid[step.axis] % group == 0;
          block[step.axis] *= group;
          merge_blocks();
          break;
        case Step::split:
          fits &= block[step.axis] % group == 0 && grid[step.axis] * group <= 0x7fffffff;
          block[step.axis] /= group;
          grid[step.axis] *= group;
          work_per_block /= step.amount;
          if (step.axis == slab.axis) slab = {slab.axis, slab.from * group, slab.to * group};
          break;
        case Step::swapped:
          grid = transposed(grid);
          block = transposed(block);
          if (slab.axis != 2) slab.axis = 1 - slab.axis;
          break;
      }
    }
    fits &= grid[0] <= 0x7fffffff && grid[1] <= 0xffff && grid[2] <= 0xffff;
    fits &= block[0] <= 1024 && block[1] <= 1024 && block[2] <= 64;
    fits &= volume(grid) > 0 && volume(block) > 0 && volume(block) <= 1024;
  }

  Slice slice() const {
    Extents first{}, last{{grid[0] - 1, grid[1] - 1, grid[2] - 1}};
    first[slab.axis] = slab.from;
    last[slab.axis] = slab.to - 1;
    return {narrowed(first), narrowed(last), narrowed(grid),
            {former_extents[0], former_extents[1], former_extents[2]}, slab.from == slab.to};
  }

  dim3 launched_grid(Cover cover) const {
    if (slab.from == slab.to) return dim3();
    Extents launched = grid;
    if (cover != Cover::grid) launched[slab.axis] = slab.to - (cover == Cover::slice) * slab.from;
    return narrowed(launched);
  }

  Extents grid, block;
  Slab slab;
  bool fits = true;
  // How many of the original's blocks each of its own stands for.
  double work_per_block = 1;
  // The original's slabs may be cut only at multiples of this.
  Count period = 1;
  unsigned former_extents[3] = {};
};

// ---- Sandboxes ----------------------------------------------------------------------------------

template <class Byte>
static __global__ void copy_changes(Byte* live, const Byte* before, const Byte* after, size_t n) {
  const size_t threads = size_t(gridDim.x) * blockDim.x;
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < n; i += threads)
    if (after[i] != before[i]) live[i] = after[i];
}

// Through the runtime, so that the program need not be linked with the driver.
template <class Function> Function* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  succeeds(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault));
#else
  succeeds(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault));
#endif
  return reinterpret_cast<Function*>(function);
}

// Copies of each allocation that the kernel writes. Pointers into one allocation share its copy.
class Sandboxes {
 public:
  explicit Sandboxes(cudaStream_t stream) : stream_(stream) {}
  Sandboxes(const Sandboxes&) = delete;
  ~Sandboxes() {
    if (memory_) succeeds(cudaFreeAsync(memory_, stream_));
  }

  bool trace(Pointers pointers, int device) {
    for (const Pointer& pointer : pointers) {
      const uintptr_t address = pointer.target();
      if (pointer.is_written && address && !holding(address) && !add(address, device)) return false;
    }
    for (const Pointer& pointer : pointers)
      if (Allocation* allocation = holding(pointer.target())) {
        allocation->is_read |= pointer.is_read;
        redirected_.add(pointer);
      }
    return true;
  }

  bool allocate(size_t sandboxes) {
    return !bytes_each_ || succeeds(cudaMallocAsync(&memory_, bytes_each_ * sandboxes, stream_));
  }

  // What the kernel only writes need not be copied, unless the sandbox may be kept.
  bool fill(size_t sandbox, bool may_be_kept) {
    for (const Allocation& each : allocations_)
      if ((each.is_read || may_be_kept) && !copy(each, sandbox, reinterpret_cast<char*>(each.base)))
        return false;
    return true;
  }

  // Not from the live memory, where what others had written since would pass for the kernel's.
  bool fill_from(size_t sandbox, size_t untouched) {
    for (const Allocation& each : allocations_)
      if (!copy(each, sandbox, copy_of(each, untouched))) return false;
    return true;
  }

  // They last until the next call.
  Arguments redirect(Arguments given, size_t sandbox) {
    values_.clear();
    for (const Argument& argument : given)
      for (size_t count = divided_up(argument.length, sizeof(uint4)); count--;) values_.add({});
    uint4* room = values_.begin();
    for (Argument& argument : given) {
      char* value = static_cast<char*>(memcpy(room, argument.bytes, argument.length));
      room += divided_up(argument.length, sizeof(uint4));
      for (const Pointer& pointer : redirected_) {
        const uintptr_t offset = uintptr_t(pointer.place) - uintptr_t(argument.bytes);
        if (offset >= argument.length) continue;
        const Allocation& allocation = *holding(pointer.target());
        const char* moved = copy_of(allocation, sandbox) + (pointer.target() - allocation.base);
        memcpy(value + offset, &moved, sizeof moved);
      }
      argument.bytes = value;
    }
    return given;
  }

  // A slice would be lost if `keep` could not start, so it is tried on no bytes.
  bool can_keep() const { return succeeds(start_copy(nullptr, nullptr, nullptr, 0)); }

  // Only the bytes that changed, since the rest of an allocation may be in use elsewhere.
  void keep(size_t sandbox, size_t untouched) {
    for (const Allocation& each : allocations_)
      start_copy(reinterpret_cast<char*>(each.base), copy_of(each, untouched),
                 copy_of(each, sandbox), each.length);
  }

 private:
  struct Allocation {
    uintptr_t base;
    size_t length, offset_in_sandbox;
    bool is_read;
  };
  static constexpr size_t alignment = 256;

  bool add(uintptr_t address, int device) {
    const auto range_of = driver_function<int(Count*, size_t*, Count)>("cuMemGetAddressRange");
    const auto attribute_of = driver_function<int(void*, int, Count)>("cuPointerGetAttribute");
    constexpr int reserved_size = 12;  // CU_POINTER_ATTRIBUTE_RANGE_SIZE
    cudaPointerAttributes memory{};
    if (!succeeds(cudaPointerGetAttributes(&memory, reinterpret_cast<void*>(address))) ||
        memory.type != cudaMemoryTypeDevice || memory.device != device)
      return false;
    Count base = 0;
    size_t length = 0, reserved = 0;
    // Where the two sizes differ, an array may run on into another mapping.
    if (!range_of || !attribute_of || range_of(&base, &length, address) ||
        attribute_of(&reserved, reserved_size, address) || reserved != length)
      return false;
    allocations_.add({uintptr_t(base), length, size_t(bytes_each_ + base % alignment), false});
    bytes_each_ += divided_up(base % alignment + length, alignment) * alignment;
    return true;
  }

  Allocation* holding(uintptr_t address) {
    for (Allocation& each : allocations_)
      if (address - each.base < each.length) return &each;
    return nullptr;
  }

  char* copy_of(const Allocation& allocation, size_t sandbox) const {
    return static_cast<char*>(memory_) + sandbox * bytes_each_ + allocation.offset_in_sandbox;
  }

  bool copy(const Allocation& allocation, size_t sandbox, const char* source) const {
    return succeeds(cudaMemcpyAsync(copy_of(allocation, sandbox), source, allocation.length,
                                    cudaMemcpyDeviceToDevice, stream_));
  }

  cudaError_t start_copy(char* live, char* before, char* after, size_t length) const {
    constexpr unsigned threads = 256;
    void* values[] = {&live, &before, &after, &length};
    const unsigned blocks = unsigned(lesser(length / (threads * 8) + 1, 1 << 16));
    return Kernel(copy_changes<char>).start({blocks, threads, 0, stream_}, values);
  }

  cudaStream_t stream_;
  List<Allocation> allocations_;
  List<Pointer> redirected_;
  List<uint4> values_;
  size_t bytes_each_ = 0;
  void* memory_ = nullptr;
};

// ---- One launch ---------------------------------------------------------------------------------

struct Family {
  const char* name;
  Kernel original;
  // The first is the original too, in a form that takes a slice.
  List<Variant> variants;
  Cover cover;
  Settings settings;
};

class Call {
 public:
  Call(const Family& kernels, const Launch& shape, const Arguments& values)
      : family(kernels), launch(shape), live(values) {}

  template <class... Values> void log(const char* format, Values... values) const {
    if (!family.settings.is_logged) return;
    char text[512];
    snprintf(text, sizeof text, format, values...);
    fprintf(stderr, "cudalint dispatch: %s %ux%ux%u: %s\n", family.name, launch.grid.x,
                 launch.grid.y, launch.grid.z, text);
  }

  // Any error that it meets is the caller's to see.
  void run_original(const char* reason) const {
    log("ran the original: %s", reason);
    family.original.start(launch, addresses(nullptr, live).begin() + 1);
  }

  void run_whole(int variant, const char* reason) const {
    if (variant == 0) return run_original(reason);
    if (!fits(0) || !fits(variant) || (launch.shared_bytes && !has_resources(variant)) ||
        !succeeds(start(variant, {0, 0, launch.grid.x}, live)))
      return run_original("the chosen variant does not suit this launch");
    log("ran %d (%s): %s", variant, family.variants[variant].label, reason);
  }

  // A launch that fails has done nothing, so the original can take its place.
  void run_slab(int variant, Slab slab) const {
    if (slab.from < slab.to && !succeeds(start(variant, slab, live))) start(0, slab, live);
  }

  cudaError_t start(int variant, Slab slab, const Arguments& values) const {
    const Geometry geometry(family.variants[variant], launch, slab);
    Slice slice = geometry.slice();
    const Launch part(geometry.launched_grid(family.cover), narrowed(geometry.block),
                      launch.shared_bytes, launch.stream);
    return family.variants[variant].kernel.start(part, addresses(&slice, values).begin());
  }

  bool fits(int variant) const { return Geometry(family.variants[variant], launch).fits; }

  // Whether both it and the original have the registers and shared memory for this launch. It is
  // given what the program has granted the original.
  bool has_resources(int variant) const {
    const Variant& chosen = family.variants[variant];
    const void* address = chosen.kernel.address;
    cudaFuncAttributes original{}, own{};
    if (!succeeds(cudaFuncGetAttributes(&original, family.original.address)) ||
        !succeeds(cudaFuncGetAttributes(&own, address)) ||
        volume(extents_of(launch.block)) > Count(original.maxThreadsPerBlock) ||
        volume(Geometry(chosen, launch).block) > Count(own.maxThreadsPerBlock) ||
        launch.shared_bytes > size_t(original.maxDynamicSharedSizeBytes))
      return false;
    if (own.preferredShmemCarveout != original.preferredShmemCarveout)
      succeeds(cudaFuncSetAttribute(address, cudaFuncAttributePreferredSharedMemoryCarveout,
                                    original.preferredShmemCarveout));
    return launch.shared_bytes <= size_t(own.maxDynamicSharedSizeBytes) ||
           succeeds(cudaFuncSetAttribute(address, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         int(launch.shared_bytes)));
  }

  const Family& family;
  const Launch& launch;
  const Arguments& live;

 private:
  static List<void*> addresses(Slice* slice, const Arguments& values) {
    List<void*> found{slice};
    for (const Argument& each : values) found.add(const_cast<char*>(each.bytes));
    return found;
  }
};

// ---- Profiling ----------------------------------------------------------------------------------

// Without it, waiting for an event would spoil a graph that another stream is capturing.
class RelaxedCapture {
 public:
  RelaxedCapture() { succeeds(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  ~RelaxedCapture() { succeeds(cudaThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

class Race {
 public:
  Race(const Call& call, int device)
      : call_(call), settings_(call.family.settings), device_(device), mode_(settings_.mode),
        sandboxes_(call.launch.stream) {
    // Beside any other stream, kernels may be updating the very elements that swap would replace.
    if (mode_ == Mode::swap && call.launch.stream != cudaStreamLegacy) mode_ = Mode::hybrid;
    is_async_ = settings_.flow == Flow::async && mode_ != Mode::swap;
  }
  ~Race() {
    for (const Trial& trial : trials_)
      for (cudaEvent_t event : {trial.started, trial.stopped})
        if (event) succeeds(cudaEventDestroy(event));
  }

  // Runs the whole launch, and returns the variant for later ones like it.
  int run(Pointers pointers) {
    if (const char* obstacle = prepare(pointers)) {
      call_.run_original(obstacle);
      return 0;
    }
    if (mode_ == Mode::productive)
      time_on_own_slices();
    else
      time_on_one_slice();
    for (Trial& trial : trials_) {
      if (is_async_ && &trial + 1 == trials_.end()) work_until(trial.stopped);
      read_time(trial);
    }
    const size_t winner = leader(settings_.winner);
    const int variant = trials_[winner].variant;
    if (mode_ == Mode::swap && trials_[winner].has_run) {
      sandboxes_.keep(winner, trials_.size());
      done_ = thickness_;
    }
    call_.run_slab(variant, {axis_, done_, extent()});
    report(variant);
    return variant;
  }

 private:
  struct Trial {
    int variant;
    cudaEvent_t started, stopped;
    bool has_run;
    float milliseconds;
  };

  // Null if all is ready. Either way, no block has run yet.
  const char* prepare(Pointers pointers) {
    Count wave = blocks_in_a_wave(0);
    if (!wave) return "the launch is beyond the device's limits";
    // In hybrid the original's is the run that counts, and the others need the memory as it was.
    if (mode_ != Mode::hybrid) enter(0);
    for (int variant = 1; variant < int(call_.family.variants.size()); ++variant)
      if (const Count blocks = blocks_in_a_wave(variant)) {
        enter(variant);
        wave = greater(wave, blocks);
      }
    if (mode_ == Mode::hybrid) enter(0);
    if (trials_.size() == 1) return "no variant suits this launch";
    if (!cut_slices(wave)) return "the launch is small";
    for (Trial& trial : trials_) {
      if (!succeeds(cudaEventCreate(&trial.started)) || !succeeds(cudaEventCreate(&trial.stopped)))
        return "there are no events to time with";
      // A kernel's first launch pays for loading it and for its stack, so that one is empty.
      if (!succeeds(call_.start(trial.variant, {}, call_.live))) return "a variant cannot start";
    }
    if (mode_ == Mode::productive) return nullptr;
    if (!sandboxes_.trace(pointers, device_)) return "an output is not plain device memory";
    if (!sandboxes_.allocate(mode_ == Mode::swap ? trials_.size() + 1 : 1))
      return "there is no memory for a sandbox";
    if (mode_ == Mode::swap && !(sandboxes_.can_keep() && sandboxes_.fill(trials_.size(), true)))
      return "a sandbox cannot be filled";
    return nullptr;
  }

  void enter(int variant) { trials_.add({variant, nullptr, nullptr, false, FLT_MAX}); }

  // How many of the original's blocks it takes to fill the device; 0 if the variant cannot run.
  Count blocks_in_a_wave(int variant) const {
    const Variant& chosen = call_.family.variants[variant];
    const Geometry geometry(chosen, call_.launch);
    int resident = 0, processors = 0;
    if (!geometry.fits || !call_.has_resources(variant) ||
        !succeeds(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &resident, chosen.kernel.address, int(volume(geometry.block)),
            call_.launch.shared_bytes)) ||
        !succeeds(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device_)))
      return 0;
    const double blocks = resident * processors * geometry.work_per_block;
    return Count(blocks) + (double(Count(blocks)) < blocks);
  }

  // Across the outermost axis that is fine enough, since blocks along x tend to share data.
  bool cut_slices(Count wave) {
    const Extents grid = extents_of(call_.launch.grid);
    const Count slices = trials_.size() + 1, total = volume(grid);
    const Count ample = lesser(most_waves * wave, Count(double(total) * little_share) / slices);
    const Count wanted = settings_.slice_blocks ? settings_.slice_blocks : greater(wave, ample);
    const double fine_share = 1.5 * double(wanted * slices) / double(total);
    double least_share = FLT_MAX;
    for (int axis = 2; axis >= 0 && least_share > fine_share; --axis) {
      Count period = 1;
      for (const Trial& trial : trials_) {
        const Geometry geometry(call_.family.variants[trial.variant], call_.launch, {axis, 0, 0});
        period = common_multiple(period, geometry.period);
      }
      const Count thickness = divided_up(divided_up(wanted, total / grid[axis]), period) * period;
      const double share = double(thickness * slices) / double(grid[axis]);
      if (share >= least_share) continue;
      least_share = share;
      axis_ = axis;
      thickness_ = thickness;
    }
    return least_share <= (settings_.slice_blocks ? 1 : largest_share);
  }

  // Here and below, an untimed slice goes first, so that no variant has the caches cold.
  void time_on_own_slices() {
    call_.run_slab(0, next_slice());
    for (Trial& trial : trials_) {
      const Slab slab = next_slice();
      if (!time_slab(trial, slab, call_.live)) call_.run_slab(0, slab);
    }
  }

  void time_on_one_slice() {
    const Slab slab{axis_, 0, thickness_};
    const bool is_swap = mode_ == Mode::swap;
    if (sandboxes_.fill(0, false))
      succeeds(call_.start(0, slab, sandboxes_.redirect(call_.live, 0)));
    for (size_t at = 0; at < trials_.size(); ++at) {
      const size_t sandbox = is_swap ? at : 0;
      if (!is_swap && trials_[at].variant == 0)
        done_ = time_slab(trials_[at], slab, call_.live) ? thickness_ : 0;
      else if (is_swap ? sandboxes_.fill_from(at, trials_.size()) : sandboxes_.fill(0, false))
        time_slab(trials_[at], slab, sandboxes_.redirect(call_.live, sandbox));
    }
  }

  bool time_slab(Trial& trial, Slab slab, const Arguments& values) {
    succeeds(cudaEventRecord(trial.started, call_.launch.stream));
    trial.has_run = succeeds(call_.start(trial.variant, slab, values));
    succeeds(cudaEventRecord(trial.stopped, call_.launch.stream));
    return trial.has_run;
  }

  // These wait in the stream behind the last trial, and run while the host reads its time.
  void work_until(cudaEvent_t event) {
    for (; eager_slices_ < most_eager_slices && !succeeds(cudaEventQuery(event)); ++eager_slices_)
      call_.run_slab(trials_[leader(-1)].variant, next_slice());
  }

  static void read_time(Trial& trial) {
    float elapsed;
    if (trial.has_run && succeeds(cudaEventSynchronize(trial.stopped)) &&
        succeeds(cudaEventElapsedTime(&elapsed, trial.started, trial.stopped)))
      trial.milliseconds = elapsed;
  }

  // The position of the best trial so far, or else of the original's.
  size_t leader(int favourite) const {
    size_t best = mode_ == Mode::hybrid ? trials_.size() - 1 : 0;
    float to_beat = trials_[best].milliseconds * clear_gain;
    for (size_t at = 0; at < trials_.size(); ++at) {
      if (trials_[at].variant == favourite) return at;
      if (trials_[at].milliseconds >= to_beat) continue;
      best = at;
      to_beat = trials_[at].milliseconds;
    }
    return best;
  }

  Slab next_slice() {
    const Count from = done_;
    done_ = lesser(from + thickness_, extent());
    return {axis_, from, done_};
  }

  Count extent() const { return extents_of(call_.launch.grid)[axis_]; }

  void report(int winner) const {
    const List<Variant>& variants = call_.family.variants;
    const Count total = volume(extents_of(call_.launch.grid));
    const Count each = total / extent() * thickness_;
    for (const Trial& trial : trials_)
      call_.log("%d (%s) took %g ms", trial.variant, variants[trial.variant].label,
                double(trial.milliseconds));
    const char* const modes[] = {"productive", "hybrid", "swap"};
    call_.log("chose %d (%s): %s, %s, profiled %llu of %llu blocks, %d slices meanwhile", winner,
              variants[winner].label, modes[int(mode_)], is_async_ ? "async" : "sync",
              each * (trials_.size() + 1), total, eager_slices_);
  }

  const RelaxedCapture relaxed_;
  const Call& call_;
  const Settings& settings_;
  const int device_;
  Mode mode_;
  bool is_async_;
  Sandboxes sandboxes_;
  List<Trial> trials_;
  // Along `axis_`, each slice has `thickness_` blocks, and those before `done_` have taken effect.
  int axis_ = 0;
  Count thickness_ = 0, done_ = 0;
  int eager_slices_ = 0;
};

// ---- Host threads -------------------------------------------------------------------------------

// One lock serves all selectors. It is held for a few instructions, and never over a CUDA call.
class Locked {
 public:
  Locked(const Locked&) = delete;
#ifdef __GNUC__
  Locked() {
    while (__atomic_exchange_n(&flag(), 1, __ATOMIC_ACQUIRE)) {}
  }
  ~Locked() { __atomic_store_n(&flag(), 0, __ATOMIC_RELEASE); }

 private:
  using Flag = int;
#else
  Locked() {
    while (flag().exchange(1)) {}
  }
  ~Locked() { flag() = 0; }

 private:
  using Flag = std::atomic<int>;
#endif
  static Flag& flag() {
    static Flag is_held;
    return is_held;
  }
};

// A launch that a selector is making. The original would run as a whole, so no other thread's
// launch may land between its slices.
class Turn {
 public:
  Turn(int device, cudaStream_t stream) : device_(device), stream_(stream) {
    // The other thread is waiting for the device too, so this spins little.
    while (!join()) {
      const RelaxedCapture relaxed;
      succeeds(cudaStreamSynchronize(stream));
    }
  }
  Turn(const Turn&) = delete;
  ~Turn() {
    const Locked locked;
    Turn** link = &first();
    while (*link != this) link = &(*link)->next_;
    *link = next_;
  }

  // It fails if another thread is about to launch.
  bool take_stream(const Locked&) {
    for (const Turn* other = first(); other; other = other->next_)
      if (other != this && is_ordered_with(*other)) return false;
    return has_stream_ = true;
  }

 private:
  static Turn*& first() {
    static Turn* turn;
    return turn;
  }

  bool join() {
    const Locked locked;
    for (const Turn* other = first(); other; other = other->next_)
      if (other->has_stream_ && is_ordered_with(*other)) return false;
    next_ = first();
    first() = this;
    return true;
  }

  bool is_ordered_with(const Turn& other) const {
    if (device_ != other.device_) return false;
    if (stream_ == cudaStreamLegacy || other.stream_ == cudaStreamLegacy) return true;
    return stream_ == other.stream_ && stream_ != cudaStreamPerThread;
  }

  const int device_;
  const cudaStream_t stream_;
  bool has_stream_ = false;
  Turn* next_ = nullptr;
};

// ---- Remembering --------------------------------------------------------------------------------

// For a device, a block's shape, and the powers of two nearest below the grid's extents.
class Choices {
 public:
  enum { unknown = -1, busy = -2 };

  // The one thread that is told `unknown` is to make the choice.
  int claim(int device, const Launch& launch, Turn& turn) {
    const Locked locked;
    if (const Choice* choice = find(device, launch)) return choice->variant;
    if (!turn.take_stream(locked)) return busy;
    known_.add({device, launch.grid, launch.block, busy});
    return unknown;
  }

  void settle(int device, const Launch& launch, int variant) {
    const Locked locked;
    find(device, launch)->variant = variant;
  }

 private:
  struct Choice {
    int device;
    dim3 grid, block;
    int variant;
  };

  // Whether they have the same highest bit.
  static bool are_alike(unsigned one, unsigned other) { return (one ^ other) < (one & other); }

  Choice* find(int device, const Launch& launch) const {
    const dim3 grid = launch.grid, block = launch.block;
    for (Choice& each : known_)
      if (each.device == device && each.block.x == block.x && each.block.y == block.y &&
          each.block.z == block.z && are_alike(each.grid.x, grid.x) &&
          are_alike(each.grid.y, grid.y) && are_alike(each.grid.z, grid.z))
        return &each;
    return nullptr;
  }

  List<Choice> known_;
};

}  // namespace detail

// One for each kernel. Any number of host threads may launch through it at once.
class Selector {
 public:
  // Nothing is ever freed, since a static object's destructor may still launch the kernel.
  Selector(const char* name, Kernel original, Mode mode, Flow flow, Cover cover,
           std::initializer_list<Variant> variants)
      : family_(*new detail::Family{name, original, variants, cover, {name, mode, flow}}),
        choices_(*new detail::Choices) {}

  // `pointers` are needed for sandboxes, and must refer to the very objects in `values`.
  void launch(const Launch& shape, const Arguments& values, Pointers pointers = {}) const {
    using detail::Choices;
    using detail::succeeds;
    const detail::Call call(family_, shape, values);
    // From here on, any error is ours to clear.
    if (cudaPeekAtLastError() != cudaSuccess) return call.run_original("an error is pending");
    int device = 0;
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (!succeeds(cudaGetDevice(&device))) return call.run_original("there is no device");
    if (!succeeds(cudaStreamIsCapturing(shape.stream, &capture)) ||
        capture != cudaStreamCaptureStatusNone)
      return call.run_original("the stream is being captured");
    if (!call.fits(0)) return call.run_original("the launch is beyond the device's limits");

    detail::Turn turn(device, shape.stream);
    if (family_.settings.forced >= 0) return force(call, family_.settings.forced);
    const int choice = choices_.claim(device, shape, turn);
    if (choice == Choices::unknown)
      choices_.settle(device, shape, detail::Race(call, device).run(pointers));
    else if (choice == Choices::busy)
      call.run_original("another thread is profiling or launching");
    else
      call.run_whole(choice, "remembered");
  }

 private:
  void force(const detail::Call& call, int variant) const {
    if (variant >= int(family_.variants.size()))
      call.run_original("the forced variant does not exist");
    else if (variant && !call.has_resources(variant))
      call.run_original("the chosen variant does not suit this launch");
    else
      call.run_whole(variant, "forced");
  }

  const detail::Family& family_;
  detail::Choices& choices_;
};

#endif  // Hidden from cudalint.

}  // namespace cudalint_dispatch
}  // extern "C++"

#endif  // __CUDACC__
#endif  // CUDALINT_DISPATCH_CUH
