/* The adapter for a test file with its own `main`, which is one test. The linker wraps `main` and `__assert_fail`. */
#include "kata_events.h"

#ifdef __cplusplus
extern "C" {
#endif

int __real_main(int argument_count, char **arguments);

/* Stands for `exit` in the test file. A solution's own `exit` sends no event, and so earns nothing. */
void kata_exit(int status) {
    send_event("exiting");
    exit(status);
}

void __wrap___assert_fail(const char *assertion, const char *path, unsigned line, const char *function) {
    char message[MAX_TEXT_BYTES];
    snprintf(message, sizeof message, "assertion failed in %s: %s", function, assertion);
    begin_event("problem");
    append_field("kind", "assertion");
    append_field("message", message);
    append_frame(path, line);
    finish_event();
    _exit(1);
}

int __wrap_main(int argument_count, char **arguments) {
    send_event("loaded");
    begin_event("start");
    append_field("id", "main");
    append_field("name", "main");
    finish_event();
    kata_exit(__real_main(argument_count, arguments));
}

#ifdef __cplusplus
}
#endif
