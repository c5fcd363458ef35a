#include <assert.h>

#include "leap.h"

int main(void) {
    assert(!is_leap(2023));
    return 0;
}
