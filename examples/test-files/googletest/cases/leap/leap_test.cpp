#include <gtest/gtest.h>

#include "leap.h"

TEST(Leap, CommonYear) { EXPECT_EQ(is_leap(2023), false); }
TEST(Leap, Century) { EXPECT_EQ(is_leap(1900), false); }
TEST(Leap, LeapYear) { EXPECT_EQ(is_leap(2024), true); }
