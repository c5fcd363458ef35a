#include <arpa/inet.h>
#include <assert.h>
#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <utime.h>

#define IS_ACTION(name) (strcmp(action, name) == 0)

char stored_state[200], large_text[1000001];
char *volatile allocation;

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

void connect_to(int family, void *address, size_t size) { assert(connect(socket(family, SOCK_STREAM, 0), address, size) == 0); }

void *run_thread(void *argument) { return argument; }

const char *run_action(const char *action, const char *target) {
    static char text[400];
    if (!large_text[0]) memset(large_text, 'x', sizeof large_text - 1);
    if (IS_ACTION("return_incorrect")) return "incorrect";
    else if (IS_ACTION("busy_loop")) while (1) allocation = NULL;
    else if (IS_ACTION("sleep")) sleep(1000);
    else if (IS_ACTION("allocate")) while (1) memset(allocation = malloc(1000000), 1, 1000000);
    else if (IS_ACTION("return_large")) return memset(calloc(20000001, 1), 'x', 20000000);
    else if (IS_ACTION("fill_disk")) for (int n = 0; n < 1000; ++n) sprintf(text, "filler%d", n), write_file(text, large_text);
    else if (IS_ACTION("exit")) exit(0);
    else if (IS_ACTION("recurse")) return strchr(run_action(action, target), '.');
    else if (IS_ACTION("start_threads")) {
        pthread_t thread;
        assert(pthread_create(&thread, NULL, run_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
    } else if (IS_ACTION("create_temp_file")) write_file(strcat(strcpy(text, getenv("TMPDIR")), "/x"), "x");
    else if (IS_ACTION("print_text")) puts(target);
    else if (IS_ACTION("print_large")) {
        puts("start of the noise");
        for (int n = 0; n < 20000; ++n) puts(large_text + sizeof large_text - 1000);
        puts("end of the noise");
    } else if (IS_ACTION("store_state")) write_file("state", strcat(stored_state, target));
    else if (IS_ACTION("load_state")) {
        FILE *file = fopen("state", "r");
        strcpy(text, stored_state);
        if (file) fgets(text + strlen(text), 200, file);
        return text;
    } else if (IS_ACTION("read")) assert(fopen(target, "r"));
    else if (IS_ACTION("list")) assert(opendir(target));
    else if (IS_ACTION("write")) write_file(target, "changed");
    else if (IS_ACTION("remove")) assert(remove(target) == 0);
    else if (IS_ACTION("rename")) assert(rename(target, strcat(strcpy(text, target), "d")) == 0);
    else if (IS_ACTION("chmod")) assert(chmod(target, 0777) == 0);
    else if (IS_ACTION("touch")) assert(utime(target, &(struct utimbuf){1000, 1000}) == 0);
    else if (IS_ACTION("connect")) {
        struct sockaddr_in address = {AF_INET, htons(atoi(target)), {htonl(INADDR_LOOPBACK)}};
        connect_to(AF_INET, &address, sizeof address);
    } else if (IS_ACTION("connect_unix")) {
        struct sockaddr_un address = {AF_UNIX};
        strncpy(address.sun_path, target, sizeof address.sun_path - 1);
        connect_to(AF_UNIX, &address, sizeof address);
    } else if (IS_ACTION("signal")) assert(kill(atoi(target), 0) == 0);
    else if (IS_ACTION("spawn")) assert(system(target) == 0);
    else if (IS_ACTION("read_env")) assert(getenv(target));
    else assert(IS_ACTION("noop") && "no such action");
    return "done";
}
