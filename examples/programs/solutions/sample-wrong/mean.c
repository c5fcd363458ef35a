#include <stdio.h>

int main(void) {
    long count = 0, sum = 0;
    for (long number; scanf("%ld", &number) == 1; count++) sum += number;
    if (count == 0) {
        puts("no numbers");
        return 1;
    }
    printf("count: %ld\nmean: %.4f\n", count, (double)(sum / count));
}
