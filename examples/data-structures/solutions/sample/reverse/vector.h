#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int32_t *items;
    size_t length;
    size_t capacity;
} Vector;

void vector_push(Vector *vector, int32_t item);
void vector_free(Vector *vector);
