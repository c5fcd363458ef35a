#include <stdio.h>

#include "vector.h"

int main(void) {
    FILE *input = fopen("in.bin", "rb"), *output = fopen("out.bin", "wb");
    if (!input || !output) return 1;
    Vector vector = {0};
    for (int32_t item; fread(&item, sizeof item, 1, input) == 1;) vector_push(&vector, item);
    for (size_t index = vector.length; index > 0; index--) fwrite(&vector.items[index - 1], sizeof(int32_t), 1, output);
    printf("%zu\n", vector.length);
    vector_free(&vector);
    fclose(input);
    return fclose(output) != 0;
}
