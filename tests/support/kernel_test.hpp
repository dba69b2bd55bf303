// For tests that use lanes. Write them inside namespace scree::SCREE_ISA; each instruction set gets its own suite.
#pragma once

#include <gtest/gtest.h>

#define SCREE_JOIN_EXPANDED(a, b) a##_##b
#define SCREE_JOIN(a, b) SCREE_JOIN_EXPANDED(a, b)
#define SCREE_TEST_EXPANDED(suite, name) TEST(suite, name)
#define KERNEL_TEST(suite, name) SCREE_TEST_EXPANDED(SCREE_JOIN(suite, SCREE_ISA), name)
