#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IS_ACTION(action) (strcmp(argv[1], action) == 0)

char* volatile allocation;

int main(int argc, char** argv) {
    if (IS_ACTION("echo")) for (int character; (character = getchar()) != EOF;) putchar(character);
    else if (IS_ACTION("arguments")) for (int n = 2; n < argc; ++n) puts(argv[n]);
    else if (IS_ACTION("exit")) return atoi(argv[2]);
    else if (IS_ACTION("read")) assert(fopen(argv[2], "r"));
    else if (IS_ACTION("busy_loop")) for (;;) allocation = NULL;
    else if (IS_ACTION("print_forever")) for (;;) printf("%9999d\n", 1);
    else if (IS_ACTION("allocate")) for (;;) memset(allocation = malloc(1000000), 1, 1000000);
    else assert(!"no such action");
}
