#include "leap.h"

int is_leap(int year) {
    return year % 4 == 0;
}
