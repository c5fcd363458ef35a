// The lifetimes of a scenario's arguments and objects.
#pragma once

namespace kata_worker {

static bool is_readable(const void* address, Size size = 1) {
    return !__asan_region_is_poisoned || !address || !__asan_region_is_poisoned(address, size);
}

// The worker is not instrumented, so it checks each read of the solution's memory.
static void check_memory_access(const void* address, Size size) {
    if (!is_readable(address, size)) report_memory_error("freed-or-out-of-bounds-memory", nullptr);
}

// The blocks that were passed to a C solution, each with whether it is still allocated. The solution may free one, or
// keep it for a later call, so they are released only once they would count against the memory limit.
constexpr Size MAX_ARGUMENT_BYTES = 4 << 20, BLOCK_OVERHEAD_BYTES = 100;
static std::map<const volatile void*, bool>* argument_blocks;
static Size argument_bytes;

static void* track_argument(void* block, Size size) {
    if (!__asan_region_is_poisoned) return block;
    if (!argument_blocks) argument_blocks = new std::map<const volatile void*, bool>();
    (*argument_blocks)[block] = true;
    argument_bytes += size + BLOCK_OVERHEAD_BYTES;
    return block;
}

static void release_arguments() {
    if (argument_bytes < MAX_ARGUMENT_BYTES) return;
    auto* blocks = std::exchange(argument_blocks, nullptr);
    for (auto [block, is_allocated] : *blocks) {
        if (is_allocated) std::free(const_cast<void*>(block));
    }
    delete blocks;
    argument_bytes = 0;
}

struct Allocation { void* address; Size size; void (*release)(void*); };

// The objects that the scenario's steps created, and the worker's other storage for it.
static std::vector<Allocation> owned_objects, temporaries;
// Whether a failed `assert` has left a function without its cleanup.
static bool has_aborted_call;

void defer_release(void* address, void (*release)(void*)) { temporaries.push_back({address, 0, release}); }

void own_object(void* address, Size size, void (*destroy)(void*)) { owned_objects.push_back({address, size, destroy}); }

static Allocation* find_owned_object(const void* address) {
    for (Allocation& object : owned_objects) {
        if (object.release && Size(address) - Size(object.address) < object.size) return &object;
    }
    return nullptr;
}

void disown_object(const void* address) {
    if (Allocation* object = find_owned_object(address)) object->release = nullptr;
}

void hand_over(const void* address, Size size) {
    if (exempt_reachable_blocks) exempt_reachable_blocks(address, size);
}

// Latest first, as for local variables. The solution may have freed one itself.
static void release_all(std::vector<Allocation>& allocations) {
    for (Size index = allocations.size(); index-- > 0;) {
        Allocation allocation = allocations[index];
        if (allocation.release && is_readable(allocation.address)) allocation.release(allocation.address);
    }
}

static void finish_scenario() {
    release_all(owned_objects);
    if (std::exchange(has_aborted_call, false) && check_leaks) exempt_recent_blocks();
    if (check_leaks) check_leaks(nullptr);
    release_all(temporaries);
    owned_objects.clear(), temporaries.clear();
    release_arguments();
}

}  // namespace kata_worker

extern "C" void __sanitizer_free_hook(const volatile void* block) {
    auto* blocks = kata_worker::argument_blocks;
    if (!blocks) return;
    if (auto entry = blocks->find(block); entry != blocks->end()) entry->second = false;
}
