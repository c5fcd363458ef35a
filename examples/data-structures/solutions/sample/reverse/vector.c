#include "vector.h"

#include <stdlib.h>

void vector_push(Vector *vector, int32_t item) {
    if (vector->length == vector->capacity) {
        vector->capacity = vector->capacity ? 2 * vector->capacity : 4;
        vector->items = realloc(vector->items, vector->capacity * sizeof item);
        if (!vector->items) abort();
    }
    vector->items[vector->length++] = item;
}

void vector_free(Vector *vector) { free(vector->items); }
