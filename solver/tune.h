#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#define TUNE(name, value)                                                                          \
    __extension__({                                                                                \
        static double v_;                                                                          \
        static int s_;                                                                             \
        if (!s_) {                                                                                 \
            const char *e_ = getenv(#name);                                                        \
            v_ = e_ ? atof(e_) : (value);                                                          \
            s_ = 1;                                                                                \
        }                                                                                          \
        v_;                                                                                        \
    })
#define TRACE(...)                                                                                 \
    do {                                                                                           \
        if (getenv("TRACE")) {                                                                     \
            fprintf(stderr, "[%6.2f] ", (double)clock() / CLOCKS_PER_SEC);                         \
            fprintf(stderr, __VA_ARGS__);                                                          \
            fputc('\n', stderr);                                                                   \
        }                                                                                          \
    } while (0)
