/* The events that both native adapters send. docs/protocol.md specifies them. This file is both C and C++. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ACKNOWLEDGEMENT_DESCRIPTOR = 3, EVENT_DESCRIPTOR = 4, HEADER_BYTES = 5, MAX_TEXT_BYTES = 8000 };

/* Static, since a solution may have corrupted the heap. It holds four texts whose every byte is escaped. */
static char event_buffer[4 * 6 * MAX_TEXT_BYTES + 1024];
static size_t event_length;

static void append_json(const char *json) { event_length += sprintf(event_buffer + event_length, "%s", json); }

static void append_string(const char *text) {
    append_json("\"");
    for (size_t index = 0; text[index] && index < MAX_TEXT_BYTES; index++) {
        unsigned char byte = text[index];
        int needs_escape = byte < ' ' || byte == '"' || byte == '\\';
        event_length += sprintf(event_buffer + event_length, needs_escape ? "\\u%04x" : "%c", byte);
    }
    append_json("\"");
}

static void append_field(const char *name, const char *text) {
    event_length += sprintf(event_buffer + event_length, ",\"%s\":", name);
    append_string(text);
}

static void append_frame(const char *path, int line) {
    append_json(",\"frames\":[[");
    append_string(strncmp(path, "./", 2) == 0 ? path + 2 : path);
    event_length += sprintf(event_buffer + event_length, ",%d]]", line < 0 ? 0 : line);
}

static void begin_event(const char *name) {
    event_length = HEADER_BYTES;
    append_json("{\"event\":");
    append_string(name);
}

static void finish_event(void) {
    append_json("}");
    event_buffer[0] = 's';
    for (int index = 0; index < 4; index++) event_buffer[1 + index] = (event_length - HEADER_BYTES) >> (8 * index);
    for (size_t offset = 0; offset < event_length;) {
        ssize_t byte_count = write(EVENT_DESCRIPTOR, event_buffer + offset, event_length - offset);
        if (byte_count <= 0) _exit(1);
        offset += byte_count;
    }
}

static void send_event(const char *name) {
    begin_event(name);
    finish_event();
}

/* Runs before the constructors of a solution's globals. */
__attribute__((constructor(101))) static void send_hello(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    send_event("hello");
}
