/* cmocka, and a comparison in double precision (assert_float_equal rounds both to float). */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define assert_near(found, exact, tolerance) check_near(found, exact, tolerance, __FILE__, __LINE__)

void check_near(double found, double exact, double tolerance, const char *file, int line);

/* Set-up and tear-down that give a test a fresh context as its state, and fail it if it leaks. */
int open_context(void **state);
int close_context(void **state);

#define context_test(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)
