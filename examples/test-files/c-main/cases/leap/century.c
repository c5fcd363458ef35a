#include <assert.h>

#include "leap.h"

int main(void) {
    assert(!is_leap(1900));
    return 0;
}
