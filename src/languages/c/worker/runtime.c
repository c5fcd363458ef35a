/* Linked into every C and C++ solution, in its own language. The linker sends each wrapped function's calls here. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

int __real_system(const char *command);
void __real_srand(unsigned seed);

static const rlim_t STACK_BYTES = KATA_STACK_BYTES;
static const unsigned DEFAULT_SEED = 1;
static unsigned entropy_state;

/* The first priority that is not the runtime's own. A limit from before the start would also size every thread's stack. */
__attribute__((constructor(101))) static void raise_stack_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = limit.rlim_max < STACK_BYTES ? limit.rlim_max : STACK_BYTES;
    setrlimit(RLIMIT_STACK, &limit);
}

/* Restores the generators to their state in a new process. */
void kata_seed_generators(void) {
    __real_srand(DEFAULT_SEED);
    entropy_state = 0;
}

/* `srand(time(NULL))` would make a grade depend on when it is computed. */
void __wrap_srand(unsigned seed) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    __real_srand((unsigned)now.tv_sec - seed <= 1 ? DEFAULT_SEED : seed);
}

/* `std::random_device::operator()` in libstdc++. */
unsigned __wrap__ZNSt13random_device9_M_getvalEv(void *device) {
    unsigned high_bits = rand_r(&entropy_state);
    return high_bits << 16 ^ rand_r(&entropy_state);
}

/* A program has no worker to ask the grader, which therefore defines the words as a list of string literals. */
int __wrap_system(const char *command) {
    static const char *const words[] = {KATA_CONSOLE_WORDS, NULL};
    static const char separators[] = " \t\n/.>|&;";
    const char *rest = command;
    while (rest && *(rest += strspn(rest, separators))) {
        size_t length = strcspn(rest, separators);
        const char *const *word = words;
        while (*word && (strlen(*word) != length || strncasecmp(*word, rest, length) != 0)) ++word;
        if (!*word) return __real_system(command);
        rest += length;
    }
    return !command;
}

#ifdef __cplusplus
}
#endif
